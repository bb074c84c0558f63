"""Gold items: their final labels are known to be right, so they measure people."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.dispatch import receiver
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.merged_concepts import after_merge, merges_in
from annotate.corpus.models import Item, Membership, Project
from annotate.corpus.signals import concepts_changed, items_added, scheme_changed
from annotate.errors import Refusal
from annotate.jobs.pacing import in_short_transactions
from annotate.labels.assignments import assign, release
from annotate.labels.concept_use import naming
from annotate.labels.models import Annotation, Assignment, FinalLabel, Suggestion
from annotate.labels.policy import lock_item, settle
from annotate.labels.tasks import tasks_asked, tasks_of
from annotate.quality.answers import tasks_in_use
from annotate.quality.correctness import with_outcome
from annotate.quality.models import ItemEvent

Purpose, State = Assignment.Purpose, Assignment.State

# A person is flagged on their latest checks, once there are enough to mean something.
RECENT_CHECKS, FEWEST_CHECKS = 20, 5


def gold_items(project: Project) -> QuerySet[Item]:
    """Those that can measure people: they answer a task that is asked, as a person could."""
    answered = Q(pk__in=[])
    for task in tasks_in_use(project):
        label = FinalLabel.objects.filter(item=OuterRef("pk"), task=task.name)
        answered |= task.applies & Q(Exists(label))
    return Item.objects.of(project).filter(answered, ~has_retired_label(project), is_gold=True)


def has_retired_label(project: Project, item: str = "pk") -> Exists:
    """A condition on the field `item`: its label is an answer that nobody is offered any more."""
    retired = project.concepts.filter(is_retired=True, merged_into=None)
    asked = [task.name for task in tasks_in_use(project) if task.names_concept]
    if project.several_concepts:
        names_one = naming(project, retired.values_list("pk", flat=True))
    else:
        names_one = Q(category__in=retired.values_list(Cast("pk", CharField())))
    is_retired = Q(names_one, task__in=asked)
    for task in tasks_in_use(project):
        is_retired |= Q(task=task.name, category__in=task.retired_options)
    return Exists(FinalLabel.objects.filter(is_retired, item=OuterRef(item)))


def fair(project: Project, assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """The gold assignments that count: they asked something, and could be answered rightly."""
    counted = assignments.filter(~has_retired_label(project, "item"), item__erased_at=None)
    return counted.exclude(tasks=[])


@receiver([concepts_changed, scheme_changed])
def take_back_unfair(project: Project, **_: Any) -> None:
    held = Assignment.objects.filter(project=project, purpose=Purpose.GOLD)
    release(held.filter(has_retired_label(project, "item")))


def unseen_gold(membership: Membership) -> QuerySet[Item]:
    seen = Assignment.objects.filter(item=OuterRef("pk"), person=membership.person_id)
    abandoned = {"purpose": Purpose.GOLD, "state": State.EXPIRED}
    return gold_items(membership.project).filter(~Exists(seen.exclude(**abandoned)))


@transaction.atomic
def assign_hidden_check(membership: Membership) -> Assignment | None:
    """A gold item that looks like any other: the same tasks, with suggestions."""
    # While a language model suggests for the queue, a check with another's would stand out.
    leading = Suggestion.objects.filter(item=OuterRef("pk"), model_version__is_leading=True)
    for item in unseen_gold(membership).order_by(Exists(leading).desc(), "?")[:1]:
        # As often as ordinary items come with none, or those would be known not to be checks.
        is_aided = random.random() >= membership.project.blind_share
        return as_hidden_check(item, membership, with_suggestions=is_aided)
    return None


def as_hidden_check(item: Item, membership: Membership, **how: Any) -> Assignment:
    item.project = membership.project
    tasks = [task.name for task in tasks_asked(item.project, item)]
    return assign(item, membership.person, Purpose.GOLD, tasks, is_qualifying=False, **how)


def is_check_drawn(membership: Membership) -> bool:
    """Managers know the gold answers."""
    return not membership.is_manager and random.random() < membership.project.gold_share


def set_gold(item: Item, is_gold: bool, *, by: User) -> None:
    _set_gold(item.pk, item.project, is_gold, by)
    # A finished item has no suggestions, and now needs them again.
    items_added.send(Project, project=item.project)


def gold_candidates(project: Project) -> QuerySet[Item]:
    """Finished train items whose labels rest on more than one person's unchecked word."""
    labels = FinalLabel.objects.filter(item=OuterRef("pk"), task__in=project.tasks)
    answers = with_outcome(Annotation.objects.independent().filter(item=OuterRef("pk")))
    return Item.objects.of(project).filter(
        Exists(labels),
        ~Exists(answers.filter(is_checked=False)),
        ~has_retired_label(project),
        is_gold=False,
        same_as=None,
        status=Item.Status.DONE,
        split=Item.Split.TRAIN,
    )


def draw_gold(project: Project, count: int, *, by: User) -> None:
    """Make that many of the candidates gold, at random."""
    item_ids = list(gold_candidates(project).values_list("pk", flat=True))
    if len(item_ids) < count:
        raise Refusal(
            _("Finished train items with an imported or checked label: only %(count)d.")
            % {"count": len(item_ids)}
        )

    def make_gold(some: Sequence[int]) -> None:
        for item_id in some:
            _set_gold(item_id, project, True, by)

    in_short_transactions(sorted(random.sample(item_ids, count)), make_gold)
    items_added.send(Project, project=project)


@transaction.atomic
def _set_gold(item_id: int, project: Project, is_gold: bool, by: User) -> None:
    item = lock_item(item_id, project)
    if item.is_gold == is_gold:
        return
    if is_gold and not item.final_labels.filter(task__in=item.project.tasks).exists():
        raise Refusal(_("Give this item a final label first: that will be its gold answer."))
    item.is_gold, item.is_blind = is_gold, not is_gold and item.drawn_place is not None
    item.save(update_fields=["is_gold", "is_blind"])
    kind = ItemEvent.Kind.MADE_GOLD if is_gold else ItemEvent.Kind.MADE_ORDINARY
    ItemEvent.objects.create(item=item, kind=kind, person=by)
    settle(item)


@dataclass(frozen=True)
class Marked:
    """A gold assignment with its score by task. A skipped one has none, and scores 0."""

    assignment: Assignment
    scores: dict[str, float]

    @property
    def score(self) -> float:
        return fmean(self.scores.values()) if self.scores else 0.0


def mark(project: Project, assignments: QuerySet[Assignment]) -> list[Marked]:
    """Against the present gold answers, oldest first."""
    counted = fair(project, assignments)
    rows = list(counted.select_related("item").order_by("pk"))
    scores = _scores(project, counted)
    return [Marked(row, scores.get((row.person_id, row.pk), {})) for row in rows]


def _scores(
    project: Project, assignments: QuerySet[Assignment]
) -> dict[tuple[int, int], dict[str, float]]:
    """By person and assignment, oldest first. It reads plain rows, as there may be thousands."""
    tasks, merges = tasks_of(project), merges_in(project)
    labels = FinalLabel.objects.filter(item__in=assignments.values("item"))
    gold = {(i, task): answer for i, task, answer in labels.values_list("item", "task", "answer")}
    answers = Annotation.objects.filter(assignment__in=assignments).order_by("assignment")
    found: dict[tuple[int, int], dict[str, float]] = {}
    columns = ("author", "assignment", "item", "task", "answer")
    for person, assignment, item, name, answer in answers.values_list(*columns):
        if (item, name) in gold:
            # A large merge moves labels bit by bit.
            given, right = after_merge(answer, merges), after_merge(gold[item, name], merges)
            score = tasks[name].score(given, right, tasks[name].left_out(project))
            found.setdefault((person, assignment), {})[name] = score
    return found


@dataclass(frozen=True)
class Checks:
    """A person's results on hidden gold items."""

    count: int
    score: float
    recent_score: float
    is_slipping: bool


def hidden_checks(project: Project) -> dict[int, Checks]:
    """By the person's id."""
    people: dict[int, list[float]] = {}
    checks = Assignment.objects.filter(
        item__in=gold_items(project), purpose=Purpose.GOLD, is_qualifying=False
    )
    for (person, _assignment), by_task in _scores(project, checks).items():
        people.setdefault(person, []).append(fmean(by_task.values()))
    return {
        person: Checks(
            len(results),
            fmean(results),
            fmean(results[-RECENT_CHECKS:]),
            len(results) >= FEWEST_CHECKS and not passes(project, results[-RECENT_CHECKS:]),
        )
        for person, results in people.items()
    }


def passes(project: Project, results: Iterable[float]) -> bool:
    # Rounded, so that exactly the pass mark passes.
    return round(fmean(results), 9) >= project.qualification_pass_share
