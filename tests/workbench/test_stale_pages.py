"""What a page shows and stores after things have changed behind it."""

import pytest
from playwright.sync_api import expect

from annotate.corpus.models import Item
from annotate.labels.assignments import release
from annotate.labels.merges import merge_concepts
from annotate.labels.models import Annotation, Assignment
from annotate.setup.removal.erasure import erase_item
from tests.factories import concept, make_member
from tests.workbench.desk import (
    argument_worker,
    move_on,
    open_desk,
    press,
    stored,
    suggest_concepts,
    wait_for_state,
)

pytestmark = pytest.mark.django_db(transaction=True)

CHOSEN = ".choices [aria-pressed=true] b"


def merge(member, name, into):
    named = member.project.concepts.get
    merge_concepts(named(name=name), into=named(name=into), by=None)


def suggest_all(confidence):
    for item in Item.objects.all():
        suggest_concepts(item, confidence=confidence)


def open_batch(page, member):
    category = concept(member.project, "Dignidad")["concept"]
    page.goto(f"/projects/{member.project.slug}/work/confirm/{category}/")
    expect(page.locator("[name=ticked]").first).to_be_focused()
    return page


def test_undoing_a_correction_that_waits_is_an_unsubmitted_change(page_as):
    member = argument_worker()
    page = open_desk(page_as(member), member)
    move_on(page, "1")
    move_on(page, "<")
    page.context.set_offline(True)
    press(page, "2")
    wait_for_state(page, "unsaved")
    press(page, "Control+z")
    expect(page.get_by_text("have not submitted the change")).to_be_visible()


def test_discarding_in_a_stale_tab_leaves_nothing_behind(page_as):
    member = argument_worker(tasks=["concept", "mode"])
    page = open_desk(page_as(member), member)
    move_on(page, "1", "2")
    move_on(page, "<")
    other = page.context.new_page()
    other.goto(page.url)
    move_on(other, "3", "1")
    earlier = page.url
    press(page, "4", ">")
    page.get_by_role("button", name="Discard the change").click()
    page.wait_for_url(lambda url: url != earlier)
    assert page.evaluate("localStorage.length") == 0
    assert not Assignment.objects.filter(draft__isnull=False).exists()


def test_an_untick_outlasts_a_retraining_and_a_stale_tab(page_as):
    member = argument_worker(items=2)
    suggest_all(0.9)
    page = open_batch(page_as(member), member)
    stale = open_batch(page.context.new_page(), member)
    press(page, "Space")
    release(Assignment.objects.all())
    suggest_all(0.91)
    expect(open_batch(page, member).locator("[data-count]")).to_have_text("1")
    press(page, "Enter")
    expect(page.get_by_text("1 argument confirmed.")).to_be_visible()
    press(stale, "Enter")
    expect(stale.locator("#outcomes")).to_contain_text("not stored as you marked")
    assert set(Annotation.objects.values_list("item__text", flat=True)) == {"Argumento 1"}


def test_a_batch_of_a_merged_concept_ends_on_the_list(page_as):
    member = argument_worker(items=1)
    suggest_all(0.9)
    page = open_batch(page_as(member), member)
    merge(member, "Dignidad", "Justicia")
    move_on(page, "Enter")
    assert "/work/confirm/?" in page.url
    assert stored("concept") == [concept(member.project, "Justicia")]


def test_after_a_merge_the_desk_shows_the_concept_that_is_stored(page_as):
    member = argument_worker(tasks=["concept", "mode"])
    page = open_desk(page_as(member), member)
    press(page, "1")
    wait_for_state(page, "saved")
    merge(member, "Dignidad", "Seguridad")
    page.reload()
    expect(page.locator(CHOSEN)).to_have_text("Seguridad")
    expect(page.locator(".choices b").first).to_have_text("Seguridad")
    merge(member, "Seguridad", "Justicia")
    move_on(page, "2")
    expect(page.locator("#save-status")).to_contain_text("Submitted: Justicia · ")
    assert stored("concept") == [concept(member.project, "Justicia")]


def test_no_word_of_an_erased_item_stays_in_the_browser(page_as):
    member = argument_worker(tasks=["concept", "normalisation"])
    page = open_desk(page_as(member), member)
    erase_item(Item.objects.earliest("pk"), by=make_member(member.project, "manager").person)
    press(page, "2", *"secreto", "Control+Enter")
    expect(page.locator("#outcomes")).to_contain_text("Your answer was not stored.")
    kept = page.evaluate("JSON.stringify(localStorage)") + page.inner_text("#outcomes")
    assert "secreto" not in kept
    assert "Argumento" not in kept
