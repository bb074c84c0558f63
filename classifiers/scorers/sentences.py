"""Scorers on whole-sentence vectors. They encode every text, so they are for small projects."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np

from classifiers.errors import ClassifierError
from classifiers.scorers.blend import Scorer
from classifiers.scorers.linear import one_hot
from classifiers.text.encoder import Encoder, open_encoder
from classifiers.text.stopwords import FUNCTION_WORDS
from classifiers.text.tokens import Tokens
from classifiers.text.vectors import unit
from classifiers.text.words import WORD, fold, words
from modelling.progress import Steps

logger = logging.getLogger(__name__)

# The shares of texts from which a word only restates the question: one of its own, or any.
_ECHO_OF_ASKED, _ECHO_OF_ANY, _FEWEST_TO_ECHO = 0.1, 0.5, 40
_STEM = 5
_NEAREST_FIRST, _NO_EXAMPLE = 15.0, -0.2  # a sharpness, and a likeness
_TEXTS_AT_ONCE = 500


@dataclass
class Gists:
    """Centred vectors of texts without their `echoes`, which would fill most of each vector."""

    encoder: str
    echoes: list[str]
    centre: np.ndarray

    @classmethod
    def fit(cls, encoder: str, tokens: Tokens, topic: str, steps: Steps) -> "Gists":
        asked = {word[:_STEM] for word in words(topic)}
        uses = np.bincount(tokens.counts().indices, minlength=len(tokens.vocabulary))
        echoes = [
            word
            for word, share in zip(
                tokens.vocabulary, uses / max(len(tokens), _FEWEST_TO_ECHO), strict=True
            )
            if share > (_ECHO_OF_ASKED if word[:_STEM] in asked else _ECHO_OF_ANY)
            and word.isalpha()
            and word not in FUNCTION_WORDS
        ]
        vectors = unit(open_encoder(encoder).encode(_without(tokens.texts, echoes), steps))
        return cls(encoder, echoes, vectors.sum(axis=0) / (len(vectors) + 1))

    def transform(self, tokens: Tokens, steps: Steps | None = None) -> np.ndarray:
        """[texts, width]"""
        if self._source is None:
            return np.zeros((len(tokens), len(self.centre)), dtype=np.float32)
        vectors = self._source.encode(_without(tokens.texts, self.echoes), steps)
        return unit(unit(vectors) - self.centre)

    @cached_property
    def _source(self) -> Encoder | None:
        try:
            source = open_encoder(self.encoder)
        except ClassifierError as error:
            logger.warning("Concepts are suggested by single words alone. %s", error)
            return None
        return source if source.width == len(self.centre) else None


def _without(texts: Sequence[str], echoes: Sequence[str]) -> list[str]:
    left = (WORD.sub(lambda m: "" if fold(m[0]) in echoes else m[0], text) for text in texts)
    return [" ".join(gist.split()) or text for gist, text in zip(left, texts, strict=True)]


@dataclass
class Nearest:
    """How like a text each class's nearest examples are. A line misses a class of many parts."""

    vectors: np.ndarray
    labels: np.ndarray
    weight: float = 1.0

    def score(self, vectors: np.ndarray, classes: int) -> np.ndarray:
        examples, members = self.vectors.astype(np.float32), one_hot(self.labels, classes)
        parts = np.array_split(vectors, 1 + len(vectors) // _TEXTS_AT_ONCE)
        sums = np.vstack([np.exp(_NEAREST_FIRST * part @ examples.T) @ members for part in parts])
        return self.weight / _NEAREST_FIRST * np.log(sums + exp(_NEAREST_FIRST * _NO_EXAMPLE))


@dataclass
class Sentences(Scorer):
    """`weights` is [width, classes]."""

    gists: Gists
    weights: np.ndarray
    bias: np.ndarray
    nearest: Nearest | None = None

    def score(self, tokens: Tokens, allowed: np.ndarray) -> np.ndarray:
        vectors = self.gists.transform(tokens)
        scores = vectors @ self.weights + self.bias
        return scores + self.nearest.score(vectors, len(self.bias)) if self.nearest else scores
