"""The recipe, options and schedule that a project keeps for each task."""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from math import ceil
from pathlib import Path
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.labels.tasks import tasks_of
from annotate.learning import encoders
from annotate.learning.examples import final_labels
from annotate.learning.models import TrainingPlan
from annotate.learning.project_jobs import request_suggestions
from annotate.learning.suggesters.contract import Learner, Suggester, family
from annotate.learning.suggesters.registry import SUGGESTERS, check_recipe

_OPTIONS_THAT_NAME_FILES = ("encoder", "vectors", "tagger")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
# A task that retrains as labels grow waits for this share of new ones, and for these at least.
_GROWTH = 1 / 3
_FEWEST_NEW_LABELS = {"essays": 10, "arguments": 20}
# After an import, more files may follow, or a retraining with a recipe of the manager's choice.
_AFTER_AN_IMPORT = timedelta(minutes=2)


def plan_of(project: Project, task: str) -> TrainingPlan:
    stored = TrainingPlan.objects.filter(project=project, task=task).first()
    return stored or TrainingPlan(project=project, task=task)


def parse_options(pairs: Iterable[str]) -> dict[str, str]:
    options = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals and value):
            raise Refusal(_("Write an option as KEY=VALUE, not “%(pair)s”.") % {"pair": pair})
        options[key.replace("-", "_")] = value
    return options


def check_may_choose(person: User, options: Mapping[str, Any], plan: TrainingPlan) -> None:
    """A manager may keep a path that an administrator set, but may not read the server's files."""
    if person.is_superuser:
        return
    for key in _OPTIONS_THAT_NAME_FILES:
        value = options.get(key)
        if value not in (None, plan.options.get(key)) and _may_be_a_path(str(value)):
            raise Refusal(_("Only an administrator can name a file or folder on the server."))


def _may_be_a_path(value: str) -> bool:
    return len(value) > 200 or not _HUB_NAME.fullmatch(value) or Path(value).exists()


def resolve(
    project: Project, task: str, recipe: str = "", options: Mapping[str, Any] | None = None
) -> tuple[str, dict[str, str]]:
    """The recipe and options of a run: those given, over the plan's, over the environment's."""
    recipe, resolved = over_plan(project, task, recipe, options)
    if encoder := encoders.from_environment(project):
        resolved.setdefault("encoder", encoder)
    check_recipe(project, tasks_of(project)[task], recipe, resolved)
    return recipe, resolved


def over_plan(
    project: Project, task: str, recipe: str, options: Mapping[str, Any] | None
) -> tuple[str, dict[str, str]]:
    plan = plan_of(project, task)
    recipe = recipe or plan.recipe
    # Another recipe may not take the plan's options, but every recipe takes an encoder.
    stored = {k: v for k, v in plan.options.items() if recipe == plan.recipe or k == "encoder"}
    given = {key.replace("-", "_"): value for key, value in (options or {}).items()}
    return recipe, {key: str(value) for key, value in {**stored, **given}.items()}


def choose_recipe(project: Project, task: str, recipe: str, options: Mapping[str, str]) -> None:
    check_recipe(project, tasks_of(project)[task], recipe, options)
    plan = plan_of(project, task)
    if (plan.recipe, plan.options) != (recipe, options):
        fields = {"recipe": recipe, "options": options, "recipe_changed_at": timezone.now()}
        TrainingPlan.objects.update_or_create(fields, project=project, task=task)
        request_suggestions(project)  # The suggester that needs no labels may change its encoder.


def schedule(project: Project, task: str, **fields: Any) -> None:
    """Set `as_labels_grow`, `every_hours`, `after_labels` or `last_run_at`."""
    TrainingPlan.objects.update_or_create(fields, project=project, task=task)


def labels_awaited(plan: TrainingPlan) -> int | None:
    """How many more final labels will start a run. None if it does not go by their growth."""
    project = plan.project
    if not (plan.as_labels_grow and plan.task in project.tasks and _learns(plan)):
        return None
    is_new = Q(decided_at__gt=plan.last_run_at) if plan.last_run_at else None
    found = final_labels(project, plan.task).aggregate(
        all=Count("pk"), new=Count("pk", filter=is_new)
    )
    step = max(_FEWEST_NEW_LABELS[project.kind], ceil(_GROWTH * (found["all"] - found["new"])))
    return max(step - found["new"], 0)


def _learns(plan: TrainingPlan) -> bool:
    recipes = SUGGESTERS[tasks_of(plan.project)[plan.task].question.type]
    return issubclass(recipes.get(family(plan.recipe), Suggester), Learner)


def _has_just_imported(project: Project) -> bool:
    return project.imports.filter(published_at__gt=timezone.now() - _AFTER_AN_IMPORT).exists()


def is_due(plan: TrainingPlan) -> bool:
    """A failed or cancelled run counts as a run, so that it is not repeated every minute."""
    if labels_awaited(plan) == 0 and not _has_just_imported(plan.project):
        return True
    labels = final_labels(plan.project, plan.task)
    if plan.every_hours and (
        plan.last_run_at is None
        or timezone.now() - plan.last_run_at >= timedelta(hours=plan.every_hours)
    ):
        return labels.exists()
    if plan.last_run_at:
        labels = labels.filter(decided_at__gt=plan.last_run_at)
    return plan.after_labels is not None and labels[plan.after_labels - 1 :].exists()
