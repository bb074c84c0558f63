"""One engine for each task. Suggesting, comparing and retraining know only their contract."""

from django.utils.translation import gettext as _

from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.labels.tasks import tasks_possible
from annotate.learning.engines.arguments import (
    ConceptEngine,
    ModeEngine,
    NormalisationEngine,
    OpenConceptEngine,
)
from annotate.learning.engines.base import Engine, Lesson, Model, Proposal, Scores
from annotate.learning.engines.essays import StructureEngine

__all__ = ["ENGINES", "Engine", "Lesson", "Model", "Proposal", "Scores", "trainable_tasks"]

# In the order of training: open concepts build on the concept model.
ENGINES: dict[str, type[Engine]] = {
    engine.task: engine
    for engine in (
        StructureEngine,
        ConceptEngine,
        OpenConceptEngine,
        ModeEngine,
        NormalisationEngine,
    )
}


def trainable_tasks(project: Project, only: str = "") -> list[str]:
    """The project's tasks that a model can learn, or just the one named, if it is among them."""
    tasks = [task.name for task in tasks_possible(project) if ENGINES[task.name].recipes()]
    if only and only not in tasks:
        raise Refusal(
            _("The project “%(slug)s” has no model for “%(task)s”. Choose from: %(tasks)s.")
            % {"slug": project.slug, "task": only, "tasks": ", ".join(tasks)}
        )
    return [only] if only else tasks
