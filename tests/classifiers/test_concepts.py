import random
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from classifiers import Argument, ClassifierError, Concept, Example, load, untrained
from classifiers.concepts import ranker
from classifiers.scorers import linear
from classifiers.text.tokens import Tokens
from tests.classifiers.samples import (
    CONCEPTS,
    EXAMPLES,
    NO_ENCODER,
    UNSEEN,
    names,
    suggested,
    trained,
)

VOTING = Concept("Rights", "Voting", "Elections and ballots")


def test_names_and_descriptions_suggest_with_no_labels():
    model = untrained("concept", concepts=CONCEPTS, options=NO_ENCODER)
    assert names(suggested(model, "Educational reform"))[0] == "Education"
    assert names(suggested(model, "We have too few doctors"))[0] == "Health"
    assert (model.info.labels, model.info.encoder) == (0, None)


def test_unlabelled_arguments_teach_words_that_go_with_a_name():
    def chance(unlabelled):
        model = untrained("concept", concepts=CONCEPTS, unlabelled=unlabelled, options=NO_ENCODER)
        candidates = suggested(model, "Landlords").candidates
        return next(c.probability for c in candidates if c.name == "Housing")

    texts = ["Housing and landlords", "Landlords own all housing", "Education for pupils"]
    assert chance([Argument(text, "Rights") for text in texts]) > chance([]) + 0.3


def test_labels_teach_words_that_no_name_has(concept_model):
    assert concept_model.evaluate(UNSEEN, CONCEPTS)["top1"] == 1
    assert trained(examples=[]).evaluate(UNSEEN, CONCEPTS)["top1"] < 1


def test_one_correction_overturns_a_name_for_similar_texts():
    similar = "Students near the campus need housing"
    assert names(suggested(trained(examples=[]), similar))[0] == "Housing"
    correction = Example(Argument("Student housing near the campus", "Rights"), "Education")
    model = trained(examples=[correction])
    assert names(suggested(model, similar))[0] == "Education"
    assert names(suggested(model, "Decent housing for families"))[0] == "Housing"


def test_only_the_topics_concepts_compete(concept_model):
    assert set(names(suggested(concept_model, "Teachers", "Duties"))) == {
        "Paying taxes",
        "Protecting nature",
    }
    assert suggested(concept_model, "Teachers", "No such topic").candidates == ()


def test_all_concepts_compete_when_there_is_no_topic(concept_model):
    prediction = suggested(concept_model, "Save the rivers and forests", topic="")
    assert len(prediction.candidates) == 5
    assert (prediction.best.topic, prediction.best.name) == ("Duties", "Protecting nature")


def test_arguments_with_no_topic_can_be_learned_from():
    def bare(examples):
        return [Example(Argument(e.argument.text), e.label) for e in examples]

    assert trained(examples=bare(EXAMPLES)).evaluate(bare(UNSEEN), CONCEPTS)["top1"] == 1


def test_a_name_in_two_topics_is_two_concepts():
    concepts = [*CONCEPTS, Concept("Duties", "Education")]
    example = Example(Argument("Parents take children to class"), "Education", label_topic="Duties")
    model = trained(examples=[example], concepts=concepts)
    best = suggested(model, "Parents and children", "", concepts).best
    assert (best.topic, best.name) == ("Duties", "Education")


def test_a_topic_with_no_labels_still_goes_by_names():
    model = trained(examples=[e for e in EXAMPLES if e.argument.topic == "Rights"])
    assert names(suggested(model, "Nature is fragile", "Duties"))[0] == "Protecting nature"


def test_a_concept_added_after_training_is_suggested_from_its_description(concept_model):
    concepts = [*CONCEPTS, VOTING]
    best = suggested(concept_model, "Secret ballots in all elections", concepts=concepts).best
    assert best.name == "Voting"
    assert set(best.words) == {"ballots", "elections"}
    assert concept_model.evaluate(UNSEEN, concepts)["top1"] == 1


def test_a_listed_concept_with_no_examples_stands_up_to_rivals_with_many():
    concepts = [*CONCEPTS, VOTING]
    model = trained(examples=EXAMPLES * 40, concepts=concepts)
    assert names(suggested(model, "Voting in elections", concepts=concepts))[0] == "Voting"


def test_a_retired_concept_is_never_suggested(concept_model):
    prediction = suggested(concept_model, "Education by teachers", concepts=CONCEPTS[1:])
    assert set(names(prediction)) == {"Health", "Housing"}


def test_a_renamed_concept_keeps_what_was_learned_through_a_chain_of_names(concept_model):
    concepts = [Concept("Rights", "Z"), *CONCEPTS[1:]]
    renamed = {("Rights", "Education"): ("Rights", "Y"), ("Rights", "Y"): ("Rights", "Z")}
    best = suggested(concept_model, "Teachers in school", concepts=concepts, renamed=renamed).best
    assert (best.name, best.probability > 0.7) == ("Z", True)


def test_a_merged_concept_draws_on_both_its_parts(concept_model):
    renamed = {("Rights", "Education"): ("Rights", "Health")}
    for text in ("Teachers in school", "Patients need nurses"):
        best = suggested(concept_model, text, concepts=CONCEPTS[1:], renamed=renamed).best
        assert (best.name, best.probability > 0.7) == ("Health", True)


def test_a_circle_of_renames_ends(concept_model):
    old, other = ("Rights", "Education"), ("Rights", "Gone")
    renamed = {old: other, other: old}
    assert len(names(suggested(concept_model, "x", concepts=CONCEPTS[1:], renamed=renamed))) == 2


def test_the_leading_words_are_the_arguments_own(concept_model):
    best = suggested(concept_model, "Well, the TENANTS fear the landlörds.").best
    assert best.name == "Housing"
    assert set(best.words) == {"tenants", "landlörds"}


def test_a_word_with_an_apostrophe_is_given_whole():
    tokens = Tokens.of(["I don’t know"])
    written = [tokens.as_written(0, tokens.vocabulary.index(w)) for w in ("don", "t", "know")]
    assert written == ["don’t", "don’t", "know"]


def test_function_words_are_never_given_as_reasons():
    concepts = [Concept("", "Respeto a las leyes"), Concept("", "Salud")]
    model = untrained("concept", concepts=concepts, options=NO_ENCODER)
    assert suggested(model, "Cumplir las leyes", "", concepts).best.words == ("leyes",)


def test_placeholders_and_retired_labels_are_left_out_and_noted():
    extra = [
        Example(Argument("sin fundamento", "Rights"), "Health"),
        Example(Argument("Old label", "Rights"), "Retired"),
    ]
    info = trained(examples=EXAMPLES + extra).info
    assert info.labels == len(EXAMPLES)
    assert [note[-4:] for note in info.notes] == [": 1.", ": 1."]


def test_dev_labels_correct_overconfidence(concept_model):
    wrong = [Example(e.argument, "Housing") for e in UNSEEN[:2]]
    text = UNSEEN[0].argument.text
    humbled = trained(dev=(wrong + UNSEEN[:2]) * 50)
    assert suggested(humbled, text).best.probability < 0.7
    assert suggested(concept_model, text).best.probability > 0.8


@settings(max_examples=25)
@given(
    examples=st.lists(st.sampled_from(EXAMPLES), max_size=20),
    concepts=st.lists(st.sampled_from([*CONCEPTS, Concept("", "?")]), unique=True),
    today=st.lists(st.sampled_from([*CONCEPTS, VOTING]), unique=True),
    texts=st.lists(st.text(max_size=30), max_size=3),
    topic=st.sampled_from(["", "Rights", "Duties"]),
    task=st.sampled_from(["concept", "open_concept"]),
)
def test_any_labels_give_probabilities_over_todays_concepts(
    examples, concepts, today, texts, topic, task
):
    if task == "open_concept":
        examples = [
            Example(Argument("", e.argument.topic, e.argument.text), e.label) for e in examples
        ]
    arguments = [Argument(text, topic, text[:5]) for text in texts]
    model = trained(
        task, examples=examples, dev=examples[:2], concepts=concepts, unlabelled=arguments
    )
    expected = {c.key for c in today if topic in ("", c.topic)}
    predictions = model.predict(arguments, today, top=10)
    assert len(predictions) == len(arguments)
    for prediction in predictions:
        shares = [c.probability for c in prediction.candidates]
        assert {(c.topic, c.name) for c in prediction.candidates} == expected
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1 if expected else 0, abs=1e-4)


def test_a_prediction_does_not_depend_on_its_batch(concept_model):
    arguments = [example.argument for example in UNSEEN]
    for argument, together in zip(
        arguments, concept_model.predict(arguments, CONCEPTS), strict=True
    ):
        (alone,) = concept_model.predict([argument], CONCEPTS)
        assert alone.best.probability == pytest.approx(together.best.probability, abs=1e-5)


@pytest.mark.parametrize("recipe", ["default", "accurate"])
def test_with_thousands_of_labels_the_network_reads_word_order(recipe, encoder, tmp_path):
    """Both concepts have the same words and the same pairs: only three in a row tell them apart."""
    chance = random.Random(0)
    rule = {
        "aa mid cc": "Health",
        "bb mid dd": "Health",
        "aa mid dd": "Housing",
        "bb mid cc": "Housing",
    }
    examples = [
        Example(Argument(f"start {text} end", "Rights"), rule[text])
        for text in chance.choices(list(rule), k=4100)
    ]
    options = {"encoder": encoder if recipe == "default" else "none", "epochs": "4"}
    trained("concept", recipe, examples, options, dev=examples[:100]).save(tmp_path)
    model = load(tmp_path)
    assert model.evaluate(examples[:100], CONCEPTS)["top1"] == 1
    assert len(suggested(model, "").candidates) == 3


def test_an_encoder_links_words_by_meaning(encoder):
    model = untrained("concept", concepts=CONCEPTS, language="en")
    assert model.info.encoder == encoder
    by_spelling = trained(examples=[]).evaluate(UNSEEN, CONCEPTS)["top1"]
    assert model.evaluate(UNSEEN, CONCEPTS)["top1"] >= by_spelling + 0.25


def test_a_failed_download_falls_back_to_spelling_and_says_so(monkeypatch):
    import transformers

    def offline(*args, **kwargs):
        raise OSError("No connection")

    monkeypatch.setattr(transformers.AutoConfig, "from_pretrained", offline)
    model = untrained("concept", concepts=CONCEPTS, options={"encoder": "some/encoder"})
    assert model.info.encoder is None
    assert "No connection" in model.info.notes[0]
    assert names(suggested(model, "Educational reform"))[0] == "Education"


def test_a_missing_encoder_folder_is_an_error(tmp_path):
    with pytest.raises(ClassifierError, match="does not exist"):
        untrained("concept", concepts=CONCEPTS, options={"encoder": str(tmp_path / "absent")})


def noisy_examples(count, seed):
    """One telling word among others, and a label that follows it only six times in ten."""
    chance, topics = random.Random(seed), {"aaa": "Education", "bbb": "Health", "ccc": "Housing"}
    examples = []
    for word in chance.choices(list(topics), k=count):
        text = " ".join([word, *(f"w{chance.randrange(300)}" for _ in range(6))])
        label = topics[word if chance.random() < 0.4 else chance.choice(list(topics))]
        examples.append(Example(Argument(text, "Rights"), label))
    return examples


@pytest.mark.parametrize("task", ["concept", "choice"])
def test_a_few_hundred_labels_calibrate_a_model_with_no_dev(task, tmp_path):
    waiting = noisy_examples(600, seed=1)
    arguments = [example.argument for example in waiting]
    given = {"unlabelled": arguments, "choices": ("Education", "Health", "Housing")}
    trained(task, examples=noisy_examples(300, seed=0), **given).save(tmp_path)
    model = load(tmp_path)

    firsts = [prediction.best for prediction in model.predict(arguments, CONCEPTS)]

    right = fmean(best.name == e.label for best, e in zip(firsts, waiting, strict=True))
    assert fmean(best.probability for best in firsts) == pytest.approx(right, abs=0.07)
    assert model.info.calibrated
    assert not trained(task, examples=noisy_examples(20, seed=0), **given).info.calibrated


def test_an_unlabelled_argument_is_no_evidence_for_its_own_guess():
    texts = ["Housing quirk", "Health for all", "Education for all"]
    arguments = [Argument(text, "Rights") for text in texts]
    model = untrained("concept", concepts=CONCEPTS, unlabelled=arguments, options=NO_ENCODER)

    itself, alike = (suggested(model, text).best for text in ("Housing quirk", "Housing, a quirk"))

    assert itself.name == alike.name == "Housing"
    assert 1 - itself.probability > 2 * (1 - alike.probability)


def test_copies_of_an_unlabelled_argument_are_no_evidence_for_each_other():
    def chance(*copies):
        texts = ["Housing quirk", "Health for all", "Education for all", *copies]
        arguments = [Argument(text, "Rights") for text in texts]
        model = untrained("concept", concepts=CONCEPTS, unlabelled=arguments, options=NO_ENCODER)
        return suggested(model, "Housing quirk").best.probability

    doubt = 1 - chance("Housing quirk", "HOUSING QUIRK.", "Quirk: housing")

    assert doubt == pytest.approx(1 - chance(), rel=0.5)


def test_unlabelled_arguments_teach_words_in_a_script_without_spaces():
    concepts = [Concept("", "住房"), Concept("", "教育")]
    arguments = [
        Argument(text) for text in ("住房的房东", "房东有住房", "教育和学生", "学生受教育")
    ]
    model = untrained("concept", concepts=concepts, unlabelled=arguments, options=NO_ENCODER)
    assert [suggested(model, text, "", concepts).best.name for text in ("坏房东", "好学生")] == [
        "住房",
        "教育",
    ]


def test_very_many_concepts_are_learned_a_few_at_a_time_and_saved(monkeypatch, tmp_path):
    matrix = sparse.random(60, 200, density=0.02, format="csr", rng=0) + sparse.eye(60, 200)
    matrix, labels = matrix.astype("float32"), np.arange(60) % 20
    whole, _ = linear.fit_wide_svm(matrix, labels, 20, cost=1, seed=0)
    monkeypatch.setattr(linear, "_MOST_WEIGHTS", 2400)
    monkeypatch.setattr(ranker, "_MOST_CELLS", 10)

    pruned, _ = linear.fit_wide_svm(matrix, labels, 20, cost=1, seed=0)
    monkeypatch.setattr(linear, "_MOST_WEIGHTS", 1000)
    trained().save(tmp_path)

    assert pruned.nnz < whole.size / 5
    assert linear.product(matrix, pruned).argmax(axis=1).tolist() == labels.tolist()
    assert load(tmp_path).evaluate(UNSEEN, CONCEPTS)["top1"] == 1
