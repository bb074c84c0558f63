"""What the library takes and gives. Offsets are half-open, in code points, into `Essay.text`."""

from dataclasses import dataclass

MAJOR_CLAIM, CLAIM, PREMISE = LABELS = ("MajorClaim", "Claim", "Premise")
FOR, AGAINST = STANCES = ("For", "Against")
SUPPORTS, ATTACKS = RELATION_LABELS = ("supports", "attacks")


@dataclass(frozen=True)
class Essay:
    """The title is part of the text, but is not a paragraph."""

    text: str
    paragraphs: tuple[tuple[int, int], ...]
    title: str = ""


@dataclass(frozen=True)
class Span:
    """A component. `score` is the chance that its boundaries and label are all right."""

    start: int
    end: int
    label: str
    stance: str | None = None
    score: float | None = None


@dataclass(frozen=True)
class Relation:
    """`source` and `target` are indexes into the structure's spans."""

    source: int
    target: int
    label: str
    score: float | None = None


@dataclass(frozen=True)
class Structure:
    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class LabelledEssay:
    essay: Essay
    structure: Structure
