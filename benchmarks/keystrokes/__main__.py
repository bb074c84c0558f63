"""Drive the real labelling page to the gold labels of 20 dev essays and 200 dev arguments, with
suggestions and without, and count the keys. Unless models are given, rules suggest for the essays,
and a model that it trains in a minute or two for the arguments.
"""

import argparse
import sys
from pathlib import Path
from statistics import fmean

from playwright.sync_api import Browser

from benchmarks.keystrokes import projects
from benchmarks.keystrokes.driving import BEAM_WIDTH, answer_in, label_all
from benchmarks.report import Figure, report
from benchmarks.servers.arguendo import Arguendo
from benchmarks.servers.browser import chromium, logged_in
from benchmarks.servers.processes import scratch_folder


def measure(site: Arguendo, browser: Browser, kind: str, given: argparse.Namespace) -> list[Figure]:
    corpus = projects.CORPORA[kind](site)
    model = given.essay_model if kind == "essays" else given.concept_model
    pressed = {}
    for condition in ("with", "without"):
        slug, suggested = f"{kind}-{condition}", condition == "with"
        print(f"{kind}, {condition} suggestions...", file=sys.stderr)
        login = projects.create(site, slug, corpus)
        if suggested:
            used = projects.add_suggestions(site, slug, corpus, model)
            print(f"Suggester for {kind}: {used}", flush=True)
        page = logged_in(browser, site.url, login)
        pressed[condition] = label_all(
            page, slug, corpus.golds, suggested=suggested, width=given.beam_width
        )
        page.close()
        stored = {record["id"]: answer_in(record) for record in projects.exported(site, slug)}
        if wrong := [gold["id"] for gold in corpus.golds if stored[gold["id"]] != answer_in(gold)]:
            sys.exit(f"In {slug}, these did not end at their gold label: {', '.join(wrong)}.")
    return figures(kind, pressed["with"], pressed["without"])


def figures(kind: str, helped: list[list[str]], alone: list[list[str]]) -> list[Figure]:
    def with_modifiers(items: list[list[str]]) -> int:
        return sum(len(chord.split("+")) for keys in items for chord in keys)

    few, many = fmean(map(len, helped)), fmean(map(len, alone))
    return [
        Figure(f"{kind}, keys an item with suggestions", few),
        Figure(f"{kind}, keys an item without", many),
        Figure(f"{kind}, with / without", few / many, at_most=0.5),
        Figure(
            f"{kind}, the same, counting Shift and Ctrl",
            with_modifiers(helped) / with_modifiers(alone),
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.keystrokes", description=__doc__)
    parser.add_argument("kinds", nargs="*", help="essays or arguments (default: both)")
    parser.add_argument("--essay-model", type=Path, help="a zip from export_model")
    parser.add_argument("--concept-model", type=Path, help="a zip from export_model")
    parser.add_argument(
        "--beam-width", type=int, default=BEAM_WIDTH, help="of the search for an essay's keys"
    )
    given = parser.parse_args()
    if unknown := set(given.kinds) - set(projects.CORPORA):
        parser.error(f"there is no kind {min(unknown)}")
    status = 0
    for kind in given.kinds or projects.CORPORA:
        with scratch_folder() as folder, Arguendo(folder) as site, chromium() as browser:
            site.serve("--no-worker")
            status |= report(measure(site, browser, kind, given))
    return status


if __name__ == "__main__":
    sys.exit(main())
