"""The corpus's files as examples, and the models that several sections share."""

import csv
import gzip
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import classifiers
from benchmarks.report import Figure, data_file
from classifiers import Argument, Concept, Example, Model


class Corpus:
    def __init__(self) -> None:
        with data_file("corpora/chile/concepts.csv").open(encoding="utf-8") as file:
            self.concepts = [Concept(row["topic"], row["concept"]) for row in csv.DictReader(file)]
        self._files: dict[str, list[Example]] = {}

    def __getitem__(self, name: str) -> list[Example]:
        if name not in self._files:
            path = data_file(f"corpora/chile/{name}.csv.gz")
            with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
                self._files[name] = [
                    Example(
                        Argument(row["text"], row.get("topic", ""), row.get("open_concept", "")),
                        row.get("concept") or row["mode"],
                    )
                    for row in csv.DictReader(file)
                ]
        return self._files[name]

    def train(self, task: str, recipe: str = "default", **given: Any) -> Model:
        model = classifiers.train(task, recipe, concepts=self.concepts, language="es", **given)
        for note in model.info.notes:
            print(f"{task}, {recipe}: {note}", file=sys.stderr)
        return model

    @cached_property
    def default_model(self) -> Model:
        return self.train("concept", examples=self["train"], dev=self["dev"])

    def percent(self, model: Model, name: str) -> dict[str, float]:
        scores = model.evaluate(self[name], self.concepts)
        return {key: 100 * value for key, value in scores.items() if isinstance(value, float)}


def ranking(
    name: str, scores: dict[str, float], least: Sequence[float | None] = (None, None)
) -> list[Figure]:
    return [
        Figure(f"{name}, top-1", scores["top1"], at_least=least[0]),
        Figure(f"{name}, top-5", scores["top5"], at_least=least[1]),
    ]
