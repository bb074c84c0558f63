"""Asking workers for the language model's jobs, when they are due."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project, Topic
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.labels.tasks import tasks_of
from annotate.learning.examples import digest, final_labels
from annotate.learning.language_model import look_ahead, standing
from annotate.learning.language_model.gate import NAMING, server_mark, use_for
from annotate.learning.models import LanguageModelUse
from annotate.learning.project_jobs import job_key, request_job
from annotate.learning.scoring import scoring_of

_AFTER_A_FAILED_JOB = timedelta(hours=1)


def follow_projects(by: User | None = None, **conditions: int) -> None:
    """At a manager's request, a job that failed or was cancelled is repeated at once."""
    for use in LanguageModelUse.objects.filter(**conditions).select_related("project"):
        _follow(use, by)


def _follow(use: LanguageModelUse, by: User | None) -> None:
    project = use.project
    if use.server != server_mark():
        if standing.prompted_versions(project).filter(is_leading=True).exists():
            standing.end_lapsed(project)
        return
    if use.is_paused:
        return
    for task in project.tasks:
        if task in use.purposes and _needs_comparing(project, task):
            labels, last = count_labels(project, task), last_job(project, "llm_compare", task)
            if not (_holds_back(last, by) or (not by and _was_too_early(last, labels))):
                request_job(project, "llm_compare", by, task=task, labels=labels)
    if not _holds_back(last_job(project, "llm_suggest"), by) and look_ahead.pending(use):
        request_job(project, "llm_suggest", by)


def count_labels(project: Project, task: str) -> int:
    return final_labels(project, task).exclude(item__split=Item.Split.TEST).count()


def last_job(project: Project, kind: str, task: str = "") -> Job | None:
    jobs = Job.objects.filter(project_id=project.pk, key=job_key(project, kind, task))
    return jobs.order_by("pk").last()


def _needs_comparing(project: Project, task: str) -> bool:
    """While it leads, it must beat each new model. Once it has lost, it waits for a manager."""
    last = standing.prompted_versions(project).filter(task=task).first()
    if last and last.fingerprint:
        current = project.model_versions.filter(task=task, is_current=True).first()
        return last.is_leading and last.fingerprint != digest(current and current.pk)
    needed = scoring_of(project, tasks_of(project)[task]).enough_to_compare
    return count_labels(project, task) >= needed


def _was_too_early(last: Job | None, labels: int) -> bool:
    """Whether it found too few labels that can be scored, among about as many as there are now."""
    if not (last and last.result and last.result["state"] == "not_trained"):
        return False
    return bool(abs(labels - last.arguments["labels"]) <= labels // 50)


def _holds_back(last: Job | None, by: User | None) -> bool:
    if last is None or last.state == Job.State.DONE:
        return False
    if last.finished_at is None:
        return True
    return not by and timezone.now() - last.finished_at < _AFTER_A_FAILED_JOB


def request_names(project: Project, topic: Topic | None, *, by: User | None, after: int = 0) -> Job:
    if not use_for(project, NAMING):
        raise Refusal(_("The language model is turned off for this."))
    return request_job(project, "llm_name", by, topic_id=topic.pk if topic else 0, after=after)
