"""Joint decoding for the default recipe: boundaries, labels and links decide together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mining.crf import Lattice
from mining.layout import Layout, Segment, without_overlaps
from mining.positions import ACROSS_PARAGRAPHS, Components
from mining.scales import Judgement
from mining.structures import (
    LABELS,
    PREMISE,
    RELATION_LABELS,
    STANCES,
    Relation,
    Structure,
)

# Tuned on dev.
_LEAST_BOUNDARY_CHANCE = 0.2
_LEAST_SPAN_CHANCE = 0.25
_TAGGER_WEIGHT = 0.4
_LINK_WEIGHT = 0.3


@dataclass(frozen=True)
class Scheme:
    """What the training essays contain. Nothing else is ever suggested."""

    labels_with_stance: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Each as `Premise>Claim`."""
    links_cross_paragraphs: bool = False

    def allows(self, source: str, target: str) -> bool:
        return f"{source}>{target}" in self.links


def propose(layout: Layout, lattices: Sequence[Lattice]) -> tuple[list[Segment], np.ndarray]:
    """The likeliest boundaries whatever their label, and the tagger's chances (spans, labels)."""
    chances = {
        (paragraph.start + start, paragraph.start + end): by_label
        for paragraph, lattice in zip(layout.paragraphs, lattices, strict=True)
        for start, end, by_label in lattice.likely_spans(_LEAST_BOUNDARY_CHANCE)
    }
    found = (Segment(*edges, PREMISE, float(row.sum())) for edges, row in chances.items())
    segments = without_overlaps(sorted(found, key=lambda segment: -segment.score))
    return segments, np.array([chances[segment.start, segment.end] for segment in segments])


def decode(
    layout: Layout,
    proposed: Sequence[Segment],
    tagged: np.ndarray,
    components: Components,
    judgement: Judgement,
    scheme: Scheme,
) -> Structure:
    labels, stances, links, relations = (part.cpu().double().numpy() for part in judgement)
    evidence = _TAGGER_WEIGHT * np.log(tagged + 1e-9) + (1 - _TAGGER_WEIGHT) * labels
    sources = {link.split(">")[0] for link in scheme.links}
    if sources == {PREMISE}:
        unlinked = np.exp(links[:, -1]).clip(1e-6, 1 - 1e-6)
        evidence[:, LABELS.index(PREMISE)] += _LINK_WEIGHT * np.log((1 - unlinked) / unlinked)
    chances = np.exp(evidence - np.logaddexp.reduce(evidence, axis=1, keepdims=True))
    kept = {
        index: segment._replace(label=LABELS[row.argmax()], score=score)
        for index, (segment, row) in enumerate(zip(proposed, chances, strict=True))
        if (score := float(segment.score * row.max())) >= _LEAST_SPAN_CHANCE
    }
    spans = tuple(
        layout.span(
            segment,
            STANCES[stances[i].argmax()] if segment.label in scheme.labels_with_stance else None,
        )
        for i, segment in kept.items()
    )
    return Structure(spans, _link(kept, components, np.exp(links), np.exp(relations), scheme))


def _link(
    kept: dict[int, Segment],
    components: Components,
    links: np.ndarray,
    relations: np.ndarray,
    scheme: Scheme,
) -> tuple[Relation, ...]:
    """Take the likeliest links first, one from each span, and none that closes a circle."""
    targets, pairs = components.targets.tolist(), components.pairs.tolist()
    candidates = [
        (links[source, column], source, target, column)
        for source, segment in kept.items()
        for column, (target, pair) in enumerate(zip(targets[source], pairs[source], strict=True))
        if pair
        and target in kept
        and scheme.allows(segment.label, kept[target].label)
        and (scheme.links_cross_paragraphs or pair != ACROSS_PARAGRAPHS)
        and (segment.label == PREMISE or links[source, column] > links[source, -1])
    ]
    number = {index: position for position, index in enumerate(kept)}
    parent: dict[int, int] = {}
    chosen = []
    for chance, source, target, column in sorted(candidates, reverse=True):
        root = target
        while root in parent:
            root = parent[root]
        if source not in parent and root != source:
            parent[source] = target
            kinds = relations[source, column]
            score = round(float(chance * kinds.max()), 4)
            label = RELATION_LABELS[kinds.argmax()]
            chosen.append(Relation(number[source], number[target], label, score))
    return tuple(sorted(chosen, key=lambda relation: relation.source))
