import csv

import docx
from playwright.sync_api import expect

from tests.loop.reader import Reader
from tests.loop.team import wait_for_jobs
from tests.workbench.desk import move_on

OWN_NAME = "Weightiest concern"


def code(page):
    """Take the first suggestion. Without one, search for the renamed concept, or else find none."""
    expect(page.locator("answer-editor")).to_be_focused()
    text, suggested = page.locator(".argument-text").text_content(), page.locator(".choices b")
    is_aided = page.locator(".source").count() > 0
    if is_aided:
        concept, keys = suggested.first.text_content(), ["1"]
    elif "get around" in page.locator(".topic").inner_text():
        concept, keys = OWN_NAME, [*"weightiest", "Enter"]
    else:
        concept, keys = "", ["0"]
    move_on(page, *keys)
    return text, concept, is_aided


def test_a_survey_with_no_codebook_ends_in_a_report(installation, new_page):
    reader = Reader(installation, page := new_page(), "analyst.md")
    reader.follow_until("write a better name")
    page.get_by_label("Name", exact=True).first.fill(OWN_NAME)

    reader.follow_until("Let it finish")
    wait_for_jobs(page)
    reader.follow_until("code ten answers")
    coded = [code(page) for _ in range(10)]
    assert any(is_aided for *_, is_aided in coded)
    reader.follow_until("A new model takes over")
    expect(page.locator("[data-outcome=promoted], [data-outcome=kept]")).to_be_visible()

    reader.follow_until("Let the draw finish")
    wait_for_jobs(page)
    reader.follow_until("Finish the answer that you had open")
    coded += [code(page) for _ in range(21)]
    aided = [is_aided for *_, is_aided in coded[-21:]]
    # The open answer is one of the twenty if it had no suggestions and chanced to be drawn.
    assert not any(aided[1:]) or not any(aided[:-1])
    reader.follow_until("explains the intervals")
    starred = page.locator(".quotation", has_text="Unstar").locator("blockquote").first.inner_text()
    reader.finish()

    report = "\n".join(each.text for each in docx.Document(reader.downloaded(".docx")).paragraphs)
    assert all(words in report for words in (OWN_NAME, starred, "Area", "random sample"))
    exported = reader.downloaded(".csv").read_text(encoding="utf-8-sig")
    rows = list(csv.DictReader(exported.splitlines()))
    assert {(text, concept) for text, concept, _ in coded} == {
        (row["text"], row["concept"]) for row in rows if row["labelled"]
    }
    assert "Write to me at █" in exported and "@" not in exported
