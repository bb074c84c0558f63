"""Published examples, and real crowd answers whose truth is known."""

import csv
import json
from collections import defaultdict

import pytest
from pytest import approx

from annotate.agreement import (
    MarkedText,
    Marking,
    Span,
    dawid_skene,
    label_agreement,
    majority_vote,
    unitizing_alpha,
)
from tests.shared_files import shared_file


def examples(statistic):
    found = json.loads(shared_file("reference/agreement.json").read_text())[statistic]
    assert found
    return found


def assert_matches(figure, example):
    assert figure.value == approx(example["expected"], abs=example["tolerance"]), example["id"]
    assert figure.value == approx(example["recomputed"], abs=1e-6), example["id"]


def test_cohens_kappa_matches_the_published_tables():
    for example in examples("cohen_kappa"):
        answers = [
            {"first": row, "second": column}
            for row, counts in enumerate(example["confusion"])
            for column, count in enumerate(counts)
            for _ in range(count)
        ]
        assert_matches(label_agreement(answers).cohen_kappa, example)


def test_fleiss_kappa_matches_the_published_example_overall_and_by_label():
    for example in examples("fleiss_kappa"):
        found = label_agreement(dict(enumerate(item)) for item in example["items"])
        assert_matches(found.fleiss_kappa, example)
        assert {str(label): kappa.value for label, kappa in found.kappa_by_label.items()} == approx(
            example["expected_per_category"], abs=example["per_category_tolerance"]
        )


def test_krippendorffs_alpha_matches_the_published_examples():
    for example in examples("krippendorff_alpha_nominal"):
        found = label_agreement(dict(enumerate(item)) for item in example["items"])
        assert_matches(found.krippendorff_alpha, example)


def test_unitizing_alpha_matches_the_published_examples():
    for example in examples("krippendorff_alpha_unitizing"):
        spans = {rater: set() for rater in range(example["raters"])}
        for begin, length, rater, label in example["units"]:
            start = begin - example["begin"]
            spans[rater].add(Span(start, start + length, label))
        markings = {rater: Marking(frozenset(marked)) for rater, marked in spans.items()}
        found = unitizing_alpha([MarkedText(example["length"], markings)])

        for label, expected in example["expected"]["per_category"].items():
            one = found.by_type[label]
            values = {
                "Do": one.observed_disagreement,
                "De": one.expected_disagreement,
                "alpha": one.alpha.value,
            }
            assert values == approx(expected, abs=example["tolerance"])
            assert values == approx(example["recomputed"]["per_category"][label], abs=1e-6)
        assert found.joint.value == approx(example["recomputed"]["joint"], abs=1e-6)
        if "joint" in example["expected"]:
            published = example["expected"]["joint"]
            assert found.joint.value == approx(published, abs=example["joint_tolerance"])


@pytest.mark.parametrize(("name", "published_majority"), [("duck", 0.759), ("dog", 0.822)])
def test_dawid_skene_beats_majority_vote_on_real_crowds(name, published_majority):
    def rows(kind):
        text = shared_file(f"reference/crowd/{name}-{kind}.csv").read_text()
        return csv.DictReader(text.splitlines())

    answers = defaultdict(dict)
    for row in rows("answers"):
        answers[row["question"]][row["worker"]] = row["answer"]
    truth = {row["question"]: row["truth"] for row in rows("truth")}

    votes = dawid_skene(answers).votes
    weighed = sum(votes[item].label == label for item, label in truth.items()) / len(truth)
    # Half a point for a tie, which is at least what tossing a coin would earn.
    counted = sum(
        {label: 1, None: 0.5}.get(majority_vote(answers[item].values()).label, 0)
        for item, label in truth.items()
    ) / len(truth)
    print(f"{name}: Dawid-Skene {weighed:.1%}, majority vote {counted:.1%}")
    assert counted == approx(published_majority, abs=0.01)
    assert weighed > max(counted, published_majority)
