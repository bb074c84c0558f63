"""From scores to probabilities under which first suggestions are right as often as they claim."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from classifiers.scorers.blend import probabilities

_SPREAD = 0.3  # of each number's logarithm, before any label
_TRUST_SPREAD = 0.25  # likewise, of a class's trust
_RIVALS = 30  # The classes further behind weigh too little to matter to the fit.
_FAR_BEHIND = 1e3

Judged = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Held-out texts' scores, labels and allowed classes."""


@dataclass(frozen=True)
class Sharpness:
    """A class that is `gap` behind the first has log-odds of -scale × gap ^ power against it.

    The order stays. A temperature alone leaves long texts too sure and short ones too doubtful.
    """

    scale: float = 1.0
    power: float = 1.0

    @classmethod
    def fit(cls, samples: Sequence[Judged]) -> "Sharpness":
        """All topics' samples together, since one topic's labels may be too few to tell."""
        outcomes = [_outcomes(*sample) for sample in samples if len(sample[1])]

        def loss(logs: np.ndarray) -> float:
            (scale, power), value = np.exp(logs), logs @ logs / _SPREAD**2 / 2
            each = cls(scale, power)
            return float(
                value + sum(each._losses(gaps, right).sum() for gaps, right, _ in outcomes)
            )

        return cls(*np.exp(minimize(loss, np.zeros(2), bounds=[(-3, 1.5), (-1, 0.7)]).x).tolist())

    def trust(self, scores: np.ndarray, labels: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """For each class, a factor on the scores of the texts in which it comes first.

        People confuse some classes with a neighbour however plain the text, and others never.
        """
        classes = scores.shape[1]
        if not len(labels):
            return np.ones(classes)
        gaps, right, first = _outcomes(scores, labels, allowed)
        logs = np.linspace(-3, 3, 13) * _TRUST_SPREAD
        losses = np.array(
            [np.bincount(first, self._losses(gaps * np.exp(log), right), classes) for log in logs]
        )
        means = logs @ softmax(-losses - (logs[:, np.newaxis] / _TRUST_SPREAD) ** 2 / 2, axis=0)
        # How sure the model is on the whole has been fitted already.
        return np.exp(means - means[first].mean())

    def _losses(self, gaps: np.ndarray, right: np.ndarray) -> np.ndarray:
        against = np.exp(-self.scale * gaps.astype(np.float64) ** self.power).sum(axis=1) + 1e-3
        return np.log1p(against) - np.where(right, 0, np.log(against))

    def probabilities(self, scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        if self != Sharpness():
            scores = -self.scale * _gaps(scores, allowed) ** self.power
        return probabilities(scores, allowed)


def _outcomes(
    scores: np.ndarray, labels: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How far each text's rivals are behind its first class, whether that is right, and which."""
    gaps = _gaps(scores, allowed)
    first = gaps.argmin(axis=1)
    return np.sort(gaps)[:, 1:_RIVALS].copy(), first == labels, first


def _gaps(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    best = scores.max(axis=1, keepdims=True, where=allowed, initial=-np.inf)
    return np.where(allowed, best - scores, _FAR_BEHIND)
