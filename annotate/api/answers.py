"""The forms of answers and suggestions, as the presets have them. The tasks check them."""

from collections.abc import Callable, Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotate.labels.models import Suggestion
from annotate.labels.tasks import TASKS, Answer, tasks_of
from annotate.scheme.concept_sets import concepts_in
from annotate.scheme.presets import PERSUASIVE_ESSAYS
from annotate.scheme.questions import Question
from annotate.scheme.structures import with_present_names

Schema = dict[str, Any]


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties} | (
        {"required": list(required)} if required else {}
    )


def _list(of: Schema) -> Schema:
    return {"type": "array", "items": of}


def _one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def _in_scheme(what: str, usual: Iterable[str]) -> Schema:
    description = f"The name of {what} in the project's scheme. By default: {', '.join(usual)}."
    return {"type": "string", "description": description}


def _named(component: str) -> Schema:
    return {"$ref": f"#/components/schemas/{component}"}


_TEXT = {"type": "string"}
_OFFSET = {"type": "integer", "description": "Half-open, in Unicode code points."}
_SCORE = {"type": "number"}
_CONCEPT = {"type": "integer", "nullable": True, "description": "A concept's id."}
_CONCEPT_SET = _list({"type": "integer"}) | {
    "description": "In place of `concept` where a project takes several. Empty says that none fits."
}
_SPAN = _object(
    *("start", "end", "label"),
    id={**_TEXT, "nullable": True},
    start=_OFFSET,
    end=_OFFSET,
    label=_in_scheme("a component type", PERSUASIVE_ESSAYS.labels),
    stance={**_in_scheme("a stance", PERSUASIVE_ESSAYS.stance_labels), "nullable": True},
    attributes={
        "type": "object",
        "additionalProperties": _TEXT,
        "description": "The name of a value, by attribute. Left out when there is none.",
    },
    text={**_TEXT, "description": "Optional when sending. It is checked against the offsets."},
)
_RELATION = _object(
    *("source", "target", "label"),
    source=_TEXT,
    target=_TEXT,
    label=_in_scheme("a link type", PERSUASIVE_ESSAYS.link_labels),
)
_BY_TYPE: dict[str, Callable[[Question], Schema]] = {
    "structure": lambda _: _object("spans", spans=_list(_SPAN), relations=_list(_RELATION)),
    "concept": lambda _: _object(concept=_CONCEPT, concept_set=_CONCEPT_SET),
    "open_concept": lambda asked: _object(
        "resolution", resolution=_one_of(asked.option_names), concept=_CONCEPT, name=_TEXT
    ),
    "choice": lambda asked: _object(asked.name, **{asked.name: _one_of(asked.option_names)}),
    "sentence": lambda asked: _object(**dict.fromkeys(asked.option_names, _TEXT)),
}
_QUESTIONS = [task.question for task in TASKS.values()]
_BY_TASK = {each.name: _BY_TYPE[each.type](each) for each in _QUESTIONS}
_NAMES = {task: f"{task.title().replace('_', '')}Answer" for task in _BY_TASK}
_OPTIONS = {each.name: _one_of(each.option_names) for each in _QUESTIONS if each.type == "choice"}
_CHOICE = _object(concept=_CONCEPT, **_OPTIONS, score=_SCORE)

COMPONENTS = {
    **{_NAMES[task]: schema for task, schema in _BY_TASK.items()},
    "Answer": {"anyOf": [_named(name) for name in _NAMES.values()]},
    "Answers": _object(**{task: _named(name) for task, name in _NAMES.items()}),
    "Suggestion": _object(
        *("model_version", "kind", "answer", "confidence", "ranking", "calibrated"),
        model_version={"type": "integer"},
        kind=_one_of(Suggestion.Kind.values),
        answer=_named("Answer"),
        confidence=_SCORE,
        ranking={**_list(_CHOICE), "description": "The choices, best first."},
        calibrated={
            "type": "boolean",
            "description": "Whether the project's own labels back the confidence and the scores "
            "of choices and spans. If not, they only rank. For links, see the model version.",
        },
    ),
}


class TaskField(serializers.ChoiceField):
    """The schema lists the presets. A project's own questions are accepted too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(list(TASKS), **options)

    def to_internal_value(self, data: Any) -> str:
        is_known = data in list(tasks_of(self.context["view"].project))
        return data if is_known else super().to_internal_value(data)


def _as_given(answer: Answer, field: serializers.Field) -> Answer:
    """Where a project takes several concepts, a set of one or none is given as a set too."""
    project = field.context["view"].project
    if "spans" in answer and project.has_essays:
        # A job may still be moving the stored labels to their new names.
        return with_present_names(project.scheme, answer)
    is_set = answer.keys() == {"concept"} and project.several_concepts
    return {"concept_set": concepts_in(answer)} if is_set else answer


@extend_schema_field(_named("Answer"))
class AnswerField(serializers.DictField):
    """One task's answer."""

    def to_representation(self, value: Answer) -> Answer:
        return _as_given(value, self)


@extend_schema_field(_named("Answers"))
class AnswersField(serializers.DictField):
    """Answers by the names of their tasks."""

    def to_representation(self, value: dict[str, Answer]) -> dict[str, Answer]:
        return {task: _as_given(answer, self) for task, answer in value.items()}


@extend_schema_field({"type": "object", "additionalProperties": _named("Suggestion")})
class SuggestionsField(serializers.DictField):
    """Suggestions by the names of their tasks."""

    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return {
            task: {"calibrated": False} | shown | {"answer": _as_given(shown["answer"], self)}
            for task, shown in value.items()
        }
