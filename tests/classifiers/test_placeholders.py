import csv
import gzip

import pytest

from classifiers import is_placeholder
from tests.shared_files import shared_file


@pytest.mark.parametrize(
    "text",
    ["", " ", ".", "-", "x", "s/f", "123", "é", "e\u0301", "SIN FUNDAMENTOS", "Sin fundamento."],
)
def test_texts_that_say_nothing_are_placeholders(text):
    assert is_placeholder(text, strict=True)


@pytest.mark.parametrize("text", ["Sí", "paz", "Una ley sin fundamento", "教育", "की सेवा"])
def test_short_real_texts_are_not(text):
    assert not is_placeholder(text)


def test_other_stock_phrases_are_placeholders_but_still_scored():
    assert is_placeholder("No comment.")
    assert not is_placeholder("No comment.", strict=True)


def test_the_chilean_test_file_has_348():
    with gzip.open(shared_file("corpora/chile/test.csv.gz"), "rt", encoding="utf-8") as file:
        assert sum(is_placeholder(row["text"], strict=True) for row in csv.DictReader(file)) == 348
