"""Word vectors, from an encoder or a `.vec` file, and their mean over a text.

An encoder reads about forty arguments a second on one core. A corpus has far fewer distinct
words than arguments, and a word is short, so encoding each word once costs a hundredth as much.
"""

import gzip
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np

from classifiers.encoder import Encoder, open_encoder
from classifiers.errors import ClassifierError
from classifiers.progress import Steps
from classifiers.text import fold
from classifiers.tokens import Tokens

logger = logging.getLogger(__name__)

_TABLE_SIZE = 8000
_LINES_READ = 300_000


class VectorFile:
    """The text format of word2vec, GloVe and fastText. Frequent words come first in all three."""

    def __init__(self, path: Path) -> None:
        self._vectors: dict[str, np.ndarray] = {}
        self.width = 0
        opener = gzip.open if path.suffix == ".gz" else open
        number = 0
        try:
            with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
                first = file.readline()
                header = len(first.split()) == 2 and all(map(str.isdigit, first.split()))
                lines = chain(["" if header else first], islice(file, _LINES_READ))
                for line in lines:
                    number += 1
                    if line.strip():
                        self._add(*line.rstrip().split(" "))
        except ValueError as error:
            raise ClassifierError(
                f"{path}, line {number}: expected a word and its numbers ({error})."
            ) from error
        except (OSError, EOFError) as error:
            raise ClassifierError(f"Cannot read the vectors in {path}: {error}") from error
        if not self._vectors:
            raise ClassifierError(f"{path} has no word vectors.")

    def _add(self, word: str, *numbers: str) -> None:
        vector = np.array(numbers, dtype=np.float32)
        self.width = self.width or len(vector)
        if not numbers or len(vector) != self.width or not np.isfinite(vector).all():
            raise ValueError(f"it has {len(vector)}, and needs {self.width or 'some'} finite ones")
        self._vectors.setdefault(fold(word), vector)

    def encode(self, texts: Sequence[str], steps: Steps | None = None) -> np.ndarray:
        absent = np.zeros(self.width, dtype=np.float32)
        vectors = [self._vectors.get(fold(word), absent) for word in texts]
        return np.array(vectors, dtype=np.float32).reshape(len(texts), self.width)


@lru_cache(maxsize=1)
def _open_file(path: Path, modified: float) -> VectorFile:
    return VectorFile(path)


def open_source(name: str) -> Encoder | VectorFile:
    path = Path(name).expanduser()
    if path.is_file():
        return _open_file(path, path.stat().st_mtime)
    if path.suffix in (".vec", ".txt", ".gz"):
        raise ClassifierError(f"The vector file {name} does not exist.")
    return open_encoder(name)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@dataclass
class MeanVectors:
    """Centred vectors of a project's commonest words, kept in the model.

    While the table is not `full`, the project is small and most words are still to come, so
    other words go to the source when they are met. After that they are too rare to matter.
    """

    source: str
    words: list[str]
    table: np.ndarray
    centre: np.ndarray
    idf: np.ndarray
    full: bool

    @classmethod
    def fit(cls, source: str, tokens: Tokens, steps: Steps) -> "MeanVectors":
        frequency = np.bincount(tokens.counts().indices, minlength=len(tokens.vocabulary))
        common = np.argsort(-frequency, kind="stable")[:_TABLE_SIZE]
        table = open_source(source).encode([tokens.spellings[word] for word in common], steps)
        found = table.any(axis=1)
        table, common = table[found], common[found]
        centre = table.sum(axis=0) / max(len(table), 2)
        idf = np.log((1 + len(tokens)) / (np.append(frequency[common], 0) + 0.5))
        return cls(
            source,
            [tokens.vocabulary[word] for word in common],
            (table - centre).astype(np.float16),
            centre,
            idf.astype(np.float32),
            full=len(tokens.vocabulary) > 2 * _TABLE_SIZE,
        )

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _rows(self, tokens: Tokens) -> np.ndarray:
        return np.array([self._index.get(word, -1) for word in tokens.vocabulary], dtype=np.int64)

    def lookup(self, tokens: Tokens, *, every_word: bool = False) -> np.ndarray:
        """[vocabulary, width], with zeros for the words that have no vector."""
        rows = self._rows(tokens)
        vectors = np.zeros((len(rows), len(self.centre)), dtype=np.float32)
        vectors[rows >= 0] = self.table[rows[rows >= 0]]
        unknown = np.flatnonzero(rows < 0)
        if len(unknown) and (every_word or not self.full) and self._source is not None:
            fresh = self._source.encode([tokens.spellings[word] for word in unknown])
            vectors[unknown] = (fresh - self.centre) * fresh.any(axis=1, keepdims=True)
        return vectors

    @cached_property
    def _source(self) -> Encoder | VectorFile | None:
        try:
            source = open_source(self.source)
        except ClassifierError as error:
            logger.warning("Words that are new to the model get no vector. %s", error)
            return None
        return source if source.width == len(self.centre) else None

    def of_words(self, tokens: Tokens, *, every_word: bool = False) -> np.ndarray:
        return self.lookup(tokens, every_word=every_word) * self.idf[self._rows(tokens), None]

    def transform(self, tokens: Tokens, *, every_word: bool = False) -> np.ndarray:
        """[texts, width], of unit length."""
        return unit(tokens.counts(lead=1) @ self.of_words(tokens, every_word=every_word))
