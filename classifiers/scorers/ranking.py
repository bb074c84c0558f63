"""From probabilities to candidates, each with the words that led to it."""

from collections.abc import Sequence

import numpy as np

from classifiers.records import Candidate, ConceptKey
from classifiers.text.tokens import Tokens
from classifiers.text.words import WORD

_WORDS_SHOWN = 3
_LEAST_EVIDENCE = 0.15  # in log-odds


def rank(
    shares: np.ndarray,
    allowed: np.ndarray,
    keys: Sequence[ConceptKey],
    top: int,
    evidence: tuple[Tokens, np.ndarray] | None,
) -> list[tuple[Candidate, ...]]:
    """`evidence` is the texts and their words' scores, [vocabulary, classes]."""
    order = np.argsort(-np.where(allowed, shares, -1), axis=1, kind="stable")[:, :top]
    words = _leading_words(*evidence, allowed, order) if evidence else {}
    best = np.take_along_axis(shares, order, axis=1).clip(0, 1).tolist()
    return [
        tuple(
            Candidate(keys[column][1], share, keys[column][0], words.get((row, place), ()))
            for place, (column, share) in enumerate(zip(columns[:count], best[row], strict=False))
        )
        for row, (columns, count) in enumerate(zip(order.tolist(), allowed.sum(1), strict=True))
    ]


def _leading_words(
    tokens: Tokens, word_scores: np.ndarray, allowed: np.ndarray, order: np.ndarray
) -> dict[tuple[int, int], tuple[str, ...]]:
    """For a text and a place in its ranking, the words that lift that class above its rivals."""
    is_word = np.array([bool(WORD.match(word)) for word in tokens.vocabulary], dtype=bool)
    present = tokens.counts().tocoo()
    rows, ids = present.row[is_word[present.col]], present.col[is_word[present.col]]
    rivals, rivals_of = np.unique(allowed, axis=0, return_inverse=True)
    usual = word_scores @ (rivals / np.maximum(rivals.sum(axis=1, keepdims=True), 2)).T
    found: dict[tuple[int, int], tuple[str, ...]] = {}
    for place in range(order.shape[1]):
        lift = word_scores[ids, order[rows, place]] - usual[ids, rivals_of.ravel()[rows]]
        strong = np.flatnonzero(lift > _LEAST_EVIDENCE)
        strong = strong[np.argsort(-lift[strong], kind="stable")]
        for row, word in zip(rows[strong].tolist(), ids[strong].tolist(), strict=True):
            shown = found.get((row, place), ())
            if len(shown) < _WORDS_SHOWN and (written := tokens.as_written(row, word)) not in shown:
                found[row, place] = (*shown, written)
    return found
