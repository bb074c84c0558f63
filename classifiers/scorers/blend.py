"""Several models' scores, added up with weights that are fitted for calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.optimize import minimize

from classifiers.text.tokens import Tokens

_EXCLUDED = -1e4


class Scorer(Protocol):
    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        """[texts, classes], on the scale of log-probabilities up to a factor."""

    def word_scores(self, tokens: Tokens) -> np.ndarray | None:
        """[vocabulary, classes]: what each word adds to a score, where the model can tell."""
        return None


@dataclass
class Constant(Scorer):
    scores: np.ndarray

    @classmethod
    def of_frequencies(cls, labels: np.ndarray, classes: int) -> "Constant":
        counts = np.bincount(labels, minlength=classes) + 0.5
        return cls(np.log(counts / counts.mean()).astype(np.float32))

    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        return np.tile(self.scores, (len(tokens), 1))


@dataclass
class Part:
    """A scorer for some of the classes, with a weight for all of them or for each."""

    scorer: Scorer
    columns: np.ndarray
    weight: float | np.ndarray = 1.0


@dataclass
class Blend:
    parts: list[Part]
    classes: int

    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        scores = np.zeros(allowed.shape, dtype=np.float32)
        for part in self.parts:
            rows = np.flatnonzero(allowed[:, part.columns].any(axis=1))
            if len(rows):
                cells = np.ix_(rows, part.columns)
                some = tokens if len(rows) == len(tokens) else tokens.take(rows)
                scores[cells] += part.weight * part.scorer.score(some, allowed[cells])
        return scores

    def word_scores(self, tokens: Tokens) -> np.ndarray:
        scores = np.zeros((len(tokens.vocabulary), self.classes), dtype=np.float32)
        for part in self.parts:
            own = part.scorer.word_scores(tokens)
            if own is not None:
                scores[:, part.columns] += part.weight * own
        return scores


def probabilities(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """A softmax over each row's allowed classes. A row with none is all zeros."""
    shares = np.where(allowed, scores, _EXCLUDED)
    shares -= shares.max(axis=1, keepdims=True, initial=_EXCLUDED)
    np.exp(shares, out=shares)
    shares *= allowed
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
    return shares


def log(shares: np.ndarray, floor: float = 1e-6) -> np.ndarray:
    return np.log(shares + floor).astype(np.float32)


def fit_weights(
    scores: Sequence[np.ndarray], labels: np.ndarray, allowed: np.ndarray, usual: Sequence[float]
) -> np.ndarray:
    """The weights under which held-out labels are likeliest: temperature scaling, for a sum.

    They are drawn towards the usual ones, so a handful of labels barely moves them.
    """
    prior = np.array(usual, dtype=np.float64)
    if not len(labels):
        return prior
    rows = np.arange(len(labels))
    spread = 0.25 * prior + 0.1

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = probabilities(np.asarray(sum(map(np.multiply, weights, scores))), allowed)
        drift = (weights - prior) / spread
        value = drift @ drift / 2 - np.log(shares[rows, labels] + 1e-300).sum()
        shares[rows, labels] -= 1
        return value, np.array([np.vdot(shares, view) for view in scores]) + drift / spread

    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(prior)).x
