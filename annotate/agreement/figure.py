"""A statistic with what a reader needs to judge it."""

from dataclasses import dataclass
from enum import StrEnum

CONFIDENCE = 0.95


class Undefined(StrEnum):
    """Why a figure has no value."""

    NO_ITEMS = "no_items"
    NO_SHARED_ITEMS = "no_shared_items"
    ONE_LABEL = "one_label"
    NO_SPANS = "no_spans"
    NO_RELATIONS = "no_relations"
    EMPTY_GROUP = "empty_group"


@dataclass(frozen=True)
class Figure:
    """A value and its 95% interval, or no value and the reason.

    `low` and `high` are None where the data cannot support an interval.
    """

    value: float | None
    items: int
    low: float | None = None
    high: float | None = None
    reason: Undefined | None = None

    @classmethod
    def undefined(cls, reason: Undefined, items: int = 0) -> "Figure":
        return cls(None, items, reason=reason)

    @property
    def differs_from_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)
