"""Whether the project's own labels back a model's scores, so that they can be read as chances."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from django.db.models import Exists, OuterRef

from annotate.corpus.models import Project
from annotate.labels.models import Annotation, Assignment
from annotate.learning.examples import Example, final_labels
from annotate.learning.models import ModelVersion
from annotate.learning.scoring import Marks, Scoring
from annotate.learning.suggesters.contract import Proposal
from annotate.learning.suggestions.current import Predictor
from modelling.calibration import calibration_error

FEWEST_MARKS = 200
LARGEST_ERROR = 0.07
# With more, chance alone would give so few marks a larger error than that.
_BINS = 5

# Labels that a model never learned from, each with its proposal.
Tried = Sequence[tuple[Example, Proposal | None]]


def backing(
    scoring: Scoring,
    origin: str,
    predictor: Predictor,
    tried: Tried,
    try_test: Callable[[], Tried] = list,
) -> dict[str, bool]:
    """Fields of a `ModelVersion`. One that too few labels speak to is left out.

    A model that needs no labels changes with the codebook, so no measurement would stay true.
    """
    if origin == ModelVersion.Origin.NO_LABELS:
        return {}
    if are_hard_cases(scoring.project, scoring.task.name):
        return {"is_calibrated": False, "links_are_calibrated": False}
    if origin == ModelVersion.Origin.TRAINED and predictor.suggester.is_calibrated(predictor.model):
        return {"is_calibrated": True}
    try_test = cache(try_test)
    found = {
        "is_calibrated": _holds(scoring.marks, _groups(tried, try_test)),
        "links_are_calibrated": _holds(scoring.link_marks, _groups(tried, try_test)),
    }
    return {field: holds for field, holds in found.items() if holds is not None}


def are_hard_cases(project: Project, task: str) -> bool:
    """Whether a queue of the most uncertain chose most labels, so that they are unlike the rest."""
    if project.queue_order != Project.Order.UNCERTAIN:
        return False
    labels = final_labels(project, task)
    queued = Annotation.objects.filter(
        item=OuterRef("item"),
        task=task,
        item__drawn_place=None,
        assignment__method=Assignment.Method.SINGLE,
    )
    return 2 * labels.filter(Exists(queued)).count() > labels.count()


def _groups(tried: Tried, try_test: Callable[[], Tried]) -> Iterator[Tried]:
    """The fairest first: labels made from a model's suggestions flatter it. The test split only
    makes up the number."""
    yield [pair for pair in tried if pair[0].is_unaided]
    both = [*tried, *try_test()]
    yield [pair for pair in both if pair[0].is_unaided]
    yield tried
    yield both


def _holds(
    mark: Callable[[Example, Proposal | None], Marks], groups: Iterator[Tried]
) -> bool | None:
    for group in groups:
        marks = [each for pair in group for each in mark(*pair)]
        if len(marks) >= FEWEST_MARKS:
            return (calibration_error(marks, _BINS) or 0) <= LARGEST_ERROR
    return None
