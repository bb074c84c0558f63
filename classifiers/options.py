"""Recipe names and options, checked before any work starts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from classifiers.errors import ClassifierError
from classifiers.records import TASKS


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the recipe."""

    seed: int = 0
    encoder: str | None = None
    vectors: str = "none"
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int = 32
    device: str = "auto"
    terms: str = "ngram"
    tokens: str = "raw"
    weighting: str = "tf-idf"
    tagger: str | None = None
    trees: int = 10
    bigrams: bool = False
    input: str = "both"


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**31):
            raise ValueError(f"a whole number from {least}")
        return int(text)

    return parse


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0 < rate <= 10:
        raise ValueError("a number above 0, up to 10")
    return rate


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text.lower()

    return parse


def _flag(text: str) -> bool:
    return _one_of("true", "false", "yes", "no", "1", "0")(text) in ("true", "yes", "1")


def _source(text: str) -> str:
    if not text:
        raise ValueError("a name, a path or `none`")
    return "none" if text.lower() == "none" else text


_CHOICES = {
    "terms": ("unigram", "bigram", "ngram"),
    "tokens": ("raw", "pos"),
    "weighting": ("count", "tf", "tf-idf"),
    "input": ("concept", "both"),
    "device": ("auto", "cpu", "cuda"),
}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "seed": _whole(0),
    "encoder": _source,
    "vectors": _source,
    "tagger": _source,
    "epochs": _whole(1),
    "learning_rate": _rate,
    "batch_size": _whole(1),
    "trees": _whole(1),
    "bigrams": _flag,
    **{name: _one_of(*choices) for name, choices in _CHOICES.items()},
}

_EVERYWHERE = ("seed", "encoder")
_STANDARD = ("terms", "tokens", "weighting", "tagger", "input")
_OPTIONS_OF = {
    "default": ("epochs",),
    "accurate": ("epochs",),
    "no-labels": (),
    "transformer": ("epochs", "learning_rate", "batch_size", "device"),
    "majority": (),
    "logistic-regression": _STANDARD,
    "svm": _STANDARD,
    "random-forest": (*_STANDARD, "trees"),
    "fasttext": ("bigrams", "vectors", "epochs", "learning_rate", "input"),
    "dan": ("vectors", "epochs", "learning_rate", "input"),
    "edit-distance": (),
    "mean-embeddings": ("vectors",),
}
_ONLY_OPEN_CONCEPTS = ("edit-distance", "mean-embeddings")

# The paper names a baseline with suffixes, as in svm+ngram+pos+tf-idf and fasttext+pre+bigram.
_SUFFIXES = [
    ("bigram", "bigrams", "true"),
    ("pre", "vectors", "encoder"),
    *((choice, name, choice) for name, choices in _CHOICES.items() for choice in choices),
]


def recipes(task: str) -> tuple[str, ...]:
    """The names of the recipes that can train a task."""
    if task not in TASKS:
        raise ClassifierError(f"Unknown task {task!r}. Choose from: {', '.join(TASKS)}.")
    return tuple(
        name for name in _OPTIONS_OF if task == "open_concept" or name not in _ONLY_OPEN_CONCEPTS
    )


def check_recipe(
    task: str, recipe: str, options: Mapping[str, object] | None = None
) -> tuple[str, Options]:
    """The recipe's name without suffixes, and its options. Raises on anything wrong."""
    name, *suffixes = (part.strip() for part in recipe.lower().split("+"))
    if name not in recipes(task):
        raise ClassifierError(
            f"There is no recipe {recipe!r} for {task}. Choose from: {', '.join(recipes(task))}."
        )
    allowed = (*_OPTIONS_OF[name], *_EVERYWHERE)
    known = {suffix: (key, value) for suffix, key, value in _SUFFIXES if key in allowed}
    if unknown := [suffix for suffix in suffixes if suffix not in known]:
        raise ClassifierError(
            f"The recipe {name} has no variant +{unknown[0]}. It has: {', '.join(known) or 'none'}."
        )
    given: dict[str, object] = dict(known[suffix] for suffix in suffixes)
    given |= {key.replace("-", "_"): value for key, value in (options or {}).items()}
    parsed = Options()
    for key, value in given.items():
        if key not in allowed:
            raise ClassifierError(
                f"The recipe {name} has no option {key!r}. It has: {', '.join(sorted(allowed))}."
            )
        if value is None:
            continue
        try:
            parsed = replace(parsed, **{key: _PARSERS[key](str(value).strip())})
        except ValueError as error:
            raise ClassifierError(f"The option {key} must be {error}, not {value!r}.") from None
    return name, parsed
