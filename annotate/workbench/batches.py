"""Confirming many confident suggestions at once. Such labels are recorded as batch-confirmed.

A confidence counts only if the project's labels back it. Placeholders go by a rule instead.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.corpus.models import Item, Membership, Project
from annotate.errors import Refusal
from annotate.labels.assignments import release, take_seat
from annotate.labels.locks import lock_item
from annotate.labels.models import Assignment, Suggestion
from annotate.labels.submissions import submit
from annotate.labels.tasks import Task, tasks_of
from annotate.quality.answers import tasks_in_use
from annotate.quality.people.eligibility import available_to
from annotate.quality.people.gold import as_hidden_check, is_check_drawn, unseen_gold
from annotate.quality.people.standing import MAY_WORK
from annotate.scheme.concept_sets import NO_CONCEPT, labels_in
from annotate.scheme.presets import BLANK
from annotate.workbench.history import own_assignments

Method, State = Assignment.Method, Assignment.State

BATCH_SIZE = 20
# Sets of concepts make a long tail of small groups.
MOST_SETS_LISTED = 100
# Left on an assignment, so that its item comes back to this person alone and not in a batch.
UNTICKED = "unticked"


@dataclass(frozen=True)
class Group:
    """The arguments with one suggested answer. `category` is as in `Task.category`."""

    category: str
    name: str
    topic: str = ""
    description: str = ""
    count: int = 0


@dataclass(frozen=True)
class Tally:
    """What has become of a batch's rows. The `surplus` are among the `confirmed`."""

    confirmed: int
    surplus: int
    # Ticked and not confirmed, or unticked and confirmed in another tab.
    otherwise: int


def may_confirm(membership: Membership) -> bool:
    return membership.standing in MAY_WORK and bool(_leading_tasks(membership.project))


def written_task(project: Project) -> Task | None:
    """A task that is no choice from a list. Its suggestions are sure only of placeholders."""
    return next((task for task in tasks_in_use(project) if not task.is_categorical), None)


def unsuggested_task(project: Project) -> Task | None:
    """A further choice that no model suggests yet, such as a new question. It rules out batches."""
    further = _further_tasks(project)
    made = Suggestion.objects.filter(item__project=project)
    return next((task for task in further if not made.filter(task=task.name).exists()), None)


def unbacked_task(project: Project) -> Task | None:
    """A choice whose model's scores only rank so far. It leaves only placeholders to batches."""
    backed = project.model_versions.filter(is_current=True, is_calibrated=True)
    names, leading = set(backed.values_list("task", flat=True)), _leading_tasks(project)
    # An argument has one leading task and all the others.
    needed = [] if any(task.name in names for task in leading) else leading[:1]
    needed += _further_tasks(project)
    return next((task for task in needed if task.name not in names), None)


def groups_for(membership: Membership, least: float) -> list[Group]:
    """The largest first."""
    counts = _confident(membership, least).values_list("category").annotate(Count("pk"))
    named = groups_in(membership.project)
    found = ((_group(membership.project, named, name), n) for name, n in counts.order_by())
    groups = [replace(group, count=n) for group, n in found if group]
    groups.sort(key=lambda group: (-group.count, group.name))
    left_off = set([group for group in groups if group.category not in named][MOST_SETS_LISTED:])
    return [group for group in groups if group not in left_off]


def group_named(project: Project, category: str) -> Group | None:
    return _group(project, groups_in(project), category)


def _group(project: Project, named: Mapping[str, Group], category: str) -> Group | None:
    if category in named:
        return named[category]
    parts = labels_in(category)
    if not (project.several_concepts and all(p.isdecimal() and p in named for p in parts)):
        return None
    concepts = [named[part] for part in parts]
    about = (f"{each.name}: {each.description}" for each in concepts if each.description)
    topic = max(each.topic for each in concepts)
    return Group(category, "; ".join(each.name for each in concepts), topic, "\n".join(about))


def groups_in(project: Project) -> dict[str, Group]:
    """By category, uncounted, and without the sets. The first task names what two share."""
    tasks = reversed(_leading_tasks(project))
    named = (each for task in tasks for each in task.batches(project).items())
    return {category: Group(category, *words) for category, words in named}


def take_batch(membership: Membership, category: str, least: float) -> list[Assignment]:
    """The batch in hand if it is of this group, or else a new one. The least sure come last."""
    held = _in_hand(membership)
    if not (held and all(_suggests(each, category, membership.project) for each in held)):
        put_back(membership)
        suggestions = _confident(membership, least).filter(category=category)
        surest = suggestions.order_by("-confidence", "item_id")[:BATCH_SIZE]
        waiting = list(surest.values_list("item", flat=True))
        while waiting:
            row = _take(membership, waiting.pop(0), category)
            # A check takes a row's place, so that the batch is as long as the list of groups said.
            if row and waiting and is_check_drawn(membership) and _hide_check(membership, row):
                waiting.pop()
    taken = _in_hand(membership).select_related("item__topic")
    return sorted(taken, key=lambda each: (-confidence_of(each), each.item_id))


def confirm(membership: Membership, listed: Collection[int], ticked: Collection[int]) -> int:
    """Submit the ticked assignments as suggested, put back the rest, and count the former.

    A batch that another tab has put back is still taken, but for what was unticked there.
    A refusal waits until the rest is done.
    """
    batch = own_assignments(membership).filter(
        method=Method.BATCH, state__in=[State.OPEN, State.EXPIRED], pk__in=listed
    )
    held, now, refusals = list(batch.order_by("item_id")), timezone.now(), []
    unticked = own_assignments(membership).filter(skip_reason=UNTICKED)
    kept_out = set(unticked.filter(item__in=batch.values("item")).values_list("item", flat=True))
    confirmed = [each for each in held if each.pk in ticked and each.item_id not in kept_out]
    for assignment in confirmed:
        answers = {task: assignment.shown[task]["answer"] for task in assignment.tasks}
        seconds = (now - assignment.opened_at).total_seconds() / len(held)
        try:
            submit(assignment, answers, by=membership, seconds=seconds)
        except Refusal as refusal:
            refusals.append(refusal)
    batch.update(skip_reason=UNTICKED)
    release(batch)
    if refusals:
        raise refusals[0]
    return len(confirmed)


def tally(membership: Membership, listed: Collection[int], ticked: Collection[int]) -> Tally:
    """Read from the records, so that a batch that is sent twice is told the same twice."""
    done = own_assignments(membership).filter(pk__in=listed, method=Method.BATCH, state=State.DONE)
    stored = set(done.values_list("pk", flat=True))
    surplus = done.filter(pk__in=ticked, annotations__is_surplus=True).values("pk").distinct()
    return Tally(len(stored & set(ticked)), surplus.count(), len(stored ^ set(ticked)))


def put_back(membership: Membership) -> None:
    """Return the batch in hand to the pool."""
    release(_in_hand(membership))


def confidence_of(assignment: Assignment) -> float:
    return min(shown["confidence"] for shown in assignment.shown.values())


def is_backed(assignment: Assignment) -> bool:
    return all(shown.get("calibrated") for shown in assignment.shown.values())


def _leading_tasks(project: Project) -> list[Task]:
    """Those by whose answer arguments are grouped: the concept, or else the first choice."""
    choices = [task for task in tasks_in_use(project) if task.is_categorical]
    return [task for task in choices if task.names_concept] or choices[:1]


def _further_tasks(project: Project) -> list[Task]:
    leading = {task.name for task in _leading_tasks(project)}
    return [t for t in tasks_in_use(project) if t.is_categorical and t.name not in leading]


def _confident(membership: Membership, least: float) -> QuerySet[Suggestion]:
    items = available_to(membership).filter(is_blind=False)
    return _sure_among(items, membership, least)


def _sure_among(
    items: QuerySet[Item], membership: Membership, least: float
) -> QuerySet[Suggestion]:
    """A batch confirms all of an item's tasks, so each must have a confident suggestion."""
    leading = [task.name for task in _leading_tasks(membership.project)]
    unticked = Assignment.objects.filter(
        item=OuterRef("pk"), person=membership.person_id, skip_reason=UNTICKED
    )
    written = [task.name for task in tasks_in_use(membership.project) if not task.is_categorical]
    says_nothing = Q(category__in=[NO_CONCEPT, BLANK]) | Q(task__in=written)
    sure = Suggestion.objects.filter(
        Q(model_version__is_calibrated=True, confidence__gte=least) | Q(says_nothing, confidence=1)
    )
    items = items.filter(~Exists(unticked))
    for task in set(membership.project.tasks) - set(leading):
        items = items.filter(Exists(sure.filter(item=OuterRef("pk"), task=task)))
    found = sure.filter(item__in=items, task__in=leading)
    return found if may_confirm(membership) else found.none()


def _in_hand(membership: Membership) -> QuerySet[Assignment]:
    return own_assignments(membership).filter(method=Method.BATCH, state=State.OPEN)


def _suggests(assignment: Assignment, category: str, project: Project) -> bool:
    if not assignment.tasks or set(assignment.tasks) != assignment.shown.keys():
        return False
    return _category_of(assignment, project) == category


def _category_of(assignment: Assignment, project: Project) -> str:
    task = assignment.tasks[0]
    return tasks_of(project)[task].category(assignment.shown[task]["answer"])


def _take(membership: Membership, item_id: int, category: str) -> Assignment | None:
    # Another tab of theirs may have been quicker, or a retraining may have changed the suggestion.
    with suppress(IntegrityError), transaction.atomic():
        item = lock_item(item_id, membership.project)
        if not available_to(membership).filter(pk=item_id).exists():
            return None
        assignment = take_seat(item, membership.person, method=Method.BATCH)
        if assignment and (assignment.draft or not _suggests(assignment, category, item.project)):
            transaction.set_rollback(True)
            return None
        return assignment
    return None


def _hide_check(membership: Membership, beside: Assignment) -> bool:
    """Add a gold item with the same suggestion, however unsure: the wrong ones are the test.

    It borrows its neighbour's confidence, or it would stand out.
    """
    category = _category_of(beside, membership.project)
    held = Assignment.objects.filter(item=OuterRef("pk"), person=membership.person_id)
    gold = unseen_gold(membership).filter(~Exists(held.filter(draft__isnull=False)))
    alike = _sure_among(gold, membership, least=0).filter(category=category)
    with suppress(IntegrityError), transaction.atomic():
        for suggestion in alike.select_related("item").order_by("?")[:1]:
            check = as_hidden_check(suggestion.item, membership, method=Method.BATCH)
            if not _suggests(check, category, membership.project):
                transaction.set_rollback(True)
                return False
            for shown in check.shown.values():
                shown["confidence"] = confidence_of(beside)
            check.save(update_fields=["shown"])
            return True
    return False
