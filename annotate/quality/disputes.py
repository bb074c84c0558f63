"""The queue of final labels that a model, not trained on them, confidently contradicts."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Membership, Project
from annotate.corpus.models.items import visible
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.services import enqueue
from annotate.labels.models import FinalLabel
from annotate.labels.policy import lock_item
from annotate.quality.deciding import set_final_labels
from annotate.quality.models import Dispute

CHUNK = 500


def _key(project: Project) -> str:
    return f"find_disputes:{project.pk}"


def request_search(project: Project, *, by: User) -> Job:
    arguments = {"project_id": project.pk}
    return enqueue(
        "find_disputes", arguments, project_id=project.pk, key=_key(project), requested_by=by
    )


def latest_search(project: Project) -> Job | None:
    return Job.objects.filter(key=_key(project)).order_by("pk").last()


@transaction.atomic
def store_disputes(project: Project, found: Iterable[Any], started_at: datetime) -> int:
    """Replace the queue with what `learning.disputes.find_disputes` found. Returns its length.

    A label that a manager has kept is not raised again, nor one that changed during the search.
    """
    Dispute.objects.filter(item__project=project, kept_at=None).delete()
    labels = FinalLabel.objects.of(project).filter(decided_at__lt=started_at)
    remaining = iter(found)
    while chunk := list(islice(remaining, CHUNK)):
        rows = labels.filter(item__in=[each.item_id for each in chunk])
        decided = {
            (item, task): at for item, task, at in rows.values_list("item", "task", "decided_at")
        }
        disputes = [
            Dispute(
                item_id=each.item_id,
                task=each.task,
                label_decided_at=decided[each.item_id, each.task],
                answer=each.answer,
                confidence=each.confidence,
            )
            for each in chunk
            if (each.item_id, each.task) in decided
        ]
        Dispute.objects.bulk_create(disputes, ignore_conflicts=True)
    return open_disputes(project).count()


def open_disputes(project: Project) -> QuerySet[Dispute]:
    """The most confident first."""
    stands = FinalLabel.objects.filter(
        item=OuterRef("item"), task=OuterRef("task"), decided_at=OuterRef("label_decided_at")
    )
    disputes = Dispute.objects.filter(Exists(stands), visible(project, "item__"), kept_at=None)
    return disputes.order_by("-confidence", "pk")


def check_open(dispute: Dispute, project: Project) -> None:
    if not open_disputes(project).filter(pk=dispute.pk).exists():
        raise Refusal(_("This label has been reviewed or changed in the meantime."))


@transaction.atomic
def resolve(dispute: Dispute, answers: Any, *, by: Membership) -> None:
    """Make `answers`, by task, final. If the disputed label stays as it was, it counts as kept."""
    item = lock_item(dispute.item_id, by.project)
    check_open(dispute, by.project)
    if dispute.task not in {label.task for label in set_final_labels(item, answers, by=by)}:
        dispute.kept_by, dispute.kept_at = by.person, timezone.now()
        dispute.save()
