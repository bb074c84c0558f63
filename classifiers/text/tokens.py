"""A batch of texts, tokenised once and shared by every model that reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from scipy import sparse

from classifiers.text.words import TOKEN, WORD, fold, words

_WITH_APOSTROPHES = regex.compile(rf"{WORD.pattern}(?:['’]{WORD.pattern})+")


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `ids[starts[i]:starts[i + 1]]`, each an index into `vocabulary`.

    The vocabulary is folded. `spellings` has each word as it was most often written, in lower
    case, for encoders that know about accents.
    """

    texts: Sequence[str]
    vocabulary: list[str]
    spellings: list[str]
    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Tokens":
        written: dict[str, int] = {}
        flat: list[int] = []
        starts = [0]
        for text in texts:
            flat.extend([written.setdefault(w, len(written)) for w in TOKEN.findall(text.lower())])
            starts.append(len(flat))
        forms, form_ids = list(written), np.array(flat, dtype=np.int64)
        index: dict[str, int] = {}
        spellings: list[str] = []
        folded = np.zeros(len(forms), dtype=np.int64)
        for form in np.argsort(-np.bincount(form_ids, minlength=len(forms)), kind="stable"):
            folded[form] = index.setdefault(fold(forms[form]), len(index))
            if len(index) > len(spellings):
                spellings.append(forms[form])
        return cls(texts, list(index), spellings, folded[form_ids], np.array(starts))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> np.ndarray:
        """The text that each token is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        return np.arange(len(self.ids)) - self.starts[self.rows]

    def take(self, rows: np.ndarray) -> "Tokens":
        """Some of the texts, with a vocabulary of only their words."""
        places, starts = gather(self.starts, rows)
        used, ids = np.unique(self.ids[places], return_inverse=True)
        return Tokens(
            [self.texts[row] for row in rows],
            [self.vocabulary[word] for word in used],
            [self.spellings[word] for word in used],
            ids,
            starts,
        )

    def as_written(self, row: int, word: int) -> str:
        """A word of one text as it is spelled there, in lower case. "don" is given as "don't"."""
        text = self.texts[row].lower()
        if "'" in text or "’" in text:
            for joined in _WITH_APOSTROPHES.findall(text):
                if self.vocabulary[word] in words(joined):
                    return joined
        if self.spellings[word] in text:
            return self.spellings[word]
        return next(form for form in TOKEN.findall(text) if fold(form) == self.vocabulary[word])

    def each_word(self) -> "Tokens":
        """One text for each word of the vocabulary."""
        size = len(self.vocabulary)
        return Tokens(
            self.spellings, self.vocabulary, self.spellings, np.arange(size), np.arange(size + 1)
        )

    def leading(self, lead: float) -> np.ndarray:
        """Each token's weight, where the opening words count up to `lead` more."""
        return (1 + lead * np.exp(-self.positions / 4)).astype(np.float32)

    def counts(self, lead: float = 0.0) -> sparse.csr_matrix:
        """Texts by words."""
        shape = (len(self), len(self.vocabulary))
        return sparse.csr_matrix((self.leading(lead), (self.rows, self.ids)), shape=shape)


def gather(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat places of some rows of a ragged array, and where each row starts among them."""
    lengths = starts[rows + 1] - starts[rows]
    new_starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
    places = np.repeat(starts[rows] - new_starts[:-1], lengths) + np.arange(new_starts[-1])
    return places, new_starts


def numbered(field: str) -> cached_property[dict[str, int]]:
    """A property that has the place of each term in one of its object's lists."""
    return cached_property(lambda owner: {term: n for n, term in enumerate(getattr(owner, field))})
