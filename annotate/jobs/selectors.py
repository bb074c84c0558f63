from annotate.jobs.models import Job, Worker
from annotate.jobs.queues import Queue
from annotate.jobs.registry import HANDLERS, SUBJECTS


def title_of(job: Job) -> str:
    title = str(HANDLERS[job.kind].title) if job.kind in HANDLERS else job.kind
    subject = SUBJECTS[job.kind](job) if job.kind in SUBJECTS else ""
    return f"{title}: {subject}" if subject else title


def unserved_queues() -> list[str]:
    """The queues for which no worker is alive."""
    served = {queue for worker in Worker.objects.alive() for queue in worker.queues}
    return [queue for queue in Queue.values if queue not in served]
