"""Linear scorers: a support vector machine on tf-idf, and ridge regression on mean vectors."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.text.features import Features
from classifiers.text.tokens import Tokens
from classifiers.text.vectors import MeanVectors, unit

# About the length of an argument's vector before it is normalised, in each feature space.
_USUAL_LENGTH = {Features: 50.0, MeanVectors: 40.0}
_MOST_WEIGHTS = 10_000_000
_FEWEST_OTHERS = 1000


@dataclass
class Linear:
    """`weights` is [features, classes]."""

    features: Features | MeanVectors
    weights: np.ndarray | sparse.csr_matrix
    bias: np.ndarray

    def apply(self, matrix: sparse.csr_matrix | np.ndarray) -> np.ndarray:
        return product(matrix, self.weights) + self.bias

    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        return self.apply(self.features.transform(tokens))

    def word_scores(self, tokens: Tokens) -> np.ndarray:
        scores = self.apply(self.features.of_words(tokens)) - self.bias
        return scores / _USUAL_LENGTH[type(self.features)]


def product(
    matrix: sparse.csr_matrix | np.ndarray, weights: sparse.csr_matrix | np.ndarray
) -> np.ndarray:
    scores = matrix @ weights.astype(np.float32, copy=False)
    return scores if isinstance(scores, np.ndarray) else scores.toarray()


def one_hot(labels: np.ndarray, classes: int) -> sparse.csr_matrix:
    ones = np.ones(len(labels), dtype=np.float32)
    return sparse.csr_matrix((ones, labels, np.arange(len(labels) + 1)), (len(labels), classes))


def fit_svm(
    matrix: sparse.csr_matrix,
    labels: np.ndarray,
    classes: int,
    *,
    cost: float,
    balanced: bool = False,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and bias, one class against the rest, shifted so that "not this one" scores 0."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights = np.zeros((matrix.shape[1], classes), dtype=np.float32)
    bias = np.zeros(classes, dtype=np.float32)
    present = np.unique(labels)
    if len(present) < 2 or not matrix.nnz:
        bias[present] = 1
        return weights, bias
    # A loose tolerance takes a third of the passes, and ranks as well.
    machine = LinearSVC(
        C=cost, tol=0.3, dual=True, class_weight="balanced" if balanced else None, random_state=seed
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        machine.fit(matrix, labels)
    signs = np.ones(classes, dtype=np.float32)
    signs[present[0]] = -1 if len(present) == 2 else 1  # Two classes share one boundary.
    weights[:, present] = machine.coef_.T
    weights *= signs
    bias[present] = machine.intercept_ * signs[present] + 1
    return weights, bias


def fit_wide_svm(
    matrix: sparse.csr_matrix, labels: np.ndarray, classes: int, *, cost: float, seed: int
) -> tuple[np.ndarray | sparse.csr_matrix, np.ndarray]:
    """As `fit_svm`. Very many classes are learned a few at a time, and keep their main weights."""
    if matrix.shape[1] * classes <= _MOST_WEIGHTS:
        weights, bias = fit_svm(matrix, labels, classes, cost=cost, seed=seed)
        return weights.astype(np.float16), bias
    step = max(1, _MOST_WEIGHTS // 4 // matrix.shape[1])
    dropped = matrix.shape[1] - max(1, _MOST_WEIGHTS // 4 // classes)

    def fit_block(start: int) -> tuple[sparse.csr_matrix, np.ndarray]:
        size = min(step, classes - start)
        own = np.where((start <= labels) & (labels < start + size), labels - start, size)
        rows = _with_nearest_others(matrix, own, size)
        weights, bias = fit_svm(matrix[rows], own[rows], size + 1, cost=cost, seed=seed)
        strength = np.abs(weights[:, :size].T)
        least = np.partition(strength, dropped, axis=1)[:, [dropped]]
        return sparse.csr_matrix(weights[:, :size].T * (strength >= least)), bias[:size]

    blocks, biases = zip(*map(fit_block, range(0, classes, step)), strict=True)
    return sparse.vstack(blocks).T.tocsr(), np.concatenate(biases)


def _with_nearest_others(matrix: sparse.csr_matrix, labels: np.ndarray, other: int) -> np.ndarray:
    """The rows of the classes below `other`, and the rest that are near enough to move a margin."""
    inside = labels < other
    centres = unit((one_hot(labels[inside], other).T @ matrix[inside]).toarray())
    nearness = np.where(inside, np.inf, (matrix @ centres.T).max(axis=1))
    return np.sort(np.argsort(-nearness)[: 4 * np.count_nonzero(inside) + _FEWEST_OTHERS])


def fit_ridge(
    vectors: np.ndarray, labels: np.ndarray, classes: int, penalty: float = 3.0
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and bias that bring each text's vector nearest to its one-hot label."""
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    gram = centred.T @ centred + penalty * np.eye(len(mean), dtype=np.float32)
    weights = np.linalg.solve(gram, (one_hot(labels, classes).T @ centred).T)
    return weights, -mean @ weights
