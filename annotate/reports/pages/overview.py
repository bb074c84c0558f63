from datetime import date, timedelta
from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotate.corpus.models import Item, Role
from annotate.reports import charts
from annotate.reports.pages.base import Page, report_page
from annotate.reports.progress import Progress, expected_finish, progress_of
from annotate.reports.scope import NO_TOPIC
from annotate.reports.tables import Cell, Column, Table
from annotate.reports.wording import count, decimal, percent

Status = Item.Status
CHART_DAYS = 30
MOST_CHART_DAYS = 120


@report_page("pace", "reports/overview.html")
def overview(page: Page) -> dict[str, Any]:
    project = page.project
    progress = progress_of(project, page.scope.topic)
    total, done = progress.by_status.total(), progress.by_status[Status.DONE]
    per_day = page.figures.get("per_day", 0)
    annotators = project.memberships.filter(role=Role.ANNOTATOR, is_active=True)
    tables = [_by_day(page)] if page.figures.get("by_day") else []
    if any(progress.by_topic):
        tables.append(_by_topic(page, progress))
    return {
        "is_empty": not (total or progress.gold or page.scope.topic),
        "has_annotators": annotators.exists(),
        "progress": progress,
        "total": total,
        "done": done,
        "done_share": percent(done / total if total else 0),
        "statuses": [
            (status.label, count(progress.by_status[status]), _items(page, status=status))
            for status in _statuses(progress)
        ],
        "gold_url": _items(page, show="gold"),
        "to_review": progress.by_status[Status.DISPUTED] + progress.by_status[Status.INSPECTING],
        "pace": page.figures.get("by_day") and _pace(page),
        "finish": expected_finish(progress.answers_wanted, per_day),
        "tables": tables,
    }


def _statuses(progress: Progress) -> list[Item.Status]:
    return [each for each in Status if each != Status.MACHINE or progress.by_status[each]]


def _items(page: Page, **narrowing: Any) -> str:
    """Progress is the whole team's and today's, whatever the person and dates."""
    return page.items(person=None, since=None, until=None, **narrowing)


def _pace(page: Page) -> dict[str, Any]:
    first, last, per_day = (page.figures[name] for name in ("first", "last", "per_day"))
    return {
        "per_day": decimal(per_day, 1 if per_day < 100 else 0),
        "first": date.fromisoformat(first),
        "last": date.fromisoformat(last),
        "url": page.items("worked", since=first, until=last),
    }


def _by_day(page: Page) -> Table:
    by_day = page.figures["by_day"]
    began, last = date.fromisoformat(min(by_day)), date.fromisoformat(page.figures["last"])
    if (last - date.fromisoformat(max(by_day))).days >= CHART_DAYS:
        last = date.fromisoformat(max(by_day))
    days = min((last - began).days + 1, MOST_CHART_DAYS if page.scope.since else CHART_DAYS)
    bars = [
        charts.Bar(
            date_format(day, "MONTH_DAY_FORMAT"),
            by_day.get(day.isoformat(), 0),
            page.items("worked", since=day, until=day),
        )
        for day in (last - timedelta(days=back) for back in reversed(range(days)))
    ]
    title = _("Answers each day")
    return Table(
        "days",
        title,
        [Column(_("Day")), Column(_("Answers"), count)],
        [[Cell(day), Cell(answers)] for day, answers in by_day.items()],
        note=_("An answer is one person finishing one item. Imports and gold items do not count."),
        chart=charts.columns(bars, title),
    )


def _by_topic(page: Page, progress: Progress) -> Table:
    rows, statuses = [], _statuses(progress)
    for topic in sorted(progress.by_topic, key=lambda topic: (not topic, topic)):
        items = progress.by_topic[topic]
        rows.append(
            [
                Cell(page.names.topic(topic)),
                Cell(items.total(), _items(page, topic=topic or NO_TOPIC, show="to_label")),
                *(
                    Cell(items[s], _items(page, topic=topic or NO_TOPIC, status=s))
                    for s in statuses
                ),
                Cell(items[Status.DONE] / items.total()),
            ]
        )
    columns = [
        Column(_("Topic")),
        Column(_("Items"), count),
        *(Column(status.label, count) for status in statuses),
        Column(_("Share done"), percent, scale=(0, 1)),
    ]
    return Table("topics", _("By topic"), columns, rows)
