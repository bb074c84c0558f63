import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers import Argument, ClassifierError, group_open_concepts, is_placeholder
from tests.classifiers.samples import NO_ENCODER


def grouped(typed, options=NO_ENCODER, **given):
    return group_open_concepts([Argument("", "T", t) for t in typed], options=options, **given)


def test_spelling_variants_join_under_the_commonest():
    typed = ["derecho al agua", "Voto obligatorio", "Derecho al Agua", "VOTO OBLIGATORIO."]
    typed += ["Voto obligatorio", "voto obligatoiro", "votos obligatorios", "Derechos del agua"]
    groups = grouped(typed, language="es", similarity=1)
    assert [group.members for group in groups] == [(1, 3, 4, 5, 6), (0, 2, 7)]
    assert groups[0].name == groups[0].spellings[0] == "Voto obligatorio"


def test_two_swapped_letters_are_a_slip_in_a_short_plural():
    assert len(grouped(["Animal rights", "animal rigths"], language="en", similarity=1)) == 1


@pytest.mark.parametrize(
    "typed",
    [
        ["Congreso unicameral", "Congreso bicameral"],
        ["Artículo 19", "Artículo 18"],
        ["Ley 201903", "Ley 201904"],
        ["Legalidad", "Ilegalidad"],
        ["Voto con multa", "Voto sin multa"],
    ],
)
def test_near_opposites_are_not_spelling_variants(typed):
    assert len(grouped(typed, language="es", similarity=1)) == 2


def test_an_encoder_joins_by_meaning(encoder):
    typed = ["Compulsory voting", "Animal welfare", "Mandatory vote", "Well-being of animals"]
    assert grouped(typed, {"encoder": encoder})[0].members == (0, 2)
    assert len(grouped(typed)) == 4
    looser = grouped(typed, {"encoder": encoder}, similarity=0.45)
    assert [group.members for group in looser] == [(0, 2), (1, 3)]


def test_similarity_is_checked():
    with pytest.raises(ClassifierError, match="similarity"):
        grouped(["a"], similarity=0)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from("TU"), st.text("abñ .1", max_size=8)), max_size=12))
def test_each_named_concept_is_in_one_group_of_its_topic(rows):
    arguments = [Argument("", topic, typed) for topic, typed in rows]
    groups = group_open_concepts(arguments, options=NO_ENCODER)
    named = [at for at, (_, typed) in enumerate(rows) if not is_placeholder(typed)]
    assert sorted(at for group in groups for at in group.members) == named
    assert all(rows[at][0] == group.topic for group in groups for at in group.members)
