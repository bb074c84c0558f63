"""Whether the project's own labels back a model's scores, so that they can be read as chances."""

from collections.abc import Callable, Sequence

from annotate.learning.examples import Example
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


def backing(scoring: Scoring, origin: str, predictor: Predictor, tried: Tried) -> dict[str, bool]:
    """Fields of a `ModelVersion`. One that too few labels speak to is left out.

    A model that needs no labels changes with the codebook, so no measurement would stay true.
    """
    if origin == ModelVersion.Origin.NO_LABELS:
        return {}
    if origin == ModelVersion.Origin.TRAINED and predictor.suggester.is_calibrated(predictor.model):
        return {"is_calibrated": True}
    found = {
        "is_calibrated": _holds(scoring.marks, tried),
        "links_are_calibrated": _holds(scoring.link_marks, tried),
    }
    return {field: holds for field, holds in found.items() if holds is not None}


def _holds(mark: Callable[[Example, Proposal | None], Marks], tried: Tried) -> bool | None:
    """Labels made from a model's suggestions flatter it, so others decide if they can."""
    for group in ([pair for pair in tried if pair[0].is_unaided], tried):
        marks = [each for pair in group for each in mark(*pair)]
        if len(marks) >= FEWEST_MARKS:
            return (calibration_error(marks, _BINS) or 0) <= LARGEST_ERROR
    return None
