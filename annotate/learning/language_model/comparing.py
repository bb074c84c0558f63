"""The language model against a task's current model, on labels that neither was given."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from annotate.corpus.models import Project
from annotate.jobs.runs import Run
from annotate.learning.examples import Example, digest
from annotate.learning.language_model import standing
from annotate.learning.language_model.faults import Interrupted
from annotate.learning.language_model.replies import Replies, says_nothing
from annotate.learning.models import ModelVersion
from annotate.learning.suggesters.contract import Proposals
from annotate.learning.training.comparison import FOLDS, Trial, Verdict, having
from annotate.learning.training.outcomes import WITHDRAWN, Outcome, describe, stage
from annotate.learning.training.retraining import Training

# Each costs a request.
MOST_COMPARED = {"arguments": 100, "essays": 10}


def compare(run: Run, project: Project, task: str) -> Outcome:
    """Replies are kept, so one that is interrupted or repeated pays only for new items."""
    training = Training(project, task, "", {}, run.progress)
    scoring = training.scoring
    training.load_rival()
    dev, held_out = _chosen(training)
    if len(dev) + len(held_out) < scoring.enough_to_compare or not scoring.can_suggest():
        message = _("Too few labels can be compared on yet: %(found)d of the %(needed)d needed.")
        counts = {"found": len(dev) + len(held_out), "needed": scoring.enough_to_compare}
        return Outcome("not_trained", message % counts)
    try:
        trials = _trials(training, dev, held_out)
    except Interrupted as reason:
        return Outcome("interrupted", _("The comparison will go on later. %s") % reason)
    verdict = Verdict(scoring, trials)
    costs_more = ModelVersion(effort=verdict.effort).is_withdrawn
    with transaction.atomic():
        version = standing.record(
            project,
            task,
            leads=verdict.is_better and not costs_more,
            fingerprint=digest(training.current.pk),
            labels=len(training.train),
            rival=training.rival_version,
            notes=_notes(trials, len(held_out), verdict, costs_more=costs_more),
            **verdict.as_fields(),
        )
        run.check()
    opening = (
        _("The language model won, as version %(number)d.")
        if version.is_leading
        else _("Kept the current model: the language model, version %(number)d, is not better.")
    ) % {"number": version.number}
    message = f"{opening} {describe(verdict, training.rival_version)}"
    return Outcome(
        "promoted" if version.is_leading else "kept", message, version.number, version.notes
    )


def _chosen(training: Training) -> tuple[list[Example], list[Example]]:
    """Dev labels and, if those are too few, train labels to hold out. They stay much the same."""
    project, scoring, seen = training.project, training.scoring, training.rival.model.seen
    can_unlearn = training.rival_version.origin == ModelVersion.Origin.TRAINED

    def best_first(examples: Sequence[Example]) -> list[Example]:
        fair = (
            each
            for each in examples
            if scoring.is_scored(each) and not says_nothing(project, each.text)
            if can_unlearn or each.text.mark not in seen
        )
        return sorted(fair, key=lambda each: (not each.is_unaided, each.text.mark))

    dev = best_first(training.dev)[: MOST_COMPARED[project.kind]]
    if (lacking := scoring.enough_to_compare - len(dev)) <= 0:
        return dev, []
    unseen_first = sorted(best_first(training.train), key=lambda each: each.text.mark in seen)
    return dev, unseen_first[:lacking]


def _trials(training: Training, dev: list[Example], held_out: list[Example]) -> list[Trial]:
    """Train labels are kept from the prompts and the rival alike, in turns if that is quick."""
    replies = Replies(training.project, training.scoring.task)
    turns = FOLDS if getattr(training.rival.suggester, "most_to_rotate", 0) else 1
    marks = sorted({each.text.mark for each in held_out})
    parts = list(filter(None, [dev, *(having(held_out, marks[n::turns]) for n in range(turns))]))
    asking = stage(training.progress, 0.1, 0.8, _("Asking the language model"))
    ours: Proposals = []
    for part in parts:
        barred = {each.text.mark for each in part}
        for example in part:
            asking(len(ours) / (len(dev) + len(held_out)), "")
            # Scores weigh "none fits" against the ranking by its confidence.
            found = replies.to(example.item_id, barred)
            ours.append(found and replace(found, confidence=1))
    theirs = []
    for number, part in enumerate(parts):
        step = stage(training.progress, 0.8, 1, _("Comparing")).part(number, len(parts))
        rival = training.rival if part is dev else training.rival_blind_to(part, step)
        theirs += rival.predict([each.text for each in part])
    examples = (example for part in parts for example in part)
    return list(zip(examples, zip(ours, theirs, strict=True), strict=True))


def _notes(trials: list[Trial], held_out: int, verdict: Verdict, *, costs_more: bool) -> list[str]:
    notes = []
    if held_out:
        note = _(
            "Too few labels are set aside for comparing models (%(dev)d), so others were held "
            "out for this run (%(held_out)d)."
        )
        notes.append(note % {"dev": len(trials) - held_out, "held_out": held_out})
    if invalid := sum(ours is None for _example, (ours, _theirs) in trials):
        note = _("Items with no valid reply count as wrong: %(invalid)d of %(all)d.")
        notes.append(note % {"invalid": invalid, "all": len(trials)})
    if verdict.is_unaided:
        notes.append(_("Only labels made without suggestions were compared."))
    if costs_more:
        notes.append(_(WITHDRAWN))
    return notes
