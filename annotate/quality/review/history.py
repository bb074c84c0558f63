"""Who did what to an item, and when."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.merged_concepts import names_with_merges
from annotate.corpus.models import Item
from annotate.labels.models import Assignment, FinalLabel, FinalLabelRevision
from annotate.labels.tasks import Answer, tasks_of
from annotate.quality.answers import answers_of, final_answers
from annotate.quality.models import Doubt
from annotate.quality.review.differences import Differences, Option

# From a task, an answer, and the one that it took the place of.
Describe = Callable[[str, Answer, Answer | None], str]
Purpose, State = Assignment.Purpose, Assignment.State


@dataclass(frozen=True)
class Event:
    at: datetime
    # None for what the project's policy did.
    person: User | None
    action: str
    detail: str = ""


def history_of(item: Item) -> list[Event]:
    """Oldest first."""
    tasks, names = tasks_of(item.project), names_with_merges(item.project)

    def describe(task: str, answer: Answer, before: Answer | None) -> str:
        changes = _changed_parts(item, task, before, answer) if before else []
        return "\n".join(changes) or f"{tasks[task].title}: {tasks[task].describe(answer, names)}"

    source = item.source
    # A file's name may be all that an erased item's history still has to hide.
    name = "" if item.erased_at else source.name
    events = [Event(source.created_at, source.made_by, _("Imported it"), name)]
    assignments = item.assignments.select_related("person").prefetch_related(
        "annotations__revisions__replaced_by", "verdicts__inspector", "questions__answered_by"
    )
    for assignment in assignments:
        events += _work(assignment, describe)
        events += _responses(assignment, describe)
    events += _final_labels(item, describe)
    events += _machine_labels(item, describe)
    events += _second_looks(item, describe)
    events += [
        Event(event.happened_at, event.person, event.get_kind_display())
        for event in item.events.select_related("person")
    ]
    return sorted(events, key=lambda event: event.at)


def _changed_parts(item: Item, task: str, before: Answer, after: Answer) -> list[str]:
    """A line for each component or link that differs. Other answers are short enough to read."""
    lines = []
    for decision in Differences(item, {task: [before, after]}).about_points:
        subject = f"{decision.title} “{decision.quote}”" if decision.quote else decision.title
        versions = [_in_words(option) for option in decision.options if option.sources]
        lines.append(f"{subject}: {' → '.join(versions)}")
    return lines


def _in_words(option: Option) -> str:
    components = [f"{each.tag} “{each.text}”" for each in option.excerpt if each.label]
    return " + ".join(components) or option.title


def _work(assignment: Assignment, describe: Describe) -> Iterator[Event]:
    person, at = assignment.person, assignment.finished_at or assignment.opened_at
    if assignment.state != State.DONE:
        actions: dict[str, str] = {
            State.OPEN: _("Has it in hand"),
            State.EXPIRED: _("Opened it and left it"),
            State.SKIPPED: _("Skipped it"),
        }
        # A skip that a manager took back has only its reason to show.
        state = (
            State.SKIPPED
            if assignment.skip_reason and assignment.state == State.EXPIRED
            else assignment.state
        )
        yield Event(at, person, actions[state], assignment.skip_reason)
        return
    answered: dict[str, str] = {
        Purpose.WORK: _("Labelled it"),
        Purpose.GOLD: _("Labelled it to qualify")
        if assignment.is_qualifying
        else _("Labelled it as a hidden check"),
        Purpose.ADJUDICATION: _("Adjudicated it"),
        Purpose.VALIDATION: _("Labelled it afresh, for validation"),
    }
    first_answers = []
    for annotation in assignment.annotations.all():
        replaced = sorted(annotation.revisions.all(), key=lambda revision: revision.revision)
        versions: list[Any] = [*replaced, annotation]
        first = describe(annotation.task, versions[0].answer, None)
        first_answers.append(
            _("%(name)s (surplus)") % {"name": first} if annotation.is_surplus else first
        )
        for revision, following in pairwise(versions):
            action = _("Changed the answer of %(name)s") % {"name": person}
            if following.saved_at == revision.saved_at and assignment.item.project.has_essays:
                action = _("The answer of %(name)s followed the scheme") % {"name": person}
            elif revision.replaced_by == person:
                action = _("Changed their answer")
            detail = describe(annotation.task, following.answer, revision.answer)
            yield Event(revision.replaced_at, revision.replaced_by, action, detail)
    yield Event(at, person, answered[assignment.purpose], "; ".join(first_answers))


def _responses(assignment: Assignment, describe: Describe) -> Iterator[Event]:
    actions: dict[str, str] = {
        Assignment.Inspection.APPROVED: _("Approved the work of %(name)s"),
        Assignment.Inspection.CORRECTED: _("Corrected the work of %(name)s"),
        Assignment.Inspection.REJECTED: _("Rejected the work of %(name)s"),
        Assignment.Inspection.NONE: _("Let the work of %(name)s pass uninspected"),
    }
    given = answers_of(assignment)
    for verdict in assignment.verdicts.all():
        said = [describe(task, new, given.get(task)) for task, new in verdict.corrections.items()]
        action = actions[verdict.outcome] % {"name": assignment.person}
        detail = "; ".join(filter(None, [*said, verdict.reason]))
        yield Event(verdict.given_at, verdict.inspector, action, detail)
    for question in assignment.questions.all():
        yield Event(question.asked_at, assignment.person, _("Asked a question"), question.text)
        if question.answered_at:
            action = _("Answered the question")
            yield Event(question.answered_at, question.answered_by, action, question.answer)


def _final_labels(item: Item, describe: Describe) -> Iterator[Event]:
    earlier = list(item.final_label_revisions.select_related("decided_by").order_by("pk"))
    labels: list[FinalLabel | FinalLabelRevision] = [
        *earlier,
        *item.final_labels.select_related("decided_by"),
    ]
    for position, label in enumerate(labels):
        action = _("Final label (%(origin)s)") % {"origin": label.get_origin_display()}
        previous = next((e for e in reversed(earlier[:position]) if e.task == label.task), None)
        detail = describe(label.task, label.answer, previous.answer if previous else None)
        if previous and previous.decided_at == label.decided_at:
            action = _("Final label's concept merged")
            if item.project.has_essays:
                action = _("The final label followed the scheme")
            yield Event(previous.replaced_at, None, action, detail)
        else:
            yield Event(label.decided_at, label.decided_by, action, detail)
        if isinstance(label, FinalLabelRevision):
            following = next((e for e in labels[position + 1 :] if e.task == label.task), None)
            if not following or (following.decided_at - label.replaced_at).total_seconds() > 1:
                detail = describe(label.task, label.answer, None)
                yield Event(label.replaced_at, None, _("Final label withdrawn"), detail)


def _machine_labels(item: Item, describe: Describe) -> Iterator[Event]:
    for label in item.machine_labels.select_related("run__made_by"):
        detail = describe(label.task, label.answer, None)
        yield Event(label.run.made_at, label.run.made_by, _("Let the model label it"), detail)


def _second_looks(item: Item, describe: Describe) -> Iterator[Event]:
    for entry in item.validation_entries.select_related("ruled_by"):
        if entry.ruled_at:
            action = _("Ruled on its validation")
            yield Event(entry.ruled_at, entry.ruled_by, action, entry.get_ruling_display())
    for doubt in Doubt.objects.filter(item=item).select_related("kept_by"):
        if doubt.kept_at:
            action = _("Kept the final label against a model's answer")
            detail = describe(doubt.task, doubt.answer, final_answers(item).get(doubt.task))
            yield Event(doubt.kept_at, doubt.kept_by, action, detail)
