"""Which item a person gets next."""

import random

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.corpus.models import Item, Membership
from annotate.corpus.models.items import POOL_ORDERS as ORDERS
from annotate.labels.assignments import release_abandoned, take_seat
from annotate.labels.models import Assignment, Reservation
from annotate.prepared import prepared
from annotate.quality.gold import assign_hidden_check
from annotate.quality.models import Verdict
from annotate.quality.qualification import assign_qualifying_item, conclude_if_finished
from annotate.quality.standing import MAY_WORK

Purpose, State = Assignment.Purpose, Assignment.State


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
    if not (is_drawn and _any_gold(membership.project_id)):
        return None
    # In order, since `exists` may read through all the items that are done.
    if available_to(membership).order_by(*ORDERS["imported"]).values("pk")[:1]:
        return assign_hidden_check(membership)
    return None


@prepared
def _any_gold(project_id: int) -> QuerySet:
    return Item.objects.filter(project=project_id, is_gold=True).order_by("pk").values("pk")[:1]


@prepared
def _held(project_id: int, person_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.select_related("item").filter(
        project=project_id,
        person=person_id,
        state=State.OPEN,
        method=Assignment.Method.SINGLE,
        purpose__in=[Purpose.WORK, Purpose.GOLD],
    )


def in_hand(membership: Membership) -> Assignment | None:
    for assignment in _held(membership.project_id, membership.person_id):
        assignment.project = assignment.item.project = membership.project
        return assignment
    return None


def available_to(membership: Membership) -> QuerySet[Item]:
    """The items with a free seat that this person may take, in no order."""
    items = _new_to(membership.project_id, membership.person_id, membership.is_manager)
    return items.filter(Q(is_reserved=False) | Q(pk__in=_reserved_for(membership.person_id)))


def _reserved_for(person_id: int) -> QuerySet:
    return Reservation.objects.filter(person=person_id).values("item")


@prepared
def _any_reservation(person_id: int) -> QuerySet:
    return _reserved_for(person_id)[:1]


def _new_to(project_id: int, person_id: int, is_manager: bool) -> QuerySet[Item]:
    mine = Assignment.objects.filter(item=OuterRef("pk"), person=person_id)
    ruled_out = mine.exclude(state=State.EXPIRED).filter(
        Q(round=OuterRef("round"))
        | Q(state__in=[State.OPEN, State.SKIPPED])
        | Q(inspection=Assignment.Inspection.REJECTED)
        | ~Q(purpose=Purpose.WORK)
    )
    items = Item.objects.of(project_id).in_pool().filter(~Exists(ruled_out))
    if is_manager:
        # Having seen another's answer, they could not give an independent one.
        seen = Verdict.objects.filter(assignment__item=OuterRef("pk"), inspector=person_id)
        items = items.filter(~Exists(seen))
    return items


def _take_from_pool(membership: Membership) -> Assignment | None:
    for reserved in [True, False] if _any_reservation(membership.person_id) else [False]:
        if assignment := _take_first(membership, reserved=reserved):
            return assignment
    return None


@prepared
def _first_free(
    project_id: int, person_id: int, *, is_manager: bool, order: str, reserved: bool, skip: bool
) -> QuerySet[Item]:
    shelf = Q(pk__in=_reserved_for(person_id)) if reserved else Q(is_reserved=False)
    items = _new_to(project_id, person_id, is_manager).filter(shelf).order_by(*ORDERS[order])
    return items.select_for_update(no_key=True, skip_locked=skip, of=["self"])[:1]


@transaction.atomic
def _take_first(membership: Membership, *, reserved: bool) -> Assignment | None:
    # Pass over the items that others are taking; wait for one only when nothing else is left.
    for skip in (True, False):
        for item in _first_free(
            membership.project_id,
            membership.person_id,
            is_manager=membership.is_manager,
            order=membership.project.queue_order,
            reserved=reserved,
            skip=skip,
        ):
            item.project = membership.project
            if assignment := take_seat(item, membership.person):
                return assignment
    return None
