import json

import pytest
from playwright.sync_api import expect

from tests.factories import span
from tests.workbench.desk import move_on, press

SENTENCES = ["The town needs more {}", "A survey found that {} are crowded", "I waited at the {}"]
TYPES = {"Demand": "d", "Study": "2", "Story": "3"}
LABELLED = {
    "train": ["parks", "pools", "markets", "museums", "clinics", "stations"],
    "dev": ["gardens", "schools", "theatres", "bridges"],
}


def essay(things):
    return "A letter\n\n" + " ".join(f"{each.format(things)}." for each in SENTENCES)


def labelled(things, split):
    text = essay(things)
    parts = enumerate(zip(SENTENCES, TYPES, strict=True), 1)
    spans = [span(text, words.format(things), label, f"T{at}") for at, (words, label) in parts]
    spans[1]["attributes"] = {"strength": "strong"}
    links = [("T2", "T1", "proves"), ("T3", "T1", "illustrates"), ("T3", "T2", "illustrates")]
    relations = [dict(zip(("source", "target", "label"), each, strict=True)) for each in links]
    return {"id": things, "split": split, "text": text, "spans": spans, "relations": relations}


def structure_of(record):
    spans = [(s["start"], s["end"], s["label"], s.get("attributes")) for s in record["spans"]]
    return spans, [(r["source"], r["target"], r["label"]) for r in record["relations"]]


def define_scheme(manager):
    page = manager.page
    manager.open("Scheme")

    def add(what, name):
        page.get_by_role("link", name=what, exact=True).click()
        page.get_by_label("Name", exact=True).fill(name)

    for name, key in TYPES.items():
        add("Add a type", name)
        page.get_by_label("Key").select_option(key)
        manager.press("Save")
    add("Add a link type", "proves")
    page.get_by_role("group", name="From").get_by_label("Study").check()
    manager.press("Save")
    for name in ("doubts", "illustrates", "repeats"):
        add("Add a link type", name)
        manager.press("Save")
    add("Add an attribute", "strength")
    page.get_by_label("Values").fill("weak\nstrong")
    page.get_by_label("Study").check()
    manager.press("Save")
    manager.press("Allow several")
    manager.press("Keep files to this scheme")


@pytest.mark.parametrize("site", ["installation"], indirect=True)
def test_a_scheme_is_defined_labelled_settled_learned_and_exported(
    site, manager, new_page, tmp_path
):
    manager.create_project("Letters", "Essays", "en", scheme="From my data")
    define_scheme(manager)
    manager.open("Settings", "Workflow")
    manager.page.get_by_label("Annotators per item").fill("2")
    manager.press("Save")
    records = [labelled(things, split) for split, all_ in LABELLED.items() for things in all_]
    records += [{"id": "libraries", "split": "train", "text": essay("libraries")}]
    (tmp_path / "letters.jsonl").write_text("\n".join(map(json.dumps, records)))
    manager.import_files(tmp_path / "letters.jsonl")

    annotator = new_page()
    manager.invite(annotator)
    for page, strength in ((annotator, "1"), (manager.page, "2")):
        page.goto(f"{site.url}/projects/letters/work/label/")
        expect(page.locator("answer-editor")).to_be_focused()
        # With d taken by a type, the sentences are a, b and c.
        press(page, "a", "d", "b", "2", ":", strength, "Shift+A", "1")
        move_on(page, "c", "3", "Shift+A", "3", "Shift+B", "3", "Enter")

    page = manager.page
    manager.open("Quality")
    page.get_by_role("link", name="Settle differences").click()
    option = page.locator(".decision label").filter(has_text="strength: strong")
    expect(page.locator(".decision :focus")).to_have_count(1)
    move_on(page, option.locator("kbd").inner_text(), "Enter")

    manager.retrain()
    (tmp_path / "new.txt").write_text(essay("playgrounds"))
    predicted = json.loads(site.run("predict", "letters", tmp_path / "new.txt").stdout)
    assert [each["label"] for each in predicted["spans"]] == list(TYPES)
    exported = manager.export()["libraries"]
    assert structure_of(exported) == structure_of(labelled("libraries", "train"))
