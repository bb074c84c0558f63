"""Each recipe's options, and how they are read from a mapping of values or strings."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from mining.errors import MiningError

Scale = Literal["essay", "paragraph"]
Strategy = Literal["multi-span", "randomized"]


def _number(default: float | None, least: float, most: float = math.inf) -> Any:
    return dataclasses.field(default=default, metadata={"least": least, "most": most})


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the recipe."""

    epochs: int = _number(20, 1)
    batch_size: int = _number(4, 1)
    learning_rate: float = _number(1e-3, 0, 1)
    dropout: float = _number(0.1, 0, 0.9)
    seed: int = _number(0, 0, 2**32 - 1)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    encoder: str | None = None
    layers: int | None = _number(None, 1)


@dataclass(frozen=True)
class EncoderOptions(Options):
    tuned_layers: int | None = _number(None, 0)
    encoder_learning_rate: float = _number(5e-6, 0, 1)


@dataclass(frozen=True)
class DefaultOptions(EncoderOptions):
    epochs: int = _number(10, 1)
    learning_rate: float = _number(2e-3, 0, 1)
    encoder_learning_rate: float = _number(2e-5, 0, 1)
    dropout: float = _number(0.2, 0, 0.9)
    members: int = _number(3, 1, 16)
    int8: bool = True


@dataclass(frozen=True)
class PaperOptions(EncoderOptions):
    learning_rate: float = _number(5e-6, 0, 1)
    major_claim_scale: Scale = "essay"
    major_claim_strategy: Strategy = "multi-span"
    claim_scale: Scale = "paragraph"
    claim_strategy: Strategy = "randomized"
    premise_scale: Scale = "essay"
    premise_strategy: Literal["tagging", "multi-span", "randomized"] = "tagging"
    title_as_query: bool = False
    only: Literal["MajorClaim", "Claim", "Premise"] | None = None
    top_major_claims: int | None = _number(None, 1)
    top_claims: int | None = _number(None, 1)
    top_premises: int | None = _number(None, 1)
    overlap_threshold: float | None = _number(None, 0, 1)


@dataclass(frozen=True)
class BertCrfOptions(EncoderOptions):
    learning_rate: float = _number(5e-6, 0, 1)
    scale: Scale = "essay"


@dataclass(frozen=True)
class TargerOptions(Options):
    dropout: float = _number(0.5, 0, 0.9)
    scale: Scale = "paragraph"


OPTIONS: dict[str, type[Options]] = {
    "default": DefaultOptions,
    "paper": PaperOptions,
    "bert-crf": BertCrfOptions,
    "targer": TargerOptions,
}

_Kind = TypeVar("_Kind", bound=Options)
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def parse(kind: type[_Kind], given: Mapping[str, Any]) -> _Kind:
    fields = {field.name: field for field in dataclasses.fields(kind)}
    hints = get_type_hints(kind)
    values = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in fields:
            raise MiningError(f"Unknown option {key!r}. This recipe takes {', '.join(fields)}.")
        if value is not None:
            values[name] = _convert(key, str(value).strip(), hints[name], fields[name].metadata)
    return kind(**values)


def _convert(name: str, text: str, hint: Any, bounds: Mapping[str, float]) -> Any:
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if get_origin(hint) is Literal:
        if text in get_args(hint):
            return text
        expected = f"one of {', '.join(get_args(hint))}"
    elif hint is bool:
        if text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        expected = "true or false"
    elif hint is str:
        if text:
            return text
        expected = "a name"
    else:
        least, most = bounds["least"], bounds["most"]
        try:
            number = hint(text)
        except ValueError:
            number = math.nan
        if least <= number <= most:
            return number
        limit = f"{least} or more" if most == math.inf else f"from {least} to {most}"
        expected = f"{'a whole number' if hint is int else 'a number'}, {limit}"
    raise MiningError(f"The option {name} must be {expected}, not {text!r}.")
