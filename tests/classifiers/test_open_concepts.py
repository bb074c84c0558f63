import pytest

from classifiers import Argument, ClassifierError, Concept, Example, load
from tests.classifiers.samples import CONCEPTS, EXAMPLES, names, suggested, trained


def pair(typed, label="", resolution="mapped", text=""):
    return Example(Argument(text, "Rights", typed), label, resolution)


@pytest.fixture(scope="module")
def mapper(concept_model):
    return trained("open_concept", examples=[], concept_model=concept_model)


def test_a_typed_concept_maps_with_no_pairs_and_no_text(mapper):
    prediction = suggested(mapper, "", typed="Free educaton")
    assert (prediction.best.name, prediction.resolution) == ("Education", "mapped")
    assert not prediction.placeholder


def test_the_argument_decides_when_the_typed_concept_does_not(mapper):
    assert names(suggested(mapper, "Landlords evict tenants", typed="Dignity"))[0] == "Housing"
    assert names(suggested(mapper, "Patients need surgery", typed="Dignity"))[0] == "Health"


def test_concept_examples_can_stand_in_for_a_concept_model():
    model = trained("open_concept", examples=EXAMPLES)
    assert names(suggested(model, "", typed="Tenants"))[0] == "Housing"


def test_what_resembles_nothing_is_new_and_what_names_nothing_is_unclassifiable(mapper):
    assert suggested(mapper, "Broadband everywhere", typed="Internet").resolution == "new"
    nothing = suggested(mapper, ".", typed="Other")
    assert (nothing.resolution, nothing.placeholder) == ("unclassifiable", True)


def test_a_mapped_pair_carries_over_to_similar_names(concept_model):
    pairs = [pair("Sport for all", "Health"), pair("Free museums", "Education")]
    model = trained("open_concept", examples=pairs, concept_model=concept_model)
    assert names(suggested(model, "", typed="Sports"))[0] == "Health"
    assert names(suggested(model, "", typed="Museums"))[0] == "Education"


def test_the_same_typed_concept_gets_the_same_answer(concept_model):
    pairs = [
        pair("Housing of students", "Education"),
        pair("Health of pets", resolution="new"),
        pair("Article 19", resolution="unclassifiable"),
    ]
    model = trained("open_concept", examples=pairs, concept_model=concept_model)
    assert names(suggested(model, "", typed="HOUSING of students!"))[0] == "Education"
    assert suggested(model, "", typed="health of pets").resolution == "new"
    assert suggested(model, "", typed="Article 19").resolution == "unclassifiable"


def test_a_new_concept_maps_once_it_joins_the_list(concept_model):
    pairs = [pair("Internet", resolution="new")] * 3
    model = trained("open_concept", examples=pairs, concept_model=concept_model)
    concepts = [*CONCEPTS, Concept("Rights", "Internet")]
    prediction = suggested(model, "", typed="internet", concepts=concepts)
    assert (prediction.best.name, prediction.resolution) == ("Internet", "mapped")


def test_many_pairs_are_cross_validated_and_survive_saving(concept_model, encoder, tmp_path):
    themes = {"Sport": "Health", "Museums": "Education", "Gardens": "Housing"}
    pairs = [pair(f"{theme} {n}", name) for n in range(35) for theme, name in themes.items()]
    options = {"encoder": encoder}
    trained("open_concept", "default", pairs, options, concept_model=concept_model).save(tmp_path)
    best = suggested(load(tmp_path), "", typed="Football").best
    assert best.name == "Health"


def test_a_model_of_another_task_is_refused_as_the_base():
    with pytest.raises(ClassifierError, match="trained for mode"):
        trained("open_concept", concept_model=trained("mode", examples=[]))


def test_an_unknown_resolution_names_its_example():
    with pytest.raises(ClassifierError, match="training example 2 has 'maybe'"):
        trained("open_concept", examples=[pair("a", "Health"), pair("b", resolution="maybe")])
