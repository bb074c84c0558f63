"""A manager's day, in a browser."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotate.labels.tasks import TASKS
from annotate.learning.training.doubted_labels import Dispute
from annotate.quality.answers import final_answers
from annotate.quality.review.doubts import store_doubts
from annotate.workbench.flags import ask
from annotate.workbench.queue import next_assignment
from tests.axe import assert_accessible
from tests.factories import concept, label_next, make_item, make_member, make_project
from tests.header import go_to
from tests.quality.helpers import essay_answer, final_concept, make_gold, say

pytestmark = pytest.mark.django_db(transaction=True)


def press(page, key):
    """A key that leads to another page."""
    page.wait_for_load_state()
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()


def test_a_manager_runs_the_studys_process_from_the_preset_to_pay(page_as):
    project = make_project()
    manager = make_member(project, "manager", "marta")
    page = page_as(manager)
    page.on("dialog", lambda dialog: dialog.accept())

    page.goto(f"/projects/{project.slug}/settings/workflow/")
    click(page, re.compile("Inspection of every annotation"), "button")
    expect(page.get_by_text("Candidates can't start")).to_be_visible()
    page.get_by_label("working days supervised").fill("1")
    click(page, "Save", "button")
    assert_accessible(page)

    project.refresh_from_db()
    make_gold(project, 2)
    approved, corrected, rejected = (make_item(project) for _ in range(3))
    ana, bruno = make_member(project, username="ana"), make_member(project, username="bruno")
    for name, candidate in 2 * [("Dignidad", ana), ("Justicia", bruno)]:
        say(candidate, name)
    work = [say(ana, "Igualdad") for _ in range(3)]
    question = ask(work[0], "Is equal pay Igualdad?")

    click(page, "Quality")
    expect(page.get_by_text("ana has finished the supervised days")).to_be_visible()
    assert_accessible(page)
    click(page, "Inspect")
    assert_accessible(page)
    press(page, "a")
    press(page, "c")
    page.keyboard.type("liber")
    press(page, "Enter")
    page.keyboard.press("r")
    page.keyboard.type("Read all of it, carefully")
    press(page, "Enter")
    expect(page.get_by_text("Nothing else is waiting")).to_be_visible()
    assert [final_concept(item) for item in (approved, corrected, rejected)] == [
        ("Igualdad", "agreement"),
        ("Libertad", "inspection"),
        None,
    ]
    assert next_assignment(ana) is None

    click(page, "Answer questions")
    page.get_by_label("Is equal pay Igualdad?").fill("Yes.")
    click(page, "Send the answer", "button")
    question.refresh_from_db()
    assert question.answer == "Yes."

    go_to(page, "Quality", "Validation")
    click(page, "Draw a sample", "button")
    click(page, re.compile("Label the validation sample"))
    for _ in range(2):
        page.keyboard.type("iguald")
        press(page, "Enter")
    page.get_by_role("table").get_by_role("link").click()
    expect(page.locator("[data-figure=error]")).to_contain_text("50.0%")
    assert_accessible(page)
    press(page, "1")
    expect(page.locator("[data-figure=error]")).to_have_text(re.compile(r"^0\.0%"))

    click(page, "Qualification and supervision")
    expect(page.get_by_role("row", name="bruno")).to_contain_text("Did not qualify")
    assert_accessible(page)
    click(page, "Sign off", "button")
    expect(page.get_by_role("row", name="ana")).to_contain_text("Independent")

    go_to(page, "Settings", "Pay")
    page.get_by_label("Rate per correct annotation").fill("0.15")
    click(page, "Set the rate", "button")
    click(page, "Close the period", "button")
    assert_accessible(page)
    page.get_by_role("button", name="Close at USD").click()
    statement = page.get_by_role("table", name="Closed")
    expect(statement.get_by_role("row", name="ana")).to_have_text(re.compile(r"1\s*0.15\s*0.15"))
    assert_accessible(page)

    page.goto(f"/projects/{project.slug}/items/{rejected.pk}/")
    expect(page.get_by_role("row", name="Rejected the work of ana")).to_contain_text("Read all")
    assert_accessible(page)
    click(page, "Erase")
    click(page, "Erase for good", "button")
    expect(page.get_by_text("This item was erased")).to_be_visible()


def test_differences_and_disputed_arguments_are_settled_with_one_key_each(page_as):
    project = make_project(annotators_per_item=2)
    items = [make_item(project) for _ in range(2)]
    for name in ("Dignidad", "Justicia"):
        annotator = make_member(project)
        for _ in items:
            say(annotator, name)
    page = page_as(make_member(project, "manager"))
    page.goto(f"/projects/{project.slug}/review/")
    click(page, "Settle differences")
    press(page, "2")
    press(page, "1")
    assert [final_concept(item)[0] for item in items] == ["Justicia", "Dignidad"]

    found = [Dispute(item.pk, "concept", concept(project, "Respeto"), 0.9) for item in items]
    store_doubts(project, found, timezone.now())
    go_to(page, "Quality", "Disputed by a model")
    assert_accessible(page)
    press(page, "1")
    press(page, "2")
    assert [final_concept(item)[0] for item in items] == ["Justicia", "Respeto"]


def test_an_essay_is_adjudicated_where_it_differs_and_can_be_edited_first(page_as):
    project = make_project("essays", annotators_per_item=2)
    chosen, edited = make_item(project), make_item(project)
    for answer in (essay_answer(), essay_answer(major="Claim", side="attacks")):
        annotator = make_member(project)
        for _ in range(2):
            label_next(annotator, structure=answer)
    page = page_as(make_member(project))
    page.goto(f"/projects/{project.slug}/review/differences/next/")
    expect(page.locator(".decision")).to_have_count(2)
    assert_accessible(page)
    page.keyboard.type("12")
    press(page, "Enter")
    page.keyboard.press("2")
    press(page, "e")
    press(page, "Enter")
    for item, answer in (
        (chosen, essay_answer(side="attacks")),
        (edited, essay_answer(major="Claim")),
    ):
        assert final_answers(item)["structure"] == TASKS["structure"].clean(answer, item)
