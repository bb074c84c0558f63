"""Asking workers for a project's jobs, and taking turns with others'. It is cheap."""

import time
from collections.abc import Callable
from typing import Any

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.jobs.models import Job
from annotate.jobs.queues import Queue
from annotate.jobs.services import enqueue

# Asking twice for one of these makes one job.
_KEYED = {"suggest", "fetch_encoder", "retrain", "group_concepts", "gather_arguments"}
_KEYED |= {"llm_suggest", "llm_compare"}
# A long job of suggestions works at least this long before it lets a waiting job go first.
_SECONDS_A_TURN = 10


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


def begin_turn() -> Callable[[], bool]:
    """Says when to stop, so that a long job holds up no other project's suggestions."""
    began = time.monotonic()
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue=Queue.SUGGESTIONS)
    return lambda: time.monotonic() - began > _SECONDS_A_TURN and waiting.exists()
