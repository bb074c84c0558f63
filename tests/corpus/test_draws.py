from collections import Counter

import pytest

from annotate.corpus.draws import split_of


def test_texts_split_80_10_10():
    counts = Counter(split_of(f"Argumento {number}") for number in range(10_000))
    assert counts == pytest.approx({"train": 8000, "dev": 1000, "test": 1000}, abs=100)


def test_the_split_of_a_text_never_changes():
    splits = {number: split_of(str(number)) for number in range(40)}
    assert [number for number, split in splits.items() if split == "dev"] == [4, 25, 26, 30]
    assert [number for number, split in splits.items() if split == "test"] == [14, 34]
