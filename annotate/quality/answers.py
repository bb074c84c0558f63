"""Reading answers by task, for an item or an assignment."""

from annotate.corpus.models import Item, Project
from annotate.labels.models import Assignment
from annotate.labels.tasks import Answer


def answers_of(assignment: Assignment) -> dict[str, Answer]:
    return {annotation.task: annotation.answer for annotation in assignment.annotations.all()}


def final_answers(item: Item) -> dict[str, Answer]:
    return {label.task: label.answer for label in item.final_labels.all()}


def concept_names(project: Project) -> dict[int, str]:
    return dict(project.concepts.values_list("pk", "name"))
