"""Making the sample projects. They start empty, and a job fills each."""

from django.db import transaction

from annotate.corpus.members import add_simulated_annotator, simulated_annotators
from annotate.corpus.models import Item, Project
from annotate.corpus.projects import create_project
from annotate.exchange.concept_lists import add_concept_list, read_concept_list
from annotate.jobs.models import Job
from annotate.jobs.runs import OnProgress
from annotate.jobs.services import enqueue
from annotate.learning.training.retraining_jobs import request_retraining
from annotate.sample.catalogue import DATA, SAMPLES, Sample
from annotate.sample.models import SampleProject
from annotate.sample.simulation import Simulation


@transaction.atomic
def first_start() -> list[Project]:
    """The projects that await preparing. An installation that ever had a sample gains none."""
    is_new = not SampleProject.objects.exists()
    begun = (begin(sample) if is_new else _unfinished(sample) for sample in SAMPLES.values())
    return [project for project in begun if project]


@transaction.atomic
def begin(sample: Sample) -> Project | None:
    """A new project, or one that was cut short. None if its short name is otherwise taken."""
    if Project.objects.filter(slug=sample.slug).exists():
        return _unfinished(sample)
    SampleProject.objects.update_or_create({"is_complete": False}, slug=sample.slug)
    project = create_project(sample.slug, sample.kind, name=sample.name, language=sample.language)
    return _furnish(project, sample)


def _unfinished(sample: Sample) -> Project | None:
    project = Project.objects.filter(slug=sample.slug).first()
    if project is None or not is_being_prepared(project):
        return None
    if simulated_annotators(project).exists():
        return project
    # Release 0.1.0 began it. Once it has that release's texts, it stays as it is.
    if not Item.objects.of(project).exists():
        return _furnish(project, sample)
    _mark_complete(project)
    return None


def _furnish(project: Project, sample: Sample) -> Project:
    # With no blind share, a first look shows suggestions on every item.
    settings = {"annotators_per_item": 2, "blind_share": 0, "guidelines": sample.guidelines()}
    # Its team is simulated, so the checklist does not begin by asking for one.
    settings["passed_steps"] = ["team"]
    Project.objects.filter(pk=project.pk).update(**settings, **sample.settings)
    project.refresh_from_db()
    if sample.concepts:
        add_concept_list(project, read_concept_list(DATA / sample.concepts))
    for letter in "ABC":
        add_simulated_annotator(project, f"{sample.annotator} {letter}")
    return project


def is_being_prepared(project: Project) -> bool:
    return SampleProject.objects.filter(slug=project.slug, is_complete=False).exists()


def _mark_complete(project: Project) -> None:
    SampleProject.objects.filter(slug=project.slug).update(is_complete=True)


def job_key(project: Project) -> str:
    return f"sample:{project.pk}"


def request_preparing(project: Project) -> Job:
    arguments = {"project_id": project.pk}
    return enqueue("prepare_sample", arguments, project_id=project.pk, key=job_key(project))


def prepare(project: Project, progress: OnProgress) -> None:
    """Add the texts and the simulated work, then ask for models. It is safe to run again."""
    if is_being_prepared(project):
        Simulation(project, SAMPLES[project.slug]).run(progress)
        with transaction.atomic():
            request_retraining(project)
            _mark_complete(project)
