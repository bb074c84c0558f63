"""What models read and learn from, as plain records that need no database afterwards."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from django.db.models import Exists, OuterRef, Q, QuerySet

import classifiers
import mining
from annotate.corpus.models import Item, Masking, Project
from annotate.labels.models import Annotation, FinalLabel, SampledTask
from annotate.labels.tasks import Answer, Task, tasks_of
from annotate.scheme.structures import from_answer

TEXT_FIELDS = (
    "text",
    "topic__name",
    "topic__codebook__name",
    "open_concept",
    "title",
    "paragraphs",
)


@dataclass(frozen=True, slots=True)
class Text:
    """An essay or an argument, from the project or from a file."""

    text: str
    # The topic that holds its concepts, which is another where topics share a codebook.
    topic: str = ""
    open_concept: str = ""
    title: str = ""
    paragraphs: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Text":
        """From an item's values of `TEXT_FIELDS`."""
        text, topic, codebook, open_concept, title, paragraphs = row
        return cls(
            text, codebook or topic or "", open_concept, title, tuple(map(tuple, paragraphs))
        )

    def is_asked(self, task: Task) -> bool:
        return task.applies_to(cast(Item, self))  # It has the fields that tasks look at.

    def as_argument(self) -> classifiers.Argument:
        return classifiers.Argument(self.text, self.topic, self.open_concept)

    def as_essay(self) -> mining.Essay:
        return mining.Essay(self.text, self.paragraphs, self.title)

    @property
    def mark(self) -> int:
        """A stable random number, equal for equal texts in any project."""
        content = f"{self.open_concept}\0{self.text}".encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(content, digest_size=8, person=b"mark").digest())


@dataclass(frozen=True, slots=True)
class Example:
    text: Text
    answer: Answer
    split: str = ""
    # Imported, or made by people who saw no suggestion.
    is_unaided: bool = True
    item_id: int = 0

    def as_labelled_essay(self) -> mining.LabelledEssay:
        return mining.LabelledEssay(self.text.as_essay(), as_structure(self.answer))


def as_structure(answer: Answer) -> mining.Structure:
    """With the scores of spans and links, where a suggestion has them."""
    structure = mining.Structure.from_ids(*from_answer(answer))
    scores = {span["start"]: span.get("score") for span in answer["spans"]}
    links = zip(structure.relations, answer["relations"], strict=True)
    return mining.Structure(
        tuple(replace(span, score=scores[span.start]) for span in structure.spans),
        tuple(replace(link, score=given.get("score")) for link, given in links),
    )


def final_labels(project: Project, task: str) -> QuerySet[FinalLabel]:
    """The labels that may train or score a model. Gold answers and copies never do."""
    labels = FinalLabel.objects.of(project).filter(task=task, item__is_gold=False)
    return labels.exclude(origin=FinalLabel.Origin.IDENTICAL)


def read_examples(
    project: Project, task: str, splits: Iterable[str], *conditions: Q
) -> list[Example]:
    aided = Annotation.objects.filter(item=OuterRef("item"), task=task).exclude(model_version=None)
    # The random sample corrects the model, so it neither trains nor chooses one.
    sampled = SampledTask.objects.filter(item=OuterRef("item"), task=task)
    rows = (
        final_labels(project, task)
        .filter(Q(item__split=Item.Split.TEST) | ~Exists(sampled), item__split__in=splits)
        .filter(*conditions)
        .annotate(is_aided=Exists(aided))
        .order_by("item_id")
        .values_list(
            "item_id",
            "item__split",
            "answer",
            "origin",
            "is_aided",
            *(f"item__{field}" for field in TEXT_FIELDS),
        )
    )
    imported = FinalLabel.Origin.IMPORT
    present = tasks_of(project)[task].up_to_date
    return [
        Example(Text.from_row(text), present(answer), split, origin == imported or not aided, pk)
        for pk, split, answer, origin, aided, *text in rows.iterator(5000)
    ]


def read_unlabelled(project: Project, most: int = 100_000) -> list[Text]:
    """Arguments whose words, and never whose labels, teach a model the project's vocabulary."""
    items = Item.objects.of(project).filter(is_gold=False, open_concept="")
    rows = items.order_by("lottery", "pk").values_list(*TEXT_FIELDS)[:most]
    return [Text.from_row(row) for row in rows]


def is_placeholder(project: Project, text: str, open_concept: str) -> bool:
    """Whether an argument says nothing, by the rule that scores use."""
    phrases = project.placeholders
    return not open_concept and classifiers.is_placeholder(text, strict=True, placeholders=phrases)


def count_erased(project: Project) -> int:
    """Whoever sees this change while making a model may have read a text that is now gone."""
    erased = Item.objects.filter(project=project).exclude(erased_at=None)
    return erased.count() + Masking.objects.filter(project=project).count()


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
