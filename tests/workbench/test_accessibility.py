"""Accessibility, small screens, the page's weight, and its language."""

import re
from pathlib import Path

import pytest
from django.utils import translation
from playwright.sync_api import expect

from annotate.editor import phrases
from annotate.editor.page import page_context
from annotate.scheme.presets import MODE, PERSUASIVE_ESSAYS
from tests.axe import assert_accessible
from tests.factories import make_item, make_member, make_project, make_suggestion
from tests.workbench.desk import (
    CLAIM,
    MAJOR,
    argument_worker,
    essay_worker,
    move_on,
    open_desk,
    press,
    stored_spans,
    suggest_concepts,
    wait_for_state,
)

pytestmark = pytest.mark.django_db(transaction=True)

SCRIPTS = Path(__file__).parents[2] / "static/js"
GUIDELINES = "# Rules\nChoose **one**.\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n" + "A line.\n\n" * 40
TABLET = {"width": 768, "height": 1024}
# What is left of a window of 1280 by 720 at 200%, and of one at 400%.
ZOOMED = [{"width": 640, "height": 360}, {"width": 320, "height": 256}]


def assert_usable(page):
    """No violation in either theme, and no sideways scrolling on a tablet or when zoomed."""
    assert_accessible(page)
    usual = page.viewport_size
    for size in [TABLET, *ZOOMED]:
        page.set_viewport_size(size)
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
    page.set_viewport_size(usual)


def test_the_essay_page_and_its_dialogs_are_accessible(page_as):
    member = essay_worker(guidelines=GUIDELINES)
    page = open_desk(page_as(member), member)
    page.context.set_offline(True)
    press(page, "Space", "e", "3")
    wait_for_state(page, "unsaved")
    assert_usable(page)
    for key in "?*>!":
        press(page, key)
        expect(page.locator("dialog[open]")).to_be_visible()
        assert_accessible(page)
        press(page, "Escape")


def test_the_pages_of_an_argument_project_are_accessible(page_as):
    tasks = ["concept", "open_concept", "mode", "normalisation"]
    project = make_project(tasks=tasks, guidelines=GUIDELINES)
    suggest_concepts(make_item(project, open_concept="equidad"), task="open_concept")
    sure = make_item(project)
    suggest_concepts(sure, confidence=0.9)
    make_suggestion(sure, "mode", {"mode": "fact"}, ranking=[{"mode": "fact", "score": 0.9}])
    parts = dict.fromkeys(["subject", "verbal", "nominal", "prepositional"], "")
    make_suggestion(sure, "normalisation", parts)
    manager = make_member(project, "manager")
    page = open_desk(page_as(manager), manager)

    page.get_by_text("All concepts").click()
    press(page, "+")
    assert_usable(page)
    move_on(page, "Enter", "1", "Control+Enter")
    for path in ("people/batches/", "work/", "work/confirm/"):
        page.goto(f"/projects/{project.slug}/{path}")
        assert_usable(page)


def test_the_batch_view_and_the_empty_queue_are_accessible(page_as):
    member = make_member(make_project())
    suggestion = suggest_concepts(make_item(member.project), confidence=0.9)
    page = page_as(member)
    page.goto(f"/projects/{member.project.slug}/work/confirm/{suggestion.category}/")
    assert_usable(page)
    move_on(page, "Enter")
    page.goto(f"/projects/{member.project.slug}/work/label/")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert_usable(page)


def test_an_essay_is_corrected_by_touch_on_a_tablet(page_as):
    member = essay_worker()
    page = open_desk(page_as(member, viewport=TABLET, has_touch=True, is_mobile=True), member)
    page.locator("mark", has_text=CLAIM).tap()
    for name in ("Start earlier", "Major claim"):
        button = page.locator(".toolbar").get_by_role("button", name=name)
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 40
        button.tap()
    page.get_by_role("button", name="Finish this essay").tap()
    wait_for_state(page, "submitted")
    assert stored_spans()[:2] == [(MAJOR, "MajorClaim"), (f"Firstly, {CLAIM}", "MajorClaim")]


@pytest.mark.parametrize("sentences", [2, 60])
def test_on_an_upright_tablet_the_text_stays_in_view_through_every_step(page_as, sentences):
    member = make_member(make_project(tasks=["concept", "mode", "normalisation"]))
    suggest_concepts(make_item(member.project, text="Todos merecen respeto. " * sentences))
    page = open_desk(page_as(member, viewport=TABLET), member)
    page.locator(".all-concepts summary").click()
    for step in page.locator(".steps section").all()[1:]:
        page.locator("answer-editor").focus()
        press(page, "1")
        expect(step).to_have_class("active")
        text, asked = page.locator(".argument .sheet").bounding_box(), step.bounding_box()
        assert 0 <= text["y"] < text["y"] + text["height"] <= asked["y"]
        assert asked["y"] + asked["height"] <= TABLET["height"]
    assert page.evaluate("scrollY") > 0
    assert_accessible(page)


@pytest.mark.parametrize("worker", [essay_worker, argument_worker])
def test_the_page_loads_under_150_kb_of_script_from_this_server_alone(page_as, live_server, worker):
    member = worker()
    page, responses = page_as(member), []
    page.on("response", lambda response: responses.append(response))
    open_desk(page, member)

    assert all(response.url.startswith(f"{live_server.url}/") for response in responses)
    scripts = [each.body() for each in responses if each.request.resource_type == "script"]
    assert 50_000 < sum(map(len, scripts)) < 150_000
    policy = responses[0].headers["content-security-policy"]
    assert {"default-src 'self'", "object-src 'none'", "base-uri 'none'"} <= set(policy.split("; "))
    assert not re.search(r"unsafe-|script-src|\*|https?:", policy)


def source_of(*folders):
    paths = [path for folder in folders for path in folder.rglob("*.*")]
    assert paths
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def test_every_word_that_a_script_shows_comes_from_django(monkeypatch):
    source = source_of(SCRIPTS / "editor", SCRIPTS / "workbench")
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", source, flags=re.DOTALL)
    assert re.findall(r'"[A-Z][a-z]+ [a-z][^"]*"', code) == []
    named = set(re.findall(r"\bwords\.(\w+)\b(?!\()", code)) - {"length"}
    assert named <= {*phrases.for_essays(PERSUASIVE_ESSAYS, []), *phrases.for_arguments()}

    monkeypatch.setattr(phrases, "_", lambda text: f"{translation.get_language()}: {text}")
    with translation.override("es"):
        words = page_context(make_project("essays"))["for_scripts"]["words"]
    assert words["looseEnds"] == "es: Loose ends"
    assert words["unmarked"] == "es: Not marked. 1, 2 o 3 makes a component of it."


def test_the_editors_name_no_label_and_do_not_need_the_workbench():
    source = source_of(SCRIPTS / "editor", SCRIPTS.parents[1] / "templates/editor")
    scheme = PERSUASIVE_ESSAYS
    names = {*scheme.labels, *scheme.stance_labels, *scheme.link_labels, MODE.name}
    assert names.isdisjoint(re.findall(r'"(\w+)"', source))
    assert "workbench/" not in source
