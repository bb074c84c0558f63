"""What the report says, in the active language."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotate.corpus.models import Item, Project
from annotate.estimates import results
from annotate.reports.document.codebook import codebook
from annotate.reports.document.methods import methods, simulation_notice
from annotate.reports.document.model import Block, Document, Exhibit, Heading, Paragraph, Quotation
from annotate.reports.findings import shares
from annotate.reports.findings.crossings import crossing_tables
from annotate.reports.findings.quotations import starred
from annotate.reports.findings.stored import Findings
from annotate.reports.findings.structure import structure_table
from annotate.reports.tables import Table, plain
from annotate.reports.wording import Names, count

_LEADING, _ROWS = 3, 20


def document_of(project: Project, found: Findings) -> Document:
    contents, day = _Contents(project, found), timezone.localdate()
    blocks = [*contents.summary(), *contents.chapters(), *codebook(project, found.shares)]
    blocks += methods(project, contents.names, found)
    subtitle = _("Results as of %(day)s") % {"day": date_format(day)}
    return Document(project.name, subtitle, get_language() or "en", project.language, blocks)


def _first_rows(table: Table) -> Exhibit:
    if len(table.rows) <= _ROWS:
        return Exhibit(table)
    return _abridged(replace(table, rows=table.rows[:_ROWS]), table)


def _abridged(shown: Table, whole: Table) -> Exhibit:
    return Exhibit(replace(shown, length=len(whole.rows)), whole)


class _Contents:
    def __init__(self, project: Project, found: Findings) -> None:
        self.project, self.names, self.found = project, Names(project), found
        self.stars = starred(project)
        cells = [(task, cell) for task, result in found.shares.items() for cell in result.cells]
        # By topic, each question that has something to show there.
        self.topics: dict[int | None, dict[str, results.Cell]] = {}
        for task, cell in cells:
            if task in self.names.tasks and any(each.share for each in cell.shares):
                self.topics.setdefault(cell.topic, {})[task] = cell

    def summary(self) -> Iterator[Block]:
        yield Heading(_("Summary"))
        yield from simulation_notice(self.project)
        facts = self.found.methods
        sentences = [_("Texts in the project: %(count)s.") % {"count": count(facts.items)}]
        if facts.respondents:
            sentences.append(_("Respondents: %(count)s.") % {"count": count(facts.respondents)})
        if not self.topics:
            sentences.append(_("People have labelled none yet, so there are no shares to report."))
        if by_model := sum(run.standing for run in facts.runs):
            told = _("Machine labels, which a model gave and no person checked: %(count)s.")
            sentences.append(told % {"count": count(by_model)})
        yield Paragraph(" ".join(sentences))
        if self.project.has_essays:
            yield from self._usual_essay()
            return
        for questions in self.topics.values():
            task, cell = next(iter(questions.items()))
            table = shares.share_table(self.names, task, cell)
            leading = "; ".join(
                f"{row[0].value}, {plain(table.columns[-1], row[-1])}"
                for row, each in zip(table.rows[:_LEADING], cell.shares, strict=False)
                if each.share
            )
            yield Heading(str(table.title), 2)
            told = _("The most frequent: %(leading)s.") % {"leading": leading}
            yield Paragraph(f"{told} {table.note}")

    def _usual_essay(self) -> Iterator[Block]:
        for each in self.found.structure:
            table = structure_table(self.names, each, None)
            means = (f"{row[0].value}: {plain(table.columns[-1], row[-1])}." for row in table.rows)
            yield Heading(str(table.title), 2)
            yield Paragraph(" ".join([*islice(means, _LEADING), str(table.note)]))

    def chapters(self) -> Iterator[Block]:
        if self.found.structure:
            yield Heading(_("Results"))
        for each in self.found.structure:
            yield Exhibit(structure_table(self.names, each, None))
        for each in self.found.groups.structure:
            yield Exhibit(structure_table(self.names, each, self.found.groups.column))
        for topic, questions in self.topics.items():
            if not self.found.structure:
                yield Heading(self.names.topic(topic) if self.names.topics else _("Results"))
            for task, cell in questions.items():
                whole = shown = shares.share_table(self.names, task, cell)
                if not self.found.structure:  # The chapter's heading has named the topic.
                    shown = replace(whole, title=shares.title_of(self.names, task, None))
                yield Exhibit(shown, whole)
                yield from self._groups(task, topic)
            yield from map(_first_rows, crossing_tables(self.names, self.found.crossings, [topic]))
            yield from self._quotations(topic, next(iter(questions.values())))

    def _groups(self, task: str, topic: int | None) -> Iterator[Block]:
        if (column := self.found.groups.column) is None:
            return
        cells = dict(shares.by_topic(self.found.groups.shares[task]))[topic]
        shown, whole = (
            shares.groups_table(self.names, task, cells, column, labels)
            for labels in (shares.labels_charted(cells), shares.ranked_labels(cells))
        )
        yield Exhibit(shares.bases_table(self.names, task, cells, column))
        yield _abridged(shown, whole)

    def _quotations(self, topic: int | None, lead: results.Cell) -> Iterator[Block]:
        places = {each.label: place for place, each in enumerate(lead.shares)}
        chosen: list[tuple[int, list[Item]]] = [
            (concept, own)
            for concept in sorted(self.stars, key=lambda pk: places.get(str(pk), len(places)))
            if (own := [item for item in self.stars[concept] if item.topic_id == topic])
        ]
        if chosen:
            yield Heading(_("Quotations"), 2)
        for concept, items in chosen:
            yield Heading(self.names.concepts[concept], 3)
            yield from (Quotation(item.text) for item in items)
