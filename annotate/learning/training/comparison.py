"""Comparing a new model with the current one, on labels that neither has learned from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from annotate.learning.examples import Example
from annotate.learning.scoring import Scores, Scoring
from annotate.learning.suggesters.contract import Proposal
from annotate.learning.suggestions.current import Predictor
from annotate.learning.training.backing import Tried
from annotate.learning.training.hit_rates import hit_rates
from modelling.progress import Steps

FOLDS = 4
MOST_COMPARED = 20_000
_MOST_HELD_OUT = 5000

# An example, with the new model's proposal and the rival's.
Trial = tuple[Example, tuple[Proposal | None, Proposal | None]]


@dataclass(frozen=True)
class Division:
    """What a run does with the train labels when dev is too small to tell."""

    train: Sequence[Example]
    # Scored by the new model, which never learns from them.
    held_out: Sequence[Example] = ()
    # Each is scored by a model trained without it. The new model then learns from them all.
    folds: Sequence[Sequence[Example]] = ()


def divide(
    scoring: Scoring,
    train: Sequence[Example],
    dev: Sequence[Example],
    seen_by_rival: frozenset[int],
    *,
    most_to_rotate: int,
    can_retrain_rival: bool,
) -> Division:
    """Labels that the rival learned from are held out only if it can be trained again without
    them, and too few others are left. Equal texts stay together."""
    in_dev = sum(map(scoring.is_scored, dev))
    if in_dev >= scoring.enough_to_compare:
        return Division(train)
    marks = sorted({example.text.mark for example in train if scoring.is_scored(example)})
    if len(marks) < 2:
        return Division(train)
    pool = [mark for mark in marks if mark not in seen_by_rival]
    if can_retrain_rival and 3 * (len(pool) + in_dev) < scoring.enough_to_compare:
        pool = marks
    if len(train) <= most_to_rotate:
        folds = [having(train, pool[number::FOLDS]) for number in range(min(FOLDS, len(pool)))]
        return Division(train, folds=folds)
    wanted = min(max(scoring.enough_to_compare - in_dev, len(marks) // 10), _MOST_HELD_OUT)
    chosen = pool[: min(wanted, max(len(marks) // 4, 0 if in_dev else 1))]
    held_out = having(train, chosen)
    return Division(without(train, held_out), held_out)


def having(examples: Sequence[Example], marks: Iterable[int]) -> list[Example]:
    wanted = set(marks)
    return [example for example in examples if example.text.mark in wanted]


def without(examples: Sequence[Example], others: Sequence[Example]) -> list[Example]:
    marks = {example.text.mark for example in others}
    return [example for example in examples if example.text.mark not in marks]


def sample(examples: Sequence[Example]) -> Sequence[Example]:
    """The same ones each time, and enough that more would not change a score."""
    if len(examples) <= MOST_COMPARED:
        return examples
    return sorted(examples, key=lambda example: example.text.mark)[:MOST_COMPARED]


def compare(
    examples: Sequence[Example], new: Predictor, rival: Predictor, step: Steps
) -> list[Trial]:
    texts = [example.text for example in examples]
    ours, theirs = new.predict(texts, step.part(0, 2)), rival.predict(texts, step.part(1, 2))
    return [(example, (a, b)) for example, a, b in zip(examples, ours, theirs, strict=True)]


class Verdict:
    """Labels made from a model's suggestions flatter it, so others decide if they can."""

    def __init__(self, scoring: Scoring, trials: Sequence[Trial]) -> None:
        groups = {"dev": trials, "unaided": [trial for trial in trials if trial[0].is_unaided]}

        def scores_of(side: int) -> dict[str, Scores]:
            return {
                name: scoring.score([e for e, _ in group], [pair[side] for _, pair in group])
                for name, group in groups.items()
            }

        self.scores, self.rival_scores = scores_of(0), scores_of(1)
        counts = {name: scores["items"] for name, scores in self.scores.items()}
        # Whether labels that were made from suggestions were left out.
        self.is_unaided = scoring.enough_to_compare <= counts["unaided"] < counts["dev"]
        basis = "unaided" if self.is_unaided else "dev"
        self.criterion, self.items = str(scoring.criterion), counts[basis]
        self.score = scoring.criterion_of(self.scores[basis])
        self.rival_score = scoring.criterion_of(self.rival_scores[basis])
        self.effort = scoring.effort(self.scores[basis])
        self.tried, self.rival_tried = _sides(scoring, trials)
        own, rival = _sides(scoring, groups[basis])
        self.hit_rates = hit_rates(*([scoring.marks(*p) for p in side] for side in (own, rival)))

    @property
    def is_better(self) -> bool:
        # The margin keeps rounding from breaking a tie.
        return self.score is not None and self.score > (self.rival_score or 0) + 1e-9

    def as_fields(self) -> dict[str, Any]:
        """Of the new model's `ModelVersion`."""
        names = ("score", "rival_score", "scores", "effort", "hit_rates")
        return {name: getattr(self, name) for name in names}


def _sides(scoring: Scoring, trials: Sequence[Trial]) -> list[Tried]:
    scored = [trial for trial in trials if scoring.is_scored(trial[0])]
    return [[(example, pair[side]) for example, pair in scored] for side in (0, 1)]
