"""Each person's output, speed, accuracy and rejections."""

from collections import Counter, defaultdict
from typing import Any

from annotate.agreement import Figure, median, proportion
from annotate.corpus.models import Project
from annotate.labels.models import Assignment
from annotate.quality.correctness import Accuracy, accuracy_by_person
from annotate.reports.scope import EVERYTHING, Scope

Inspection, Purpose, State = Assignment.Inspection, Assignment.Purpose, Assignment.State
VERDICTS = (Inspection.APPROVED, Inspection.CORRECTED, Inspection.REJECTED)


def annotators_report(project: Project, scope: Scope = EVERYTHING) -> dict[str, Any]:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    seconds = defaultdict(list)
    work = scope.assignments(project).filter(
        purpose=Purpose.WORK, state__in=[State.DONE, State.SKIPPED]
    )
    rows = work.values_list("person", "state", "inspection", "method", "seconds")
    for person, state, inspection, method, taken in rows.iterator(10_000):
        counts[person][state] += 1
        counts[person][inspection] += 1
        if state == State.DONE and method == Assignment.Method.SINGLE and taken is not None:
            seconds[person].append(taken)

    on_work, on_gold = (
        accuracy_by_person(scope.annotations(project).filter(assignment__purpose=purpose))
        for purpose in (Purpose.WORK, Purpose.GOLD)
    )
    people = sorted({*counts, *on_gold}, key=lambda person: (-counts[person][State.DONE], person))
    return {
        "people": [
            _row(person, counts[person], seconds[person], on_work.get(person), on_gold.get(person))
            for person in people
        ]
    }


def _share(accuracy: Accuracy | None) -> Figure:
    return proportion(accuracy.correct, accuracy.checked) if accuracy else proportion(0, 0)


def _row(
    person: int,
    count: Counter[str],
    seconds: list[float],
    on_work: Accuracy | None,
    on_gold: Accuracy | None,
) -> dict[str, Any]:
    return {
        "person": person,
        "finished": count[State.DONE],
        "skipped": count[State.SKIPPED],
        "seconds": median(seconds),
        "accuracy": _share(on_work),
        "unchecked": on_work.unchecked if on_work else 0,
        "gold_accuracy": _share(on_gold),
        "inspected": sum(count[verdict] for verdict in VERDICTS),
        "corrected": count[Inspection.CORRECTED],
        "rejected": count[Inspection.REJECTED],
    }
