from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotate.corpus.models import Project
from annotate.estimates.forecasts import request_forecasts
from annotate.jobs.models import Job
from annotate.jobs.services import run_now, see_through
from annotate.jobs.terminal import progress_bar
from annotate.learning.terminal import suggest_now
from annotate.sample import loading
from annotate.sample.catalogue import SAMPLES


class Command(BaseCommand):
    help = "Make projects of model-written, model-labelled texts, to try Arguendo on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "slugs", nargs="*", metavar="SLUG", help=f"of {', '.join(SAMPLES)} (default: all)"
        )
        parser.add_argument(
            "--first-start",
            action="store_true",
            help="add nothing if a sample was ever loaded here, even if it was deleted since",
        )
        parser.add_argument(
            "--train", action="store_true", help="train their models now, and not in a worker"
        )

    def handle(
        self, *args: Any, slugs: list[str], first_start: bool, train: bool, **_: Any
    ) -> None:
        if unknown := sorted(set(slugs) - SAMPLES.keys()):
            raise CommandError(f"There is no sample “{unknown[0]}”. Choose: {', '.join(SAMPLES)}.")
        if first_start and slugs:
            raise CommandError("--first-start loads every sample, so it takes no SLUG.")
        if first_start:
            for each in loading.first_start():
                self._prepare(each, train)
            return
        for slug in slugs or SAMPLES:
            if project := loading.begin(SAMPLES[slug]):
                self._prepare(project, train)
            else:
                self.stdout.write(f"There is already a project called {slug}.")

    def _prepare(self, project: Project, train: bool) -> None:
        arguments, key = {"project_id": project.pk}, loading.job_key(project)
        with progress_bar(f"Preparing {project.slug}") as show:
            run_now("prepare_sample", arguments, project_id=project.pk, key=key, on_progress=show)
        if train:
            _run_waiting_jobs(project)
            project.refresh_from_db()
            request_forecasts(project)
            _run_waiting_jobs(project)
        suggest_now(project)
        self.stdout.write(f"Loaded {project.slug}: model-written and model-labelled.")


def _run_waiting_jobs(project: Project) -> None:
    for job in Job.objects.filter(project_id=project.pk, state=Job.State.QUEUED).order_by("pk"):
        see_through(job)
