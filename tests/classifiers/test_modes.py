import pytest

from classifiers import Argument, ClassifierError, Example, untrained
from tests.classifiers.samples import MODE_EXAMPLES, suggested, trained


@pytest.mark.parametrize(
    ("text", "mode", "word"),
    [
        ("The state should provide free education for all", "policy", "should"),
        ("Global warming will threaten food security", "fact", "will"),
        ("Prosperity is less important than nature", "value", "important"),
        ("Se debe aceptar el matrimonio homosexual en Chile", "policy", "debe"),
        ("Hoy hay más sequía que antes", "fact", "hoy"),
        ("La familia es fundamental", "value", "fundamental"),
    ],
)
def test_cue_words_suggest_a_mode_with_no_labels(text, mode, word):
    best = suggested(untrained("mode"), text).best
    assert best.name == mode
    assert word in best.words


@pytest.mark.parametrize("recipe", ["default", "majority"])
@pytest.mark.parametrize("text", ["", ".", "-", "x", "Sin fundamento."])
def test_placeholders_are_blank_whatever_was_learned(recipe, text):
    prediction = suggested(trained("mode", recipe, MODE_EXAMPLES), text)
    assert (prediction.best.name, prediction.best.probability) == ("blank", 1)
    assert prediction.placeholder


def test_labels_teach_modes_that_no_cue_gives():
    undefined = [Example(Argument(f"Agreed {n} votes"), "undefined") for n in range(4)]
    model = trained("mode", examples=MODE_EXAMPLES + undefined)
    assert suggested(model, "Prices of tea doubled").best.name == "fact"
    assert suggested(model, "How lovely, tea").best.name == "value"
    assert suggested(model, "Agreed 9 votes").best.name == "undefined"


def test_one_label_moves_similar_texts_and_leaves_the_cues_working():
    model = trained("mode", examples=[Example(Argument("Pensions too low to live on"), "value")])
    assert suggested(model, "Pensions too low to live on here").best.name == "value"
    assert suggested(model, "The state must build roads").best.name == "policy"


def test_thousands_of_labels_train_networks():
    steps = []
    model = trained(
        "mode",
        examples=MODE_EXAMPLES * 140,
        options={"epochs": 1},
        dev=MODE_EXAMPLES,
        progress=lambda share, step: steps.append(step),
    )
    assert "Training the network" in steps
    assert model.evaluate(MODE_EXAMPLES)["f_macro"] == 1


def test_an_unknown_mode_names_its_example():
    with pytest.raises(ClassifierError, match="training example 1 has 'opinion'"):
        trained("mode", examples=[Example(Argument("Some text"), "opinion")])
