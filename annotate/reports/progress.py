"""How far a project has come, how fast it is going, and when it should finish."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import ceil
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from annotate.corpus.models import Item, Project
from annotate.labels.models import Assignment
from annotate.reports.scope import EVERYTHING, Scope

PACE_DAYS = 7
_LONGEST_FORECAST_DAYS = 100 * 365


@dataclass
class Progress:
    """Items by status, gold aside, and the answers that are still wanted."""

    by_status: Counter[str] = field(default_factory=Counter)
    by_topic: dict[int | None, Counter[str]] = field(default_factory=dict)
    gold: int = 0
    answers_wanted: int = 0


def progress_of(project: Project, topic: int | None = None) -> Progress:
    scope, progress = Scope(topic=topic), Progress()
    groups = scope.items(project).values_list("topic", "status", "is_gold")
    for topic_id, status, is_gold, items, seats in groups.annotate(Count("pk"), Sum("open_seats")):
        if is_gold:
            progress.gold += items
        else:
            progress.by_status[status] += items
            progress.by_topic.setdefault(topic_id, Counter())[status] += items
            progress.answers_wanted += seats
    progress.answers_wanted += (
        scope.assignments(project)
        .filter(project=project, state=Assignment.State.OPEN, purpose=Assignment.Purpose.WORK)
        .filter(item__status=Item.Status.OPEN)
        .count()
    )
    return progress


def work_done_here(project: Project, scope: Scope) -> QuerySet[Assignment]:
    """Finished work, less imported annotations, which say nothing of pace or of suggestions."""
    work = scope.finished(project).filter(purpose=Assignment.Purpose.WORK)
    return work.exclude(method=Assignment.Method.IMPORT)


def pace_report(project: Project, scope: Scope = EVERYTHING) -> dict[str, Any]:
    """Answers by day, and the mean per calendar day over the dates given or the last week."""
    days = work_done_here(project, scope).values_list(TruncDate("finished_at"))
    by_day: dict[date, int] = dict(days.annotate(Count("pk")))
    last = min(scope.until or date.max, timezone.localdate())
    first = scope.since or last - timedelta(days=PACE_DAYS - 1)
    # Days before the work began would only dilute the pace.
    first = min(max(first, min(by_day, default=first)), last)
    answers = sum(count for day, count in by_day.items() if first <= day <= last)
    return {
        "by_day": {day.isoformat(): count for day, count in sorted(by_day.items())},
        "first": first.isoformat(),
        "last": last.isoformat(),
        "per_day": answers / ((last - first).days + 1),
    }


def expected_finish(answers_wanted: int, per_day: float) -> date | None:
    """None when nothing is left, or when the work has all but stopped."""
    if not 0 < answers_wanted <= per_day * _LONGEST_FORECAST_DAYS:
        return None
    return timezone.localdate() + timedelta(days=ceil(answers_wanted / per_day))
