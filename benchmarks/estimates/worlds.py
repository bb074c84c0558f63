"""A corpus whose labels are all known, and what a model trained on a few of them says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

import classifiers
from benchmarks.themes.setting import rows_of
from classifiers import Argument, Concept, Example

LABELS_TO_TRAIN = 1000
# With no dev labels, `retrain` holds out a tenth of train.
_TRAIN = 900


@dataclass(frozen=True)
class World:
    """Its arguments that are not placeholders. Matrices are [items, concepts]."""

    topics: np.ndarray
    lengths: np.ndarray
    truth: sparse.csr_array
    # The items that were labelled before the sample is drawn.
    known: np.ndarray
    probabilities: sparse.csr_array
    # The model's whole answer: how sure it is, and whether it is the label.
    confidence: np.ndarray
    right: np.ndarray


def chile(kept: Path | None, seed: int) -> World:
    def make() -> dict[str, np.ndarray]:
        listed = rows_of("chile/concepts.csv")
        examples = [
            Example(Argument(row["text"], row["topic"]), row["concept"])
            for row in rows_of("chile/train.csv.gz")
        ]
        return _taught(
            "concept", "es", [Concept(c["topic"], c["concept"]) for c in listed], examples, seed
        )

    return _world(make, kept and kept / f"chile-{seed}.npz")


def nhs(kept: Path | None, seed: int) -> World:
    def make() -> dict[str, np.ndarray]:
        concepts = [Concept("", row["concept"]) for row in rows_of("themes/nhs-concepts.csv")]
        examples = [
            Example(
                Argument(row["text"]),
                concept_set=tuple(("", name) for name in row["concept_set"].split("|") if name),
            )
            for split in ("train", "dev", "test")
            for row in rows_of(f"themes/nhs-{split}.csv.gz")
        ]
        return _taught(classifiers.SET_TASK, "en", concepts, examples, seed)

    return _world(make, kept and kept / f"nhs-{seed}.npz")


def _world(make: Callable[[], dict[str, np.ndarray]], path: Path | None) -> World:
    if path and path.exists():
        with np.load(path) as file:
            arrays = dict(file)
    else:
        arrays = make()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(path, allow_pickle=False, **arrays)
    matrices = {
        name: sparse.csr_array(arrays.pop(name)).astype(float)
        for name in ("truth", "probabilities")
    }
    return World(**arrays, **matrices)


def _taught(
    task: str, language: str, concepts: Sequence[Concept], examples: Sequence[Example], seed: int
) -> dict[str, np.ndarray]:
    """The default recipe, as `retrain` calls it, and the five best concepts, as a project has."""
    order = np.random.default_rng(seed).permutation(len(examples))
    model = classifiers.train(
        task,
        examples=[examples[row] for row in order[:_TRAIN]],
        dev=[examples[row] for row in order[_TRAIN:LABELS_TO_TRAIN]],
        concepts=concepts,
        unlabelled=[examples[row].argument for row in order[::-1][:100_000]],
        language=language,
    )
    print(f"Encoder: {model.info.encoder}", *model.info.notes)
    arguments = [example.argument for example in examples]
    columns = {concept.key: column for column, concept in enumerate(concepts)}
    truth, chosen = np.zeros((2, len(examples), len(concepts)), bool)
    probabilities = np.zeros(truth.shape, np.float32)
    confidence, several = np.zeros(len(examples)), task == classifiers.SET_TASK
    predictions = model.predict(arguments, concepts, explain=False)
    for row, (example, prediction) in enumerate(zip(examples, predictions, strict=True)):
        keys = (example.concept_set or ()) if several else [(example.argument.topic, example.label)]
        truth[row, [columns[key] for key in keys]] = True
        for each in prediction.candidates:
            probabilities[row, columns[each.topic, each.name]] = each.probability
        if prediction.placeholder:
            confidence[row] = 1
        else:
            chosen[row, [columns[c.topic, c.name] for c in prediction.chosen(several=several)]] = 1
            confidence[row] = round(prediction.sureness(several=several), 4)
    arrays = {
        "topics": np.unique([argument.topic for argument in arguments], return_inverse=True)[1],
        "lengths": np.array([len(argument.text) for argument in arguments]),
        "truth": truth,
        "known": np.isin(np.arange(len(examples)), order[:LABELS_TO_TRAIN]),
        "probabilities": probabilities,
        "confidence": confidence,
        "right": (truth == chosen).all(axis=1),
    }
    is_said = np.array([not classifiers.is_placeholder(a.text, strict=True) for a in arguments])
    return {name: values[is_said] for name, values in arrays.items()}
