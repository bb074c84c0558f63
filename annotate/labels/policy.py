"""The project's policy: from an item's work to its final labels, its status and its free seats."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from annotate.labels.finals import withdraw_final, write_final
from annotate.labels.models import Assignment, FinalLabel
from annotate.labels.tasks import TASKS, Answer, Task, tasks_asked
from annotate.labels.tasks.differences import majority_structure
from annotate.prepared import prepared, save

Origin, Status = FinalLabel.Origin, Item.Status
MOST_URGENT_FIRST = [Status.OPEN, Status.INSPECTING, Status.DISPUTED, Status.DONE]


@dataclass
class Work:
    """The work on one task of an item. Rejected answers are left out."""

    answers: list[Answer] = field(default_factory=list)
    in_hand: int = 0
    awaits_inspection: bool = False


def lock_item(item_id: int, project: Project) -> Item:
    """Every change to an item's work starts here, inside a transaction, so they take turns."""
    for item in _locked(item_id):
        item.project = project
        return item
    raise Item.DoesNotExist


@prepared
def _locked(item_id: int) -> QuerySet[Item]:
    return Item.objects.select_for_update(no_key=True).filter(pk=item_id)


@prepared
def final_labels_of(item_id: int) -> QuerySet[FinalLabel]:
    return FinalLabel.objects.filter(item=item_id)


def starting_state(project: Project, item: Item, labelled: Collection[str]) -> tuple[str, int]:
    """The status and free seats of a new item, given the tasks that came with a final label."""
    if item.is_gold or all(task.name in labelled for task in tasks_asked(project, item)):
        return Status.DONE, 0
    return Status.OPEN, project.annotators_per_item


def settle(item: Item) -> None:
    """Bring a locked item's final labels, status and free seats into line with its work."""
    status, seats = Status.DONE, 0
    if not item.is_gold and item.erased_at is None:
        finals = {label.task: label for label in final_labels_of(item.pk)}
        work = work_on(item)
        asked = {task.name for task in tasks_asked(item.project, item)}
        for name in asked | work.keys():
            final, done = finals.get(name), work.get(name, Work())
            if final and final.origin not in FinalLabel.DERIVED:
                continue
            # A task that is not asked, but has imported answers, waits for nobody.
            needed = item.project.annotators_per_item if name in asked else 1
            reached = _settle_task(item, TASKS[name], done, final, needed)
            if name in asked:
                seats = max(seats, needed - len(done.answers) - done.in_hand)
            if name in asked or reached != Status.OPEN:
                status = min(status, reached, key=MOST_URGENT_FIRST.index)
    if (item.status, item.open_seats) != (status, seats):
        item.status, item.open_seats = status, seats
        save(item, "status", "open_seats")


@prepared
def _work_rows(item_id: int) -> QuerySet[Assignment, Any]:
    work = Assignment.objects.filter(item=item_id, purpose=Assignment.Purpose.WORK).order_by("pk")
    return work.values_list(
        "state", "inspection", "tasks", "annotations__task", "annotations__answer"
    )


def work_on(item: Item) -> dict[str, Work]:
    work: dict[str, Work] = {}
    for state, inspection, tasks, task, answer in _work_rows(item.pk):
        if state == Assignment.State.OPEN:
            for name in tasks:
                work.setdefault(name, Work()).in_hand += 1
        elif task is not None:
            done = work.setdefault(task, Work())
            done.awaits_inspection |= inspection == Assignment.Inspection.PENDING
            if inspection != Assignment.Inspection.REJECTED:
                done.answers.append(answer)
    return work


def _settle_task(
    item: Item, task: Task, work: Work, final: FinalLabel | None, needed: int
) -> Item.Status:
    enough = len(work.answers) >= needed
    answer, origin = _consensus(item.project, task, work.answers)
    # A final label that the answers still bear out stands, even if more people are now wanted.
    stands = final is not None and answer is not None and task.same(final.answer, answer)
    if answer is not None and enough and not work.awaits_inspection:
        if final is None or (final.answer, final.origin) != (answer, origin):
            write_final(item, task.name, answer, origin=origin, replacing=final)
    elif final and not stands:
        withdraw_final(final)

    if not enough:
        return Status.OPEN
    if work.awaits_inspection:
        return Status.INSPECTING
    return Status.DISPUTED if answer is None else Status.DONE


def _consensus(project: Project, task: Task, answers: list[Answer]) -> tuple[Answer | None, str]:
    for choice, votes in Counter(map(task.comparable, answers)).most_common(1):
        answer = next(answer for answer in answers if task.comparable(answer) == choice)
        if votes == len(answers):
            return answer, Origin.AGREEMENT
        if project.resolution == Project.Resolution.MAJORITY and 2 * votes > len(answers):
            return answer, Origin.MAJORITY
        if project.resolution == Project.Resolution.MAJORITY and task.name == "structure":
            return majority_structure(answers), Origin.MAJORITY
    return None, ""


def settle_each(project: Project, item_ids: Iterable[int]) -> None:
    """One short transaction an item, so that annotators are not held up."""
    for item_id in item_ids:
        with transaction.atomic():
            settle(lock_item(item_id, project))


@transaction.atomic
def decide(item: Item, task: str, answer: Any, *, origin: str, by: User | None) -> FinalLabel:
    """Check an answer and make it the final label, whatever the annotations say."""
    item = lock_item(item.pk, item.project)
    if item.erased_at:
        raise Refusal(_("This item was erased."))
    if (
        task not in TASKS
        or TASKS[task].kind != item.project.kind
        or not TASKS[task].applies_to(item)
    ):
        raise Refusal(_("This item has no task “%(task)s”.") % {"task": task})
    current = FinalLabel.objects.filter(item=item, task=task).first()
    clean = TASKS[task].clean(answer, item)
    label = write_final(item, task, clean, origin=origin, replacing=current, by=by)
    settle(item)
    return label
