"""The first case is the paper's example. The others are model-written and model-labelled."""

from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import ClassifierError, Normalisation, normalise


@pytest.mark.parametrize(
    "parts",
    [
        "|Se debe aceptar|el matrimonio homosexual|en Chile",
        "El Estado|debe garantizar|la educación gratuita|para todos",
        "La salud|no debe ser vendida||por empresas",
        "|Hay que proteger y conservar|los glaciares del sur|",
        "|Garantizar|el derecho a la vivienda|sin discriminación",
        "Votar|es|un deber|en democracia",
        "La persona que ocupe el cargo|debe ser|de la región|",
        "La corrupción|afecta|la confianza|en las instituciones",
        "||Autonomía regional|con recursos propios",
        "|Debemos cuidar|el agua|",
        "The state|should provide|free education|for all",
        "Global warming|will threaten|food security|by the middle of the century",
        "Water|must not be sold||to mining companies",
        "People who work|deserve|a fair wage|",
        "We|need to protect|the right to strike|",
        "Education|is|a right|",
        "|Abolish|the senate|",
    ],
)
def test_a_proposition_splits_into_its_parts(parts):
    text = " ".join(part for part in parts.split("|") if part) + "."
    assert "|".join(astuple(normalise(text, tagger="none"))) == parts


@pytest.mark.parametrize(
    "text",
    [
        "Creemos que el Estado debe cuidar el agua porque es escasa",
        "1.- el Estado debe cuidar el agua. Es escasa.",
        "Porque el Estado debe cuidar el agua; es escasa",
    ],
)
def test_preambles_numbering_and_grounds_are_left_out(text):
    expected = Normalisation("el Estado", "debe cuidar", "el agua")
    assert normalise(text, "es-CL", tagger="none") == expected


def test_a_placeholder_has_no_parts():
    assert normalise("sin fundamento") == Normalisation()


def test_a_tagger_finds_verbs_and_prepositions_that_the_rules_miss(tagger):
    text = "Mines poison rivers beneath glaciers"
    assert normalise(text, "en", tagger="none") == Normalisation(nominal=text)
    expected = Normalisation("Mines", "poison", "rivers", "beneath glaciers")
    assert normalise(text, "en", tagger=tagger) == expected


def test_a_missing_tagger_says_how_to_get_it(tagger):
    with pytest.raises(ClassifierError, match="spacy download xx_absent"):
        normalise("Some words", tagger="xx_absent")


WORDS = ["se", "no", "debe", "que", "ser", "y", "en", "el", "should", "not", "to", "porque", "."]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=9).map(" ".join),
    st.sampled_from(["", "es", "en", "fr"]),
)
def test_the_parts_are_stretches_of_the_text_in_order(text, language):
    at = 0
    for part in astuple(normalise(text, language, tagger="none")):
        assert part in text[at:]
        at = text.index(part, at) + len(part)
