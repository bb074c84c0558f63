"""Changing a project's settings, and bringing its items into line with them."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _

from annotate.corpus.models import Item, Project
from annotate.corpus.projects import check_project
from annotate.corpus.signals import items_added, settings_changed
from annotate.errors import Refusal
from annotate.jobs.services import enqueue
from annotate.labels.blindness import draw_blind
from annotate.labels.models import Assignment, FinalLabel
from annotate.labels.policy import settle_each
from annotate.labels.tasks import tasks_possible

FIXED = {"id", "slug", "kind", "created_at"}
AFFECT_ITEMS = {"tasks", "annotators_per_item", "resolution", "blind_share"}
# Up to this many items are brought into line at once; more are left to a worker.
AT_ONCE = 500
CHUNK = 5000


def change_settings(project: Project, **values: Any) -> set[str]:
    """Set fields of the project, and return the names of those that changed."""
    with transaction.atomic():
        stored = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        changed = {name for name, value in values.items() if getattr(stored, name) != value}
        if changed & FIXED:
            raise Refusal(_("A project's short name and kind can't be changed."))
        tasks_before = set(stored.tasks)
        for name in changed:
            setattr(stored, name, values[name])
        _check(stored)
        stored.save(update_fields=changed)
        if set(stored.tasks) - tasks_before:
            worked = Exists(Assignment.objects.filter(item=OuterRef("pk")))
            Item.objects.filter(worked, project=stored).update(round=F("round") + 1)
        is_large = Item.objects.of(stored)[AT_ONCE:].exists()
        if changed & AFFECT_ITEMS and is_large:
            arguments = {"project_id": stored.pk}
            enqueue("apply_settings", arguments, project_id=stored.pk, key=f"settings:{stored.pk}")
    project.refresh_from_db()
    if changed & AFFECT_ITEMS and not is_large:
        apply_settings(project)
    if changed:
        settings_changed.send(Project, project=project, changed=changed)
    return changed


def _check(project: Project) -> None:
    check_project(project)
    possible = [task.name for task in tasks_possible(project)]
    if not project.tasks or not all(task in possible for task in project.tasks):
        raise Refusal(
            _("Choose at least one task, from: %(tasks)s.") % {"tasks": ", ".join(possible)}
        )


def apply_settings(
    project: Project, progress: Callable[[float], None] = lambda share: None
) -> None:
    items = Item.objects.of(project).filter(is_gold=False)
    worked = Exists(Assignment.objects.filter(item=OuterRef("pk")))
    item_ids = list(items.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(item_ids), CHUNK):
        progress(start / len(item_ids))
        ids = item_ids[start : start + CHUNK]
        chunk = items.filter(pk__range=(ids[0], ids[-1]))
        with transaction.atomic():
            # Locked first, so that nobody takes a seat between reading and writing.
            list(chunk.select_for_update(no_key=True).order_by("pk").values_list("pk"))
            untouched, unlabelled = chunk.filter(~worked), _lacks_a_label(project)
            untouched.filter(unlabelled).update(
                status=Item.Status.OPEN, open_seats=project.annotators_per_item
            )
            untouched.filter(~unlabelled, open_seats__gt=0).update(
                status=Item.Status.DONE, open_seats=0
            )
        settle_each(project, list(chunk.filter(worked).values_list("pk", flat=True)))
    draw_blind(project, items)
    items_added.send(Project, project=project)


def _lacks_a_label(project: Project) -> Q:
    """`policy.starting_state` as a condition, for the many items that nobody has worked on."""
    applies = {"concept": Q(open_concept=""), "open_concept": ~Q(open_concept="")}
    condition = Q()
    for task in project.tasks:
        labelled = Exists(FinalLabel.objects.filter(item=OuterRef("pk"), task=task))
        condition |= Q(~labelled) & applies.get(task, Q())
    return condition
