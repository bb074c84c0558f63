from typing import Any

from django.utils.translation import gettext as _

from annotate.reports.pages.base import Page, report_page
from annotate.reports.span_details import STANCE
from annotate.reports.tables import Cell, Column, Table
from annotate.reports.wording import (
    FEW_ITEMS,
    MEASURES,
    count,
    decimal,
    measures_of,
    percent,
    reading,
)
from annotate.scheme.terms import titles


@report_page("agreement", "reports/agreement.html")
def agreement(page: Page) -> dict[str, Any]:
    sections = [Section(page, task, found) for task, found in page.figures.items()]
    shared = [section for section in sections if section.items]
    layouts = [(section, section.tables()) for section in shared]
    return {
        "sections": layouts,
        "unshared": [section.title for section in sections if not section.items],
        "tables": [table for _section, tables in layouts for table in tables],
    }


def _coefficient(title: Any, *, drawn: bool = False) -> Column:
    return Column(title, decimal, has_intervals=True, scale=(0, 1) if drawn else None)


def _plain(value: float | None) -> Cell:
    return Cell(_("Undefined"), format=lambda _word: "–") if value is None else Cell(value)


class Section:
    """One task's part of the page."""

    def __init__(self, page: Page, task: str, found: dict[str, Any]) -> None:
        self.page, self.task, self.found = page, task, found
        self.title = page.names.tasks[task].title
        self.items = found["items"]
        self.measures, self.has_sets = measures_of(found), "distance" in found
        self.is_thin = self.items < FEW_ITEMS

    def url(self, **narrowing: Any) -> str:
        return self.page.items("compared", task=self.task, **narrowing)

    def tables(self) -> list[Table]:
        every = (
            self._summary,
            self._types,
            self._links,
            self._details,
            self._topics,
            self._confusions,
            self._labels,
            self._pairs,
        )
        return [table for table in (make() for make in every) if table.rows]

    def _table(
        self, name: str, title: str, columns: list[Column], rows: list[list[Cell]], note: str = ""
    ) -> Table:
        length = self.found.get("lengths", {}).get(name, 0)
        return Table(f"{self.task}-{name}", title, columns, rows, note, length)

    def _summary(self) -> Table:
        # PostgreSQL does not keep the order of a stored object's keys.
        figures = {m: self.found["figures"][m] for m in MEASURES if m in self.found["figures"]}
        return self._table(
            "summary",
            _("Overall"),
            [Column(_("Measure")), _coefficient(_("Value"), drawn=True), Column(_("Reading"))],
            [
                [
                    Cell(self.measures[measure]),
                    Cell(figure, self.url(), format=percent if measure == "percent" else None),
                    Cell(reading(measure, figure)),
                ]
                for measure, figure in figures.items()
            ],
            self._caveat(),
        )

    def _caveat(self) -> str:
        if self.has_sets:
            return _(
                "Alpha gives part credit where two sets of concepts overlap, by the MASI distance. "
                "The other figures count only sets that are exactly the same."
            )
        if "unitizing_alpha" in self.found["figures"]:
            return _(
                "When annotators mark very different numbers of spans, unitizing alpha can score "
                "an inexact span above an exact one. Read it beside span F1."
            )
        return ""

    def _types(self) -> Table:
        measures = {"exact": "span_f1", "overlap": "overlap_f1", "alpha": "unitizing_alpha"}
        return self._table(
            "types",
            _("By type of component"),
            [Column(_("Type")), *(_coefficient(MEASURES[m]) for m in measures.values())],
            [
                [
                    Cell(self.page.names.label(row["label"], self.task)),
                    *(Cell(row[key], self.url(label=row["label"])) for key in measures),
                ]
                for row in self.found["types"]
            ],
        )

    def _links(self) -> Table:
        names = titles(self.page.project.scheme.links)
        return self._table(
            "links",
            _("By type of link"),
            [Column(_("Link")), _coefficient(MEASURES["relations_f1"], drawn=True)],
            [
                [Cell(names.get(row["label"], row["label"])), Cell(row["f1"], self.url())]
                for row in self.found.get("links", [])
            ],
        )

    def _details(self) -> Table:
        names = {STANCE: _("Stance"), **titles(self.page.project.scheme.attributes)}
        return self._table(
            "details",
            _("Stances and attributes"),
            [
                Column(_("Attribute")),
                Column(_("Components"), count),
                Column(MEASURES["percent"], percent, has_intervals=True),
                _coefficient(MEASURES["krippendorff_alpha"], drawn=True),
            ],
            [
                [
                    Cell(names.get(row["name"], row["name"])),
                    Cell(row["alpha"].items, self.url()),
                    Cell(row["percent"]),
                    Cell(row["alpha"]),
                ]
                for row in self.found.get("details", [])
            ],
            _("On the components whose words two or more annotators marked alike."),
        )

    def _topics(self) -> Table:
        note = _(
            "Each topic has its own concepts, so agreement by chance is likelier within a topic "
            "than the overall figures assume. These are the stricter ones."
        )
        return self._table(
            "topics",
            _("By topic"),
            [
                Column(_("Topic")),
                Column(_("Items"), count),
                Column(MEASURES["percent"], percent, has_intervals=True),
                _coefficient(self.measures["krippendorff_alpha"], drawn=True),
            ],
            [
                [
                    Cell(self.page.names.topic(row["topic"])),
                    Cell(row["alpha"].items, self.url(topic=row["topic"])),
                    Cell(row["percent"]),
                    Cell(row["alpha"]),
                ]
                for row in self.found["topics"]
            ],
            note if self.page.names.tasks[self.task].names_concept else "",
        )

    def _confusions(self) -> Table:
        rows = self.found["confusions"]
        most = rows[0]["items"] if rows else 1
        return self._table(
            "confusions",
            _("Most confused labels"),
            [
                Column(_("One person said")),
                Column(_("Another said")),
                Column(_("Items"), count, scale=(0, most)),
            ],
            [
                [
                    Cell(self.page.names.label(row["first"], self.task)),
                    Cell(self.page.names.label(row["second"], self.task)),
                    Cell(row["items"], self.url(label=[row["first"], row["second"]])),
                ]
                for row in rows
            ],
        )

    def _labels(self) -> Table:
        return self._table(
            "labels",
            _("By label, least agreed first"),
            [
                Column(_("Label")),
                Column(_("Items"), count),
                *([Column(MEASURES["cohen_kappa"], decimal)] if self.has_sets else []),
                _coefficient(MEASURES["fleiss_kappa"], drawn=True),
            ],
            [
                [
                    Cell(self.page.names.label(row["label"], self.task)),
                    Cell(row["kappa"].items, self.url(label=row["label"])),
                    *([_plain(row["cohen_kappa"])] if self.has_sets else []),
                    Cell(row["kappa"]),
                ]
                for row in self.found["labels"]
            ],
        )

    def _pairs(self) -> Table:
        return self._table(
            "pairs",
            _("By pair of annotators, most shared items first"),
            [
                Column(_("Person")),
                Column(_("With")),
                Column(_("Items"), count),
                Column(MEASURES["percent"], percent),
                _coefficient(MEASURES["cohen_kappa"], drawn=True),
            ],
            [
                [
                    Cell(self.page.names.person(row["first"])),
                    Cell(self.page.names.person(row["second"])),
                    Cell(
                        row["cohen_kappa"].items,
                        self.url(person=row["first"], partner=row["second"]),
                    ),
                    Cell(row["percent"]),
                    Cell(row["cohen_kappa"]),
                ]
                for row in self.found["pairs"]
            ],
        )
