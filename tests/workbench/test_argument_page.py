import pytest
from playwright.sync_api import expect

from annotate.corpus.concepts import add_concept
from annotate.labels.models import Annotation, Assignment, Question
from tests.browsers import in_both_browsers
from tests.factories import CONCEPTS, concept, make_item, make_member, make_project, make_suggestion
from tests.workbench.desk import (
    argument_worker,
    move_on,
    open_desk,
    press,
    stored,
    suggest_concepts,
)

pytestmark = pytest.mark.django_db(transaction=True)


def test_each_of_the_five_concepts_takes_one_key(page_as):
    member = argument_worker(items=6)
    member.project.concepts.filter(name="Justicia").update(description="Dar a cada cual lo suyo.")
    page = open_desk(page_as(member), member)
    for shown in ("Valores", "60%", "Dar a cada cual lo suyo.", "pista0", "by a model trained"):
        expect(page.locator("answer-editor")).to_contain_text(shown)

    for key in ["1", "2", "3", "4", "5", "Enter"]:
        move_on(page, key)

    assert stored("concept") == [concept(member.project, n) for n in [*CONCEPTS[:5], CONCEPTS[0]]]
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()


@in_both_browsers
def test_any_other_concept_takes_a_short_search_and_enter(page_as):
    member = argument_worker(items=5)
    add_concept(member.project, "Educación cívica", topic="Valores")
    page = open_desk(page_as(member), member)

    for typed in ("seg", "CIVI", "resepto", "educasion"):
        move_on(page, *typed, "Enter")
    press(page, *"zzz", "Enter")
    expect(page.locator(".no-match")).to_be_visible()
    move_on(page, "Escape", "0")

    names = ["Seguridad", "Educación cívica", "Respeto", "Educación cívica"]
    assert stored("concept") == [*(concept(member.project, n) for n in names), {"concept": None}]


def test_a_held_key_labels_one_item_only(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    page.keyboard.down("1")
    expect(page.locator(".argument-text")).to_have_text("Argumento 1")
    page.keyboard.down("1")  # Down again without coming up is a repeat.
    page.keyboard.up("1")
    move_on(page, "2")
    assert stored("concept") == [concept(member.project, name) for name in CONCEPTS[:2]]


def test_an_open_concept_is_mapped_proposed_or_unclassifiable(page_as):
    project = make_project(tasks=["concept", "open_concept"])
    for typed in ("equidad", "buen vivir", "varios"):
        suggest_concepts(make_item(project, "", open_concept=typed), task="open_concept")
    member = make_member(project)
    page = open_desk(page_as(member), member)

    expect(page.locator(".typed")).to_have_text("equidad")
    move_on(page, "3")
    press(page, "+")
    expect(page.get_by_label("Name of the new concept")).to_have_value("buen vivir")
    move_on(page, *"Buen vivir 2!", "Enter")
    move_on(page, "0")

    assert stored("open_concept") == [
        {"resolution": "mapped", **concept(project, "Igualdad"), "name": ""},
        {"resolution": "new", "concept": None, "name": "Buen vivir 2!"},
        {"resolution": "unclassifiable", "concept": None, "name": ""},
    ]


@in_both_browsers
def test_the_page_steps_through_concept_mode_and_normalisation(page_as):
    member = argument_worker(items=0, tasks=["concept", "mode", "normalisation"])
    item = make_item(member.project, "El Estado debe garantizar salud para todos")
    suggest_concepts(item)
    make_suggestion(item, "mode", {"mode": "policy"}, ranking=[{"mode": "policy", "score": 0.8}])
    page = open_desk(page_as(member), member)

    press(page, "Control+Enter")
    expect(page.locator(".editor-says")).to_contain_text("still needs an answer")
    press(page, "1", "Control+z", "2", "Enter")
    for part in ("El Estado", "debe garantizar", "salud"):
        page.keyboard.type(part + "\n")
    move_on(page, *"para 1?", "Enter")

    assert stored("concept") == [concept(member.project, "Justicia")]
    assert stored("mode") == [{"mode": "policy"}]
    assert list(stored("normalisation")[0].values()) == [
        "El Estado",
        "debe garantizar",
        "salud",
        "para 1?",
    ]


def test_typing_starts_the_sentence_of_an_item_that_opens_on_it(page_as):
    member = argument_worker(tasks=["normalisation"])
    page = open_desk(page_as(member), member)
    move_on(page, *"El 1%", "Enter", *"paga", "Control+Enter")
    assert list(stored("normalisation")[0].values())[:2] == ["El 1%", "paga"]


def test_a_blind_argument_is_labelled_by_mouse_alone(page_as):
    member = argument_worker(items=0, tasks=["concept", "mode", "normalisation"])
    for number in range(5):
        add_concept(member.project, f"Otro {number}", topic="Valores")
    suggest_concepts(make_item(member.project, "Paz", is_blind=True))
    page = open_desk(page_as(member), member)
    expect(page.locator("[data-item-note]")).to_contain_text("on purpose")
    assert "pista" not in page.content()

    page.get_by_role("button", name="Respeto").click()
    page.get_by_role("button", name="Value").click()
    page.locator(".argument-text").dblclick(position={"x": 10, "y": 15})
    page.get_by_role("button", name="Add the selection").first.click()
    page.get_by_role("button", name="Submit").click()

    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert stored("concept") == [concept(member.project, "Respeto")]
    assert stored("mode") == [{"mode": "value"}]
    assert stored("normalisation")[0]["subject"] == "Paz"


def test_going_back_revises_an_answer_and_returns_to_the_item_in_hand(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    text = page.locator(".argument-text")
    move_on(page, "1")
    move_on(page, "1")

    move_on(page, "Control+z")
    move_on(page, "<")
    expect(text).to_have_text("Argumento 0")
    expect(page.locator(".choices [aria-pressed=true]")).to_contain_text("Dignidad")
    press(page, "<")
    expect(page.locator("#trouble")).to_contain_text("There is no earlier item.")
    move_on(page, ">")
    move_on(page, "3")

    expect(text).to_have_text("Argumento 2")
    assert stored("concept") == [concept(member.project, n) for n in ("Dignidad", "Igualdad")]
    assert Annotation.objects.latest("pk").revisions.count() == 1


def test_skipping_flagging_and_the_guidelines_need_no_mouse(page_as):
    member = argument_worker(guidelines="# Reglas\nElige **uno**. <script>alert(1)</script>")
    page = open_desk(page_as(member), member)

    press(page, "*")
    expect(page.locator("#guidelines strong")).to_have_text("uno")
    expect(page.locator("#guidelines")).to_contain_text("<script>")
    press(page, "1", "*", "?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "Escape", "!")
    page.keyboard.type("¿Vale 1?\n")
    expect(page.locator("#questions")).to_contain_text("¿Vale 1?")
    move_on(page, ">", "2")
    expect(page.locator(".argument-text")).to_have_text("Argumento 1")

    skipped = Assignment.objects.get(state="skipped")
    assert skipped.skip_reason == "The text is broken or unreadable"
    assert not Annotation.objects.exists()
    Question.objects.update(answer="Sí, vale.", answered_at=skipped.finished_at)
    move_on(page, "<")
    expect(page.locator("#questions")).to_contain_text("Sí, vale.")


def test_single_character_shortcuts_can_be_turned_off(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    press(page, "?")
    page.get_by_label("as shortcuts").uncheck()
    move_on(page, "Escape", "3", "ArrowDown", "Enter")
    assert stored("concept") == [concept(member.project, "Justicia")]
