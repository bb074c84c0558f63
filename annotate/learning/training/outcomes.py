"""What a manager is told of a retraining or an imported model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotate.learning.models import ModelVersion
from annotate.learning.training.comparison import Division, Verdict
from annotate.learning.versions.records import versions_of
from modelling.progress import Progress, Steps

# A message of the catalogue with its values. A worker can't know the language of those who read it.
Saying = tuple[str, Mapping[str, object]]
WITHDRAWN = gettext_noop("It costs more edits than a blank page, so it suggests nothing.")


@dataclass(frozen=True)
class Outcome:
    # "promoted", "kept", "nothing_new" or "not_trained"
    state: str
    message: str
    version: int | None = None
    notes: list[str] = field(default_factory=list)
    # For the Models page, which shows scores in its own way and leaves details to the version's.
    sayings: list[Saying] = field(default_factory=list)


def stage(progress: Progress, start: float, end: float, title: str) -> Steps:
    """Part of a job's progress, with its title before each message."""
    return Steps(lambda share, step: progress(share, f"{title}: {step}".rstrip(": ")), start, end)


def in_words(*sayings: Saying) -> str:
    return " ".join(_(message) % values if values else _(message) for message, values in sayings)


def outcome_of(
    version: ModelVersion, verdict: Verdict, rival: ModelVersion, warnings: Sequence[Saying]
) -> Outcome:
    if version.is_current:
        opening = gettext_noop("Promoted version %(number)d.")
    elif verdict.is_better:
        opening = gettext_noop(
            "Version %(number)d is unused: the model was changed while it trained."
        )
    elif not rival.is_current:
        opening = gettext_noop(
            "Went back to the untrained suggestions (version 0): version %(number)d is not better."
        )
    else:
        opening = gettext_noop("Kept the current model: version %(number)d is not better.")
    headline: list[Saying] = [(opening, {"number": version.number})]
    message = f"{in_words(*headline)} {describe(verdict, rival)}"
    if version.is_current and version.is_withdrawn:
        headline.append((WITHDRAWN, {}))
        message += " " + _(WITHDRAWN)
    state = "promoted" if version.is_current else "kept"
    return Outcome(state, message, version.number, version.notes, [*headline, *warnings])


def describe(verdict: Verdict, rival: ModelVersion) -> str:
    return _(
        "It scores %(score).1f against %(rival).1f for version %(number)d "
        "(%(criterion)s, on %(items)d items)."
    ) % {
        "score": 100 * (verdict.score or 0),
        "rival": 100 * (verdict.rival_score or 0),
        "number": rival.number,
        "criterion": verdict.criterion,
        "items": verdict.items,
    }


def nothing_new(earlier: ModelVersion, current: ModelVersion) -> Outcome:
    later = versions_of(current.project, current.task).filter(number__gt=current.number)
    winners = later.exclude(file="").filter(promoted_at__isnull=False, score__gt=F("rival_score"))
    note = gettext_noop(
        "After the rollback, version %(current)d stays in use, though version %(better)d scored "
        "higher. To use that one again, choose it on the Models page."
    )
    notes: list[Saying] = [
        (note, {"current": current.number, "better": better.number})
        for better in winners.order_by("-number")[:1]
    ]
    opening: Saying = (
        gettext_noop("Nothing new to learn since version %(number)d."),
        {"number": earlier.number},
    )
    return Outcome(
        "nothing_new", in_words(opening), None, [*map(in_words, notes)], [opening, *notes]
    )


def division_notes(division: Division, in_dev: int) -> list[str]:
    held_out = len(division.held_out) or sum(map(len, division.folds))
    if division.folds:
        note = _(
            "Too few labels are set aside for comparing models (%(dev)d), so %(held_out)d others "
            "were also held out, in %(folds)d turns. The new model then learned from them all."
        )
    else:
        note = _(
            "Too few labels are set aside for comparing models (%(dev)d), so others were held "
            "out for this run (%(held_out)d)."
        )
    counts = {"dev": in_dev, "held_out": held_out, "folds": len(division.folds)}
    return [note % counts] if held_out else []
