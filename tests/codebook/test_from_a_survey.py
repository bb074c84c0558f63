"""An analyst's whole job, in a browser: from a wide export to coded answers."""

import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotate.corpus.projects import create_project
from tests.axe import violations
from tests.codebook.town import answers_on
from tests.factories import make_member, run_jobs
from tests.header import go_to
from tests.workbench.desk import move_on, press

QUESTIONS = ["What should the town improve first?", "What else would make your life easier?"]
NAMES = {"bus": "Transport", "library": "Libraries", "park": "Green spaces"}


def wide_export(path):
    texts = [text for subject in NAMES for text in answers_on(subject)]
    pairs = [*zip(texts[::2], texts[1::2], strict=True), *[("Did not answer",) * 2] * 8]
    with path.open("w", newline="") as file:
        rows = ([f"R{n}", "North" if n % 2 else "South", *pair] for n, pair in enumerate(pairs))
        csv.writer(file).writerows([["Respondent ID", "District", *QUESTIONS], *rows])
    return path


def name_for(text):
    return next(name for subject, name in NAMES.items() if subject in text)


@pytest.mark.django_db(transaction=True)
def test_from_a_wide_export_to_a_codebook_coded_answers_and_an_export(page_as, tmp_path):
    project = create_project("town", "arguments", language="en")
    project.blind_share = 0
    project.save()
    page = page_as(make_member(project, "manager"))

    def send(button):
        """A worker would run the jobs that the form asks for."""
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        run_jobs()
        expect(page.locator("[data-job]")).to_have_count(0)  # The page reloads when they end.

    def download(control):
        with page.expect_download() as file:
            control.click()
        return Path(file.value.path()).read_text("utf-8-sig").splitlines(keepends=True)

    page.goto("/projects/town/settings/")
    page.get_by_label("An answer may have several concepts").check()
    send("Save")
    go_to(page, "Data", "Import")
    page.get_by_label("Files", exact=True).set_input_files(wide_export(tmp_path / "survey.csv"))
    send("Upload and preview")
    for question in QUESTIONS:
        expect(page.locator("#questions").get_by_label(question)).to_be_checked()
    page.get_by_label("These topics share one codebook").check()
    send("Import")

    page.get_by_role("link", name="Propose concepts from the answers").click()
    send("Propose concepts")
    expect(page.get_by_text("3 proposals cover 36 of 36 answers")).to_be_visible()
    assert violations(page) == []
    for card in page.get_by_role("article").all():
        typical = card.get_by_label("Typical answers").inner_text()
        card.get_by_label("Name", exact=True).fill(name_for(typical))
    send("Accept all")
    lines = download(page.get_by_role("link", name="Download the codebook"))
    assert {row["concept"]: name_for(row["examples"]) for row in csv.DictReader(lines)} == {
        name: name for name in NAMES.values()
    }

    page.get_by_role("link", name="Start labelling").click()
    coded = {}
    for extra in ("", "Safety", "", "Safety"):
        expect(page.locator("answer-editor")).to_be_focused()
        text = page.locator(".argument-text").inner_text()
        coded[text] = {name_for(text), extra} - {""}
        if extra:
            page.keyboard.type(extra)
            # The first time it is added to the codebook, and the second time it is found there.
            press(page, "Shift+Enter" if len(coded) == 2 else "Enter")
            expect(page.locator(".choices [aria-pressed=true]")).to_have_count(2)
        move_on(page, "Enter")

    go_to(page, "Data", "Export")
    page.get_by_label("Format").select_option("jsonl")
    records = [*map(json.loads, download(page.get_by_role("button", name="Download", exact=True)))]
    assert len(records) == 36 and {each["topic"] for each in records} == set(QUESTIONS)
    assert {each["text"]: set(each["concept_set"]) for each in records if each["labelled"]} == coded
