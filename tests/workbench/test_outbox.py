"""Whatever the page says will be sent is sent, once and as its author, or else is shown."""

import json

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from playwright.sync_api import expect

from annotate.corpus.models import Item
from annotate.labels.models import Annotation, Assignment, FinalLabel, Question
from annotate.quality.review.inspection import give_verdict
from annotate.setup.removal.erasure import erase_item
from tests.axe import assert_accessible
from tests.factories import CONCEPTS, PASSWORD, concept, label_next, make_member
from tests.workbench.desk import (
    MAJOR,
    argument_worker,
    essay_worker,
    move_on,
    open_desk,
    press,
    stored,
    stored_spans,
    suggest_concepts,
    wait_for_state,
)

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def member():
    return argument_worker()


@pytest.fixture
def page(page_as, member):
    return open_desk(page_as(member), member)


def expect_notice(page, words):
    expect(page.locator("#trouble")).to_contain_text(words, use_inner_text=True)


def ask(page, question):
    press(page, "!")
    page.keyboard.type(f"{question}\n")


def reopen(page, member, path=""):
    """Close the tab while it is offline, reconnect, and open another page of their work."""
    context = page.context
    # A closing tab is let back online for a moment, in which it could still send.
    context.route("**/work/**", lambda route: route.abort())
    page.evaluate("() => { XMLHttpRequest.prototype.send = fetch = () => new Promise(() => {}); }")
    page.close()
    later = context.new_page()
    context.set_offline(False)
    context.unroute("**/work/**")
    later.goto(f"/projects/{member.project.slug}/work/{path}")
    return later


def wait_until_sent(page):
    page.wait_for_load_state()
    expect(page.locator("#save-status")).not_to_have_text("Sending…")


def log_in_as(page, member):
    client = Client()
    client.force_login(member.person, "django.contrib.auth.backends.ModelBackend")
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": origin_of(page)}])


def origin_of(page):
    return page.evaluate("location.origin")


def open_batch(page, member):
    for item in Item.objects.all():
        suggest_concepts(item, confidence=0.9)
    category = concept(member.project, CONCEPTS[0])["concept"]
    page.goto(f"/projects/{member.project.slug}/work/confirm/{category}/")
    expect(page.locator("[name=ticked]").first).to_be_focused()
    return page


def test_questions_and_a_skip_made_offline_arrive_in_order_after_the_tab_is_closed(page, member):
    page.context.set_offline(True)
    for question in ("One?", "Two?"):
        ask(page, question)
        expect_notice(page, "will be sent")
    press(page, ">", "2")
    expect_notice(page, "will be sent")

    later = reopen(page, member, "label/")
    expect(later.locator(".argument-text")).to_have_text("Argumento 1")
    asked = list(Question.objects.order_by("pk"))
    assert [question.text for question in asked] == ["One?", "Two?"]
    assert asked[1].asked_at < Assignment.objects.get(state="skipped").finished_at


def test_a_correction_made_offline_is_submitted_after_the_tab_is_closed(page, member):
    move_on(page, "1")
    move_on(page, "<")
    page.context.set_offline(True)
    press(page, "2")
    wait_for_state(page, "unsaved")

    wait_until_sent(reopen(page, member, "label/"))
    assert stored("concept") == [concept(member.project, CONCEPTS[1])]
    assert not Assignment.objects.filter(draft__isnull=False).exists()


def test_a_second_answer_made_offline_follows_the_first_without_a_conflict(page, member):
    page.context.set_offline(True)
    for key in "12":
        press(page, key)
        wait_for_state(page, "unsaved")
    page.context.set_offline(False)
    expect(page.locator(".argument-text")).to_have_text("Argumento 1")
    assert stored("concept") == [concept(member.project, CONCEPTS[1])]
    assert Annotation.objects.get().revision == 2


def test_a_change_made_while_the_answer_waits_is_neither_submitted_nor_left(page_as):
    member = essay_worker(items=2)
    page = open_desk(page_as(member), member)
    page.context.set_offline(True)
    press(page, "Enter")
    wait_for_state(page, "unsaved")
    press(page, "2")
    page.context.set_offline(False)
    expect(page.get_by_text("have not submitted the change")).to_be_visible()
    page.wait_for_function("() => !Object.keys(localStorage).some(key => key.includes(`outbox`))")
    assert stored_spans()[0] == (MAJOR, "MajorClaim")
    move_on(page, "Enter")
    assert stored_spans()[0] == (MAJOR, "Claim")


def test_work_waits_for_its_author_while_someone_else_is_logged_in(page, member):
    other = make_member(member.project)
    log_in_as(page, other)
    ask(page, "Mine?")
    press(page, "1")
    expect_notice(page, "Log in again")
    later = reopen(page, member, "label/")
    expect(later.locator(".argument-text")).to_have_text("Argumento 1")
    expect(later.locator("#trouble")).to_have_text("", use_inner_text=True)
    assert not Annotation.objects.exists()

    log_in_as(later, member)
    wait_until_sent(reopen(later, member))
    assert Annotation.objects.get().author == Question.objects.get().assignment.person
    assert Annotation.objects.get().author == member.person


def test_what_the_server_refuses_is_shown_until_dismissed_and_holds_up_nothing(page, member):
    page.context.set_offline(True)
    press(page, "1")
    wait_for_state(page, "unsaved")
    ask(page, "Still there?")
    erase_item(Item.objects.earliest("pk"), by=make_member(member.project, "manager").person)

    later = reopen(page, member, "label/")
    expect_notice(later, "Your question was not sent.")
    later.reload()
    for words in ("Your answer was not stored.", "Your question was not sent."):
        expect_notice(later, words)
    assert_accessible(later)
    for _ in range(2):
        later.get_by_role("button", name="Close this notice").first.click()
    expect(later.locator("#trouble")).to_have_text("", use_inner_text=True)


def test_what_keeps_failing_is_set_aside_and_can_be_sent_again(page):
    page.route("**/ask/", lambda route: route.fulfill(status=500))
    ask(page, "Why?")
    expect_notice(page, "had an error")
    while not page.get_by_role("button", name="Send again").count():
        page.evaluate("dispatchEvent(new Event('online'))")
    move_on(page, "1")

    page.unroute("**/ask/")
    page.get_by_role("button", name="Send again").click()
    wait_until_sent(page)
    assert Question.objects.get().text == "Why?"


def test_a_hanging_submit_says_that_it_is_sending(page):
    page.route("**/submit/", lambda route: None)
    press(page, "1")
    expect(page.locator("#save-status")).to_have_text("Sending…")


def test_leaving_a_changed_earlier_item_asks_whether_to_save_or_discard(page_as):
    member = essay_worker(items=2)
    page = open_desk(page_as(member), member)
    move_on(page, "Enter")
    for choice, label in [("Discard the change", "MajorClaim"), ("Save and go on", "Claim")]:
        move_on(page, "<")
        press(page, "b", "2")
        wait_for_state(page, "saved")
        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_event("dialog"):
            page.reload()
        expect(page.locator("answer-editor")).to_be_focused()
        press(page, ">")
        expect(page.locator("dialog[open]")).to_contain_text("Your change is not submitted")
        earlier = page.url
        page.locator("dialog[open]").get_by_role("button", name=choice).click()
        expect(page).not_to_have_url(earlier, timeout=30_000)
        assert stored_spans()[0] == (MAJOR, label)
        assert not Assignment.objects.filter(draft__isnull=False).exists()


@pytest.mark.parametrize(("outcome", "shown"), [("approved", 0), ("corrected", 2)])
def test_a_draft_on_an_inspected_item_gives_way_to_the_verdict(page_as, member, outcome, shown):
    project = member.project
    done = label_next(member, concept=concept(project, CONCEPTS[0]))
    draft = {"answers": {"concept": concept(project, CONCEPTS[1])}, "tab": "old", "step": 1}
    Assignment.objects.update(draft=draft)
    correction = {"concept": concept(project, CONCEPTS[2])}
    give_verdict(done, outcome, by=make_member(project, "manager"), answers=correction)

    page = page_as(member)
    page.goto(f"/projects/{project.slug}/work/label/{done.pk}/")
    expect(page.locator(".choices [aria-pressed=true]")).to_contain_text(CONCEPTS[shown])
    page.goto(f"/projects/{project.slug}/work/")
    assert "Drafts you left" not in page.content()


def test_a_batch_confirmed_offline_is_sent_after_the_tab_is_closed(page_as, member):
    page = open_batch(page_as(member), member)
    page.context.set_offline(True)
    press(page, "Space", "Enter")
    expect_notice(page, "will be sent")
    wait_until_sent(reopen(page, member))
    assert Annotation.objects.count() == 2


def test_a_batch_confirmed_while_logged_out_is_sent_after_logging_in(page_as, member):
    page = open_batch(page_as(member), member)
    Session.objects.all().delete()
    press(page, "Enter")
    page.get_by_role("link", name="Log in again").click()
    page.locator("[name=username]").fill(member.person.username)
    page.locator("[name=password]").fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_text("3 arguments confirmed.")).to_be_visible()
    assert Annotation.objects.count() == 3


def test_a_late_answer_is_said_to_be_surplus(page, member):
    move_on(page, ">", "1")
    label_next(make_member(member.project), concept=concept(member.project, CONCEPTS[0]))
    move_on(page, "<")
    move_on(page, "2")
    expect_notice(page, "kept as surplus")
    assert FinalLabel.objects.get().answer == concept(member.project, CONCEPTS[0])


def test_a_batch_that_a_second_tab_put_back_is_confirmed_and_its_surplus_is_told(page_as, member):
    page = open_batch(page_as(member), member)
    page.context.new_page().goto(f"/projects/{member.project.slug}/work/confirm/")
    label_next(make_member(member.project), concept=concept(member.project, CONCEPTS[1]))
    press(page, "Enter")
    expect(page.get_by_text("3 arguments confirmed.")).to_be_visible()
    expect_notice(page, "1 argument of your batch was answered in the meantime")
    finals = [label.answer for label in FinalLabel.objects.order_by("item")]
    assert finals == [concept(member.project, CONCEPTS[n]) for n in (1, 0, 0)]


def test_an_answer_that_an_earlier_release_left_in_the_browser_is_submitted(page, member):
    left = page.locator("#item").evaluate("form => ({...form.dataset})")
    move_on(page, "1")
    answers = json.dumps({"concept": concept(member.project, CONCEPTS[1])})
    work = {"answers": answers, "revision": 1, "url": left["draftUrl"], "isHandedIn": True}
    key = f"arguendo:draft:{left['backup']}"
    page.evaluate("([key, work]) => (localStorage[key] = work)", [key, json.dumps(work)])
    wait_until_sent(reopen(page, member, "label/"))
    assert stored("concept") == [concept(member.project, CONCEPTS[1])]
