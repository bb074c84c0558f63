"""Handing an item to a person, and taking it back. `workbench.queue` chooses which item."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.masks import without_masked_words
from annotate.corpus.models import Item, Project
from annotate.labels.locks import lock_item
from annotate.labels.machine import give_way
from annotate.labels.models import Assignment, Suggestion
from annotate.labels.policy import settle
from annotate.labels.reservations import drop_spent
from annotate.labels.tasks import parts_left_out, tasks_of
from annotate.labels.tasks.base import a_phrase
from annotate.labels.work import free_seats, work_on

Purpose, State = Assignment.Purpose, Assignment.State
# Built once, since every submit reads it.
_SUGGESTIONS = Suggestion.objects.annotate(calibrated=F("model_version__is_calibrated"))


def lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)


def take_seat(
    item: Item, person: User, *, method: str = Assignment.Method.SINGLE, has_met: bool = True
) -> Assignment | None:
    """Ask `person` the tasks of a locked item that have a free seat and are new to them, if any.

    `has_met` is False where they are known to have had no assignment of it.
    """
    work = work_on(item)
    give_way([item], {item.pk: work})
    seats = free_seats(item, work)
    tasks = [
        name for name, free in seats.items() if free and not work[name].has_answered(person.pk)
    ]
    left = max((free - (name in tasks) for name, free in seats.items()), default=0)
    if not tasks or item.is_gold or item.erased_at or item.same_as_id:
        settle(item, (), work)
        return None
    Item.objects.filter(pk=item.pk).update(open_seats=left)
    earlier = list(item.assignments.filter(person=person, purpose=Purpose.WORK)) if has_met else []
    asked = {"method": method, **_questions(item, tasks, with_suggestions=True)}
    return _open(_for_work(earlier, asked), item, person, **asked)


def _for_work(earlier: list[Assignment], asked: dict[str, Any]) -> Assignment:
    """A page that is still open must find its own questions, so other ones make a new round."""
    abandoned = [each for each in earlier if each.state == State.EXPIRED]
    drafted = next((each for each in abandoned if each.draft), None)
    if drafted:  # Its suggestions are those that the draft was made from.
        kept = {task: shown for task, shown in drafted.shown.items() if task in asked["tasks"]}
        is_new = {task: s for task, s in asked["shown"].items() if task not in drafted.tasks}
        asked["shown"] = is_new | kept
    for assignment in [drafted] if drafted else abandoned:
        if all(getattr(assignment, name) == value for name, value in asked.items()):
            return assignment
    assignment = Assignment(round=max((each.round for each in earlier), default=0) + 1)
    if drafted and drafted.draft:
        answers = {t: a for t, a in drafted.draft["answers"].items() if t in asked["tasks"]}
        assignment.draft = {**drafted.draft, "answers": answers} if answers else None
        Assignment.objects.filter(pk=drafted.pk).update(draft=None)
    return assignment


def assign(
    item: Item,
    person: User,
    purpose: str,
    tasks: list[str],
    *,
    round: int = 1,
    with_suggestions: bool = True,
    method: str = Assignment.Method.SINGLE,
    **fields: Any,
) -> Assignment:
    """Open an assignment, or reopen with its draft the one that this person abandoned."""
    identity = {"item": item, "person": person, "purpose": purpose, "round": round}
    abandoned = Assignment.objects.filter(state=State.EXPIRED, **identity).first()
    asked = _questions(item, tasks, with_suggestions=with_suggestions)
    if abandoned and abandoned.draft and abandoned.tasks == tasks:
        asked["shown"] = abandoned.shown
    elif abandoned:
        abandoned.draft = None
    return _open(
        abandoned or Assignment(**identity), item, person, method=method, **asked, **fields
    )


def _questions(item: Item, tasks: list[str], *, with_suggestions: bool) -> dict[str, Any]:
    """The suggestions are copied, so a retrain never changes the page under someone's hands."""
    left_out, shown = parts_left_out(item.project), {}
    if with_suggestions and not item.is_blind:
        of_project = tasks_of(item.project)
        for suggestion in _SUGGESTIONS.filter(item=item, task__in=tasks):
            task = of_project[suggestion.task]
            suggestion.answer = task.without(task.as_offered(suggestion.answer), left_out)
            shown[suggestion.task] = suggestion.as_shown(calibrated=suggestion.calibrated)
    return {"tasks": tasks, "left_out": left_out, "shown": shown}


def late_suggestions(assignment: Assignment) -> dict[str, Any]:
    """Those made since the item was opened without them, unless work on it has begun."""
    lacking = [task for task in assignment.tasks if task not in assignment.shown]
    is_untouched = assignment.state == State.OPEN and not assignment.draft
    if not (lacking and is_untouched and assignment.purpose == Purpose.WORK):
        return {}
    return dict(_questions(assignment.item, lacking, with_suggestions=True)["shown"])


def add_late_suggestions(assignment: Assignment) -> None:
    untouched = Assignment.objects.filter(pk=assignment.pk, state=State.OPEN, draft__isnull=True)
    if (late := late_suggestions(assignment)) and untouched.update(shown=assignment.shown | late):
        assignment.shown |= late


def _open(assignment: Assignment, item: Item, person: User, **fields: Any) -> Assignment:
    assignment.item, assignment.project, assignment.person = item, item.project, person
    assignment.state = State.OPEN
    assignment.opened_at, assignment.lease_expires_at = timezone.now(), lease_end(item.project)
    for name, value in fields.items():
        setattr(assignment, name, value)
    if assignment.pk is None:
        assignment.questions_asked = []
    assignment.save()
    return assignment


@transaction.atomic
def skip(assignment: Assignment, reason: str) -> None:
    """Return the item to the pool, for anyone else. Skipping twice does nothing more."""
    item = lock_item(assignment.item_id, assignment.project)
    unfinished = Assignment.objects.filter(pk=assignment.pk, state__in=[State.OPEN, State.EXPIRED])
    if unfinished.update(
        state=State.SKIPPED,
        skip_reason=without_masked_words(item, a_phrase(reason, "reason")),
        finished_at=timezone.now(),
        lease_expires_at=None,
    ):
        drop_spent(item)
    settle(item, changed=())


def release(assignments: QuerySet[Assignment]) -> None:
    """Return these assignments' items to the pool, if they are still open. Drafts are kept."""
    still_open = assignments.filter(state=State.OPEN)
    for assignment in still_open.select_related("project").order_by("item_id"):
        with transaction.atomic():
            item = lock_item(assignment.item_id, assignment.project)
            if still_open.filter(pk=assignment.pk).update(state=State.EXPIRED):
                settle(item, changed=())


def release_abandoned(project: Project) -> None:
    release(Assignment.objects.filter(project=project, lease_expires_at__lt=timezone.now()))
