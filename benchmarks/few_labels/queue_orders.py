"""One person labels in each of the queue's orders, and the model is retrained as labels double."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from benchmarks.few_labels.corpora import SEEDS, Project, argkp, chile, nhs, over_seeds
from benchmarks.few_labels.learning import shown_error
from benchmarks.report import Figure
from classifiers import SET_TASK, Example, Model

_ORDERS = ("imported", "random", "uncertain")
_STOPS = (100, 200, 400, 800)


def _most_uncertain_first(project: Project, model: Model, waiting: list[Example]) -> list[Example]:
    """As `rank_by_certainty` orders the queue: by the place within the topic."""
    several = project.task == SET_TASK
    predictions = model.predict([e.argument for e in waiting], project.concepts, explain=False)
    by_topic = defaultdict(list)
    for row, (example, each) in enumerate(zip(waiting, predictions, strict=True)):
        sureness = 1 if each.placeholder else each.sureness(several=several)
        by_topic[example.argument.topic].append((sureness, row))
    ranks = [
        (place / len(rows), row)
        for rows in by_topic.values()
        for place, (_, row) in enumerate(sorted(rows))
    ]
    return [waiting[row] for _, row in sorted(ranks)]


def _models(project: Project, order: str, seed: int, stops: tuple[int, ...]) -> Iterator[Model]:
    labelled: list[Example] = []
    waiting = project.shuffled(seed) if order == "random" else project.pool
    model = project.train([], waiting, seed=seed) if order == "uncertain" else None
    for stop in stops:
        if model and order == "uncertain":
            waiting = _most_uncertain_first(project, model, waiting)
        more = stop - len(labelled)
        labelled, waiting = labelled + waiting[:more], waiting[more:]
        model = project.train(labelled, waiting, seed=seed)
        yield model


def _drawn(corpus: Project, items: int, held_out: int, seed: int) -> Project:
    """A project of so many items, in the file's order, and others to score it on."""
    rows = random.Random(seed).sample(range(len(corpus.pool)), items + held_out)
    pool, dev = sorted(rows[:items]), rows[items:]
    return replace(corpus, pool=[corpus.pool[r] for r in pool], dev=[corpus.pool[r] for r in dev])


def _compared(
    corpus: Project, measure: str, items: int, held_out: int, stops: tuple[int, ...] = _STOPS
) -> list[Figure]:
    curves: dict[str, list[list[float]]] = defaultdict(list)
    errors: dict[str, list[float]] = defaultdict(list)
    for seed in SEEDS:
        project = _drawn(corpus, items, held_out, seed)
        for order in _ORDERS:
            models = list(_models(project, order, seed, stops))
            scores = [model.evaluate(project.dev, project.concepts) for model in models]
            curves[order].append([100 * each[measure] for each in scores])
            errors[order].append(shown_error(project, models[-1], project.dev))
    figures = []
    for order, own in curves.items():
        for stop, values in zip(stops, zip(*own, strict=True), strict=True):
            figures += over_seeds(f"{order}, {measure} at {stop} labels", list(values))
        figures += over_seeds(f"{order}, mean of those", list(map(fmean, own)))
        if order != "imported":
            gains = [fmean(a) - fmean(b) for a, b in zip(own, curves["imported"], strict=True)]
            figures += over_seeds(f"{order}, points ahead of imported", gains)
        figures += over_seeds(f"{order}, last calibration error", errors[order])
    return figures


def of_chile() -> list[Figure]:
    # Large enough to be read by single words, as the whole consultation is.
    return _compared(chile(), "top1", items=12_000, held_out=4000)


def of_nhs() -> list[Figure]:
    return _compared(nhs(), "f_micro", items=3000, held_out=1200)


def of_argkp() -> list[Figure]:
    pool = [example for example in argkp().pool if len(example.concept_set or ()) < 2]
    return _compared(replace(argkp(), pool=pool), "accuracy", 600, 250, stops=(50, 100, 200, 400))
