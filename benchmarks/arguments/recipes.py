"""The recipes `default` and `accurate`, against their targets."""

import math
import random
import resource
import sys
import time

from benchmarks.arguments.corpus import Corpus, ranking
from benchmarks.arguments.peer import plain_svm
from benchmarks.report import Figure


def _peak_gigabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def concepts(corpus: Corpus) -> list[Figure]:
    arguments = [example.argument for example in corpus["train"]]
    start = time.process_time()
    model = corpus.default_model
    training, memory = time.process_time() - start, _peak_gigabytes()
    start = time.process_time()
    model.predict(arguments, corpus.concepts)
    suggesting = time.process_time() - start
    scores = corpus.percent(model, "test")
    peer_seconds, peer_scores = plain_svm(corpus)
    return [
        *ranking("A, default", scores, (72, 92)),
        *ranking("A, plain LinearSVC", peer_scores),
        Figure("Expected calibration error", scores["calibration_error"] / 100, at_most=0.03),
        Figure("Training default, CPU s", training),
        Figure("Training plain LinearSVC, CPU s", peer_seconds),
        Figure("Training, default / LinearSVC", training / peer_seconds, at_most=3),
        Figure("Peak memory by the end of training, GB", memory, at_most=4),
        Figure(f"Suggesting for {len(arguments):,} with words, CPU s", suggesting),
        Figure("Suggesting / training", suggesting / training, at_most=1),
    ]


def open_concepts(corpus: Corpus) -> list[Figure]:
    figures = []
    for name, pairs, least in (
        ("B, default with mapped-dev", corpus["mapped-dev"], (73, 93.5)),
        ("B, default with no pairs", [], (None, None)),
    ):
        model = corpus.train("open_concept", examples=pairs, concept_model=corpus.default_model)
        figures += ranking(name, corpus.percent(model, "mapped-test"), least)
    return figures


def learning_curve(corpus: Corpus) -> list[Figure]:
    """Scored on dev. The rest of train is unlabelled text, as it would be in a project."""
    examples = random.Random(0).sample(corpus["train"], len(corpus["train"]))

    def on_dev(labels: int, texts: int = len(examples), **options: str) -> dict[str, float]:
        unlabelled = [example.argument for example in examples[labels:texts]]
        model = corpus.train(
            "concept", examples=examples[:labels], unlabelled=unlabelled, options=options
        )
        return corpus.percent(model, "dev")

    start = on_dev(0)
    floor = (start["top1"], start["top5"])
    return [
        *ranking("Names alone, no encoder", on_dev(0, 0, encoder="none"), (None, 64)),
        *ranking("Names alone", on_dev(0, 0)),
        *ranking("0 labels, no encoder", on_dev(0, encoder="none")),
        *ranking("0 labels", start, (None, 75)),
        *(f for n in (100, 1000, 10_000) for f in ranking(f"{n:,} labels", on_dev(n), floor)),
        *ranking("All labels", corpus.percent(corpus.default_model, "dev"), floor),
    ]


def modes(corpus: Corpus) -> list[Figure]:
    model = corpus.train("mode", examples=corpus["modes-train"], dev=corpus["modes-dev"])
    scores = corpus.percent(model, "modes-test")
    cues = corpus.percent(corpus.train("mode", "no-labels"), "modes-test")
    return [
        Figure("C, default, macro F1", scores["f_macro"], at_least=68),
        *(Figure(f"C, default, {key}", scores[key]) for key in ("precision", "recall", "accuracy")),
        Figure("C, no labels, macro F1", cues["f_macro"]),
    ]


def accurate(corpus: Corpus) -> list[Figure]:
    start = time.process_time()
    model = corpus.train("concept", "accurate", examples=corpus["train"], dev=corpus["dev"])
    seconds = time.process_time() - start
    above_the_paper = [math.nextafter(figure, 100) for figure in (71.4, 93.0)]
    return [
        *ranking("A, accurate", corpus.percent(model, "test"), above_the_paper),
        Figure("Training accurate, CPU s", seconds),
    ]
