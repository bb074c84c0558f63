"""How much each of a topic's views counts, by labels that it has not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from classifiers.concepts.self_training import Vocabularies
from classifiers.concepts.usual_weights import usual_weights
from classifiers.concepts.views import Views
from classifiers.scorers.blend import Scorer, fit_weights
from classifiers.scorers.inputs import Texts
from classifiers.scorers.sentences import Sentences
from classifiers.scorers.sharpness import Judged

# A model that lacks a third of a few labels is much worse, and would make this one too modest.
_FOLDS, _FOLDS_OF_SMALL, _SMALL = 3, 6, 50_000  # the last in texts by concepts
_FEWEST_TO_JUDGE_FITTED = 15  # labels
# Views that read the same vectors are stored as one, so that a text is read once.
_TOGETHER = (
    ("meaning", "guessed meaning"),
    ("nearest examples", "sentence likeness", "sentence meaning"),
)


@dataclass(frozen=True)
class Fitted:
    """`guessed` counts each class's unlabelled texts."""

    scorers: list[tuple[Scorer, float]]
    weights: dict[str, float]
    guessed: np.ndarray
    judged: Judged


def fit_topic(
    views: Views, dev: Texts, crossed: int, opinion: np.ndarray | None, *, with_bag: bool
) -> Fitted:
    """The weights are fitted on `dev`, and on the first `crossed` examples by cross-validation.

    `opinion` is the networks', of dev. Neither they nor a bag network can be cross-validated.
    """
    labelled = np.arange(len(views.labels))
    scorers = views.learn(labelled)
    if with_bag:
        from classifiers.scorers.bag_network import fit_bag_network  # loads torch

        (features, matrix), classes = views.words, len(views.concepts)
        scorers["bag"] = fit_bag_network(
            features, matrix, views.labels, classes, views.seed, views.steps
        )
    judged, found = [dev], [_scores(views, scorers, dev)]
    if opinion is not None:
        found[0]["networks"] = opinion
    folds = _FOLDS_OF_SMALL if len(views.texts) * len(views.concepts) < _SMALL else _FOLDS
    for fold in range(min(folds, crossed)):
        # Self-training too starts afresh, as a label steers the guesses of the texts like it.
        rows = views.names + np.arange(fold, crossed, folds)
        judged.append(views.texts.take(rows))
        found.append(_scores(views, views.learn(np.setdiff1d(labelled, rows)), judged[-1]))

    scores = {name: np.vstack([each.pop(name) for each in found]) for name in list(found[0])}
    labels = np.concatenate([texts.labels for texts in judged])
    allowed = np.vstack([texts.allowed for texts in judged])
    usual = usual_weights(scores, views.texts_each, views.examples_each)
    fitted = fit_weights(list(scores.values()), labels, allowed, usual)
    weights = dict(zip(scores, fitted.tolist(), strict=True))
    # Weights that were fitted to a handful of labels would flatter the model on those labels.
    judging = fitted.tolist() if len(labels) >= _FEWEST_TO_JUDGE_FITTED else usual
    blended = np.asarray(sum(w * own for w, own in zip(judging, scores.values(), strict=True)))
    guessed = np.asarray(cast(Vocabularies, scorers["vocabulary"]).guesses.sum(axis=0)).ravel()
    return Fitted(_merged(scorers, weights), weights, guessed, (blended, labels, allowed))


def _scores(views: Views, scorers: dict[str, Scorer], texts: Texts) -> dict[str, np.ndarray]:
    scores = {name: scorer.score(texts.tokens, texts.allowed) for name, scorer in scorers.items()}
    return scores | {"likeness": views.likeness.score(texts.tokens, views.concepts)}


def _merged(scorers: dict[str, Scorer], weights: dict[str, float]) -> list[tuple[Scorer, float]]:
    left, merged = dict(scorers), []
    for names in _TOGETHER:
        if heads := [(weights[name], left.pop(name)) for name in names if name in left]:
            merged.append((_sum(heads), 1.0))
    return merged + [(scorer, weights[name]) for name, scorer in left.items()]


def _sum(heads: Sequence[tuple[float, Any]]) -> Scorer:
    """Only the first may have nearest examples."""
    factor, first = heads[0]
    if isinstance(first, Sentences) and first.nearest:
        first = replace(first, nearest=replace(first.nearest, weight=factor))
    return replace(
        first,
        weights=np.float32(sum(factor * head.weights for factor, head in heads)),
        bias=np.float32(sum(factor * head.bias for factor, head in heads)),
    )
