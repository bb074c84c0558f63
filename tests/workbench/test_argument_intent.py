"""What an argument's steps show is what they save."""

import pytest
from playwright.sync_api import expect

from annotate.corpus.models import Topic
from tests.factories import concept, label_next, make_item, make_member, make_project
from tests.workbench.desk import argument_worker, open_desk, press, stored, suggest_concepts
from tests.workbench.layouts import on_screen, press_as

pytestmark = pytest.mark.django_db(transaction=True)


def reopen(page, assignment):
    page.goto(f"/projects/{assignment.project.slug}/work/label/{assignment.pk}/")
    expect(page.locator("answer-editor")).to_be_focused()
    return page


def test_a_new_concept_is_saved_with_the_name_on_screen_and_never_with_none(page_as):
    member = make_member(make_project(tasks=["concept", "open_concept"]))
    make_item(member.project, open_concept="buen vivir")
    first = {"resolution": "new", "concept": None, "name": "Buen vivir"}
    page = reopen(page_as(member), label_next(member, open_concept=first))
    name = page.get_by_label("Name of the new concept")
    save = page.get_by_role("button", name="Save and go on")

    press(page, "+", *"Vida")
    assert on_screen(page)["open_concept"]["name"] == "Vida"
    name.fill("  ")
    for refused in (lambda: press(page, "Enter"), save.click):
        refused()
        expect(page.locator(".editor-says")).to_contain_text("Give the new concept a name")
        expect(name).to_be_focused()
    name.fill("Vida digna")
    save.click()

    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert stored("open_concept") == [{**first, "name": "Vida digna"}]


def test_the_old_answer_is_not_saved_from_behind_a_search(page_as):
    member = argument_worker(items=1)
    page = reopen(page_as(member), label_next(member, concept=concept(member.project, "Justicia")))
    press(page, *"seg")
    page.get_by_role("button", name="Save and go on").click()
    expect(page.locator(".editor-says")).to_contain_text("Pick an answer for your search")
    press(page, "Enter")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert stored("concept") == [concept(member.project, "Seguridad")]


def test_undo_in_a_field_undoes_the_typing_and_stays_there(page_as):
    member = argument_worker(items=2, tasks=["concept", "normalisation"])
    label_next(member, concept=concept(member.project, "Justicia"), normalisation={})
    page = open_desk(page_as(member), member)
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    for field in (page.get_by_role("searchbox"), page.get_by_label("Verb phrase")):
        field.click()
        press(page, "Control+z", *"seg", "Control+z")
        assert field.input_value() == ""
        expect(field).to_be_focused()
    press(page, *"debe")

    assert on_screen(page)["normalisation"]["verbal"] == "debe"
    assert not [url for url in asked if "earlier" in url]


def test_azerty_digits_pick_by_their_place_but_are_letters_in_a_search(page_as):
    member = argument_worker(items=1, tasks=["concept", "mode", "normalisation"])
    page = open_desk(page_as(member), member)
    page.get_by_role("searchbox").click()
    press_as(page, "é", "Digit2")
    assert page.get_by_role("searchbox").input_value() == "é"
    press(page, "Escape")

    press_as(page, "é", "Digit2")
    press_as(page, "&", "Digit1")

    chosen = {"concept": concept(member.project, "Justicia"), "mode": {"mode": "policy"}}
    assert on_screen(page) == chosen


def test_a_search_with_no_match_still_offers_that_no_concept_fits(page_as):
    member = argument_worker(items=0, tasks=["concept", "mode"])
    suggest_concepts(make_item(member.project))
    page = open_desk(page_as(member), member)
    press(page, *"zzz0", "Enter")
    assert on_screen(page) == {}
    assert page.get_by_role("button", name="No concept fits").is_visible()
    press(page, "ArrowDown", "Enter")
    assert on_screen(page) == {"concept": {"concept": None}}


def test_an_item_whose_topic_has_no_concepts_says_so(client_as):
    member = argument_worker(items=0)
    make_item(member.project, topic=Topic.objects.create(project=member.project, name="Deberes"))
    page = client_as(member).get(f"/projects/{member.project.slug}/work/label/").text
    assert "not computed yet" not in page
    assert "has no concepts yet" in page
