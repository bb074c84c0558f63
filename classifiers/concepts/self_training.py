"""Self-training: learn each concept's vocabulary from the project's unlabelled arguments.

Likeness to the names gives a first guess. The arguments guessed for a concept share other words,
which give a better guess: naive Bayes, fitted by rounds of EM. Labelled arguments take part with
their true concept. No text is scored by its own words' counts, or a first guess would confirm
itself, and the arguments that wait for a label would seem surer than they are. For the same reason,
texts with the same words count once.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from classifiers.scorers.blend import Scorer, probabilities
from classifiers.scorers.inputs import Texts
from classifiers.scorers.linear import one_hot
from classifiers.text.features import Features
from classifiers.text.tokens import Tokens
from classifiers.text.words import WORD

_ROUNDS = 6
_FIRST, _LATER = 10.0, 2.0  # turn the hints into log-odds, in the first round and after it
_SHARPNESS, _BY_FREQUENCY = 1.5, 0.3
_LABEL_WEIGHT, _LEAST_GUESS = 5.0, 0.01
_GUESSED_FREQUENCIES = 3.0  # count as so many labels for each concept
_LEAST_SMOOTHING = 3.0
_MANY_CLASSES = 12  # Among fewer, a class's words are much of the usual ones that smooth it.
_USUAL_LENGTH = 20.0  # of a text's vector, before it is normalised


@dataclass
class Vocabularies(Scorer):
    """`counts` is [terms, classes], and `usual` each term's share of all texts.

    The unlabelled texts that were counted are known by their `fingerprints`, in rising order.
    `guesses` has a row for each: what it counted for.
    """

    features: Features
    counts: sparse.csr_matrix
    usual: np.ndarray
    fingerprints: np.ndarray
    guesses: sparse.csr_matrix

    @classmethod
    def of(
        cls,
        features: Features,
        every: sparse.csr_matrix,
        labelled: sparse.csr_matrix,
        labels: np.ndarray,
        classes: int,
    ) -> "Vocabularies":
        """From the `labelled` texts alone. `every` text tells how usual a term is."""
        uses = np.asarray(every.sum(axis=0)).ravel()
        usual = 0.7 / max(len(uses), 1) + 0.3 * uses / max(uses.sum(), 1e-9)
        truth = _LABEL_WEIGHT * one_hot(labels, classes)
        return cls(features, (labelled.T @ truth).tocsr(), usual, np.zeros(0), truth[:0])

    @cached_property
    def _totals(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=0)).ravel()

    @cached_property
    def _smoothing(self) -> np.ndarray:
        """The same for all classes would let the large ones swallow the small."""
        scale = min(1, len(self._totals) / _MANY_CLASSES)
        return scale * np.sqrt(self._totals * self._totals.mean()) + _LEAST_SMOOTHING

    @cached_property
    def _weights(self) -> sparse.csr_matrix:
        cells = self.counts.tocoo()
        lifts = np.log1p(cells.data / (self.usual[cells.row] * self._smoothing[cells.col]))
        return sparse.csr_matrix((lifts, (cells.row, cells.col)), cells.shape)

    def apply(self, matrix: sparse.csr_matrix, own: sparse.csr_matrix | None = None) -> np.ndarray:
        """`own` is [texts, classes]: what each text counted for, which is left out."""
        scores = (matrix @ self._weights).toarray()
        scores -= np.asarray(matrix.sum(axis=1)) * np.log1p(self._totals / self._smoothing)
        if own is not None:
            cells = own.tocoo()
            terms = matrix[cells.row].tocoo()
            if terms.nnz:
                classes = cells.col[terms.row]
                counts = np.asarray(self.counts[terms.col, classes]).ravel()
                others = (counts - terms.data * cells.data[terms.row]).clip(0)
                floor = self.usual[terms.col] * self._smoothing[classes]
                excess = terms.data * np.log((counts + floor) / (others + floor))
                scores[cells.row, cells.col] -= np.bincount(terms.row, excess, cells.nnz)
        return scores

    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        own = None
        if len(self.fingerprints):
            asked = _fingerprints(tokens)
            places = np.searchsorted(self.fingerprints[:-1], asked)
            own = (
                sparse.diags(np.float32(self.fingerprints[places] == asked)) @ self.guesses[places]
            )
        return self.apply(self.features.transform(tokens), own)

    def word_scores(self, tokens: Tokens) -> np.ndarray:
        return self.apply(self.features.of_words(tokens)) / _USUAL_LENGTH


def _fingerprints(tokens: Tokens) -> np.ndarray:
    """The same for texts that differ only in case, accents, punctuation or the order of words."""
    hashes = np.array(
        [zlib.crc32(word.encode()) if WORD.match(word) else 0 for word in tokens.vocabulary]
    )
    return np.bincount(tokens.rows, hashes[tokens.ids], len(tokens))


def self_train(
    labelled: Vocabularies,
    texts: Texts,
    matrix: sparse.csr_matrix,
    hints: np.ndarray,
    examples: np.ndarray,
) -> tuple[Vocabularies, sparse.csr_matrix, np.ndarray]:
    """The vocabularies with these unlabelled texts, each text's guesses, and the classes' shares.

    `hints` is [texts, classes], on the scale of likeness. `examples` counts each class's labels.
    """
    scores, classes = _FIRST * hints, len(examples)
    fingerprints, first, copy_of = np.unique(
        _fingerprints(texts.tokens), return_index=True, return_inverse=True
    )
    is_first = np.isin(np.arange(len(texts)), first)[:, np.newaxis]
    for number in range(1, _ROUNDS + 1):
        chances = probabilities(scores, texts.allowed)
        guessed = (chances.sum(axis=0) + 1) / (len(chances) + classes)
        shares = examples + _GUESSED_FREQUENCIES * classes * guessed
        shares = (shares / shares.sum()).astype(np.float32)
        chances *= shares / guessed
        chances = (chances / chances.sum(axis=1, keepdims=True).clip(1e-30)) ** 2
        guesses = sparse.csr_matrix(chances * (is_first & (chances > _LEAST_GUESS)))
        learned = replace(labelled, counts=labelled.counts + matrix.T @ guesses)
        if number == _ROUNDS or not len(texts):
            break
        scores = _SHARPNESS * learned.apply(matrix, guesses[first[copy_of]])
        scores += _LATER * hints + _BY_FREQUENCY * np.log(shares)
    return replace(learned, fingerprints=fingerprints, guesses=guesses[first]), guesses, shares
