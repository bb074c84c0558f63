import csv
import json
from decimal import Decimal

from playwright.sync_api import expect

from tests.installation import ROOT
from tests.loop.reader import Reader
from tests.loop.team import join, records_in, wait_for_jobs
from tests.workbench.desk import move_on

EXAMPLES = ROOT / "docs/examples"
GOLD = csv.DictReader((EXAMPLES / "gold.csv").read_text().splitlines())
KNOWN = {row["text"]: row["concept"] for row in GOLD}
TO_LABEL = ["c1", "c2", "c3", "c4"]


def qualify(page):
    page.get_by_role("link", name="Start labelling").click()
    for _ in KNOWN:
        expect(page.locator("answer-editor")).to_be_focused()
        move_on(page, *KNOWN[page.locator(".argument-text").inner_text()].lower(), "Enter")


def label(page, suggested, source, answer="health"):
    expect(page.locator("answer-editor")).to_be_focused()
    expect(page.locator(".source")).to_contain_text(source)
    expect(page.locator(".choices b").first).to_have_text(suggested)
    move_on(page, *answer, "Enter")


def test_a_team_qualifies_corrects_the_model_and_is_paid(celery_installation, new_page):
    reader = Reader(celery_installation, new_page(), "manager.md")
    reader.follow_until("Send the link to both")
    team = first, second = [join(reader.page, new_page(), name) for name in ("first", "second")]

    # Each comment has the word "safety" and is about health, so likeness to the names is wrong.
    untrained = ("Safety", "likeness to the concepts' names")
    predicted = reader.site.run("predict", "comments", EXAMPLES / "comments.csv").stdout
    suggested = {each["id"]: each["concept"] for each in map(json.loads, predicted.splitlines())}
    assert [suggested[key] for key in TO_LABEL] == ["Safety"] * 4
    reader.follow_until("Let each label two, and let them differ on one")
    for page, last_answer in ((first, "health"), (second, "safety")):
        qualify(page)
        label(page, *untrained)
        label(page, *untrained, answer=last_answer)

    reader.follow_until("If the new model is better")
    expect(reader.page.locator("main")).to_contain_text("Promoted version 1")
    reader.page.reload()
    wait_for_jobs(reader.page)
    reader.follow_until("Let the team label the rest")
    for page in team:
        label(page, *untrained)  # The item in hand keeps the suggestion that it was opened with.
        label(page, "Health", "trained on final labels")
    reader.finish()

    statement = csv.DictReader(reader.downloaded(".csv").read_text("utf-8-sig").splitlines())
    paid = {row["username"]: Decimal(row["amount"]) for row in statement}
    assert paid == {"first": Decimal("0.20"), "second": Decimal("0.15"), "manager": Decimal("0.05")}
    exported = records_in(reader.downloaded(".jsonl"))
    assert [exported[key]["concept"] for key in TO_LABEL] == ["Health"] * 4
