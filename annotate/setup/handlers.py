from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Import, Project
from annotate.corpus.signals import items_added, upload_forgotten
from annotate.jobs.models import Job
from annotate.jobs.registry import chore, handler
from annotate.jobs.runs import Run
from annotate.personal_data.passages import Passage
from annotate.setup.masking import service as masking
from annotate.setup.removal import database_log, deletion
from annotate.setup.start import provisional


@handler("delete_project", _("Deleting a project"))
def delete_project(run: Run, project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        deletion.delete_project(project, run.progress)


@handler(masking.JOB, _("Masking a passage"), can_cancel=False)
def mask_passage(run: Run, project_id: int, words: str = "", match_case: bool = False) -> None:
    for project in Project.objects.filter(pk=project_id) if words else ():
        passage = Passage(words, match_case=match_case)
        masking.mask_passage(project, passage, by=run.job.requested_by, progress=run.progress)
    Job.objects.filter(pk=run.job.pk).update(arguments={"project_id": project_id})
    database_log.clear_log()


@handler(provisional.JOB, _("Looking at the files"))
def look_at_files(run: Run, import_id: int) -> None:
    for source in Import.objects.filter(pk=import_id, job=run.job):
        provisional.propose(source)


@receiver(items_added)
def establish_project(project: Project, **signal: Any) -> None:
    if project.is_provisional:
        provisional.establish(project)


chore(every_seconds=60 * 60)(provisional.delete_abandoned)


@receiver(upload_forgotten)
def clear_preview_from_log(**signal: Any) -> None:
    transaction.on_commit(database_log.clear_log, robust=True)


@chore(every_seconds=15)
def clear_database_log() -> None:
    database_log.clear_log_if_due()
