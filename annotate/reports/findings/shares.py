"""Each label's share, in a topic and in its groups."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from django.utils.translation import gettext as _

from annotate.agreement import Figure
from annotate.estimates import results
from annotate.estimates.results import Basis, Result, Share
from annotate.reports.tables import Cell, Column, Plot, Table
from annotate.reports.wording import FEW_ITEMS, Names, count, group_name, percent

# A chart of groups shows as many labels as make about this many bars.
_BARS = 24


def is_estimated(result: Result) -> bool:
    return any(cell.basis == Basis.ESTIMATE for cell in result.cells)


def title_of(names: Names, task: str, topic: int | None) -> str:
    if names.tasks[task].names_concept:
        titled = _("Concepts in “%(topic)s”") % {"topic": names.topic(topic)}
        return titled if topic else _("Concepts")
    if not names.tasks[task].is_categorical:
        return _("Essays with one or more")
    title = str(names.tasks[task].title)
    return f"{title}: {names.topic(topic)}" if topic else title


def basis_of(cells: Sequence[results.Cell]) -> str:
    """What these cells' shares are shares of."""
    sums = {
        name: count(sum(getattr(cell, name) for cell in cells))
        for name in ("base", "labelled", "sampled")
    }
    bases = {cell.basis for cell in cells}
    if Basis.ESTIMATE in bases:
        told = _(
            "Estimates for all %(base)s items, with 95 percent intervals. Annotators labelled "
            "%(labelled)s, of which %(sampled)s are the random sample."
        )
        return told % sums
    if Basis.COUNT in bases:
        told = _("Counts of the %(labelled)s items of %(base)s that are labelled: no estimates.")
        return told % sums
    return _("Annotators labelled all %(base)s items, so the shares are exact.") % sums


def is_small(cell: results.Cell) -> bool:
    """Whether its shares rest on few labels, or on few people."""
    evidence = cell.sampled if cell.basis == Basis.ESTIMATE else cell.labelled
    return min(evidence, cell.respondents or evidence) < FEW_ITEMS


def small_note() -> str:
    told = _("† A small group: its figures rest on under %(least)d labels or respondents.")
    return told % {"least": FEW_ITEMS}


def _share_columns(cells: Sequence[results.Cell]) -> list[Column]:
    estimated = any(cell.basis == Basis.ESTIMATE for cell in cells)
    title = _("Estimated share") if estimated else _("Share")
    return [Column(_("Labelled by annotators"), count), Column(title, percent, estimated)]


def _label_column(names: Names, task: str) -> Column:
    return Column(names.tasks[task].title if names.tasks[task].is_categorical else _("Kind"))


def _share(each: Share, cell: results.Cell, column: Column) -> Cell:
    figure = Figure(each.share, cell.base, each.low, each.high)
    return Cell(figure if column.has_intervals else each.share)


def share_table(
    names: Names, task: str, cell: results.Cell, link: Callable[..., str] | None = None
) -> Table:
    """`link` gives the address of the items that have a label."""
    columns = [_label_column(names, task), *_share_columns([cell])]
    rows = [
        [
            Cell(names.counted(each.label, task)),
            Cell(each.counted, link(label=each.label) if link else ""),
            _share(each, cell, columns[-1]),
        ]
        for each in cell.shares
    ]
    name, title = f"{task}s-{cell.topic or 'none'}", title_of(names, task, cell.topic)
    return Table(name, title, columns, rows, note=basis_of([cell]), plot=Plot(label=0, value=2))


def by_topic(result: Result) -> Iterator[tuple[int | None, list[results.Cell]]]:
    topics = defaultdict(list)
    for cell in result.cells:
        topics[cell.topic].append(cell)
    yield from topics.items()


def ranked_labels(cells: Sequence[results.Cell]) -> list[str]:
    totals: defaultdict[str, float] = defaultdict(float)
    for cell in cells:
        for each in cell.shares:
            totals[each.label] += (each.share or 0) * cell.base
    return sorted(totals, key=lambda label: -totals[label])


def labels_charted(cells: Sequence[results.Cell]) -> list[str]:
    return ranked_labels(cells)[: max(1, _BARS // len(cells))]


def bases_table(names: Names, task: str, cells: Sequence[results.Cell], column: str) -> Table:
    numbers = {"base": _("Items"), "respondents": _("Respondents")}
    numbers |= {"labelled": _("Labelled by annotators"), "sampled": _("In the sample")}
    numbers = {key: title for key, title in numbers.items() if any(getattr(c, key) for c in cells)}
    told = _("%(title)s: the groups of “%(column)s”")
    return Table(
        f"bases-{task}-{cells[0].topic or 'none'}",
        told % {"title": title_of(names, task, cells[0].topic), "column": column},
        [Column(column), *(Column(title, count) for title in numbers.values())],
        [
            [Cell(group_name(cell.group, is_small(cell)))]
            + [Cell(getattr(cell, key)) for key in numbers]
            for cell in cells
        ],
        note=small_note() if any(map(is_small, cells)) else "",
    )


def groups_table(
    names: Names, task: str, cells: Sequence[results.Cell], column: str, labels: Sequence[str]
) -> Table:
    """A row for each of these labels in each group of one topic."""
    columns = [_label_column(names, task), Column(column), Column(_("Base"), count)]
    columns += _share_columns(cells)
    shares = [{each.label: each for each in cell.shares} for cell in cells]
    rows = [
        [
            Cell(names.counted(label, task)),
            Cell(group_name(cell.group, is_small(cell))),
            Cell(cell.base if columns[-1].has_intervals else cell.labelled),
            Cell(own[label].counted),
            _share(own[label], cell, columns[-1]),
        ]
        for label in labels
        for cell, own in zip(cells, shares, strict=True)
    ]
    told = _("%(title)s, by “%(column)s”")
    return Table(
        f"groups-{task}-{cells[0].topic or 'none'}",
        told % {"title": title_of(names, task, cells[0].topic), "column": column},
        columns,
        rows,
        note=f"{basis_of(cells)} {small_note() if any(map(is_small, cells)) else ''}".strip(),
        plot=Plot(label=1, value=4, heading=0, most=_BARS),
    )
