"""A table that is described once, then shown on a page or downloaded as CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotate.agreement import Figure, Undefined
from annotate.reports import charts, wording
from annotate.reports.bar_charts import Bar, BarChart
from annotate.reports.wording import Text

Format = Callable[[float], str]


@dataclass(frozen=True)
class Column:
    title: Text
    # How its numbers are written. None for a column of text.
    format: Format | None = None
    # Its cells hold `Figure`s, which take four columns in CSV.
    has_intervals: bool = False
    # Draws each number on this scale, in a column beside it.
    scale: tuple[float, float] | None = None


@dataclass(frozen=True)
class Cell:
    value: Any
    url: str = ""
    # In place of its column's.
    format: Format | None = None
    # Also shows the number of items behind its figure.
    is_counted: bool = False
    is_alert: bool = False


@dataclass(frozen=True)
class Plot:
    """The columns, by their places, from which a table's chart is drawn."""

    # With none, each column from `value` on is a bar, under the column's title.
    label: int | None
    value: int
    heading: int | None = None
    # The chart has the first rows alone: about this many bars, and no part of a heading's.
    most: int = 12


@dataclass(frozen=True)
class Table:
    # Names its download.
    name: str
    title: Text
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: Text = ""
    # How many rows the download has, when the page shows only the first.
    length: int = 0
    # Shown on the page in place of the rows.
    chart: str = field(default="", repr=False)
    # Draws a bar chart above the rows.
    plot: Plot | None = None

    @cached_property
    def bar_chart(self) -> BarChart | None:
        if self.plot is None:
            return None
        bars: list[Bar] = []
        caption = str(self.note)
        for bar in self._bars(self.plot):
            if len(bars) >= self.plot.most and not (
                bar.heading and bar.heading == bars[-1].heading
            ):
                caption += " " + _("The chart has the table’s first rows only.")
                break
            bars.append(bar)
        write = self.columns[self.plot.value].format or str
        return BarChart(str(self.title), bars, write, caption.strip()) if bars else None

    def _bars(self, plot: Plot) -> Iterator[Bar]:
        places = range(plot.value, len(self.columns)) if plot.label is None else [plot.value]
        for row in self.rows:
            heading = "" if plot.heading is None else str(row[plot.heading].value)
            for at in places:
                label = self.columns[at].title if plot.label is None else row[plot.label].value
                value = row[at].value
                figure = value if isinstance(value, Figure) else Figure(value, 0)
                if figure.value is not None:
                    yield Bar(str(label), figure.value, figure.low, figure.high, heading)

    def head(self) -> SafeString:
        return _join(_heading(column) for column in self.columns)

    def body(self) -> SafeString:
        # Built here because a template takes several times longer for each cell.
        return format_html_join("\n", "<tr>{}</tr>", ([self._row(row)] for row in self.rows))

    def _row(self, row: Sequence[Cell]) -> SafeString:
        cells = enumerate(zip(self.columns, row, strict=True))
        return _join(_cell(column, cell, is_heading=not at) for at, (column, cell) in cells)

    def csv_rows(self) -> Iterator[list[str | float]]:
        suffixes = ["", f" ({_('low')})", f" ({_('high')})", f" ({_('counted')})"]
        yield [
            f"{column.title}{suffix}"
            for column in self.columns
            for suffix in (suffixes if column.has_intervals else [""])
        ]
        for row in self.rows:
            yield [part for cell in row for part in _csv_cells(cell.value)]


def _join(parts: Iterator[SafeString]) -> SafeString:
    return mark_safe("".join(parts))


def _heading(column: Column) -> SafeString:
    kind = "number" if column.format else ""
    heading = format_html('<th scope="col" class="{}">{}</th>', kind, column.title)
    return heading + mark_safe("<td></td>") if column.scale else heading


def _cell(column: Column, cell: Cell, *, is_heading: bool) -> SafeString:
    content = _content(column, cell)
    if cell.is_alert and cell.value:
        content = format_html('<span class="badge error">{}</span>', content)
    if is_heading:
        return format_html('<th scope="row">{}</th>', content)
    if column.scale:
        drawn = charts.interval if column.has_intervals else charts.bar
        plot = drawn(cell.value, column.scale)
        return format_html('<td class="number">{}</td><td class="plot">{}</td>', content, plot)
    return format_html('<td class="{}">{}</td>', "number" if column.format else "", content)


def _content(column: Column, cell: Cell) -> SafeString:
    write, value = cell.format or column.format or str, cell.value
    if value is None:
        return mark_safe("–")
    if not isinstance(value, Figure):
        return _link(write(value), cell.url if value else "")
    if value.reason == Undefined.NO_ITEMS:
        return format_html("<small>{}</small>", _("None yet"))
    if value.value is None:
        reason = wording.reading("", value)
        return format_html('{}<small class="reason">{}</small>', _("No figure"), reason)
    if value.low is None or value.high is None:
        interval = _("no interval")
    else:
        interval = _("%(low)s to %(high)s") % {"low": write(value.low), "high": write(value.high)}
    content = format_html("{} <small>{}</small>", _link(write(value.value), cell.url), interval)
    if cell.is_counted:
        counted = ngettext("%(count)s item", "%(count)s items", value.items)
        content += format_html(
            " <small>{}</small>", counted % {"count": wording.count(value.items)}
        )
    return content


def plain(column: Column, cell: Cell) -> str:
    """A cell as one line of text, for a document."""
    write, value = cell.format or column.format or str, cell.value
    figure = value if isinstance(value, Figure) else Figure(value, 0)
    if figure.value is None:
        return "–"
    if figure.low is None or figure.high is None or figure.low == figure.high:
        return write(figure.value)
    interval = _("%(low)s to %(high)s") % {"low": write(figure.low), "high": write(figure.high)}
    return f"{write(figure.value)} ({interval})"


def _link(text: str, url: str) -> SafeString:
    return format_html('<a href="{}">{}</a>', url, text) if url else format_html("{}", text)


def _csv_cells(value: Any) -> list[str | float]:
    if isinstance(value, Figure):
        estimate = _("undefined") if value.value is None else value.value
        ends = ["" if end is None else end for end in (value.low, value.high)]
        return [cell for part in (estimate, *ends, value.items) for cell in _csv_cells(part)]
    if value is None:
        return [""]
    return [round(value, 6) if isinstance(value, int | float) else str(value)]
