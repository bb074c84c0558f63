"""The forms of answers and suggestions, for the schema. The tasks themselves check them."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotate.labels.models import Suggestion
from annotate.labels.tasks.concepts import RESOLUTIONS
from annotate.labels.tasks.sentences import MODES, PARTS
from annotate.labels.tasks.structure import LABELS, RELATIONS, STANCES

Schema = dict[str, Any]


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties} | (
        {"required": list(required)} if required else {}
    )


def _list(of: Schema) -> Schema:
    return {"type": "array", "items": of}


def _one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def _named(component: str) -> Schema:
    return {"$ref": f"#/components/schemas/{component}"}


_TEXT = {"type": "string"}
_OFFSET = {"type": "integer", "description": "Half-open, in Unicode code points."}
_SCORE = {"type": "number"}
_CONCEPT = {"type": "integer", "nullable": True, "description": "A concept's id."}
_SPAN = _object(
    *("start", "end", "label"),
    id={**_TEXT, "nullable": True},
    start=_OFFSET,
    end=_OFFSET,
    label=_one_of(LABELS),
    stance={"type": "string", "nullable": True, "enum": [*STANCES, None]},
    text={**_TEXT, "description": "Optional when sending. It is checked against the offsets."},
)
_RELATION = _object(
    *("source", "target", "label"), source=_TEXT, target=_TEXT, label=_one_of(RELATIONS)
)
_BY_TASK = {
    "structure": _object("spans", spans=_list(_SPAN), relations=_list(_RELATION)),
    "concept": _object("concept", concept=_CONCEPT),
    "open_concept": _object(
        "resolution", resolution=_one_of(RESOLUTIONS), concept=_CONCEPT, name=_TEXT
    ),
    "mode": _object("mode", mode=_one_of(MODES)),
    "normalisation": _object(**dict.fromkeys(PARTS, _TEXT)),
}
_NAMES = {task: f"{task.title().replace('_', '')}Answer" for task in _BY_TASK}
_CHOICE = _object(concept=_CONCEPT, mode=_one_of(MODES), score=_SCORE)

COMPONENTS = {
    **{_NAMES[task]: schema for task, schema in _BY_TASK.items()},
    "Answer": {"anyOf": [_named(name) for name in _NAMES.values()]},
    "Answers": _object(**{task: _named(name) for task, name in _NAMES.items()}),
    "Suggestion": _object(
        *("model_version", "kind", "answer", "confidence", "ranking"),
        model_version={"type": "integer"},
        kind=_one_of(Suggestion.Kind.values),
        answer=_named("Answer"),
        confidence=_SCORE,
        ranking={**_list(_CHOICE), "description": "The choices, best first."},
    ),
}


@extend_schema_field(_named("Answer"))
class AnswerField(serializers.DictField):
    """One task's answer."""


@extend_schema_field(_named("Answers"))
class AnswersField(serializers.DictField):
    """Answers by the names of their tasks."""


@extend_schema_field({"type": "object", "additionalProperties": _named("Suggestion")})
class SuggestionsField(serializers.DictField):
    """Suggestions by the names of their tasks."""
