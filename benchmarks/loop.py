"""The whole loop on the two corpora, through the commands that a user types.

python -m benchmarks.loop [arguments] [essays] [--keep FOLDER]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.report import Figure, data_file, report

MANAGE = Path(__file__).parents[1] / "manage.py"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Installation:
    """A new one, on SQLite."""

    def __init__(self, home: str) -> None:
        self.home = Path(home)
        own = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
        self.environment = {**own, "ARGUENDO_HOME": home}
        self.run("migrate")

    def run(self, *arguments: object) -> str:
        command = [sys.executable, str(MANAGE), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{arguments[0]} failed.")
        return done.stdout

    def records(self, slug: str) -> list[dict[str, Any]]:
        lines = self.run("export_data", slug, "--format", "jsonl").split("\n")
        return [json.loads(line) for line in lines if line]

    def scores(self, task: str, *arguments: object) -> Any:
        return json.loads(self.run("evaluate", *arguments, "--task", task, "--json"))[task]

    def retrain(self, *arguments: object) -> float:
        began = time.monotonic()
        print(self.run("retrain", *arguments), end="", file=sys.stderr)
        return time.monotonic() - began


def arguments_loop(site: Installation) -> list[Figure]:
    train, dev, test = (data_file(f"corpora/chile/{n}.csv.gz") for n in ("train", "dev", "test"))
    concepts = data_file("corpora/chile/concepts.csv")
    site.run(
        "create_project", "chile", "--kind", "arguments", "--language", "es", "--concepts", concepts
    )
    names = site.scores("concept", "chile", dev)
    site.run("import_data", "chile", train)
    seconds = site.retrain("chile")
    learned = site.scores("concept", "chile", test)
    return [
        _exactly("arguments imported", len(site.records("chile")), 131_462),
        Figure("concepts, no labels, dev top-1", 100 * names["top1"]),
        Figure("concepts, no labels, dev top-5", 100 * names["top5"], at_least=64),
        Figure("concepts, version in use after retrain", learned["version"], at_least=1),
        Figure("concepts, retrained, test top-1", 100 * learned["top1"], at_least=70),
        Figure("concepts, retrained, test top-5", 100 * learned["top5"], at_least=90),
        Figure("concepts, seconds to retrain", round(seconds)),
    ]


def essays_loop(site: Installation) -> list[Figure]:
    corpus = data_file("corpora/essays/brat-project-final.zip")
    site.run("create_project", "essays", "--kind", "essays")
    site.run("import_data", "essays", corpus, "--splits", data_file("corpora/essays/split.csv"))
    essays, dev = site.records("essays"), site.home / "dev.jsonl"
    dev.write_text("\n".join(json.dumps(essay) for essay in essays if essay["split"] == "dev"))
    spans = Counter(span["label"] for essay in essays for span in essay["spans"])
    rules = 100 * site.scores("structure", "essays", dev)["f_micro"]
    seconds = site.retrain("essays", "--option", f"encoder={SMALL_ENCODER}", "--option", "epochs=2")
    learned, test = site.scores("structure", "essays", dev), site.scores("structure", "essays")
    return [
        _exactly("essays imported", len(essays), 402),
        _exactly("major claims", spans["MajorClaim"], 751),
        _exactly("claims", spans["Claim"], 1506),
        _exactly("premises", spans["Premise"], 3832),
        _exactly("essays unchanged by a brat export", _unchanged_by_brat(site, essays), 402),
        Figure("essays, no labels, dev F_micro", rules, at_least=48),
        Figure("essays, version in use after retrain", learned["version"], at_least=1),
        Figure("essays, retrained, dev F_micro", 100 * learned["f_micro"], at_least=rules),
        Figure("essays, retrained, test F_micro", 100 * test["f_micro"]),
        Figure("essays, seconds to retrain", round(seconds)),
    ]


def _unchanged_by_brat(site: Installation, essays: list[dict[str, Any]]) -> int:
    site.run("export_data", "essays", "--format", "brat", "--out", site.home / "brat.zip")
    site.run("create_project", "again", "--kind", "essays")
    site.run("import_data", "again", site.home / "brat.zip")
    again = {essay["id"]: _content(essay) for essay in site.records("again")}
    return sum(again.get(essay["id"]) == _content(essay) for essay in essays)


def _content(essay: dict[str, Any]) -> tuple[Any, ...]:
    spans = {s["id"]: (s["start"], s["end"], s["label"], s["stance"]) for s in essay["spans"]}
    relations = {(spans[r["source"]], spans[r["target"]], r["label"]) for r in essay["relations"]}
    return essay["text"], set(spans.values()), relations


def _exactly(name: str, value: int, wanted: int) -> Figure:
    return Figure(name, value, at_least=wanted, at_most=wanted)


PARTS: dict[str, Callable[[Installation], list[Figure]]] = {
    "arguments": arguments_loop,
    "essays": essays_loop,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"{' or '.join(PARTS)} (default: both)")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the installation in this folder")
    given = parser.parse_args()
    parts = given.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="arguendo-loop-") as home:
        site = Installation(given.keep or home)
        return max(report(PARTS[part](site)) for part in parts)


if __name__ == "__main__":
    sys.exit(main())
