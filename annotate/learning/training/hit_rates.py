"""How often first suggestions are right, with intervals.

An essay has many suggestions, which tend to be right or wrong together, so the item is the unit.
"""

from collections.abc import Sequence
from dataclasses import asdict
from math import sqrt
from typing import Any

import numpy as np
import scipy

from annotate.agreement.figure import CONFIDENCE, Figure
from annotate.agreement.intervals import proportion
from annotate.learning.scoring import Marks


def hit_rates(own: Sequence[Marks], rival: Sequence[Marks]) -> dict[str, Any]:
    """For `ModelVersion.hit_rates`, from two models' marks on the same items."""
    rates = {name: _Rate(marks) for name, marks in (("own", own), ("rival", rival)) if any(marks)}
    figures = {name: rate.figure() for name, rate in rates.items()}
    if len(rates) == 2 and len(own) > 1:
        figures["gain"] = rates["own"].gain_on(rates["rival"])
    return {name: asdict(figure) for name, figure in figures.items()}


class _Rate:
    def __init__(self, items: Sequence[Marks]) -> None:
        right = np.array([sum(is_right for _score, is_right in marks) for marks in items])
        made = np.array([len(marks) for marks in items])
        self.items, self.made = len(items), int(made.sum())
        self.share = float(right.sum() / self.made)
        # Each item's pull on the share. Their squares add up to its variance.
        self.pulls = (right - self.share * made) / self.made

    def figure(self) -> Figure:
        """Wilson's interval, for as many independent marks as would vary this much."""
        variance, size = float(self.pulls @ self.pulls), self.made
        if self.made > self.items:
            variance *= self.items / max(self.items - 1, 1)
            alike = round(self.share * (1 - self.share) / variance) if variance else self.items
            size = max(1, min(alike, self.made))
        found = proportion(self.share * size, size)
        return Figure(self.share, self.items, found.low, found.high)

    def gain_on(self, other: "_Rate") -> Figure:
        """One imagined disagreement each way keeps a few items that agree from proving a tie."""
        gain, pulls = self.share - other.share, self.pulls - other.pulls
        variance = pulls @ pulls * self.items / (self.items - 1) + 2 / (self.made * other.made)
        margin = float(scipy.special.stdtrit(self.items - 1, (1 + CONFIDENCE) / 2) * sqrt(variance))
        return Figure(gain, self.items, max(gain - margin, -1), min(gain + margin, 1))
