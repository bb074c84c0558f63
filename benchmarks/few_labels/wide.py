"""Peak memory with 2,000 made-up concepts in one topic, each step in a process of its own."""

import resource
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

import classifiers
from benchmarks.few_labels.cold_start import in_new_process
from benchmarks.report import Figure
from classifiers import Argument, Concept, Example

_CONCEPTS, _LABELS, _DEV, _WAITING = 2000, 10_000, 1000, 10_000
_VOCABULARY, _OWN_WORDS = 20_000, 12


def _project() -> tuple[list[Concept], list[Example]]:
    """A text has three of its concept's words, and twelve that any text may have."""
    random = np.random.default_rng(0)
    syllables = [first + second for first in "bcdfglmnprstvz" for second in "aeiou"]
    words = np.array(["".join(each) for each in random.choice(syllables, (_VOCABULARY, 3))])
    own = random.choice(words, (_CONCEPTS, _OWN_WORDS))
    concepts = [Concept("", f"{row[0]} {row[1]} {number}") for number, row in enumerate(own)]
    examples = []
    for label in random.integers(_CONCEPTS, size=_LABELS + _DEV + _WAITING):
        text = [*random.choice(own[label], 3), *words[random.zipf(1.2, 12) % _VOCABULARY]]
        examples.append(Example(Argument(" ".join(random.permutation(text))), concepts[label].name))
    return concepts, examples


def _retrain(folder: str, encoder: str) -> None:
    concepts, examples = _project()
    classifiers.train(
        "concept",
        examples=examples[:_LABELS],
        dev=examples[_LABELS:-_WAITING],
        unlabelled=[example.argument for example in examples[-_WAITING:]],
        concepts=concepts,
        options={"encoder": encoder},
    ).save(folder)


def _suggest(folder: str, encoder: str) -> None:
    concepts, examples = _project()
    classifiers.load(folder).predict([e.argument for e in examples[-_WAITING:]], concepts)


def _measured(step: Callable[[str, str], None], folder: str, encoder: str) -> tuple[float, float]:
    step(folder, encoder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9, time.process_time()


def memory(encoder: str) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        for name, step in (("Retraining", _retrain), ("Suggesting", _suggest)):
            peak, seconds = in_new_process(_measured, step, folder, encoder)
            figures += [Figure(f"{name}, peak GB", peak, at_most=1), Figure("  CPU s", seconds)]
    return figures
