"""Simulated annotators and inspectors, whose habits are known."""

import random
from dataclasses import dataclass
from enum import StrEnum

from annotate.accounts.models import User
from annotate.corpus.members import add_member
from annotate.corpus.models import Membership, Project
from annotate.labels.models import Assignment

Inspection = Assignment.Inspection


class Kind(StrEnum):
    SOUND = "sound"
    WEAK = "weak"
    COPIER = "copier"


# The chance that each person is right when they read the text.
ACCURACIES = {
    Kind.SOUND: [0.88, 0.89, 0.90, 0.90, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97],
    Kind.WEAK: [0.40, 0.50, 0.55, 0.60, 0.60],
    Kind.COPIER: [0.90, 0.92, 0.94, 0.96],
}
# The share of suggestions that a copier takes unread.
COPIED = 0.95
# The share of wrong answers that an inspector notices. The rest become wrong final labels.
NOTICED = 0.5


@dataclass(frozen=True)
class Annotator:
    membership: Membership
    kind: Kind
    accuracy: float

    def answer(self, truth: int, shown: int | None, likely: list[int], luck: random.Random) -> int:
        """A mistake is one of the `likely` concepts, so it often equals a wrong suggestion."""
        if self.kind == Kind.COPIER and shown is not None and luck.random() < COPIED:
            return shown
        if luck.random() < self.accuracy:
            return truth
        return luck.choice([concept for concept in likely if concept != truth])


def verdict_on(answer: int, truth: int, luck: random.Random) -> str:
    if answer == truth or luck.random() >= NOTICED:
        return Inspection.APPROVED
    return luck.choice([Inspection.CORRECTED, Inspection.REJECTED, Inspection.REJECTED])


def join(project: Project, name: str, role: str) -> Membership:
    return add_member(project, User.objects.create_user(name), role)


def recruit(project: Project) -> list[Annotator]:
    return [
        Annotator(join(project, f"{kind}{number}", "annotator"), kind, accuracy)
        for kind, accuracies in ACCURACIES.items()
        for number, accuracy in enumerate(accuracies, 1)
    ]
