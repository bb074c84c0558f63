"""Which item a person gets next."""

import random

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.corpus.models import Item, Membership, Project
from annotate.labels.assignments import release_abandoned, take_seat
from annotate.labels.models import Assignment, Reservation
from annotate.quality.gold import assign_hidden_check
from annotate.quality.models import Verdict
from annotate.quality.qualification import assign_qualifying_item, conclude_if_finished
from annotate.quality.standing import MAY_WORK

Purpose, State = Assignment.Purpose, Assignment.State

ORDERS: dict[str, list[str]] = {
    Project.Order.IMPORTED: ["pk"],
    Project.Order.RANDOM: ["lottery", "pk"],
    Project.Order.UNCERTAIN: ["certainty_rank", "pk"],
}


def next_assignment(membership: Membership) -> Assignment | None:
    """The item that the person has in hand, or else a new one; None when none is left."""
    if assignment := in_hand(membership):
        return assignment
    try:
        return _take_next(membership)
    except IntegrityError:
        return in_hand(membership)  # Their other tab was quicker.


def _take_next(membership: Membership) -> Assignment | None:
    if membership.standing == Membership.Standing.CANDIDATE:
        conclude_if_finished(membership)
    if membership.standing == Membership.Standing.CANDIDATE:
        return assign_qualifying_item(membership)
    if membership.standing not in MAY_WORK:
        return None
    if assignment := _hidden_check(membership) or _take_from_pool(membership):
        return assignment
    # Workers do this every minute, but annotation must go on without them.
    release_abandoned(membership.project)
    return _take_from_pool(membership)


def _hidden_check(membership: Membership) -> Assignment | None:
    """Now and then, while there is work to hide it among. Managers know the gold answers."""
    is_drawn = not membership.is_manager and random.random() < membership.project.gold_share
    if is_drawn and available_to(membership).exists():
        return assign_hidden_check(membership)
    return None


def in_hand(membership: Membership) -> Assignment | None:
    held = Assignment.objects.select_related("item").filter(
        project=membership.project,
        person=membership.person_id,
        state=State.OPEN,
        method=Assignment.Method.SINGLE,
        purpose__in=[Purpose.WORK, Purpose.GOLD],
    )
    for assignment in held:
        assignment.project = assignment.item.project = membership.project
        return assignment
    return None


def available_to(membership: Membership) -> QuerySet[Item]:
    """The items with a free seat that this person may take, in no order."""
    return _new_to(membership).filter(Q(is_reserved=False) | Q(pk__in=_reserved_for(membership)))


def _reserved_for(membership: Membership) -> QuerySet:
    return Reservation.objects.filter(person=membership.person_id).values("item")


def _new_to(membership: Membership) -> QuerySet[Item]:
    mine = Assignment.objects.filter(item=OuterRef("pk"), person=membership.person_id)
    ruled_out = mine.exclude(state=State.EXPIRED).filter(
        Q(round=OuterRef("round"))
        | Q(state__in=[State.OPEN, State.SKIPPED])
        | Q(inspection=Assignment.Inspection.REJECTED)
        | ~Q(purpose=Purpose.WORK)
    )
    items = Item.objects.of(membership.project).in_pool().filter(~Exists(ruled_out))
    if membership.is_manager:
        # Having seen another's answer, they could not give an independent one.
        seen = Verdict.objects.filter(
            assignment__item=OuterRef("pk"), inspector=membership.person_id
        )
        items = items.filter(~Exists(seen))
    return items


def _take_from_pool(membership: Membership) -> Assignment | None:
    pool = _new_to(membership).order_by(*ORDERS[membership.project.queue_order])
    reserved = _reserved_for(membership)
    shelves = [pool.filter(pk__in=reserved)] if reserved.exists() else []
    for shelf in (*shelves, pool.filter(is_reserved=False)):
        if assignment := _take_first(shelf, membership):
            return assignment
    return None


@transaction.atomic
def _take_first(items: QuerySet[Item], membership: Membership) -> Assignment | None:
    # Pass over the items that others are taking; wait for one only when nothing else is left.
    for skip_locked in (True, False):
        for item in items.select_for_update(no_key=True, skip_locked=skip_locked, of=["self"])[:1]:
            item.project = membership.project
            if assignment := take_seat(item, membership.person):
                return assignment
    return None
