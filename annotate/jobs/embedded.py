"""The worker for an installation without Redis: it takes jobs straight from the table."""

import threading
from collections.abc import Sequence
from functools import partial

from annotate.jobs.models import Job
from annotate.jobs.registry import UNHURRIED
from annotate.jobs.runs import run_job
from annotate.jobs.upkeep import sign_off, start_loop, start_upkeep

POLL_SECONDS = 0.5


def run_next(queues: Sequence[str]) -> bool:
    """Run the oldest job that can run, an unhurried project's last. Say whether there was one."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).order_by("pk")
    jobs = list(waiting.values_list("pk", "project_id"))
    if len(jobs) > 1:
        unhurried = {project_id for projects in UNHURRIED for project_id in projects()}
        jobs.sort(key=lambda job: job[1] in unhurried)
    return any(run_job(job_id) for job_id, _project_id in jobs)


def work(queues: Sequence[str], stop: threading.Event) -> None:
    """Serve each queue from a thread of its own, until `stop` is set."""
    start_upkeep(queues, stop)
    for queue in queues:
        start_loop(f"Serving {queue}", partial(run_next, [queue]), POLL_SECONDS, stop)
    stop.wait()
    sign_off()
