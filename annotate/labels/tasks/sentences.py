"""An argument's mode and its normalised sentence (Fierro et al. 2017, section 3.2)."""

from collections.abc import Hashable, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Item
from annotate.corpus.names import fold
from annotate.labels.tasks.base import Answer, Task, a_phrase, an_object, one_of

MODES = {
    "policy": _("Policy"),
    "fact": _("Fact"),
    "value": _("Value"),
    "undefined": _("Undefined"),
    "blank": _("Blank"),
}
PARTS = {
    "subject": _("Subject"),
    "verbal": _("Verbal syntagm"),
    "nominal": _("Nominal syntagm"),
    "prepositional": _("Prepositional syntagm"),
}


class ModeTask(Task):
    """{"mode": one of MODES}."""

    name = "mode"
    title = _("Mode")
    is_categorical = True

    def clean(self, answer: Any, item: Item) -> Answer:
        return {"mode": one_of(an_object(answer, self.name).get("mode"), list(MODES), "mode")}

    def category(self, answer: Answer) -> str:
        return str(answer["mode"])

    def describe(self, answer: Answer, concept_names: Mapping[int, str]) -> str:
        return str(MODES[answer["mode"]])


class NormalisationTask(Task):
    """Each of PARTS as text. An implicit subject, or any missing part, is empty."""

    name = "normalisation"
    title = _("Normalisation")

    def clean(self, answer: Any, item: Item) -> Answer:
        answer = an_object(answer, self.name)
        for part in answer:
            one_of(part, list(PARTS), self.name)
        return {part: a_phrase(answer.get(part), part) for part in PARTS}

    def comparable(self, answer: Answer) -> Hashable:
        return tuple(fold(answer[part]).strip(" .,;:") for part in PARTS)

    def describe(self, answer: Answer, concept_names: Mapping[int, str]) -> str:
        return " | ".join(answer[part] or "–" for part in PARTS)
