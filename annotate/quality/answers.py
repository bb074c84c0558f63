"""Reading answers by task, for an item or an assignment."""

from dataclasses import dataclass

from annotate.corpus.models import Item, Project
from annotate.labels.models import Annotation, Assignment
from annotate.labels.models.annotations import AnnotationQuerySet
from annotate.labels.tasks import Answer


@dataclass(frozen=True)
class Column:
    """Answers by task, under a title, for a page that sets several side by side."""

    title: str
    answers: dict[str, Answer]


def answers_of(assignment: Assignment) -> dict[str, Answer]:
    return {annotation.task: annotation.answer for annotation in assignment.annotations.all()}


def final_answers(item: Item) -> dict[str, Answer]:
    return {label.task: label.answer for label in item.final_labels.all()}


def concept_names(project: Project) -> dict[int, str]:
    return dict(project.concepts.values_list("pk", "name"))


def standing_annotations() -> AnnotationQuerySet:
    """Independent answers that were not rejected: those that have a say in a final label."""
    rejected = Assignment.Inspection.REJECTED
    return Annotation.objects.independent().exclude(assignment__inspection=rejected)
