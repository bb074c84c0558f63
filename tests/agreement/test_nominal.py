import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from annotate.agreement import Confusion, Undefined, label_agreement

COEFFICIENTS = ("percent", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha")
answer_sets = st.lists(
    st.dictionaries(st.sampled_from("pqrs"), st.sampled_from(["a", "b", "c", None])), max_size=12
)


def campaign(seed, *, items=60, people=4, labels=4, accuracy=0.6, missing=0.0):
    """People who give the true label with some chance, and otherwise any label."""
    chance = random.Random(seed)
    return [
        {
            person: truth if chance.random() < accuracy else chance.randrange(labels)
            for person in range(people)
            if chance.random() >= missing
        }
        for truth in chance.choices(range(labels), k=items)
    ]


def in_nltk(answers):
    return AnnotationTask(
        [(who, item, what) for item, row in enumerate(answers) for who, what in row.items()]
    )


@pytest.mark.parametrize("seed", range(4))
def test_complete_answers_score_as_in_nltk(seed):
    answers = campaign(seed, people=2 + seed)
    found, peer = label_agreement(answers, resamples=0), in_nltk(answers)
    assert [getattr(found, name).value for name in COEFFICIENTS] == approx(
        [peer.avg_Ao(), peer.kappa(), peer.pi(), peer.alpha()]
    )


@pytest.mark.parametrize("seed", range(4))
def test_missing_answers_score_as_in_nltk_and_scikit_learn(seed):
    answers = campaign(seed, missing=0.4)
    found = label_agreement(answers, resamples=0)
    assert found.krippendorff_alpha.value == approx(in_nltk(answers).alpha())

    kappas, sizes = [], []
    for a, b in combinations(range(4), 2):
        shared = [(row[a], row[b]) for row in answers if a in row and b in row]
        kappas.append(cohen_kappa_score(*zip(*shared, strict=True)))
        sizes.append(len(shared))
    assert [pair.cohen_kappa.value for pair in found.pairs] == approx(kappas)
    assert [pair.cohen_kappa.items for pair in found.pairs] == sizes
    weighted = sum(kappa * size for kappa, size in zip(kappas, sizes, strict=True)) / sum(sizes)
    assert found.cohen_kappa.value == approx(weighted)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(answer_sets, st.randoms(use_true_random=False))
def test_the_order_of_items_and_answers_changes_nothing_not_even_intervals(answers, chance):
    shuffled = [dict(chance.sample(list(row.items()), len(row))) for row in answers]
    chance.shuffle(shuffled)
    assert label_agreement(shuffled, resamples=20) == label_agreement(answers, resamples=20)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(answer_sets, st.permutations("pqrs"))
def test_the_order_of_annotators_changes_no_value(answers, order):
    renamed = [{order.index(who): what for who, what in row.items()} for row in answers]
    before, after = (label_agreement(each, resamples=0) for each in (answers, renamed))
    for name in COEFFICIENTS:
        assert getattr(after, name).value == approx(getattr(before, name).value)


def test_items_that_one_person_finished_are_not_counted():
    found = label_agreement([{"p": "a"}, {"p": "a", "q": None}, {}])
    assert found.items == 0
    for name in COEFFICIENTS:
        assert getattr(found, name).value is None
        assert getattr(found, name).reason == Undefined.NO_SHARED_ITEMS


def test_chance_corrected_figures_are_undefined_when_only_one_label_was_used():
    found = label_agreement([{"p": "a", "q": "a", "r": "a"}] * 7)
    assert found.percent.value == approx(1)
    for name in COEFFICIENTS[1:]:
        assert getattr(found, name).value is None
        assert getattr(found, name).reason == Undefined.ONE_LABEL


def test_a_pair_with_no_kappa_is_left_out_of_the_mean():
    found = label_agreement([{"p": "a", "q": "a"}, {"r": "a", "s": "b"}, {"r": "b", "s": "a"}])
    assert [pair.cohen_kappa.value for pair in found.pairs] == [None, -1]
    assert found.cohen_kappa.value == -1


def test_a_few_matching_answers_claim_no_interval():
    found = label_agreement([{"p": label, "q": label} for label in "ababa"])
    assert (found.cohen_kappa.value, found.cohen_kappa.low) == (1, None)


def test_confused_labels_are_ranked_by_items():
    found = label_agreement(
        [{"p": "b", "q": "c", "r": "c"}, {"p": "c", "q": "b"}, {"p": "a", "q": "b"}]
    )
    assert found.confusions == [Confusion("b", "c", 2), Confusion("a", "b", 1)]


def test_intervals_cover_the_true_alpha_about_95_times_in_100():
    # Two people copy the truth together with chance 0.7 squared, and otherwise agree by luck.
    alphas = [
        label_agreement(
            campaign(seed, items=150, people=2, accuracy=0.7), resamples=200
        ).krippendorff_alpha
        for seed in range(150)
    ]
    covered = sum(alpha.low <= 0.49 <= alpha.high for alpha in alphas) / len(alphas)
    assert 0.9 <= covered <= 0.985
