"""What every recipe is given: the run's settings, and labelled texts as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from classifiers.errors import ClassifierError
from classifiers.options import Options, default_encoder
from classifiers.text.encoder import open_encoder
from classifiers.text.tokens import Tokens
from classifiers.text.vectors import MeanVectors, unit
from modelling.progress import Steps

OWN_RECIPES = ("default", "accurate", "no-labels")


@dataclass
class Run:
    recipe: str
    language: str
    options: Options
    notes: list[str] = field(default_factory=list)
    encoder_used: str | None = None
    # The labels that the probabilities were fitted to, each unseen by the model that scored it.
    judged: int = 0

    @property
    def encoder_name(self) -> str:
        return self.options.encoder or default_encoder(self.language)

    @cached_property
    def encoder(self) -> str | None:
        """The encoder, for recipes that can do without one. A failed download is only noted."""
        name = self.encoder_name
        if name == "none":
            return None
        try:
            open_encoder(name)
        except ClassifierError as error:
            if name.startswith(("/", ".", "~")) or Path(name).exists():
                raise
            self.notes.append(f"{error} Words are compared by their spelling alone.")
            return None
        self.encoder_used = name
        return name

    def encoded_words(self, tokens: Tokens, steps: Steps) -> MeanVectors | None:
        steps(0, "Loading the encoder")
        return MeanVectors.fit(self.encoder, tokens, steps) if self.encoder else None

    def pretrained_source(self) -> str:
        """Where a baseline's vectors come from. They were asked for, so there is no fallback."""
        named = self.options.vectors not in ("none", "encoder")
        source = self.options.vectors if named else self.encoder_name
        if source == "none":
            raise ClassifierError(f"The recipe {self.recipe} needs `vectors` or an `encoder`.")
        self.encoder_used = source
        return source

    def pretrained_words(self, tokens: Tokens, steps: Steps) -> np.ndarray | None:
        """[vocabulary, width], of unit length, if the options ask for pretrained vectors."""
        if self.options.vectors == "none":
            return None
        vectors = MeanVectors.fit(self.pretrained_source(), tokens, steps)
        from_file = Path(vectors.source).expanduser().is_file()
        return unit(replace(vectors, full=True).lookup(tokens, every_word=from_file))


@dataclass(frozen=True)
class Shape:
    """A network's size, and how it learns."""

    width: int = 96
    filters: int = 128
    epochs: int = 3
    batch: int = 256
    dropout: float = 0.3
    word_dropout: float = 0.15
    gram_rate: float = 0.1
    rate: float = 0.003


@dataclass(frozen=True)
class Texts:
    """`allowed` is [texts, classes]. `labels` holds a class for each text, or -1 for none."""

    tokens: Tokens
    labels: np.ndarray
    allowed: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray) -> "Texts":
        return Texts(self.tokens.take(rows), self.labels[rows], self.allowed[rows])

    def rows_within(self, columns: np.ndarray) -> np.ndarray:
        unlabelled = (self.labels < 0) & self.allowed[:, columns].any(axis=1)
        return np.flatnonzero(np.isin(self.labels, columns) | unlabelled)

    def within(self, columns: np.ndarray) -> "Texts":
        """The texts that belong to some classes, which are numbered anew from 0."""
        rows = self.rows_within(columns)
        if (len(rows), len(columns)) == self.allowed.shape:
            return self  # With thousands of classes, a copy is large.
        texts = self.take(rows)
        labels = np.where(texts.labels < 0, -1, np.searchsorted(columns, texts.labels))
        return Texts(texts.tokens, labels, texts.allowed[:, columns])


def shuffled_batches(
    examples: int, size: int, epochs: int, random: np.random.Generator
) -> list[np.ndarray]:
    """The rows of each step of training."""
    count = -(-examples // size)
    orders = (random.permutation(examples) for _ in range(epochs))
    return [rows for order in orders for rows in np.array_split(order, count)]


def topic_groups(topics: Sequence[str], *samples: Texts) -> list[np.ndarray]:
    """The classes that are learned together: a topic's, or all when topics often compete."""
    column_topics = np.array(topics, dtype=object)
    groups = [np.flatnonzero(column_topics == topic) for topic in dict.fromkeys(topics)]
    if len(groups) < 2:
        return groups
    allowed = np.concatenate([sample.allowed for sample in samples])
    crossing = sum(allowed[:, group].any(axis=1).astype(int) for group in groups)
    if np.count_nonzero(np.greater(crossing, 1)) > 0.1 * len(allowed):
        return [np.arange(len(topics))]
    return groups
