"""The report's methods, made from the project's own figures."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotate.corpus.members import simulated_annotators
from annotate.corpus.models import Project
from annotate.estimates.results import Result
from annotate.labels.models import Annotation, Assignment, FinalLabel
from annotate.learning.models import ModelVersion
from annotate.learning.scoring import scoring_of
from annotate.reports.document.model import Block, Exhibit, Heading, Paragraph
from annotate.reports.findings.methods import Methods
from annotate.reports.findings.shares import is_estimated
from annotate.reports.findings.stored import Findings
from annotate.reports.tables import Cell, Column, Table
from annotate.reports.wording import MEASURES, SET_MEASURES, Names, count, decimal, percent


def methods(project: Project, names: Names, found: Findings) -> Iterator[Block]:
    yield Heading(_("Methods"))
    yield from simulation_notice(project)
    yield from _people(names, found.methods)
    yield from _agreement(names, found.methods)
    yield from _sample(names, [each for task, each in found.shares.items() if task in names.tasks])
    yield from _models(project, names)
    yield from _language_model(project, names)
    yield from _machine_labels(found.methods)


def simulation_notice(project: Project) -> Iterator[Block]:
    if names := [str(each) for each in simulated_annotators(project).order_by("pk")]:
        told = _(
            "This is a sample project. Its texts and respondents are invented: they are "
            "model-written and model-labelled. These annotators are simulated, and are not people: "
            "%(names)s. The figures show how a report reads, and say nothing of the world."
        )
        yield Paragraph(told % {"names": ", ".join(names)})


def _exhibit(
    title: str, columns: list[Column], rows: Sequence[Sequence[Any]], note: str = ""
) -> Exhibit:
    return Exhibit(Table("methods", title, columns, [[*map(Cell, row)] for row in rows], note))


def _people(names: Names, facts: Methods) -> Iterator[Block]:
    if facts.people:
        rows = [(names.person(person), items) for person, items in facts.people]
        columns = [Column(_("Annotator")), Column(_("Items"), count)]
        yield _exhibit(_("Who labelled how much"), columns, rows)
    if facts.origins:
        rows = [(str(FinalLabel.Origin(origin).label), labels) for origin, labels in facts.origins]
        columns = [Column(_("Origin")), Column(_("Final labels"), count)]
        note = _(
            "An item has a final label for each question. This report counts final labels, "
            "imported ones included, as annotators’."
        )
        yield _exhibit(_("Where the final labels came from"), columns, rows, note)


def _agreement(names: Names, facts: Methods) -> Iterator[Block]:
    rows = [
        (str(names.tasks[each.task].title), str(titles[measure]), each.items, figure)
        for each in facts.agreement
        if each.items and each.task in names.tasks
        for titles in [MEASURES | SET_MEASURES if each.is_on_sets else MEASURES]
        for measure, figure in each.figures
    ]
    if not rows:
        yield Heading(_("Agreement"), 2)
        yield Paragraph(_("No item was labelled by two people, so agreement was not measured."))
        return
    columns = [Column(_("Question")), Column(_("Measure")), Column(_("Items"), count)]
    columns.append(Column(_("Agreement"), decimal, has_intervals=True))
    note = _("On the items with two or more annotators, with 95 percent intervals. 1 is full.")
    yield _exhibit(_("Agreement"), columns, rows, note)


def _sample(names: Names, results: list[Result]) -> Iterator[Block]:
    yield Heading(_("The sample"), 2)
    if results and (placeholders := results[0].method.placeholders):
        told = _("Placeholders, which are no answer and are left out of every share: %(count)s.")
        yield Paragraph(told % {"count": count(placeholders)})
    if not (estimated := [each for each in results if is_estimated(each)]):
        yield Paragraph(
            _(
                "No share here is estimated from a sample. Each is a count of the items that "
                "annotators labelled, which may be unlike any that they did not."
            )
        )
        return
    for draw in estimated[0].method.draws:
        told = _("On %(day)s, %(size)s of %(all)s items were drawn at random (seed %(seed)d).")
        day = date_format(timezone.localdate(draw.drawn_at))
        sizes = {"size": count(draw.size), "all": count(draw.drawn_from)}
        yield Paragraph(told % {"day": day, "seed": draw.seed, **sizes})
    yield Paragraph(
        _(
            "The sample was labelled without suggestions, and no model learned from it. Final "
            "labels count as they are. The other items count by the model’s probabilities, "
            "corrected by its errors on the sample (prediction-powered inference), or by the "
            "sample alone where there is no model. The intervals cover the error of sampling, "
            "and not annotators’ mistakes or who chose to take part."
        )
    )
    numbers = [_("In the sample"), _("Passed over"), _("Out of the sample’s reach")]
    columns = [Column(_("Question")), *(Column(title, count) for title in numbers)]
    columns += [Column(_("Model’s version")), Column(_("Model’s error"), percent)]
    rows = [
        (
            str(names.tasks[each.task].title),
            *(method.sampled, method.gaps, method.unreached),
            ", ".join(map(str, method.versions.values())) or None,
            None if method.accuracy is None else 1 - method.accuracy,
        )
        for each in estimated
        for method in [each.method]
    ]
    note = _(
        "The error is the share of the sample on which the model’s answer is not the final label. "
        "Items passed over or out of reach widen the intervals."
    )
    yield _exhibit(_("What the estimates rest on"), columns, rows, note)


def _models(project: Project, names: Names) -> Iterator[Block]:
    rows, splits = [], {"test": _("Test"), "dev": _("Dev")}
    for version in project.model_versions.filter(is_current=True, task__in=names.tasks):
        split = next((name for name in splits if (version.scores.get(name) or {}).get("items")), "")
        if split:
            task, scores = names.tasks[version.task], version.scores[split]
            model = f"{task.title}, v{version.number} ({version.recipe})"
            rows += [
                (model, version.labels, str(title), splits[split], scores["items"], scores[key])
                for key, title in scoring_of(project, task).measures.items()
                if scores.get(key) is not None
            ]
    if not rows:
        yield Heading(_("The models"), 2)
        yield Paragraph(_("No model in use has been scored on held-out labels."))
        return
    columns = [Column(_("Model")), Column(_("Labels learned from"), count), Column(_("Measure"))]
    columns += [Column(_("Split")), Column(_("Items"), count), Column(_("Score"), percent)]
    note = _(
        "Scored on labels that they did not learn from. The dev labels also chose between "
        "models, so those scores flatter; the test labels did not."
    )
    yield _exhibit(_("The models"), columns, rows, note)


def _language_model(project: Project, names: Names) -> Iterator[Block]:
    """Whether or not it is still on, since the answers that it steered stay."""
    versions = project.model_versions.filter(origin=ModelVersion.Origin.PROMPTED)
    answers = Annotation.objects.of(project).filter(
        model_version__in=versions,
        task__in=names.tasks,
        assignment__purpose=Assignment.Purpose.WORK,
    )
    counted = answers.values_list("task", "model_version__options__model").annotate(
        shown=Count("pk"), accepted=Count("pk", filter=Q(accepted_suggestion=True))
    )
    rows = [
        (str(names.tasks[task].title), str(model), shown, unchanged / shown)
        for task, model, shown, unchanged in sorted(counted.order_by(), key=str)
    ]
    if rows:
        columns = [Column(_("Question")), Column(_("Model")), Column(_("Answers"), count)]
        columns.append(Column(_("Accepted unchanged"), percent))
        note = _(
            "Annotators gave these answers with a language model’s suggestion in front of them, "
            "and could change it. It made no machine label and no estimate."
        )
        yield _exhibit(_("Suggestions by a language model"), columns, rows, note)
    accepted = project.draft_concepts.exclude(concept=None)
    if accepted.filter(is_model_named=True, is_named=False).exists():
        yield Paragraph(_("A language model proposed the names of some concepts."))


def _machine_labels(facts: Methods) -> Iterator[Block]:
    if facts.runs:
        columns = [Column(_("Machine labels"), count), Column(_("Precision asked"), percent)]
        columns += [Column(_("Spot-checked"), count), Column(_("Confirmed"), count)]
        rows = [(run.standing, run.precision, run.answered, run.confirmed) for run in facts.runs]
        note = _(
            "A row for each run. Machine labels never count as people’s, toward agreement or as "
            "quotations. A table that uses them says so."
        )
        yield _exhibit(_("Machine labels"), columns, rows, note)
