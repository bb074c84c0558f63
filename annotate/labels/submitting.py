"""Storing a person's answers. Sending the same ones again changes nothing."""

import math
import random
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Item, Membership
from annotate.errors import Refusal
from annotate.labels.models import Annotation, AnnotationRevision, Assignment, FinalLabel
from annotate.labels.policy import lock_item, settle
from annotate.labels.signals import assignment_submitted
from annotate.labels.tasks import TASKS, Answer, InvalidAnswer
from annotate.prepared import prepared, save

Inspection, Purpose, State = Assignment.Inspection, Assignment.Purpose, Assignment.State
_FINISHING = (
    "seconds",
    "state",
    "finished_at",
    "skip_reason",
    "draft",
    "lease_expires_at",
    "inspection",
)


@transaction.atomic
def submit(
    assignment: Assignment, answers: Any, *, by: Membership, seconds: float | None = None
) -> Assignment:
    """Store `answers`, by task name, and return the assignment as it now stands.

    Answers to a finished assignment revise it. Those that come after the lease ran out are kept.
    `seconds` is the time that the page measured; without it, the time since the item was opened.
    """
    item = lock_item(assignment.item_id, by.project)
    (assignment,) = _as_stored(assignment.pk)
    assignment.item, assignment.project = item, by.project
    if assignment.person_id != by.person_id or item.project_id != assignment.project_id:
        raise Refusal(_("This item is assigned to someone else."))
    if item.erased_at:
        raise Refusal(_("This item was erased."))
    clean = _clean(assignment, item, answers)
    if assignment.state == State.DONE:
        _revise(assignment, clean, by.person)
    else:
        _finish(assignment, clean, by, seconds)
    settle(item)
    return assignment


@prepared
def _as_stored(assignment_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=assignment_id)


def _clean(assignment: Assignment, item: Item, answers: Any) -> dict[str, Answer]:
    if not isinstance(answers, dict) or answers.keys() != set(assignment.tasks):
        raise InvalidAnswer(
            _("Give one answer for each of these tasks: %(tasks)s.")
            % {"tasks": ", ".join(assignment.tasks)}
        )
    return {task: TASKS[task].clean(answers[task], item) for task in assignment.tasks}


def _finish(
    assignment: Assignment, answers: dict[str, Answer], by: Membership, seconds: float | None
) -> None:
    now = timezone.now()
    elapsed = (now - assignment.opened_at).total_seconds()
    measured = seconds is not None and math.isfinite(seconds) and seconds >= 0
    assignment.seconds = seconds if measured else elapsed
    assignment.state, assignment.finished_at, assignment.skip_reason = State.DONE, now, ""
    assignment.draft = assignment.lease_expires_at = None
    if assignment.purpose == Purpose.WORK and (
        by.standing != Membership.Standing.INDEPENDENT
        or random.random() < by.project.inspection_share
    ):
        assignment.inspection = Inspection.PENDING
    save(assignment, *_FINISHING)
    for task, answer in answers.items():
        annotation = Annotation(
            assignment=assignment,
            item=assignment.item,
            author_id=assignment.person_id,
            task=task,
            model_version_id=assignment.shown.get(task, {}).get("model_version"),
        )
        _write(annotation, answer, assignment)
    assignment_submitted.send(Assignment, assignment=assignment)


def _write(annotation: Annotation, answer: Answer, assignment: Assignment) -> None:
    task, shown = TASKS[annotation.task], assignment.shown.get(annotation.task)
    annotation.answer, annotation.category = answer, task.category(answer)
    annotation.accepted_suggestion = task.same(answer, shown["answer"]) if shown else None
    annotation.saved_at = timezone.now()
    save(annotation)


def why_locked(assignment: Assignment) -> str:
    """Why its author may no longer change a finished assignment; empty if they may."""
    if assignment.inspection not in (Inspection.NONE, Inspection.PENDING):
        return _("This answer has been inspected, so it can't be changed.")
    if assignment.is_qualifying:
        standing = Membership.objects.filter(
            project=assignment.project_id, person=assignment.person_id
        )
        if not standing.filter(standing=Membership.Standing.CANDIDATE).exists():
            return _("The qualification is over, so this answer can't be changed.")
    if assignment.purpose == Purpose.WORK:
        decided = FinalLabel.objects.filter(item=assignment.item_id, task__in=assignment.tasks)
        if decided.exclude(origin__in=FinalLabel.DERIVED).exists():
            return _("This item's final label has been decided, so your answer can't be changed.")
    return ""


def _revise(assignment: Assignment, answers: dict[str, Answer], by: User) -> None:
    changed = [
        annotation
        for annotation in Annotation.objects.filter(assignment=assignment, task__in=answers)
        if annotation.answer != answers[annotation.task]
    ]
    if changed and (reason := why_locked(assignment)):
        raise Refusal(reason)
    for annotation in changed:
        as_revision(annotation, replaced_by=by).save()
        annotation.revision += 1
        _write(annotation, answers[annotation.task], assignment)
    if assignment.draft is not None:
        assignment.draft = None
        assignment.save(update_fields=["draft"])


def as_revision(annotation: Annotation, *, replaced_by: User | None) -> AnnotationRevision:
    return AnnotationRevision(
        annotation=annotation,
        revision=annotation.revision,
        answer=annotation.answer,
        saved_at=annotation.saved_at,
        replaced_by=replaced_by,
    )
