"""The key or click that dismissed one item leaves the next alone.

Each press is stamped with its own time, so the gaps that the page sees are exact on any machine.
"""

import time

import pytest
from playwright.sync_api import expect

from annotate.labels.models import Annotation, Assignment, Question
from tests.factories import CONCEPTS, concept, make_item
from tests.workbench.desk import (
    argument_worker,
    essay_worker,
    open_desk,
    press,
    stored,
    suggest_concepts,
)

pytestmark = pytest.mark.django_db(transaction=True)


class Hand:
    """Its clock runs ahead, so only the gaps between its presses can make the page ignore one."""

    def __init__(self, page):
        self.send, self.now = page.context.new_cdp_session(page).send, time.time() + 600

    def key(self, key, *, after=1.0, is_held=False):
        self.now += after
        code, text = (13, "\r") if key == "Enter" else (ord(key), key)
        event = {"key": key, "windowsVirtualKeyCode": code, "timestamp": self.now}
        down = {"type": "keyDown", "text": text, "autoRepeat": is_held}
        self.send("Input.dispatchKeyEvent", event | down)
        self.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    def click(self, place, *, after=1.0):
        self.now += after
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": self.now}
            self.send("Input.dispatchMouseEvent", event | place)


def middle_of(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def posts_of(page):
    """Counts the page's submissions as they start, so none can arrive after the check."""
    page.evaluate("() => { posts = 0; addEventListener('submit', () => (posts += 1), true); }")
    return lambda: page.evaluate("posts")


def wait_for_argument(page, number):
    expect(page.locator(".argument-text")).to_have_text(f"Argumento {number}")


def test_a_double_enter_or_click_submits_one_essay(page_as):
    member = essay_worker(items=3)
    page = open_desk(page_as(member), member)
    hand, posts, first = Hand(page), posts_of(page), page.url
    hand.key("Enter")
    page.wait_for_url(lambda url: url != first)
    hand.key("Enter", after=0.25)
    hand.key("Enter", after=0.5, is_held=True)
    assert posts() == 1

    submit, second = middle_of(page.get_by_role("button", name="Submit")), page.url
    hand.click(submit)
    page.wait_for_url(lambda url: url != second)
    hand.click(submit, after=0.25)
    assert (posts(), Annotation.objects.count()) == (2, 2)


def test_a_digit_twice_labels_one_argument_and_a_fast_annotator_is_not_slowed(page_as):
    member = argument_worker(items=4)
    page = open_desk(page_as(member), member)
    hand, posts = Hand(page), posts_of(page)
    hand.key("1")
    wait_for_argument(page, 1)
    hand.key("1", after=0.15)
    hand.key("1", after=0.15)
    assert posts() == 1

    hand.key("2", after=0.01)
    wait_for_argument(page, 2)
    hand.key("2", after=0.4)
    wait_for_argument(page, 3)
    assert stored("concept") == [concept(member.project, CONCEPTS[n]) for n in (0, 1, 1)]


def test_a_key_pressed_twice_answers_neither_the_next_step_nor_the_next_item(page_as):
    member = argument_worker(items=2, tasks=["concept", "mode"])
    page = open_desk(page_as(member), member)
    hand = Hand(page)
    hand.key("1")
    hand.key("1", after=0.2)
    assert page.locator(".choices [aria-pressed=true]").count() == 1
    hand.key("1", after=0.2)  # The press that was ignored has not prolonged the wait.
    wait_for_argument(page, 1)
    hand.key("1", after=0.2)
    assert page.locator(".choices [aria-pressed=true]").count() == 0


def test_the_key_that_skipped_or_asked_does_not_answer(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    hand, posts = Hand(page), posts_of(page)
    press(page, ">")
    hand.key("1")
    wait_for_argument(page, 1)
    hand.key("1", after=0.2)
    assert posts() == 1

    press(page, "!", "A")
    hand.key("Enter")
    expect(page.locator("#questions")).to_contain_text("You asked")
    hand.key("Enter", after=0.2)
    assert (posts(), Question.objects.count(), Annotation.objects.count()) == (2, 1, 0)


def test_a_press_as_a_slow_reply_arrives_leaves_the_next_item_alone(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    posts, held = posts_of(page), []
    page.route("**/submit/", lambda route: held.append(route))
    page.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        const again = new KeyboardEvent("keydown", {key: "1", bubbles: true, cancelable: true});
        document.activeElement.dispatchEvent(again);
    }).observe(document.getElementById("desk"), {childList: true})""")
    with page.expect_request("**/submit/"):
        press(page, "1")
    page.wait_for_timeout(400)
    held[0].continue_()
    wait_for_argument(page, 1)
    assert posts() == 1


def test_the_enter_that_opened_or_confirmed_a_batch_does_not_confirm_the_next(page_as):
    member = argument_worker(items=0)
    for number in range(21):
        suggest_concepts(make_item(member.project, f"Argumento {number}"), confidence=0.9)
    page = page_as(member)
    page.goto(f"/projects/{member.project.slug}/work/confirm/")
    hand = Hand(page)
    page.get_by_role("link", name="Dignidad").focus()
    for count in (20, 1):
        hand.key("Enter")
        expect(page.locator("[data-count]")).to_have_text(str(count))
        page.wait_for_load_state()
        page.evaluate("addEventListener('submit', () => (sessionStorage.isSent = 1), true)")
        page.evaluate("sessionStorage.isSent = 0")
        hand.key("Enter", after=0.25)
        assert page.evaluate("sessionStorage.isSent") == "0"
    assert Assignment.objects.filter(state="done").count() == 20


def test_the_enter_that_closed_a_dialog_or_chose_a_target_does_not_submit(page_as):
    member = essay_worker(guidelines="Read well.")
    page = open_desk(page_as(member), member)
    hand, posts = Hand(page), posts_of(page)
    for keys in (["*"], ["?"], ["d", "+"]):
        press(page, *keys)
        hand.key("Enter")
        hand.key("Enter", after=0.2)
        assert (posts(), page.locator("dialog[open], .linking").count()) == (0, 0)


def test_the_key_that_ended_a_step_is_not_typed_into_the_next(page_as):
    member = argument_worker(items=0, tasks=["open_concept", "normalisation"])
    make_item(member.project, open_concept="Agua limpia")
    page = open_desk(page_as(member), member)
    hand = Hand(page)
    for key, field in [("+", "Agua limpia"), ("2", "")]:
        hand.key(key)
        hand.key(key, after=0.2)
        expect(page.locator("input:focus")).to_have_value(field)
        press(page, "Escape")
