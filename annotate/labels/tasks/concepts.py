from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.corpus.concepts import codebooks_of
from annotate.corpus.masks import without_masked_words
from annotate.corpus.merged_concepts import after_merge
from annotate.corpus.models import Concept, Item, Project
from annotate.formats.records import ArgumentRecord
from annotate.labels.tasks.base import (
    Answer,
    ConceptId,
    InvalidAnswer,
    Task,
    a_phrase,
    an_object,
    one_of,
)
from annotate.names import fold
from annotate.scheme.concept_sets import NO_CONCEPT, concepts_in, set_answer, set_category

MOST_CONCEPTS = 500


def _concept_ids(values: Sequence[Any], item: Item) -> list[int]:
    """A concept retired since the page opened is accepted, and a merged one is followed."""
    ids = [value for value in values if type(value) is int and 0 < value < 2**63]
    offered = Concept.objects.filter(project=item.project_id).for_topic(item.topic_id)
    heirs = dict(offered.filter(pk__in=ids).values_list("pk", "merged_into")) if ids else {}
    for value in values:
        if type(value) is not int or value not in heirs:
            raise InvalidAnswer(
                _("%(value)s is not the id of a concept in this argument's topic.")
                % {"value": ascii(value)[:60]}
            )
    return [heirs[pk] or pk for pk in ids]


def _listed(answer: Answer) -> list[Any]:
    if "concept_set" not in answer:
        value = answer.get("concept", "")
        return [] if value is None else [value]
    values = answer["concept_set"]
    if not isinstance(values, list) or len(values) > MOST_CONCEPTS:
        raise InvalidAnswer(
            _("concept_set must be a list of up to %(most)d concepts' ids.")
            % {"most": MOST_CONCEPTS}
        )
    if answer.get("concept") is not None and values != [answer["concept"]]:
        raise InvalidAnswer(_("Give concept or concept_set, not both."))
    return values


class NamesConcept(Task):
    is_categorical = names_concept = True

    def batches(self, project: Project) -> dict[str, tuple[str, str, str]]:
        concepts = project.concepts.active().values_list("pk", "name", "topic__name", "description")
        # A shared codebook's batch has answers to several topics.
        shared = set(codebooks_of(project).values())
        return {
            "none": (_("No concept fits"), "", _("Non-answers, and answers that fit no concept.")),
            "unclassifiable": (_("Unclassifiable"), "", ""),
            **{
                str(pk): (name, "" if topic in shared else topic or "", about)
                for pk, name, topic, about in concepts
            },
        }

    def as_they_stand(self, answers: Sequence[Answer]) -> Sequence[Answer]:
        named = {pk for answer in answers for pk in concepts_in(answer)}
        if len(named) < 2:
            return answers
        merged = Concept.objects.filter(pk__in=named).exclude(merged_into=None)
        targets = dict(merged.values_list("pk", "merged_into"))
        return [after_merge(answer, targets) for answer in answers]


class ConceptTask(NamesConcept):
    """{"concept": id}. Null says that no concept fits, as for a placeholder.

    It reads sets too, since a history may hold some from a time when the project took several.
    """

    applies = Q(open_concept="")

    def applies_to(self, item: Item) -> bool:
        return not item.open_concept

    def clean(self, answer: Any, item: Item) -> Answer:
        clean = set_answer(_concept_ids(_listed(an_object(answer, self.name)), item))
        if "concept_set" in clean and not self.takes_several:
            raise InvalidAnswer(_("This project takes one concept for an answer, not several."))
        return clean

    def from_record(self, record: ArgumentRecord, concept_id: ConceptId) -> Answer | None:
        if record.concept_set is not None and not record.resolution:
            return set_answer(filter(None, map(concept_id, record.concept_set)))
        if record.resolution or not (record.concept or record.no_concept):
            return None
        return {"concept": concept_id(record.concept) if record.concept else None}

    def to_record(self, answer: Answer, concept_names: Mapping[int, str]) -> dict[str, Any]:
        names = tuple(concept_names[pk] for pk in concepts_in(answer))
        if self.takes_several or len(names) > 1:
            return {"concept_set": names}
        return {"concept": names[0]} if names else {"no_concept": True}

    def category(self, answer: Answer) -> str:
        return set_category(concepts_in(answer))

    def category_titles(self) -> dict[str, str]:
        return {NO_CONCEPT: _("No concept")}

    def describe(self, answer: Answer, concept_names: Mapping[int, str]) -> str:
        names = "; ".join(concept_names[pk] for pk in concepts_in(answer))
        return names or self.category_titles()[NO_CONCEPT]


class OpenConceptTask(NamesConcept):
    """{"resolution", "concept": id if mapped, "name": a name proposed for a new concept}."""

    applies = ~Q(open_concept="")
    typed_keys = ("name",)

    def applies_to(self, item: Item) -> bool:
        return bool(item.open_concept)

    def clean(self, answer: Any, item: Item) -> Answer:
        answer = an_object(answer, self.name)
        resolution = one_of(answer.get("resolution"), self.question.option_names, "resolution")
        mapped = _concept_ids([answer.get("concept")], item)[0] if resolution == "mapped" else None
        name = a_phrase(answer.get("name"), "name") if resolution == "new" else ""
        return {
            "resolution": resolution,
            "concept": mapped,
            "name": without_masked_words(item, name),
        }

    def from_record(self, record: ArgumentRecord, concept_id: ConceptId) -> Answer | None:
        if not record.resolution:
            return None
        return {
            "resolution": record.resolution,
            "concept": concept_id(record.concept) if record.resolution == "mapped" else None,
            "name": record.concept if record.resolution == "new" else "",
        }

    def to_record(self, answer: Answer, concept_names: Mapping[int, str]) -> dict[str, Any]:
        name = concept_names[answer["concept"]] if answer["concept"] else answer.get("name", "")
        return {"resolution": answer["resolution"], "concept": name}

    def category(self, answer: Answer) -> str:
        return str(answer["concept"] or answer["resolution"])

    def comparable(self, answer: Answer) -> Hashable:
        return self.category(answer), fold(answer.get("name") or "")

    def describe(self, answer: Answer, concept_names: Mapping[int, str]) -> str:
        if answer["concept"]:
            return concept_names[answer["concept"]]
        title = self.category_titles()[answer["resolution"]]
        return f"{title}: {answer['name']}" if answer.get("name") else title
