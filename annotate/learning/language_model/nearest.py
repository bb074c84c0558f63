"""The labelled examples that are most like a text."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from django.db.models import Q

from annotate.corpus.models import Item
from annotate.learning.examples import Example, Text, final_labels, read_examples
from annotate.learning.scoring import Scoring

_MOST_SEARCHED = {"arguments": 3000, "essays": 200}
_MOST_SHOWN = {"arguments": 8, "essays": 2}
_CHARACTERS_COMPARED = 2000


def by_likeness(texts: Sequence[str]) -> Callable[[str], list[int]]:
    """A search for the places of `texts`, nearest first. Runs of letters suit any language."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(map(str.strip, texts)):
        return lambda text: list(range(len(texts)))
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), strip_accents="unicode", sublinear_tf=True
    )
    rows = vectorizer.fit_transform([f"{text[:_CHARACTERS_COMPARED]} _" for text in texts])

    def search(text: str) -> list[int]:
        likeness = (rows @ vectorizer.transform([text[:_CHARACTERS_COMPARED]]).T).toarray()
        return list((-likeness.ravel()).argsort(kind="stable").tolist())

    return search


def words_to_compare(text: Text) -> str:
    return f"{text.open_concept} {text.text}"


class NearestExamples:
    """Only labels that may train a model: none of dev or test, no gold, and none of a sample."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring, self._kind = scoring, scoring.project.kind
        self._index = cache(self._indexed)

    def to(self, text: Text, held_out: Collection[int] = ()) -> list[Example]:
        """Never one of the same text, nor with a mark that is `held_out`."""
        found, search = self._index(text.topic if self._scoring.task.names_concept else None)
        others = (found[place] for place in search(words_to_compare(text)))
        barred = {text.mark, *held_out}
        ids = list({mark: pk for pk, mark in others if mark not in barred}.values())
        ids = ids[: _MOST_SHOWN[self._kind]]
        # Read again, since one may have been masked, erased or made gold since it was indexed.
        return sorted(self._read(ids), key=lambda example: ids.index(example.item_id))

    def _indexed(
        self, codebook: str | None
    ) -> tuple[list[tuple[int, int]], Callable[[str], list[int]]]:
        labels = final_labels(self._scoring.project, self._scoring.task.name)
        labels = labels.filter(item__split=Item.Split.TRAIN).order_by("item__lottery", "item")
        if codebook:
            labels = labels.filter(
                Q(item__topic__name=codebook) | Q(item__topic__codebook__name=codebook)
            )
        ids = labels.values_list("item", flat=True)[: _MOST_SEARCHED[self._kind]]
        examples = self._read(list(ids))
        search = by_likeness([words_to_compare(example.text) for example in examples])
        return [(example.item_id, example.text.mark) for example in examples], search

    def _read(self, ids: Sequence[int]) -> list[Example]:
        project, task = self._scoring.project, self._scoring.task.name
        examples = read_examples(project, task, [Item.Split.TRAIN], Q(item__in=ids))
        return list(filter(self._scoring.is_usable, examples))
