"""The report's codebook: what each label means."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from django.utils.translation import gettext as _

from annotate.corpus.models import Project
from annotate.estimates.questions import counted_in
from annotate.reports.document.model import Block, Exhibit, Heading
from annotate.reports.tables import Cell, Column, Table
from annotate.scheme.terms import Term
from annotate.wording import translated


def codebook(project: Project, tasks: Container[str]) -> Iterator[Block]:
    lists = [*_of_scheme(project)] if project.has_essays else [*_of_questions(project, tasks)]
    columns = [Column(_("Label")), Column(_("Definition"))]
    if filled := [(title, rows) for title, rows in lists if rows]:
        yield Heading(_("Codebook"))
    for title, rows in filled:
        yield Exhibit(Table("codebook", title, columns, [[*map(Cell, row)] for row in rows]))


def _defined(terms: Iterable[Term]) -> list[tuple[str, str]]:
    return [(str(term), term.definition and translated(term.definition)) for term in terms]


def _of_scheme(project: Project) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    scheme = project.scheme
    yield _("Components"), _defined(scheme.components)
    yield _("Stances"), _defined(scheme.stances)
    yield _("Relations"), _defined(scheme.links)
    yield from ((str(each), _defined(each.values)) for each in scheme.attributes)


def _of_questions(
    project: Project, tasks: Container[str]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    users, concepts = defaultdict(list), defaultdict(list)
    for topic in project.topics.all():
        users[topic.codebook_owner_id].append(topic.name)
    for concept in project.concepts.filter(merged_into=None):
        name = _("%(name)s (retired)") % {"name": concept} if concept.is_retired else concept.name
        concepts[concept.topic_id or 0].append((name, concept.description))
    for owner, rows in concepts.items():
        titled = _("Concepts in “%(topic)s”") % {"topic": ", ".join(users[owner])}
        yield titled if owner else _("Concepts"), rows
    for question in counted_in(project):
        if question.name in tasks and not question.lead.names_concept:
            yield str(question.lead.title), _defined(question.lead.question.options)
