import os
import socket
import time
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.errors import Refusal
from annotate.jobs.broker import publish
from annotate.jobs.models import Job
from annotate.jobs.registry import HANDLERS
from annotate.jobs.runs import OnProgress, execute, lease_end, run_job, worker_name


def enqueue(
    kind: str,
    arguments: dict[str, Any] | None = None,
    *,
    project_id: int | None = None,
    key: str = "",
    requested_by: User | None = None,
) -> Job:
    """Add a job, or return the one with the same key that is already waiting."""
    fields = {
        "kind": kind,
        "queue": HANDLERS[kind].queue,
        "arguments": arguments or {},
        "project_id": project_id,
        "requested_by": requested_by,
    }
    if key:
        job, is_new = Job.objects.get_or_create(key=key, state=Job.State.QUEUED, defaults=fields)
    else:
        job, is_new = Job.objects.create(**fields), True
    if is_new:
        transaction.on_commit(lambda: deliver(job))
    return job


def deliver(job: Job) -> None:
    """Tell Celery of a job. The embedded worker needs no telling: it reads the table."""
    if settings.REDIS_URL and publish(job.pk, job.queue):
        # Not once it runs: its handler may keep the row locked through a long transaction.
        waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED)
        waiting.update(delivered_at=timezone.now())


def run_now(
    kind: str,
    arguments: dict[str, Any] | None = None,
    *,
    project_id: int | None = None,
    key: str = "",
    on_progress: OnProgress | None = None,
) -> Any:
    """Run a job in this process, as commands do, and return its result or raise its error."""
    try:
        with transaction.atomic():
            if key:
                running = Job.objects.filter(key=key, state=Job.State.RUNNING)
                fail_abandoned(running.filter(pk__in=[j.pk for j in running if _has_died(j)]))
            job = Job.objects.create(
                kind=kind,
                queue=HANDLERS[kind].queue,
                arguments=arguments or {},
                project_id=project_id,
                key=key,
                state=Job.State.RUNNING,
                attempts=1,
                max_attempts=1,
                worker=worker_name(),
                started_at=timezone.now(),
                lease_expires_at=lease_end(),
            )
    except IntegrityError:
        raise AlreadyRunning(
            _("“%(title)s” is already running.") % {"title": HANDLERS[kind].title}
        ) from None
    return execute(job, on_progress)


def see_through(job: Job) -> None:
    """Run a waiting job here, or else wait for the worker that was quicker."""
    running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
    if not run_job(job.pk):
        while running.filter(lease_expires_at__gt=timezone.now()).exists():
            time.sleep(0.2)


def _has_died(job: Job) -> bool:
    """A process on this machine can be looked up; for any other, the lease must run out."""
    host, _colon, pid = job.worker.rpartition(":")
    if host == socket.gethostname() and os.name == "posix":
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return True
        except PermissionError:
            pass
    return job.lease_expires_at is not None and job.lease_expires_at < timezone.now()


class AlreadyRunning(Refusal):
    pass


def fail_abandoned(jobs: QuerySet[Job]) -> None:
    jobs.update(
        state=Job.State.FAILED,
        finished_at=timezone.now(),
        error="The process that ran it stopped before it finished. If the server was stopped or "
        "lost the database, start the job again. Otherwise the machine probably ran out of "
        "memory: give it more, or split the work into smaller parts.",
    )


def cancel(job: Job) -> None:
    if job.is_active and not job.can_cancel:
        raise Refusal(_("This job can't be cancelled, since that would leave a change half made."))
    stop(job)


def stop(job: Job) -> None:
    """A waiting job ends at once; a running one at its next report of progress."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished_at=timezone.now())
    row.filter(state=Job.State.RUNNING).update(cancel_requested=True)
