"""Is the model helping or steering? Items shown with suggestions, against blind ones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from django.db.models import Avg, Exists, OuterRef, Q, QuerySet

from annotate.agreement import Figure, difference, mean, median, proportion
from annotate.corpus.merged_concepts import after_merge, merges_in
from annotate.corpus.models import Item, Project
from annotate.labels.models import Annotation, Assignment, FinalLabel, Suggestion
from annotate.labels.tasks import Task, tasks_of
from annotate.quality.review.differences import marks_text
from annotate.reports.agreement import compared_answers
from annotate.reports.progress import work_done_here
from annotate.reports.scope import EVERYTHING, Scope

GROUPS = ("suggested", "blind")
# Someone who reads the text also picks a plausible wrong suggestion now and then.
TOLERATED_SHARE = 1 / 3
FEWEST_TO_FLAG = 3


@dataclass(frozen=True)
class Follower:
    """How often a person accepted a suggestion that the gold answer shows to be wrong."""

    person_id: int
    followed: Figure
    is_flagged: bool


def steering_report(project: Project, scope: Scope = EVERYTHING) -> dict[str, Any]:
    tasks = {}
    for task in tasks_of(project).values():
        with_model = [_with_model(project, scope, task, group) for group in GROUPS]
        if any(figure.items for figure in with_model):
            between = [_between_people(project, scope, task, group) for group in GROUPS]
            tasks[task.name] = {"model": _compare(*with_model), "people": _compare(*between)}
    return {
        "seconds": _compare(*(_seconds(project, scope, group) for group in GROUPS)),
        "tasks": tasks,
        "followers": [vars(follower) for follower in followers(project, scope)],
    }


def _compare(suggested: Figure, blind: Figure) -> dict[str, Figure]:
    return {"suggested": suggested, "blind": blind, "difference": difference(suggested, blind)}


def work_in(project: Project, scope: Scope, group: str) -> QuerySet[Assignment]:
    """A group's work. Items that merely had no suggestion yet belong to neither."""
    work = work_done_here(project, scope)
    if group == "blind":
        return work.filter(item__is_blind=True)
    shown = Annotation.objects.filter(assignment=OuterRef("pk"), accepted_suggestion__isnull=False)
    return work.filter(Exists(shown), item__is_blind=False)


def in_group(group: str) -> Q:
    """A condition on annotations."""
    if group == "blind":
        return Q(item__is_blind=True) & ~Q(assignment__method=Assignment.Method.IMPORT)
    return Q(item__is_blind=False, accepted_suggestion__isnull=False)


def _seconds(project: Project, scope: Scope, group: str) -> Figure:
    by_item = work_in(project, scope, group).exclude(seconds=None).values_list("item")
    return median([seconds for _, seconds in by_item.annotate(Avg("seconds"))])


def answers_beside_model(
    project: Project, scope: Scope, task: str, group: str
) -> QuerySet[Annotation]:
    answers = scope.annotations(project).independent().filter(in_group(group), task=task)
    if group == "suggested":
        return answers
    # A later model may have learnt from this very answer.
    earlier = Suggestion.objects.filter(
        item=OuterRef("item"), task=task, model_version__created_at__lte=OuterRef("saved_at")
    )
    return answers.filter(Exists(earlier))


def _with_model(project: Project, scope: Scope, task: Task, group: str) -> Figure:
    answers = answers_beside_model(project, scope, task.name, group).order_by("pk")
    scores: dict[int, dict[int, float]] = defaultdict(dict)
    if group == "blind":
        column = _column(task)
        withheld = answers.filter(item__suggestions__task=task.name)
        pairs = withheld.values_list("item", "author", column, f"item__suggestions__{column}")
        for item, author, *both in pairs:
            scores[item][author] = _likeness(task, *both)
    elif marks_text(task):
        essays = answers.values_list("item", "author", "answer", "assignment__shown")
        for item, author, answer, shown in essays:
            scores[item][author] = _likeness(task, answer, shown[task.name]["answer"])
    else:
        choices = answers.values_list("item", "author", "accepted_suggestion")
        for item, author, accepted in choices.iterator(10_000):
            scores[item][author] = float(bool(accepted))
    return _share(task, [fmean(each.values()) for each in scores.values()])


def _between_people(project: Project, scope: Scope, task: Task, group: str) -> Figure:
    answers = compared_answers(project, scope, task.name).filter(in_group(group)).order_by("pk")
    items: dict[int, dict[int, Any]] = defaultdict(dict)
    for item, author, said in answers.values_list("item", "author", _column(task)).iterator(10_000):
        items[item][author] = said
    return _share(
        task,
        [
            fmean([_likeness(task, *pair) for pair in combinations(given.values(), 2)])
            for given in items.values()
            if len(given) > 1
        ],
    )


def _column(task: Task) -> str:
    return "category" if task.is_categorical else "answer"


def _likeness(task: Task, first: Any, second: Any) -> float:
    """Exact span F1 for essays, which are seldom identical; otherwise 1 or 0."""
    if not marks_text(task):
        return float(first == second if task.is_categorical else task.same(first, second))
    mine, theirs = (
        {(s["start"], s["end"], s["label"]) for s in a["spans"]}
        for a in task.as_they_stand([first, second])
    )
    return 2 * len(mine & theirs) / (len(mine) + len(theirs)) if mine or theirs else 1.0


def _share(task: Task, scores: list[float]) -> Figure:
    """The mean of one score an item: answers to the same item are not independent."""
    if not marks_text(task):
        return proportion(sum(scores), len(scores))
    return mean(scores, bounds=(0, 1))


def wrong_suggestions(project: Project, scope: Scope) -> Iterator[tuple[int, int, bool]]:
    """For each wrong suggestion shown on a gold item: the person, the item, and if they took it."""
    gold = FinalLabel.objects.filter(item__project=project, item__is_gold=True)
    truth = {(i, task): answer for i, task, answer in gold.values_list("item", "task", "answer")}
    tasks, merges = tasks_of(project), merges_in(project)
    answers = scope.annotations(project).filter(
        item__in=Item.objects.filter(project=project, is_gold=True),
        assignment__purpose=Assignment.Purpose.GOLD,
        # A batch stores only what was accepted, so everyone would seem to follow.
        assignment__method=Assignment.Method.SINGLE,
        accepted_suggestion__isnull=False,
    )
    rows = answers.values_list(
        "author", "item", "task", "accepted_suggestion", "assignment__shown", "assignment__left_out"
    )
    for person, item, task, accepted, shown, left_out in rows.iterator(2000):
        # The gold answer followed a merge of concepts, but the copy that was shown did not.
        suggested = after_merge(shown[task]["answer"], merges)
        if (item, task) in truth:
            asked = (tasks[task].without(each, left_out) for each in (suggested, truth[item, task]))
            if len(set(map(tasks[task].category, asked))) > 1:
                yield person, item, bool(accepted)


def followers(project: Project, scope: Scope = EVERYTHING) -> list[Follower]:
    """Everyone who met a wrong suggestion on a gold item, the most easily led first."""
    taken = defaultdict(list)
    for person, _, accepted in wrong_suggestions(project, scope):
        taken[person].append(accepted)
    shares = {person: proportion(sum(each), len(each)) for person, each in sorted(taken.items())}
    found = [
        Follower(
            person, share, share.items >= FEWEST_TO_FLAG and (share.low or 0) > TOLERATED_SHARE
        )
        for person, share in shares.items()
    ]
    return sorted(found, key=lambda each: (not each.is_flagged, -(each.followed.low or 0)))
