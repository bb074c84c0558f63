"""How essays' structure varies by group. People's labels and the model's are never mixed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from django.utils.translation import gettext as _

from annotate.agreement import Figure, mean
from annotate.corpus.models import Item, Project
from annotate.estimates.questions import counted_in
from annotate.labels.models import FinalLabel, MachineLabel
from annotate.labels.tasks import Answer
from annotate.reports.findings.shares import small_note
from annotate.reports.tables import Cell, Column, Plot, Table
from annotate.reports.wording import FEW_ITEMS, Names, count, decimal, group_name
from annotate.scheme.presets import CLAIMING
from annotate.scheme.schemes import Scheme
from annotate.scheme.senses import opposes, restates

COMPONENTS, UNSUPPORTED, COUNTER = ":components", ":unsupported_claims", ":counter_arguments"


@dataclass(frozen=True)
class Structure:
    is_by_model: bool
    # A measure or a type of component, a group, and the mean number in one of its essays.
    rows: list[tuple[str, str | None, Figure]]


class Roles:
    """What a scheme's terms do in an argument."""

    def __init__(self, scheme: Scheme) -> None:
        types = scheme.components
        self.claims = {t.name for t in types if t.takes_stance or t.name.lower() in CLAIMING}
        self.types, self.stances, self.attacks = (
            {term.name for term in terms if opposes(term)}
            for terms in (types, scheme.stances, scheme.links)
        )
        self.supports = {link.name for link in scheme.links if not restates(link)} - self.attacks

    def counts_in(self, answer: Answer) -> Counter[str]:
        spans, links = answer["spans"], answer["relations"]
        attacking = {link["source"] for link in links if link["label"] in self.attacks}
        supported = {link["target"] for link in links if link["label"] in self.supports}
        counts = Counter(span["label"] for span in spans)
        counts[COMPONENTS] = len(spans)
        for span in spans:
            is_opposing = span["label"] in self.types or span.get("stance") in self.stances
            counts[UNSUPPORTED] += span["label"] in self.claims and span["id"] not in supported
            counts[COUNTER] += is_opposing or span["id"] in attacking
        return counts


def structure_in(project: Project, column: str | None) -> list[Structure]:
    if not project.has_essays:
        return []
    task, items = counted_in(project)[0].lead, Item.objects.of(project)
    by_people = FinalLabel.objects.of(project).filter(task=task.name)
    by_model = MachineLabel.objects.standing().filter(item__in=items, task=task.name)
    by_model = by_model.exclude(item__in=by_people.values("item"))
    found = []
    for is_by_model, labels in (False, by_people), (True, by_model):
        essays = (
            (
                None if column is None else str(extra.get(column, "")).strip(),
                task.up_to_date(answer),
            )
            for extra, answer in labels.values_list("item__extra", "answer").iterator(500)
        )
        if rows := list(_means(project.scheme, essays)):
            found.append(Structure(is_by_model, rows))
    return found


def _means(
    scheme: Scheme, essays: Iterable[tuple[str | None, Answer]]
) -> Iterator[tuple[str, str | None, Figure]]:
    groups, has_links, roles = defaultdict(list), False, Roles(scheme)
    for group, answer in essays:
        groups[group].append(roles.counts_in(answer))
        has_links |= bool(answer["relations"])
    measures = [COMPONENTS]
    # Where nobody drew links, every claim would seem to lack support.
    measures += [UNSUPPORTED] if has_links and roles.claims else []
    measures += [COUNTER] if roles.types | roles.stances | roles.attacks else []
    for measure in (*measures, *scheme.labels):
        for group in sorted(groups, key=lambda name: (not name, name)):
            yield measure, group, mean([each[measure] for each in groups[group]], bounds=(0, inf))


def structure_table(names: Names, found: Structure, column: str | None) -> Table:
    titles = {COMPONENTS: _("Components"), UNSUPPORTED: _("Unsupported claims")}
    titles[COUNTER] = _("Counter-arguments")
    title, notes = _("Structure of an essay"), [_("Means, with 95 percent intervals.")]
    if column:
        title = _("%(title)s, by “%(column)s”") % {"title": title, "column": column}
    if found.is_by_model:
        title = _("%(title)s (machine labels)") % {"title": title}
        notes.append(_("From machine labels. The intervals leave out the model’s errors."))
    else:
        notes.append(_("From the essays that annotators labelled."))
    if column and any(figure.items < FEW_ITEMS for *_names, figure in found.rows):
        notes.append(small_note())
    numbers = [Column(_("Essays"), count), Column(_("Per essay"), decimal, has_intervals=True)]
    return Table(
        "structure-by-model" if found.is_by_model else "structure",
        title,
        [*map(Column, [_("Kind"), column] if column else [_("Kind")]), *numbers],
        [
            [Cell(titles.get(measure) or names.label(measure))]
            + ([Cell(group_name(group, figure.items < FEW_ITEMS))] if column else [])
            + [Cell(figure.items), Cell(figure)]
            for measure, group, figure in found.rows
        ],
        note=" ".join(notes),
        plot=Plot(label=1, value=3, heading=0, most=24) if column else Plot(label=0, value=2),
    )
