"""Asking workers for a project's jobs. It is cheap."""

from typing import Any

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.jobs.models import Job
from annotate.jobs.services import enqueue

# Asking twice for one of these makes one job.
_KEYED = {"suggest", "fetch_encoder", "retrain", "group_concepts", "gather_arguments"}
_KEYED |= {"llm_suggest", "llm_compare"}


def job_key(project: Project, kind: str, task: str = "") -> str:
    return f"{kind}:{project.pk}:{task}".removesuffix(":") if kind in _KEYED else ""


def request_job(project: Project, kind: str, by: User | None = None, **arguments: Any) -> Job:
    arguments["project_id"], key = project.pk, job_key(project, kind, arguments.get("task", ""))
    return enqueue(kind, arguments, project_id=project.pk, key=key, requested_by=by)


def request_suggestions(project: Project) -> Job | None:
    """Bring the suggestions up to date, unless no item could be shown with one."""
    items = Item.objects.filter(project=project)
    if not (items.filter(status=Item.Status.OPEN).exists() or items.filter(is_gold=True).exists()):
        return None
    return request_job(project, "suggest")
