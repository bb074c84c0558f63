"""A topic's texts, read once, from which its scorers can be learned with any of its labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from classifiers.concepts.likeness import Likeness
from classifiers.concepts.self_training import Vocabularies, self_train
from classifiers.records import Concept
from classifiers.scorers.blend import Constant, Scorer
from classifiers.scorers.inputs import Texts
from classifiers.scorers.linear import Linear, fit_ridge, fit_wide_svm, one_hot
from classifiers.scorers.sentences import Gists, Nearest, Sentences
from classifiers.text.features import Features
from classifiers.text.vectors import MeanVectors, unit
from modelling.progress import Steps

_TEXTS_FOR_RARITY, _TEXTS_FOR_CENTRE = 10_000, 400


@dataclass
class Views:
    """`texts` are `names` rows of names, descriptions and hints, then examples, then the rest.

    With `encoder`, whole sentences are read too.
    """

    concepts: list[Concept]
    texts: Texts
    names: int
    likeness: Likeness
    encoder: str | None
    seed: int
    steps: Steps

    @cached_property
    def labels(self) -> np.ndarray:
        return self.texts.labels[self.texts.labels >= 0]

    @property
    def examples_each(self) -> float:
        return (len(self.labels) - self.names) / len(self.concepts)

    @property
    def texts_each(self) -> float:
        return (len(self.texts) - self.names) / len(self.concepts)

    @cached_property
    def words(self) -> tuple[Features, sparse.csr_matrix]:
        """Of the labelled rows. Some unlabelled ones help to tell rare terms from common."""
        read = np.arange(len(self.texts))[: max(len(self.labels), _TEXTS_FOR_RARITY)]
        features, matrix = Features.fit(self.texts.tokens.take(read), lead=2)
        return features, matrix[: len(self.labels)]

    @cached_property
    def _stems(self) -> tuple[Features, sparse.csr_matrix]:
        return Features.fit(self.texts.tokens, kinds=("stems",), lead=2)

    @cached_property
    def _means(self) -> np.ndarray:
        assert self.likeness.vectors
        return self.likeness.vectors.transform(self.texts.tokens)

    @cached_property
    def _unlabelled(self) -> Texts:
        return self.texts.take(np.arange(len(self.labels), len(self.texts)))

    @cached_property
    def _by_name(self) -> np.ndarray:
        return self.likeness.score(self._unlabelled.tokens, self.concepts)

    @cached_property
    def _gists(self) -> tuple[Gists, np.ndarray]:
        assert self.encoder
        tokens, topic = self.texts.tokens, self.concepts[0].topic
        sample = tokens.take(np.arange(self.names, len(tokens))[:_TEXTS_FOR_CENTRE])
        gists = Gists.fit(self.encoder, sample, topic, self.steps.between(0, 0.3))
        labelled = tokens.take(np.arange(len(self.labels)))
        return gists, gists.transform(labelled, self.steps.between(0.3, 1))

    def learn(self, rows: np.ndarray) -> dict[str, Scorer]:
        """From the labelled `rows`, which start with the names, and from the unlabelled texts."""
        labels, classes = self.labels[rows], len(self.concepts)
        features, matrix = self.words
        sizes = np.log1p([3, 100, 1000])
        cost = float(np.interp(np.log1p(self.examples_each), sizes, [1.0, 0.25, 0.15]))
        svm = fit_wide_svm(matrix[rows], labels, classes, cost=cost, seed=self.seed)
        scorers: dict[str, Scorer] = {"svm": Linear(features, *svm), **self._self_trained(rows)}
        if self.encoder:
            gists, vectors = self._gists
            names = unit(one_hot(labels[: self.names], classes).T @ vectors[: self.names])
            scorers["sentence likeness"] = Sentences(gists, names.T, np.zeros(classes, np.float32))
            scorers["sentence meaning"] = Sentences(
                gists, *fit_ridge(vectors[rows], labels, classes)
            )
            if self.examples_each:
                nearest = Nearest(vectors[rows].astype(np.float16), labels)
                no_line = np.zeros_like(names.T), np.zeros(classes, np.float32)
                scorers["nearest examples"] = Sentences(gists, *no_line, nearest)
        return scorers

    def _self_trained(self, rows: np.ndarray) -> dict[str, Scorer]:
        labels, classes, known = self.labels[rows], len(self.concepts), len(self.labels)
        scorers: dict[str, Scorer] = {}
        hints, vectors = self._by_name, self.likeness.vectors
        if vectors:
            meaning = Linear(vectors, *fit_ridge(self._means[rows], labels, classes))
            scorers["meaning"], hints = meaning, hints + meaning.apply(self._means[known:])
        features, matrix = self._stems
        vocabularies, guesses, shares = self_train(
            Vocabularies.of(features, matrix, matrix[rows], labels, classes),
            self._unlabelled,
            matrix[known:],
            hints,
            np.bincount(labels[self.names :], minlength=classes),
        )
        scorers |= {"vocabulary": vocabularies, "frequency": Constant(np.log(shares * classes))}
        if vectors and len(hints):
            scorers["guessed meaning"] = _to_guesses(vectors, self._means[known:], guesses, shares)
        return scorers


def _to_guesses(
    vectors: MeanVectors, means: np.ndarray, guesses: sparse.csr_matrix, shares: np.ndarray
) -> Linear:
    """Ridge regression from mean vectors to the guesses, with rare concepts lifted half way."""
    sureness = np.asarray(guesses.sum(axis=1))
    centre = (sureness * means).sum(axis=0) / max(sureness.sum(), 1e-9)
    centred = means - centre
    gram = (sureness * centred).T @ centred + 3 * np.eye(len(centre), dtype=np.float32)
    weights = np.linalg.solve(gram, (guesses.T @ centred).T) / np.sqrt(shares * len(shares))
    return Linear(vectors, weights, -centre @ weights)
