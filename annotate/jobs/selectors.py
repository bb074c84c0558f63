from annotate.jobs.models import Job, Worker
from annotate.jobs.queues import Queue
from annotate.jobs.registry import HANDLERS


def title_of(job: Job) -> str:
    return str(HANDLERS[job.kind].title) if job.kind in HANDLERS else job.kind


def unserved_queues() -> list[str]:
    """The queues for which no worker is alive."""
    served = {queue for worker in Worker.objects.alive() for queue in worker.queues}
    return [queue for queue in Queue.values if queue not in served]
