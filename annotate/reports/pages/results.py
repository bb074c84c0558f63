from collections.abc import Iterator
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from annotate.corpus.models import Item
from annotate.corpus.projects import has_typed_concepts
from annotate.estimates.forecasts import request_forecasts
from annotate.estimates.results import Result
from annotate.labels.tasks import Task
from annotate.reports import charts
from annotate.reports.estimates import estimates_in
from annotate.reports.findings.shares import is_estimated, share_table
from annotate.reports.pages.base import Page, report_page
from annotate.reports.results import counted_together
from annotate.reports.scope import NO_TOPIC
from annotate.reports.tables import Cell, Column, Plot, Table
from annotate.reports.wording import count, decimal, percent
from annotate.wording import translated


@report_page("results", "reports/results.html")
def results(page: Page) -> dict[str, Any]:
    project, tables = page.project, list[Table]()
    request_forecasts(project)
    found = estimates_in(page.figures).items()
    estimated = {name: each for name, each in found if is_estimated(each)}
    if project.has_essays and page.figures.get("essays"):
        tables += [table for each in estimated.values() for table in _estimates(page, each)]
        tables += [_parts(page), _sizes(page)]
    for name in counted_together(project):
        task, topics = page.names.tasks[name], page.figures.get(f"{name}s", [])
        if name in estimated:
            tables += _estimates(page, estimated[name])
        elif task.names_concept:
            tables += [_concepts(page, task, topic) for topic in topics]
        elif topics:
            tables.append(_choices(page, task, topics))
    has_counts = not tables or any(not table.columns[-1].has_intervals for table in tables)
    unfinished = [status for status in Item.Status if status != Item.Status.DONE]
    is_partial = has_counts and Item.objects.of(project).filter(status__in=unfinished).exists()
    basis = {"is_estimated": bool(estimated), "is_partial": is_partial}
    methods = [
        {"title": page.names.tasks[name].title, "method": each.method}
        for name, each in estimated.items()
        if name in page.names.tasks
    ]
    return {"tables": tables, "methods": methods, "has_typed": has_typed_concepts(project), **basis}


def _estimates(page: Page, result: Result) -> Iterator[Table]:
    task = result.task if page.names.tasks[result.task].is_categorical else ""
    for cell in result.cells:
        topic = cell.topic or NO_TOPIC
        if cell.shares and page.scope.topic in (None, topic):
            link = partial(page.items, "labelled", task=task, topic=topic)
            yield share_table(page.names, result.task, cell, link)


def _share_cells(page: Page, task: str, topic: dict[str, Any], row: dict[str, Any]) -> list[Cell]:
    url = page.items("labelled", task=task, label=row["label"], topic=topic["topic"] or NO_TOPIC)
    return [
        Cell(page.names.label(row["label"], task)),
        Cell(row["items"], url),
        Cell(row["items"] / topic["items"]),
    ]


def _concepts(page: Page, task: Task, topic: dict[str, Any]) -> Table:
    title = _("Concepts in “%(topic)s”") % {"topic": page.names.topic(topic["topic"])}
    one = _("Arguments with a final label: %(count)s.")
    several = _(
        "Arguments with a final label: %(count)s. One may have several concepts, so the shares can "
        "add up to more than all."
    )
    return Table(
        f"concepts-{topic['topic'] or 'none'}",
        title if topic["topic"] else _("Concepts"),
        [
            Column(_("Concept")),
            Column(_("Arguments"), count),
            Column(_("Share"), percent),
        ],
        [_share_cells(page, task.name, topic, row) for row in topic["labels"]],
        note=(several if task.takes_several else one) % {"count": count(topic["items"])},
        plot=Plot(label=0, value=2),
    )


def _choices(page: Page, task: Task, topics: list[dict[str, Any]]) -> Table:
    return Table(
        f"{task.name}s",
        translated(task.question.plural) if task.question.plural else task.title,
        [
            Column(_("Topic")),
            Column(task.title),
            Column(_("Arguments"), count),
            Column(_("Share"), percent),
        ],
        [
            [Cell(page.names.topic(topic["topic"])), *_share_cells(page, task.name, topic, row)]
            for topic in topics
            for row in topic["labels"]
        ],
        plot=Plot(label=1, value=3, heading=0, most=24),
    )


def _parts(page: Page) -> Table:
    essays, parts = page.figures["essays"], page.figures["parts"]
    return Table(
        "components",
        _("Components per essay"),
        [
            Column(_("Kind")),
            Column(_("In all"), count),
            Column(_("Essays with one or more"), count),
            Column(_("Per essay"), decimal),
        ],
        [
            [
                Cell(title),
                Cell(parts[key]["total"]),
                Cell(parts[key]["essays"], page.items("labelled", label=key)),
                Cell(parts[key]["total"] / essays),
            ]
            for key, title in page.names.parts.items()
            if key in parts
        ],
        note=_("Essays with a final label: %(count)s.") % {"count": count(essays)},
        plot=Plot(label=0, value=3),
    )


def _sizes(page: Page) -> Table:
    essays = {row["components"]: row["essays"] for row in page.figures["sizes"]}
    bars = [
        charts.Bar(str(size), essays.get(size, 0), page.items("labelled", components=size))
        for size in range(min(essays), max(essays) + 1)
    ]
    title = _("Essays by their number of components")
    return Table(
        "sizes",
        title,
        [Column(_("Components")), Column(_("Essays"), count)],
        [[Cell(size), Cell(number)] for size, number in essays.items()],
        chart=charts.columns(bars, title),
    )
