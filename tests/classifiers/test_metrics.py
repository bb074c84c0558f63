import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers import MODES, Argument, Candidate, Example, Prediction, score, selection_score


def ranked(*names, probability=0.5, resolution=None):
    return Prediction(tuple(Candidate(n, probability) for n in names), resolution=resolution)


def example(label, topic="", text="Some text", resolution="mapped"):
    return Example(Argument(text, topic), label, resolution)


def test_concept_scores_are_means_over_topics_without_placeholders():
    examples = [example("a", "T")] * 3 + [example("a", "U"), example("a", "U", "sin fundamento")]
    predictions = [ranked("a"), ranked(*"bcdea"), ranked(*"bcdefa"), ranked("a"), ranked("b")]
    scores = score("concept", examples, predictions)
    assert scores["top1"] == pytest.approx((1 / 3 + 1) / 2)
    assert scores["top5"] == pytest.approx((2 / 3 + 1) / 2)
    assert (scores["items"], scores["placeholders"]) == (4, 1)
    assert selection_score("concept", scores) == pytest.approx(1.5)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    predictions = [ranked(name, probability=0.9) for name in "ab"]
    predictions += [ranked(name, probability=0.3) for name in "ab"]
    scores = score("concept", [example("a")] * 4, predictions)
    assert scores["calibration_error"] == pytest.approx((0.4 + 0.2) / 2)


def test_open_concepts_rank_only_the_mapped_and_keep_empty_texts():
    examples = [example("a", text=""), example("", resolution="new")]
    scores = score("open_concept", examples, [ranked("a", resolution="mapped")] * 2)
    assert (scores["top1"], scores["unmapped"], scores["resolution_accuracy"]) == (1, 1, 0.5)


@pytest.mark.parametrize("task", ["concept", "open_concept", "mode"])
def test_nothing_to_score_is_undefined(task):
    assert selection_score(task, score(task, [], [])) is None


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(MODES), st.sampled_from(MODES)), min_size=1))
def test_mode_scores_match_scikit_learn_over_the_gold_labels(pairs):
    from sklearn.metrics import precision_recall_fscore_support

    gold, guessed = zip(*pairs, strict=True)
    scores = score("mode", list(map(example, gold)), list(map(ranked, guessed)))
    expected = precision_recall_fscore_support(
        gold, guessed, labels=sorted(set(gold)), average="macro", zero_division=0
    )
    assert [scores[key] for key in ("precision", "recall", "f_macro")] == pytest.approx(
        expected[:3]
    )
