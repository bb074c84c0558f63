"""A made-up project the size of the Chilean study, written straight into the database."""

import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.concepts import add_concept
from annotate.corpus.members import add_member
from annotate.corpus.models import Import, Item, Membership, Project
from annotate.corpus.projects import create_project
from annotate.labels.models import Annotation, Assignment, FinalLabel, Suggestion
from annotate.learning.models import ModelVersion

CONCEPTS_PER_TOPIC = (37, 44, 12, 21)
ACCURACY = 0.8
LEFT_TO_LABEL = 100
_BATCH = 5000


@transaction.atomic
def build(arguments: int, people: int) -> tuple[Membership, Membership]:
    """Returns the manager and an annotator."""
    project = create_project("large", "arguments", language="es")
    project.annotators_per_item = 2
    project.save()
    members = [
        add_member(project, User.objects.create_user(f"annotator{n}"), "annotator")
        for n in range(people)
    ]
    builder = _Builder(project, [member.person_id for member in members])
    for first in range(0, arguments, _BATCH):
        builder.add_labelled(range(first, min(first + _BATCH, arguments)))
    builder.add_open(range(arguments, arguments + LEFT_TO_LABEL))
    return add_member(project, User.objects.create_user("manager"), "manager"), members[0]


class _Builder:
    def __init__(self, project: Project, people: list[int]) -> None:
        self.project, self.people, self.chance = project, people, random.Random(0)
        self.source = Import.objects.create(
            project=project, name="made up", state="published", report={"columns": []}
        )
        self.concepts: dict[int | None, list[int]] = {}
        for topic, size in enumerate(CONCEPTS_PER_TOPIC):
            for number in range(size):
                concept = add_concept(project, f"Concepto {topic}.{number}", topic=f"Tema {topic}")
                self.concepts.setdefault(concept.topic_id, []).append(concept.pk)

    def _item(self, number: int) -> Item:
        return Item(
            project=self.project,
            source=self.source,
            key=str(number),
            text=f"Este es el argumento número {number}, que la comunidad debería tener en cuenta.",
            split="train",
            topic_id=self.chance.choice(list(self.concepts)),
        )

    def _two_answers(self, item: Item) -> list[int]:
        offered = self.concepts[item.topic_id]
        truth = self.chance.choice(offered)
        return [
            truth if self.chance.random() < ACCURACY else self.chance.choice(offered)
            for _ in range(2)
        ]

    def add_labelled(self, numbers: range) -> None:
        items = [self._item(number) for number in numbers]
        assignments, annotations, finals = [], [], []
        for item in items:
            said = self._two_answers(item)
            for person, concept in zip(self.chance.sample(self.people, 2), said, strict=True):
                assignment = Assignment(
                    project=self.project,
                    item=item,
                    person_id=person,
                    tasks=["concept"],
                    state="done",
                    finished_at=timezone.now() - timedelta(days=self.chance.uniform(0, 60)),
                    seconds=self.chance.lognormvariate(2, 0.5),
                )
                label = {"item": item, "task": "concept", "answer": {"concept": concept}}
                label["category"] = str(concept)
                assignments.append(assignment)
                annotations.append(Annotation(assignment=assignment, author_id=person, **label))
            item.status = "done" if said[0] == said[1] else "disputed"
            if item.status == "done":
                finals.append(FinalLabel(origin="agreement", **label))
        Item.objects.bulk_create(items)
        Assignment.objects.bulk_create(assignments)
        Annotation.objects.bulk_create(annotations)
        FinalLabel.objects.bulk_create(finals)

    def add_open(self, numbers: range) -> None:
        version = ModelVersion.objects.create(
            project=self.project, task="concept", number=1, recipe="made up", is_current=True
        )
        for number in numbers:
            item = self._item(number)
            item.open_seats = 2
            item.save()
            best = self.chance.sample(self.concepts[item.topic_id], 5)
            Suggestion.objects.create(
                item=item,
                task="concept",
                model_version=version,
                kind="learned",
                answer={"concept": best[0]},
                category=str(best[0]),
                confidence=0.2,
                ranking=[{"concept": concept, "score": 0.2, "words": []} for concept in best],
            )
