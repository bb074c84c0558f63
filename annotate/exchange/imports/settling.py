"""Applies the project's policy to many items at once."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from annotate.corpus.models import Item, Project
from annotate.exchange.imports import bulk
from annotate.exchange.imports.planning import chunks
from annotate.jobs.models import Job
from annotate.jobs.services import enqueue
from annotate.labels.models import Annotation, Assignment, FinalLabel
from annotate.labels.policy import lock_item, settle, settle_each

AT_ONCE = 300


def lock_items(item_ids: Sequence[int]) -> None:
    locked = Item.objects.filter(pk__in=item_ids).select_for_update(no_key=True)
    list(locked.order_by("pk").values_list("pk"))


class Settler:
    """Items with the same imported answers come out the same, so the policy sees only one.

    Use it inside a transaction that holds the items' locks.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._outcomes: dict[tuple[Any, ...], tuple[str, int, list[tuple[str, str, str, str]]]] = {}

    def settle_untouched(self, item_ids: Sequence[int]) -> list[int]:
        """Settle the items that have only imported work, and return the others."""
        by_people = Assignment.objects.filter(item__in=item_ids).exclude(
            method=Assignment.Method.IMPORT, inspection=Assignment.Inspection.NONE
        )
        touched = set(by_people.values_list("item", flat=True))
        groups = self._alike([pk for pk in item_ids if pk not in touched])
        for likeness, group in groups.items():
            derived = any(origin in FinalLabel.DERIVED for _task, origin in likeness[2])
            if derived:  # Its final label may have to be withdrawn, with a revision.
                touched.update(group)
            else:
                self._settle_alike(likeness, group)
        return sorted(touched)

    def _alike(self, item_ids: Sequence[int]) -> dict[tuple[Any, ...], list[int]]:
        finals, answers = defaultdict(list), defaultdict(list)
        labels = FinalLabel.objects.filter(item__in=item_ids).order_by("task")
        for item, task, origin in labels.values_list("item", "task", "origin"):
            finals[item].append((task, origin))
        given = Annotation.objects.filter(item__in=item_ids).order_by("assignment", "task")
        for item, task, answer in given.values_list("item", "task", Cast("answer", TextField())):
            answers[item].append((task, answer))
        groups = defaultdict(list)
        items = Item.objects.filter(pk__in=item_ids).values_list("pk", "open_concept", "is_gold")
        for pk, open_concept, is_gold in items:
            groups[bool(open_concept), is_gold, (*finals[pk],), (*answers[pk],)].append(pk)
        return groups

    def _settle_alike(self, likeness: tuple[Any, ...], group: list[int]) -> None:
        if likeness not in self._outcomes:
            item = lock_item(group.pop(), self._project)
            settle(item)
            derived = FinalLabel.objects.filter(item=item, origin__in=FinalLabel.DERIVED)
            labels = [(f.task, json.dumps(f.answer), f.category, f.origin) for f in derived]
            self._outcomes[likeness] = item.status, item.open_seats, labels
        status, seats, labels = self._outcomes[likeness]
        Item.objects.filter(pk__in=group).update(status=status, open_seats=seats)
        rows = [(pk, *label) for pk in group for label in labels]
        bulk.insert(FinalLabel, ("item", "task", "answer", "category", "origin"), rows)


def settle_now_or_later(project: Project, item_ids: Sequence[int]) -> Job | None:
    """Settle within the caller's transaction, but leave to a job what would hold it too long."""
    settler = Settler(project)
    touched = [pk for chunk in chunks(item_ids) for pk in settler.settle_untouched(chunk)]
    settle_each(project, touched[:AT_ONCE])
    if len(touched) <= AT_ONCE:
        return None
    arguments = {"project_id": project.pk, "item_ids": touched[AT_ONCE:]}
    return enqueue("settle_items", arguments, project_id=project.pk)
