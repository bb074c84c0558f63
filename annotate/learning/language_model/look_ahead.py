"""The language model's suggestions for the next few items, in place of the current model's."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotate.corpus.models import Item, Project
from annotate.corpus.models.items import POOL_ORDERS
from annotate.labels.locks import lock_items
from annotate.labels.models import Assignment, FinalLabel, MachineLabel, Suggestion
from annotate.labels.tasks import tasks_of
from annotate.learning.language_model.faults import Interrupted
from annotate.learning.language_model.replies import Replies, replies_in, setup_of
from annotate.learning.language_model.standing import prompted_versions
from annotate.learning.models import LanguageModelUse
from annotate.learning.suggesters.contract import Proposal
from modelling.progress import Progress

# Those who share an item get the same suggestion, so one that was opened is left as it is.
_IS_OPENED = Exists(
    Assignment.objects.filter(
        item=OuterRef("pk"), state__in=[Assignment.State.OPEN, Assignment.State.DONE]
    ).exclude(method=Assignment.Method.IMPORT)
)


def pending(use: LanguageModelUse) -> list[tuple[int, str]]:
    """The items and tasks that lack its suggestion, in the order in which they will be opened."""
    project, tasks = use.project, tasks_of(use.project)
    leading = prompted_versions(project).filter(is_leading=True, task__in=project.tasks)
    if not (versions := list(leading)):
        return []
    places = {pk: place for place, pk in enumerate([*_head(use), *_hidden_checks(project)])}
    found = []
    for version in versions:
        task = tasks[version.task]
        of_item = {"item": OuterRef("pk"), "task": task.name}
        replied = replies_in(project).filter(setup=setup_of(project, task), **of_item)
        shown = Suggestion.objects.filter(model_version=version, **of_item)
        is_done = Q(Exists(replied), Exists(shown)) | Exists(replied.filter(proposal__isnull=True))
        decided = FinalLabel.objects.filter(**of_item).exclude(origin__in=FinalLabel.DERIVED)
        by_model = MachineLabel.objects.standing().filter(**of_item)
        is_asked = Q(is_gold=True) | Q(~Exists(decided), ~Exists(by_model))
        items = Item.objects.filter(task.applies, is_asked, ~is_done, pk__in=places)
        found += [(pk, task.name) for pk in items.values_list("pk", flat=True)]
    return sorted(found, key=lambda each: places[each[0]])


def _head(use: LanguageModelUse) -> list[int]:
    """Items that were given to someone wait in a queue of their own."""
    pool = Item.objects.of(use.project).in_pool().filter(~_IS_OPENED, is_blind=False)
    ids = pool.order_by(*POOL_ORDERS[use.project.queue_order]).values_list("pk", flat=True)
    return [pk for given in (True, False) for pk in ids.filter(is_reserved=given)[: use.look_ahead]]


def _hidden_checks(project: Project) -> list[int]:
    """They must look like other items, but may cost no more than those have. Half of the gold
    arguments keep the current model's suggestions, as the checks in batches need."""
    if not project.gold_share:
        return []
    others = Suggestion.objects.filter(
        model_version__in=prompted_versions(project), item__is_gold=False
    )
    gold = Item.objects.of(project).filter(is_gold=True).order_by("pk")
    ids = list(gold.values_list("pk", flat=True))[:: 1 if project.has_essays else 2]
    return ids[: others.values("item").distinct().count()] if ids else []


def suggest_ahead(use: LanguageModelUse, progress: Progress, must_yield: Callable[[], bool]) -> int:
    """Returns how many suggestions it made. Where it makes none, the current model's stays."""
    wanted, made, tasks = pending(use), 0, tasks_of(use.project)
    replies = {name: Replies(use.project, tasks[name]) for name in {name for _pk, name in wanted}}
    for number, (item_id, name) in enumerate(wanted):
        progress(number / len(wanted), "")
        if Item.objects.filter(_IS_OPENED, pk=item_id, is_gold=False).exists():
            continue
        if replies[name].is_outdated():
            break
        try:
            proposal = replies[name].to(item_id)
        except Interrupted:
            break
        made += bool(proposal and _show(replies[name], item_id, proposal))
        if must_yield():
            break
    return made


@transaction.atomic
def _show(replies: Replies, item_id: int, proposal: Proposal) -> bool:
    """Unless it was opened, erased or masked meanwhile, or the question has changed."""
    if not (locked := lock_items([item_id], replies.project)):
        return False
    project, task = locked[0].project, replies.task
    version = prompted_versions(project).filter(task=task.name, is_leading=True).first()
    if (
        version is None
        or replies.is_outdated()
        or not replies.stored.filter(item=item_id).exists()
        or Item.objects.filter(_IS_OPENED, pk=item_id, is_gold=False).exists()
    ):
        return False
    Suggestion.objects.filter(item=item_id, task=task.name).delete()
    Suggestion.objects.create(
        item_id=item_id,
        task=task.name,
        model_version=version,
        kind=Suggestion.Kind.PROMPTED,
        category=task.category(proposal.answer),
        **vars(proposal),
    )
    return True
