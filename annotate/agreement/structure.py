"""What people mark in a text, as the span statistics take it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class Span(NamedTuple):
    """Half-open offsets into the text, and a type."""

    start: int
    end: int
    label: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Relation(NamedTuple):
    source: Span
    target: Span
    label: str


class Marking(NamedTuple):
    """One person's answer for one text."""

    spans: frozenset[Span]
    relations: frozenset[Relation] = frozenset()

    def of_type(self, label: str) -> list[Span]:
        return sorted(span for span in self.spans if span.label == label)


@dataclass(frozen=True)
class MarkedText:
    """A text's length, and the marking of each person who finished it."""

    length: int
    markings: Mapping[Any, Marking]

    def __post_init__(self) -> None:
        for person, marking in self.markings.items():
            _check(person, marking, self.length)


def span_types(texts: Iterable[MarkedText]) -> list[str]:
    return sorted({s.label for text in texts for m in text.markings.values() for s in m.spans})


def _check(person: Hashable, marking: Marking, length: int) -> None:
    reached: dict[str, int] = {}
    for span in sorted(marking.spans):
        if not 0 <= span.start < span.end <= length:
            raise ValueError(f"{span} by {person} is empty or outside a text of length {length}.")
        if span.start < reached.get(span.label, 0):
            raise ValueError(f"{span} by {person} overlaps another span of the same type.")
        reached[span.label] = span.end
