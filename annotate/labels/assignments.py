"""Handing an item to a person, and taking it back. `labelling.queue` chooses which item."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.labels.models import Annotation, Assignment, FinalLabel, Suggestion
from annotate.labels.policy import final_labels_of, lock_item, settle
from annotate.labels.signals import assignment_skipped
from annotate.labels.tasks import tasks_asked
from annotate.labels.tasks.base import a_phrase
from annotate.prepared import prepared, prepared_update, save

Purpose, State = Assignment.Purpose, Assignment.State


def lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)


@prepared_update
def _fill_seat(item_id: int, round: int) -> tuple[QuerySet[Item], dict[str, Any]]:
    seat = Item.objects.filter(pk=item_id, round=round, open_seats__gt=0)
    return seat, {"open_seats": F("open_seats") - 1}


def take_seat(
    item: Item, person: User, *, method: str = Assignment.Method.SINGLE
) -> Assignment | None:
    """Give `person` one of the item's free seats, or return None if they have just gone.

    Call it in a transaction, with `item.project` set.
    """
    if not _fill_seat(item.pk, item.round):
        return None
    closed = {f.task for f in final_labels_of(item.pk) if f.origin not in FinalLabel.DERIVED}
    if item.round > 1:
        answered = Annotation.objects.filter(item=item, author=person)
        closed.update(answered.values_list("task", flat=True))
    tasks = [task.name for task in tasks_asked(item.project, item) if task.name not in closed]
    return assign(item, person, Purpose.WORK, tasks, round=item.round, method=method)


def assign(
    item: Item,
    person: User,
    purpose: str,
    tasks: list[str],
    *,
    round: int = 1,
    with_suggestions: bool = True,
    **fields: Any,
) -> Assignment:
    """Open an assignment, or reopen with its draft the one that this person abandoned.

    The suggestions are copied, so a retrain never changes the page under someone's hands.
    """
    shown = {}
    if with_suggestions and not item.is_blind:
        shown = {s.task: s.as_shown() for s in _suggestions_for(item.pk) if s.task in tasks}
    identity = {"item": item, "person": person, "purpose": purpose, "round": round}
    assignment = next(iter(_abandoned(item.pk, person.pk, round, purpose=purpose)), None)
    if assignment is None:
        assignment = Assignment(project=item.project, **identity)
    assignment.item, assignment.project, assignment.person = item, item.project, person
    assignment.state, assignment.tasks = State.OPEN, tasks
    assignment.shown = assignment.shown if assignment.draft else shown
    assignment.opened_at, assignment.lease_expires_at = timezone.now(), lease_end(item.project)
    for name, value in fields.items():
        setattr(assignment, name, value)
    save(assignment)
    return assignment


@prepared
def _suggestions_for(item_id: int) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(item=item_id)


@prepared
def _abandoned(item_id: int, person_id: int, round: int, *, purpose: str) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        item=item_id, person=person_id, purpose=purpose, round=round, state=State.EXPIRED
    )


@transaction.atomic
def skip(assignment: Assignment, reason: str) -> None:
    """Return the item to the pool, for anyone else. Skipping twice does nothing more."""
    item = lock_item(assignment.item_id, assignment.project)
    unfinished = Assignment.objects.filter(pk=assignment.pk, state__in=[State.OPEN, State.EXPIRED])
    if unfinished.update(
        state=State.SKIPPED,
        skip_reason=a_phrase(reason, "reason"),
        finished_at=timezone.now(),
        lease_expires_at=None,
    ):
        assignment_skipped.send(Assignment, assignment=assignment)
    settle(item)


def release(assignments: QuerySet[Assignment]) -> None:
    """Return these assignments' items to the pool, if they are still open. Drafts are kept."""
    still_open = assignments.filter(state=State.OPEN)
    for assignment in still_open.select_related("project").order_by("item_id"):
        with transaction.atomic():
            item = lock_item(assignment.item_id, assignment.project)
            if still_open.filter(pk=assignment.pk).update(state=State.EXPIRED):
                settle(item)


def release_abandoned(project: Project) -> None:
    release(Assignment.objects.filter(project=project, lease_expires_at__lt=timezone.now()))
