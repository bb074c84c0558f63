"""Asking workers to retrain, on request, on schedule and as labels grow."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.models import Project
from annotate.jobs.models import Job
from annotate.labels.tasks import tasks_of
from annotate.learning import plans
from annotate.learning.examples import final_labels
from annotate.learning.project_jobs import job_key, request_job
from annotate.learning.suggesters.contract import family
from annotate.learning.suggesters.registry import recipes_of, trainable_tasks


def knows_recipe(project: Project, task: str, recipe: str) -> bool:
    """With no recipe named, its plan's."""
    recipe = recipe or plans.plan_of(project, task).recipe
    return family(recipe) in recipes_of(tasks_of(project)[task])


def tasks_to_retrain(
    project: Project, task: str = "", recipe: str = "", options: Mapping[str, Any] | None = None
) -> list[str]:
    """The task named, or each that has labels and knows the recipe. Bad options are refused."""
    tasks = trainable_tasks(project, task)
    if not task:
        tasks = [name for name in tasks if final_labels(project, name).exists()]
        tasks = [name for name in tasks if knows_recipe(project, name, recipe)] or tasks
    for name in tasks or trainable_tasks(project)[:1]:
        plans.resolve(project, name, recipe, options)
    return tasks


def request_retraining(
    project: Project, task: str = "", *, by: User | None = None, **choices: Any
) -> list[Job]:
    """A job for each task: a new one, or the one that is already waiting or running."""
    tasks = tasks_to_retrain(project, task, **choices)
    if by and (options := choices.get("options")):
        for name in tasks or trainable_tasks(project, task):
            plans.check_may_choose(by, options, plans.plan_of(project, name))
    return [_enqueue(project, name, by, **choices) for name in tasks]


def _enqueue(project: Project, task: str, by: User | None = None, **choices: Any) -> Job:
    running = Job.objects.filter(key=job_key(project, "retrain", task), state=Job.State.RUNNING)
    return running.first() or request_job(project, "retrain", by, task=task, **choices)


def retrain_those_due() -> None:
    for project in Project.objects.order_by("pk"):
        for task in trainable_tasks(project):
            is_due = plans.is_due(plans.plan_of(project, task))
            if is_due and _enqueue(project, task).state == Job.State.QUEUED:
                # Or a run that is cancelled while it waits would be back within a minute.
                plans.schedule(project, task, last_run_at=timezone.now())
