"""Which concepts occur together, and each choice by concept, counted from people's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from django.utils.translation import gettext as _

from annotate.estimates.population import Answers, Population
from annotate.estimates.questions import counted_in
from annotate.reports.findings.shares import small_note
from annotate.reports.tables import Cell, Column, Plot, Table
from annotate.reports.wording import FEW_ITEMS, Names, count, decimal, group_name, percent

PAIRS_KEPT = 100


@dataclass(frozen=True)
class Pairs:
    """One topic's most frequent pairs of concepts."""

    topic: int | None
    # Whether it counts respondents, with all that each said in the topic, or single answers.
    of_respondents: bool
    base: int
    # Two concepts, how many have both, and how many would if the two were unrelated.
    rows: list[tuple[str, str, int, float]]


@dataclass(frozen=True)
class Choices:
    """One topic's answers to a question such as mode: by concept, then by option."""

    topic: int | None
    task: str
    counts: list[tuple[str, list[tuple[str, int]]]]


@dataclass(frozen=True)
class Crossings:
    pairs: list[Pairs]
    choices: list[Choices]


def crossings_in(population: Population) -> Crossings:
    lead, *others = counted_in(population.project)
    if not lead.lead.names_concept:
        return Crossings([], [])
    given = Answers(population, lead).given
    # "None fits", "new" and "unclassifiable" are no concepts.
    known = {str(pk) for pk in population.project.concepts.values_list("pk", flat=True)}
    topics: defaultdict[int, dict[int, frozenset[str]]] = defaultdict(dict)
    for row, (topic, labels) in enumerate(zip(population.topics.tolist(), given, strict=True)):
        if labels is not None:
            topics[topic][row] = labels & known
    respondents, pairs, choices = population.respondents.tolist(), [], []
    for topic, rows in sorted(topics.items()):
        people: defaultdict[int, set[str]] = defaultdict(set)
        for row, labels in rows.items():
            if respondents[row]:
                people[respondents[row]] |= labels
        pairs.append(_pairs(topic, False, [set(labels) for labels in rows.values()]))
        # With one answer each, respondents would say the same again.
        if len(people) < sum(bool(respondents[row]) for row in rows):
            pairs.append(_pairs(topic, True, list(people.values())))
    for question in others:
        chosen = Answers(population, question).given
        for topic, rows in sorted(topics.items()):
            counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for row, labels in rows.items():
                for concept in labels if chosen[row] else ():
                    counts[concept].update(chosen[row] or ())
            ranked = sorted(counts, key=lambda concept: (-counts[concept].total(), concept))
            found = [(concept, sorted(counts[concept].items())) for concept in ranked]
            choices.append(Choices(topic or None, question.name, found))
    return Crossings(
        [each for each in pairs if each.rows], [each for each in choices if each.counts]
    )


def _pairs(topic: int, of_respondents: bool, sets: list[set[str]]) -> Pairs:
    alone = Counter(label for own in sets for label in own)
    both = Counter(pair for own in sets for pair in combinations(sorted(own), 2))
    rows = [
        (one, other, both[one, other], alone[one] * alone[other] / len(sets))
        for one, other in sorted(both, key=lambda pair: (-both[pair], pair))[:PAIRS_KEPT]
    ]
    return Pairs(topic or None, of_respondents, len(sets), rows)


def crossing_tables(names: Names, found: Crossings, topics: Iterable[int | None]) -> list[Table]:
    return [table for topic in topics for table in _tables(names, found, topic)]


def _tables(names: Names, found: Crossings, topic: int | None) -> Iterator[Table]:
    yield from (_pairs_table(names, each) for each in found.pairs if each.topic == topic)
    yield from (_choices_table(names, each) for each in found.choices if each.topic == topic)


def _in_topic(names: Names, title: str, topic: int | None) -> str:
    return f"{title}: {names.topic(topic)}" if topic else title


def _pairs_table(names: Names, pairs: Pairs) -> Table:
    if pairs.of_respondents:
        name, title = "respondents", _("Concepts from the same respondent")
        note = _("Counts among the %(base)s respondents with an answer that annotators labelled.")
    else:
        name, title = "answers", _("Concepts in the same answer")
        note = _("Counts among the %(base)s answers that annotators labelled.")
    lift = _("A lift of 2 is twice as often as if the two were unrelated.")
    return Table(
        f"pairs-{name}-{pairs.topic or 'none'}",
        _in_topic(names, title, pairs.topic),
        [
            Column(_("Concepts")),
            Column(_("With both"), count),
            Column(_("Share"), percent),
            Column(_("Lift"), decimal),
        ],
        [
            [
                Cell(f"{names.label(one)} + {names.label(other)}"),
                *map(Cell, (both, both / pairs.base, both / expected)),
            ]
            for one, other, both, expected in pairs.rows
        ],
        note=f"{note % {'base': count(pairs.base)}} {lift}",
        plot=Plot(label=0, value=2),
    )


def _choices_table(names: Names, choices: Choices) -> Table:
    task = names.tasks[choices.task]
    used = {option for _concept, counts in choices.counts for option, _items in counts}
    options = [name for name in dict.fromkeys([*task.question.option_names, *used]) if name in used]
    rows, has_small = [], False
    for concept, own in choices.counts:
        counts = Counter(dict(own))
        has_small |= (small := counts.total() < FEW_ITEMS)
        shares = (Cell(counts[option] / counts.total()) for option in options)
        rows.append([Cell(group_name(names.label(concept), small)), Cell(counts.total()), *shares])
    note = _("Shares of each concept’s items, among those that annotators labelled for both.")
    return Table(
        f"{choices.task}-by-concept-{choices.topic or 'none'}",
        _in_topic(names, _("%(question)s by concept") % {"question": task.title}, choices.topic),
        [Column(_("Concept")), Column(_("Items"), count)]
        + [Column(names.label(option, choices.task), percent) for option in options],
        rows,
        note=f"{note} {small_note()}" if has_small else note,
        plot=Plot(label=None, value=2, heading=0, most=18),
    )
