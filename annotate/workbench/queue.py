"""Which item a person gets next."""

from collections.abc import Hashable
from functools import lru_cache

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from annotate.corpus.models import Item, Membership
from annotate.corpus.models.items import POOL_ORDERS as ORDERS
from annotate.labels.assignments import add_late_suggestions, release, release_abandoned, take_seat
from annotate.labels.locks import items_to_lock, lock_item, share_project
from annotate.labels.models import Assignment
from annotate.quality.people.eligibility import available_to, new_to, reserved_for, seen_by
from annotate.quality.people.gold import assign_hidden_check, is_check_drawn
from annotate.quality.people.qualification import assign_qualifying_item, conclude_if_finished
from annotate.quality.people.standing import MAY_WORK

Purpose, State = Assignment.Purpose, Assignment.State


def next_assignment(membership: Membership) -> Assignment | None:
    """The item that the person has in hand, or else a new one; None when none is left."""
    if assignment := in_hand(membership):
        if assignment.tasks:
            add_late_suggestions(assignment)
            return assignment
        release(Assignment.objects.filter(pk=assignment.pk))  # Release 0.1.0 could give these.
    try:
        return _take_next(membership)
    except IntegrityError:
        return in_hand(membership)  # Their other tab was quicker.


def _take_next(membership: Membership) -> Assignment | None:
    if membership.project.lacks_types:
        return None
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
    """Now and then, while there is work to hide it among."""
    if not is_check_drawn(membership):
        return None
    gold = Item.objects.filter(project=membership.project_id, is_gold=True)
    if not gold.order_by("pk").values("pk")[:1]:
        return None
    # In order, since `exists` may read through all the items that are done.
    work = available_to(membership).order_by(*ORDERS["imported"])
    return assign_hidden_check(membership) if work.values("pk")[:1] else None


def in_hand(membership: Membership) -> Assignment | None:
    for assignment in Assignment.objects.filter(
        project=membership.project_id,
        person=membership.person_id,
        state=State.OPEN,
        method=Assignment.Method.SINGLE,
        purpose__in=[Purpose.WORK, Purpose.GOLD],
    ):
        assignment.project = assignment.item.project = membership.project
        return assignment
    return None


def _take_from_pool(membership: Membership) -> Assignment | None:
    project = membership.project
    rules = (
        project.pk,
        membership.person_id,
        membership.role,
        project.queue_order,
        project.annotators_per_item,
        *project.tasks,
    )
    if project.has_drawn_items and (
        assignment := _take_first(membership, _drawn(membership, rules))
    ):
        return assignment
    has_given = reserved_for(membership.person_id).exists()
    if not has_given and (assignment := _take_head(membership, _head(membership, rules))):
        return assignment
    for is_given in [True] * has_given + [False]:
        if assignment := _take_first(membership, _pool(membership, is_given, rules)):
            return assignment
    return None


@lru_cache(maxsize=1000)
def _drawn(membership: Membership, rules: Hashable) -> QuerySet[Item, int]:
    """In the order of the draw, so that any first part of it is a random sample."""
    items = available_to(membership).filter(drawn_place__isnull=False)
    return items.order_by("drawn_place").values_list("pk", flat=True)


@lru_cache(maxsize=1000)
def _head(membership: Membership, rules: Hashable) -> QuerySet[Item]:
    project = membership.project
    pool = items_to_lock(skip_locked=True).of(project).in_pool().filter(is_reserved=False)
    return pool.annotate(was_seen=seen_by(membership)).order_by(*ORDERS[project.queue_order])


@transaction.atomic
def _take_head(membership: Membership, head: QuerySet[Item]) -> Assignment | None:
    """The usual case, which needs a far simpler query: the pool's first item is new to them."""
    share_project(membership.project)
    item = head.first()
    if item is None or item.was_seen:  # type: ignore[attr-defined]
        return None
    return take_seat(item, membership.person, has_met=False)


@lru_cache(maxsize=1000)
def _pool(membership: Membership, is_given: bool, rules: Hashable) -> QuerySet[Item, int]:
    """Kept for as long as its `rules` hold, since building it takes longer than running it."""
    shelf = Q(pk__in=reserved_for(membership.person_id)) if is_given else Q(is_reserved=False)
    items = new_to(membership).filter(shelf).order_by(*ORDERS[membership.project.queue_order])
    return items.values_list("pk", flat=True)


@transaction.atomic
def _take_first(membership: Membership, pool: QuerySet[Item, int]) -> Assignment | None:
    share_project(membership.project)
    # Pass over the items that others are taking; wait for one only when nothing else is left.
    for skip in (True, False):
        while pk := pool.select_for_update(no_key=True, skip_locked=skip).first():
            if assignment := take_seat(lock_item(pk, membership.project), membership.person):
                return assignment
            pool = pool.exclude(pk=pk)
    return None
