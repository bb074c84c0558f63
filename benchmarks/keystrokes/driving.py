"""Pressing the fewest keys that take the labelling page to each gold label."""

import sys
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect

Record = dict[str, Any]
BEAM_WIDTH = 32
_HAS_SUGGESTIONS = """() =>
  Object.keys(JSON.parse(document.querySelector("answer-editor").dataset.config).suggestions).length
"""


def label_all(
    page: Page, slug: str, golds: Sequence[Record], *, suggested: bool, width: int = BEAM_WIDTH
) -> list[list[str]]:
    """Label the project's queue, whose order is that of `golds`, and return each item's keys."""
    name = "essay_keys.js" if "spans" in golds[0] else "concept_keys.js"
    planner = Path(__file__).with_name(name).read_text(encoding="utf-8")
    page.goto(f"/projects/{slug}/work/label/")
    pressed: list[list[str]] = []
    for gold in golds:
        page.wait_for_selector("answer-editor:focus")
        if bool(page.evaluate(_HAS_SUGGESTIONS)) != suggested:
            sys.exit(f"{gold['id']} in {slug} {'lacks' if suggested else 'has'} suggestions.")
        keys, address = page.evaluate(planner, {"gold": gold, "width": width}), page.url
        before = [pressed[-1][-1] if pressed else "", *keys]
        for index, key in enumerate(keys):
            if key == before[index] and (index == 0 or key == "Enter"):
                page.wait_for_timeout(400)  # Sooner, it would be taken for a double press.
            page.keyboard.press(key)
        expect(page).not_to_have_url(address, timeout=120_000)
        pressed.append(keys)
    return pressed


def answer_in(record: Record) -> Hashable:
    """An exported record's label, whatever its spans are called."""
    if "spans" not in record:
        return record["concept"]
    spans = {s["id"]: (s["start"], s["end"], s["label"], s["stance"]) for s in record["spans"]}
    links = ((spans[r["source"]], spans[r["target"]], r["label"]) for r in record["relations"])
    return frozenset(spans.values()), frozenset(links)
