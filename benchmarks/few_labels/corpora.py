"""The three corpora as new projects: a few labels, and the other texts waiting for theirs."""

import random
from dataclasses import dataclass
from functools import cache
from statistics import fmean, pstdev
from typing import Any

import classifiers
from benchmarks.arguments.corpus import Corpus as Chile
from benchmarks.report import Figure
from benchmarks.themes.sets import Corpus as Patients
from benchmarks.themes.setting import rows_of
from classifiers import Argument, Concept, Example, Model

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Project:
    task: str
    language: str
    concepts: list[Concept]
    pool: list[Example]
    dev: list[Example]

    def shuffled(self, seed: int) -> list[Example]:
        return random.Random(seed).sample(self.pool, len(self.pool))

    def train(self, labelled: list[Example], waiting: list[Example], **options: Any) -> Model:
        return classifiers.train(
            self.task,
            examples=labelled,
            unlabelled=[example.argument for example in waiting],
            concepts=self.concepts,
            language=self.language,
            options=options,
        )

    def after(self, labels: int, seed: int) -> tuple[Model, list[Example]]:
        """The model after so many labels in all, and the examples that still wait."""
        examples = self.shuffled(seed)
        return self.train(examples[:labels], examples[labels:], seed=seed), examples[labels:]


@cache
def chile() -> Project:
    corpus = Chile()
    return Project("concept", "es", corpus.concepts, corpus["train"], corpus["dev"])


@cache
def modes() -> Project:
    corpus = Chile()
    return Project("mode", "es", [], corpus["modes-train"], corpus["modes-dev"])


@cache
def nhs() -> Project:
    corpus = Patients()
    return Project(classifiers.SET_TASK, "en", corpus.concepts, corpus.train, corpus.dev)


@cache
def nhs_of_one_theme() -> Project:
    """The answers that have exactly one theme. Its `dev` is the test file's."""
    corpus = Patients()
    train, test = (
        [one for e in examples if len(e.concept_set or ()) == 1 for one in e.one_for_each_concept()]
        for examples in (corpus.train, corpus.test)
    )
    return Project("concept", "en", corpus.concepts, train, test)


@cache
def argkp(split: str = "dev") -> Project:
    """No topic is in two splits, so a split is a project. Its `dev` is those with one match."""
    concepts = rows_of(f"themes/argkp-{split}-concepts.csv")
    pool = [
        Example(
            Argument(row["text"], row["topic"]),
            concept_set=tuple((row["topic"], n) for n in row["concept_set"].split("|") if n),
        )
        for row in rows_of(f"themes/argkp-{split}.csv.gz")
    ]
    single = [example for example in pool if len(example.concept_set or ()) == 1]
    return Project(
        "concept", "en", [Concept(r["topic"], r["concept"]) for r in concepts], pool, single
    )


def over_seeds(name: str, values: list[float], **target: float | None) -> list[Figure]:
    return [Figure(name, fmean(values), **target), Figure("  standard deviation", pstdev(values))]
