"""Shares, means and medians of a sample, and differences between two groups, with intervals."""

from collections.abc import Sequence
from math import hypot, inf, sqrt
from statistics import NormalDist

import numpy as np
import scipy  # Loads its parts on first use, which keeps commands quick to start.

from annotate.agreement.figure import CONFIDENCE, Figure, Undefined

_TAIL = (1 - CONFIDENCE) / 2
_Z = NormalDist().inv_cdf(1 - _TAIL)


def proportion(count: float, sample: int, *, population: int | None = None) -> Figure:
    """A share, such as an error rate, with Wilson's interval.

    Give `population` when the sample was drawn without replacement from that many items: the
    interval then narrows as the sample grows toward all of them.
    """
    if not 0 <= count <= sample:
        raise ValueError(f"A count of {count} is impossible in a sample of {sample}.")
    if population is not None and population < sample:
        raise ValueError(f"A sample of {sample} cannot come from {population} items.")
    if not sample:
        return Figure.undefined(Undefined.NO_ITEMS)
    share = count / sample
    unseen = 1.0 if population is None else (population - sample) / max(population - 1, 1)
    spread = _Z**2 * unseen / sample
    centre = (share + spread / 2) / (1 + spread)
    margin = sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    low, high = min(share, centre - margin), max(share, centre + margin)
    return Figure(share, sample, max(0.0, low), min(1.0, high))


def mean(values: Sequence[float], *, bounds: tuple[float, float] = (-inf, inf)) -> Figure:
    """A mean with Student's interval, cut to the `bounds` that the values cannot pass."""
    size = len(values)
    if not size:
        return Figure.undefined(Undefined.NO_ITEMS)
    value = float(np.mean(values))
    if min(values) == max(values):
        return Figure(value, size)
    margin = float(scipy.special.stdtrit(size - 1, 1 - _TAIL) * np.std(values, ddof=1) / sqrt(size))
    return Figure(value, size, max(value - margin, bounds[0]), min(value + margin, bounds[1]))


def median(values: Sequence[float]) -> Figure:
    """A median with the interval from order statistics, which needs six values or more."""
    size = len(values)
    if not size:
        return Figure.undefined(Undefined.NO_ITEMS)
    ordered = np.sort(values)
    value = float(np.median(ordered))
    rank = int(
        np.searchsorted(scipy.special.bdtr(np.arange(size // 2 + 1), size, 0.5), _TAIL, "right")
    )
    if not rank:
        return Figure(value, size)
    return Figure(value, size, float(ordered[rank - 1]), float(ordered[-rank]))


def difference(first: Figure, second: Figure) -> Figure:
    """`first` less `second`, for independent groups.

    The interval is recovered from the two groups' own (Zou and Donner's MOVER), so it serves any
    figure. For two proportions it is Newcombe's interval.
    """
    items = first.items + second.items
    if not first.items or not second.items:
        return Figure.undefined(Undefined.EMPTY_GROUP, items)
    if first.value is None or second.value is None:
        return Figure(None, items, reason=first.reason or second.reason)
    value = first.value - second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Figure(value, items)
    below = hypot(first.value - first.low, second.high - second.value)
    above = hypot(first.high - first.value, second.value - second.low)
    return Figure(value, items, value - below, value + above)
