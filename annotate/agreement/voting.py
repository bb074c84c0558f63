"""One label from several people's answers: majority vote, and Dawid and Skene's model (1979)."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from annotate.agreement.nominal import Label, Person

Item = TypeVar("Item", bound=Hashable)

_TIE = 1e-6
# Each row of a person's confusion matrix starts with this many imagined answers, spread by their
# overall accuracy. With a hundred concepts most rows would otherwise rest on one or two answers.
_PRIOR_ANSWERS = 2.0


@dataclass(frozen=True)
class Vote(Generic[Label]):
    """The winning label, None on a tie, and its share of the votes or its probability."""

    label: Label | None
    confidence: float


@dataclass(frozen=True)
class Consensus(Generic[Item, Person, Label]):
    votes: dict[Item, Vote[Label]]
    accuracy: dict[Person, float]


def majority_vote(labels: Iterable[Label]) -> Vote[Label]:
    """The commonest of one item's answers."""
    counts = Counter(labels)
    return _winner({label: count / counts.total() for label, count in counts.items()})


def dawid_skene(
    answers: Mapping[Item, Mapping[Person, Label]], *, rounds: int = 100, tolerance: float = 1e-5
) -> Consensus[Item, Person, Label]:
    """Weigh {item: {person: label}} by each person's estimated confusions, found by EM.

    Only a label that somebody gave to an item can win it.
    """
    people: dict[Person, int] = {}
    labels: dict[Label, int] = {}
    # A candidate is a label that may be an item's truth; evidence is an answer held against one.
    candidates: list[tuple[Item, Label]] = []
    starts, shares, evidence = [], [], []
    for item, given in answers.items():
        coded = [
            (people.setdefault(who, len(people)), labels.setdefault(what, len(labels)))
            for who, what in given.items()
        ]
        if coded:
            starts.append(len(candidates))
        for label, count in Counter(given.values()).items():
            evidence += [(len(candidates), *answer) for answer in coded]
            candidates.append((item, label))
            shares.append(count / len(coded))
    if not candidates:
        return Consensus({item: Vote(None, 0.0) for item in answers}, {})

    candidate, person, said = np.array(evidence).T
    truth = np.array([labels[label] for _, label in candidates])
    sizes = np.diff([*starts, len(candidates)])
    right = truth[candidate] == said
    row = np.unique(person * len(labels) + truth[candidate], return_inverse=True)[1]
    cell = np.unique(row * len(labels) + said, return_inverse=True)[1]

    belief = np.array(shares)
    for _ in range(max(rounds, 1)):
        weight = belief[candidate]
        accuracy = (np.bincount(person, weight * right) + 1) / (np.bincount(person, weight) + 2)
        usual = np.where(right, accuracy[person], (1 - accuracy[person]) / max(len(labels) - 1, 1))
        likelihood = (np.bincount(cell, weight)[cell] + _PRIOR_ANSWERS * usual) / (
            np.bincount(row, weight)[row] + _PRIOR_ANSWERS
        )
        score = np.log(np.bincount(truth, belief) + 1)[truth]
        score += np.bincount(candidate, np.log(likelihood))
        odds = np.exp(score - np.repeat(np.maximum.reduceat(score, starts), sizes))
        previous, belief = belief, odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        if np.abs(belief - previous).max() < tolerance:
            break

    beliefs: dict[Item, dict[Label, float]] = {item: {} for item in answers}
    for (item, label), probability in zip(candidates, belief.tolist(), strict=True):
        beliefs[item][label] = probability
    return Consensus(
        {item: _winner(chances) for item, chances in beliefs.items()},
        dict(zip(people, accuracy.tolist(), strict=True)),
    )


def _winner(chances: Mapping[Label, float]) -> Vote[Label]:
    best = max(chances.values(), default=0.0)
    leaders = [label for label, chance in chances.items() if chance > best - _TIE]
    return Vote(leaders[0] if len(leaders) == 1 else None, best)
