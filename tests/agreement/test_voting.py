from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from annotate.agreement import Vote, dawid_skene, majority_vote


def test_the_commonest_answer_wins_and_a_tie_has_no_winner():
    assert majority_vote("abab" + "a") == Vote("a", 0.6)
    assert majority_vote("ab") == Vote(None, 0.5)
    assert majority_vote([]) == Vote(None, 0)


def test_dawid_skene_trusts_a_careful_person_over_two_who_always_press_the_same_key():
    answers = {
        item: {"p": label, "q": label, "r": label, "x": "a", "y": "a"}
        for item, label in enumerate("abc" * 10)
    }
    answers["disputed"] = {"p": "b", "x": "a", "y": "a"}
    found = dawid_skene(answers)
    assert found.votes["disputed"].label == "b"
    assert found.accuracy["p"] > 0.9 > 0.4 > found.accuracy["x"]


def test_dawid_skene_with_nothing_to_tell_people_apart_follows_the_count():
    assert dawid_skene({1: {"p": "a", "q": "b"}}).votes[1].label is None
    assert dawid_skene({1: {"p": "a", "q": "b", "r": "b"}}).votes[1].label == "b"
    assert dawid_skene({1: {"p": "a"}, 2: {}}).votes == {1: Vote("a", 1), 2: Vote(None, 0)}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("pqrs"), st.sampled_from("abc")), max_size=10))
def test_the_order_of_items_and_annotators_changes_no_vote(rows):
    answers = dict(enumerate(rows))
    backwards = {item: dict(reversed(row.items())) for item, row in reversed(answers.items())}
    before, after = dawid_skene(answers).votes, dawid_skene(backwards).votes
    for item in answers:
        assert after[item].label == before[item].label
        assert after[item].confidence == approx(before[item].confidence, abs=1e-4)
