from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Membership, Project
from annotate.jobs.queues import Queue
from annotate.jobs.registry import chore, handler
from annotate.jobs.runs import Run
from annotate.learning.training.doubted_labels import find_disputes
from annotate.quality.models import PayPeriod
from annotate.quality.pay import statements
from annotate.quality.review import adjudication, doubts, inspection, stuck, votes


@handler("dawid_skene", _("Settling differences by a weighted vote"))
def vote(run: Run, project_id: int) -> dict[str, int]:
    voters = Project.objects.filter(pk=project_id, resolution=Project.Resolution.DAWID_SKENE)
    return {"settled": sum(votes.settle_by_vote(p, timezone.now(), run.progress) for p in voters)}


@chore(every_seconds=300)
def request_votes() -> None:
    for project in Project.objects.filter(resolution=Project.Resolution.DAWID_SKENE):
        if adjudication.disputed(project).filter(votes.awaits_vote(project)).exists():
            votes.request_vote(project)


@handler("find_disputes", _("Looking for final labels that a model disputes"), queue=Queue.TRAINING)
def search_for_doubts(run: Run, project_id: int) -> dict[str, int]:
    project, started_at = Project.objects.get(pk=project_id), timezone.now()
    found = find_disputes(project, progress=run.progress)
    run.check()
    return {"disputes": doubts.store_doubts(project, found, started_at)}


@handler("waive_inspection", _("Letting work pass uninspected"))
def waive_inspection(
    run: Run, membership_id: int, up_to: int, finished_by: str | None = None
) -> None:
    moment = datetime.fromisoformat(finished_by) if finished_by else None
    for manager in Membership.objects.filter(pk=membership_id):
        inspection.waive_all(manager, up_to, run.progress, moment)


@handler("free_stuck", _("Freeing stuck items"))
def free_stuck(run: Run, membership_id: int) -> None:
    for manager in Membership.objects.filter(pk=membership_id):
        item_ids = list(stuck.freeable(manager.project).values_list("pk", flat=True))
        stuck.free(item_ids, by=manager, progress=run.progress)


@handler("close_period", _("Closing the pay period"), can_cancel=False)
def close_period(run: Run, period_id: int) -> None:
    for period in PayPeriod.objects.filter(pk=period_id):
        statements.finish_closing(period, run.progress)
