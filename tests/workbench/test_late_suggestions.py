"""An item that is opened before its suggestions are made."""

from playwright.sync_api import expect

from annotate.labels.models import Assignment
from annotate.workbench.queue import next_assignment
from tests.factories import concept, make_item, make_member, make_project, make_suggestion
from tests.workbench.desk import open_desk


def suggest(item):
    answer = concept(item.project, "Justicia")
    make_suggestion(item, "concept", answer, ranking=[answer | {"score": 0.9, "words": []}])


def test_they_appear_by_themselves_but_not_under_someones_typing(transactional_db, page_as):
    project = make_project()
    item, member = make_item(project), make_member(project)
    page = open_desk(page_as(member), member)
    page.get_by_role("searchbox").fill("Resp")
    suggest(item)
    with page.expect_response(
        lambda answer: "wording" in answer.url and answer.json()["suggested"]
    ):
        pass
    page.wait_for_timeout(300)
    expect(page.get_by_role("searchbox")).to_have_value("Resp")
    assert Assignment.objects.get().shown == {}

    page.get_by_role("searchbox").fill("")
    expect(page.locator(".choices li").first).to_contain_text("90%", timeout=10_000)
    assert Assignment.objects.get().shown["concept"]["answer"] == concept(project, "Justicia")


def test_a_blind_item_and_a_draft_stay_without(db):
    project, shown = make_project(), []
    for is_blind, draft in (False, None), (True, None), (False, {"answers": {}}):
        item, member = make_item(project, is_blind=is_blind), make_member(project)
        Assignment.objects.filter(pk=next_assignment(member).pk).update(draft=draft)
        suggest(item)
        shown.append(list(next_assignment(member).shown))
    assert shown == [["concept"], [], []]
