"""The sample projects, and what their files hold."""

import csv
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotate.scheme.presets import CONCEPT, MODE, OPEN_CONCEPT, STRUCTURE

DATA = Path(__file__).with_name("data")

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Sample:
    # What its files are named after.
    stem: str
    name: str
    kind: str
    language: str = "en"
    texts: str
    concepts: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    # With a letter, each annotator's name. The argument map has no room for a longer one.
    annotator: str = "Simulated"

    # The last rows are labelled before the draw, so that models have labels to learn from.
    labelled: int
    # The random sample, from the other rows. Its seed leaves the first ones, which are plain.
    drawn: int
    seed: int
    # Of the rest, the differences that nobody has decided.
    waiting: int
    # The first that are left have one answer of the two, so that a newcomer's completes them.
    begun: int

    @property
    def slug(self) -> str:
        return f"sample-{self.stem}"

    def rows(self) -> list[Row]:
        """Every text, with its labels."""
        return _read(DATA / self.texts)

    def work(self) -> dict[str, Row]:
        """By id: a `second_reading`, which differs from the row's labels, or `starred`."""
        return {row["id"]: row for row in _read(DATA / f"{self.stem}-work.jsonl")}

    def guidelines(self) -> str:
        return (DATA / f"guidelines-{self.stem}.md").read_text(encoding="utf-8")


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


CONSULTATION = Sample(
    stem="consultation",
    name="Sample consultation (model-written)",
    kind="arguments",
    texts="consultation.csv",
    concepts="consultation-concepts.csv",
    settings={
        "tasks": [CONCEPT.name],
        "several_concepts": True,
        "codes_identical_once": True,
        "placeholders": ["n/a", "none", "nothing", "no comment", "dont know"],
    },
    labelled=290,
    drawn=205,
    seed=69907,
    waiting=10,
    begun=50,
)
ESSAYS = Sample(
    stem="essays",
    name="Sample essays (model-written)",
    kind="essays",
    texts="essays.jsonl",
    settings={"tasks": [STRUCTURE.name]},
    labelled=11,
    drawn=9,
    seed=23361,
    waiting=3,
    begun=3,
)
ARGUMENTS = Sample(
    stem="arguments",
    name="Sample in Spanish (model-written)",
    kind="arguments",
    language="es",
    texts="arguments.csv",
    concepts="concepts.csv",
    settings={"tasks": [CONCEPT.name, OPEN_CONCEPT.name, MODE.name]},
    annotator="Simulado",
    labelled=130,
    drawn=110,
    seed=17,
    waiting=6,
    begun=30,
)
# In the order in which they are prepared and trained. Essay models take the longest.
SAMPLES = {sample.slug: sample for sample in (CONSULTATION, ARGUMENTS, ESSAYS)}
