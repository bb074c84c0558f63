import json

from playwright.sync_api import expect

from tests.loop.reader import Reader
from tests.loop.team import join, records_in


def test_a_scheme_is_defined_labelled_settled_learned_and_exported(installation, new_page):
    reader = Reader(installation, new_page(), "researcher.md")
    reader.follow_until("Send the link to your colleague")
    colleague = join(reader.page, new_page(), "colleague")

    reader.follow_until("## Label")
    labelling = reader.follow_until("Your colleague does the same")
    strong, weak = "<kbd>:</kbd> <kbd>2</kbd>", "<kbd>:</kbd> <kbd>1</kbd>"
    assert strong in labelling
    reader.follow(labelling.replace(strong, weak), colleague)

    reader.follow_until("You are asked only about the study")
    expect(reader.page.locator(".decision")).to_have_count(1)
    reader.follow_until("Then try the model")
    expect(reader.page.locator("main")).to_contain_text("Promoted version 1")
    reader.finish()

    (predicted,) = map(json.loads, reader.printed)
    assert [span["label"] for span in predicted["spans"]] == ["Demand", "Study", "Story"]
    letter = records_in(reader.downloaded(".jsonl"))["libraries"]
    assert [
        (letter["text"][span["start"] : span["end"]], span["label"], span.get("attributes"))
        for span in letter["spans"]
    ] == [
        ("The town needs a bigger library", "Demand", None),
        ("A survey found that the desks are always taken", "Study", {"strength": "strong"}),
        ("I waited an hour for a seat last month", "Story", None),
    ]
    assert [(link["source"], link["label"], link["target"]) for link in letter["relations"]] == [
        ("T2", "proves", "T1"),
        ("T3", "illustrates", "T1"),
        ("T3", "illustrates", "T2"),
    ]
