import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from annotate.agreement import (
    Confusion,
    MarkedText,
    Marking,
    Relation,
    Span,
    Undefined,
    span_agreement,
    unitizing_alpha,
)

CLAIM, PREMISE = Span(0, 10, "Claim"), Span(20, 40, "Premise")


def marking(*spans, relations=()):
    return Marking(frozenset(spans), frozenset(relations))


def text(*markings):
    return MarkedText(100, dict(enumerate(markings)))


@st.composite
def markings(draw):
    edges = sorted(draw(st.sets(st.sampled_from(range(0, 101, 10)), max_size=6)))
    spans = [
        Span(start, end, draw(st.sampled_from(["Claim", "Premise"])))
        for start, end in zip(edges[::2], edges[1::2], strict=False)
    ]
    return marking(*spans, relations=[Relation(s, spans[0], "supports") for s in spans[1:]])


def test_overlap_forgives_boundaries_but_not_types():
    found = span_agreement(
        [
            text(
                marking(CLAIM, PREMISE, Span(50, 60, "Premise")),
                marking(CLAIM, Span(25, 40, "Premise"), Span(50, 60, "Claim")),
            )
        ]
    )
    assert (found.f1.exact.value, found.f1.overlap.value) == approx((1 / 3, 2 / 3))
    assert found.f1_by_type["Premise"].exact.value == 0
    assert found.f1_by_type["Premise"].overlap.value == approx(2 / 3)
    assert found.confusions == [Confusion("Claim", "Premise", 1)]


def test_a_long_span_matches_only_one_of_the_short_ones_inside_it():
    halves = marking(Span(20, 30, "Premise"), Span(30, 40, "Premise"))
    assert span_agreement([text(marking(PREMISE), halves)]).f1.overlap.value == approx(2 / 3)


def test_a_relation_needs_its_label_and_both_spans_to_match():
    def answer(last, label):
        links = [Relation(PREMISE, CLAIM, label), Relation(last, CLAIM, "supports")]
        return marking(CLAIM, PREMISE, last, relations=links)

    mine = answer(Span(50, 60, "Premise"), "supports")
    found = span_agreement([text(mine, answer(Span(51, 60, "Premise"), "supports"))])
    assert (found.relations_f1.value, found.relations_f1_on_shared_spans.value) == (0.5, 1)
    found = span_agreement([text(mine, answer(Span(50, 60, "Premise"), "attacks"))])
    assert (found.relations_f1.value, found.relations_f1_on_shared_spans.value) == (0.5, 0.5)


def test_undefined_figures_say_why():
    alone, empty = [text(marking(CLAIM))], [text(marking(), marking())]
    assert span_agreement(alone).f1.exact.reason == Undefined.NO_SHARED_ITEMS
    assert unitizing_alpha(alone).joint.reason == Undefined.NO_SHARED_ITEMS
    assert span_agreement(empty).f1.exact.reason == Undefined.NO_SPANS
    assert unitizing_alpha(empty).joint.reason == Undefined.NO_SPANS
    unlinked = span_agreement([text(marking(CLAIM), marking(CLAIM))]).relations_f1
    assert (unlinked.value, unlinked.reason) == (None, Undefined.NO_RELATIONS)


@pytest.mark.parametrize(
    "span", [Span(5, 5, "Premise"), Span(90, 101, "Claim"), Span(9, 12, "Claim")]
)
def test_impossible_spans_are_refused(span):
    with pytest.raises(ValueError, match=f"start={span.start}"):
        text(marking(CLAIM, span))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.lists(markings(), max_size=3), max_size=4), st.randoms(use_true_random=False))
def test_the_order_of_texts_and_annotators_changes_nothing(answers, chance):
    texts = [text(*row) for row in answers]
    shuffled = [text(*chance.sample(row, len(row))) for row in chance.sample(answers, len(answers))]
    for statistic in span_agreement, unitizing_alpha:
        assert statistic(shuffled, resamples=20) == statistic(texts, resamples=20)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(markings().filter(lambda each: each.spans), min_size=1, max_size=3))
def test_identical_answers_agree_perfectly_however_many_people_gave_them(answers):
    texts = [text(*[answer] * (2 + index)) for index, answer in enumerate(answers)]
    assert span_agreement(texts, resamples=0).f1.exact.value == 1
    assert unitizing_alpha(texts, resamples=0).joint.value == 1
