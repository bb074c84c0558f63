"""Precomputing suggestions, in the order in which the items will be opened."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotate.corpus.models import Item, Masking, Project
from annotate.corpus.models.items import POOL_ORDERS
from annotate.errors import Refusal
from annotate.jobs.pacing import in_short_transactions
from annotate.labels.models import Assignment, FinalLabel, MachineLabel, Suggestion
from annotate.learning.examples import TEXT_FIELDS, Text
from annotate.learning.models import ModelVersion
from annotate.learning.project_jobs import request_suggestions
from annotate.learning.suggesters.contract import Proposal
from annotate.learning.suggesters.registry import SUGGESTERS
from annotate.learning.suggestions.certainty import rank_by_certainty
from annotate.learning.suggestions.current import Suggesters
from annotate.learning.suggestions.effort import measure_effort
from annotate.scheme.concept_sets import concepts_in
from modelling.progress import Progress

# The first batch is small, so that work can start. Later ones grow while they stay quick.
_BATCH_SIZES = {"essays": (4, 64), "arguments": (250, 8000)}
_SECONDS_A_BATCH = 3


def suggest(
    suggesters: Suggesters, progress: Progress, should_pause: Callable[[], bool] = lambda: False
) -> tuple[int, bool]:
    """Make the missing and stale suggestions. Returns how many, and whether it got to the end.

    A task whose model fails does not hold up the others: its error is raised at the end.
    """
    project = suggesters.project
    wanted = _in_queue_order(project)
    conditions, failures = {}, []
    for task, scoring in suggesters.scorings.items():
        if task in project.tasks and scoring.can_suggest():
            try:
                version = _brought_up_to_date(suggesters, task)
            except Refusal as failure:
                failures.append(str(failure))
                continue
            if version.is_withdrawn:
                _withdraw(project, task)
            else:
                conditions[task] = _lacks_suggestion(suggesters, version)
    any_task = reduce(or_, conditions.values(), Q(pk__in=[]))
    pending = list(wanted.filter(any_task).values_list("pk", flat=True))
    total, left = max(wanted.count(), len(pending)), len(pending)
    made = 0

    def report(share: float = 0, message: str = "") -> None:
        done = _("%(done)d of %(total)d items") % {"done": total - left, "total": total}
        progress(1 - left / total, message or done)

    suggesters.progress = report
    for ids in _batches(project, pending):
        for task, condition in list(conditions.items()):
            report()
            try:
                made += _suggest_for(suggesters, task, wanted.filter(condition, pk__in=ids))
            except Refusal as failure:
                failures.append(str(failure))
                del conditions[task]
        left -= len(ids)
        if left and should_pause():
            break
    else:
        rank_by_certainty(project)
    if failures:
        raise Refusal("\n".join(dict.fromkeys(failures)))
    return made, not left


def follow_queues() -> None:
    """Ask for more suggestions where annotators are nearing the end of a limited look-ahead."""
    limited = [r for of_type in SUGGESTERS.values() for r, s in of_type.items() if s.look_ahead]
    for version in ModelVersion.objects.filter(is_current=True, recipe__in=limited):
        project = version.project
        lacking = _lacks_suggestion(Suggesters(project, stores=False), version)
        is_wanted = version.task in project.tasks and not version.is_withdrawn
        if is_wanted and _in_queue_order(project).filter(lacking).exists():
            request_suggestions(project)


def _in_queue_order(project: Project) -> QuerySet[Item]:
    wanted = Item.objects.of(project).filter(Q(status=Item.Status.OPEN) | Q(is_gold=True))
    return wanted.order_by("-is_gold", "-is_reserved", *POOL_ORDERS[project.queue_order])


def _brought_up_to_date(suggesters: Suggesters, task: str) -> ModelVersion:
    version, context = suggesters.version(task), suggesters.context(task)
    has_changed, effort = version.context not in ("", context), version.effort
    measure_effort(suggesters, task, afresh=has_changed)
    if has_changed:
        version.stale_up_to = Suggestion.objects.aggregate(last=Max("pk"))["last"] or 0
    if (version.context, effort) != (context, version.effort):
        version.context = context
        version.save(update_fields=["context", "stale_up_to", "effort"])
    return version


def _withdraw(project: Project, task: str) -> None:
    """Whoever has an item open keeps the copy that they were shown."""
    made = Suggestion.objects.filter(
        item__project=project, task=task, model_version__is_leading=False
    )

    def delete(ids: Sequence[int]) -> None:
        made.filter(pk__in=ids).delete()

    in_short_transactions(list(made.values_list("pk", flat=True)), delete)


def _lacks_suggestion(suggesters: Suggesters, version: ModelVersion) -> Q:
    task = version.task
    existing = Suggestion.objects.filter(item=OuterRef("pk"), task=task)
    leading = ModelVersion.objects.filter(project=version.project_id, is_leading=True)
    own = existing.filter(model_version__in=[version.pk, *leading.values_list("pk", flat=True)])
    fresh = Exists(own.filter(pk__gt=version.stale_up_to))
    # Those who share an item get the same model's suggestion, whenever each of them opens it.
    opened = Assignment.objects.filter(
        item=OuterRef("pk"), state__in=[Assignment.State.OPEN, Assignment.State.DONE]
    ).exclude(method=Assignment.Method.IMPORT)
    kept = Q(Exists(opened), Exists(existing.exclude(model_version=version)), is_gold=False)
    decided = FinalLabel.objects.filter(item=OuterRef("pk"), task=task).exclude(
        origin__in=FinalLabel.DERIVED
    )
    is_asked = suggesters.tasks[task].applies & (Q(is_gold=True) | ~Q(Exists(decided)))
    by_model = MachineLabel.objects.standing().filter(item=OuterRef("pk"), task=task)
    is_asked &= ~Q(Exists(by_model))
    if limit := suggesters.in_use(task).look_ahead:
        queue = _in_queue_order(suggesters.project).filter(
            is_asked, is_gold=False, open_seats__gt=0
        )
        is_asked &= Q(is_gold=True) | Q(pk__in=list(queue.values_list("pk", flat=True)[:limit]))
    return is_asked & ~fresh & ~kept


def _batches(project: Project, ids: Sequence[int]) -> Iterator[Sequence[int]]:
    (size, largest), start = _BATCH_SIZES[project.kind], 0
    while start < len(ids):
        began = time.monotonic()
        yield ids[start : start + size]
        start += size
        if time.monotonic() - began < _SECONDS_A_BATCH:
            size = min(2 * size, largest)


def _suggest_for(suggesters: Suggesters, task: str, items: QuerySet[Item]) -> int:
    maskings = Masking.objects.filter(project=suggesters.project)
    last_masking = maskings.aggregate(last=Max("pk"))["last"] or 0
    rows = list(items.order_by().values_list("pk", *TEXT_FIELDS))
    if not rows:
        return 0
    proposals = suggesters[task].propose([Text.from_row(row[1:]) for row in rows])
    version_id, kind = suggesters.version(task).pk, suggesters.kind(task)
    made = 0

    def write(chunk: Sequence[tuple[int, Proposal | None]]) -> None:
        nonlocal made
        # While the model was reading, an item may have been erased, masked or its import
        # undone, or a concept merged. The job that follows makes what is left out here.
        alive = Item.objects.filter(pk__in=dict(chunk), erased_at=None).order_by("pk")
        ids = set(alive.select_for_update(no_key=True).values_list("pk", flat=True))
        ids -= set(maskings.filter(pk__gt=last_masking).values_list("item", flat=True))
        gone = suggesters.project.concepts.exclude(merged_into=None)
        merged = set(
            gone.values_list("pk", flat=True) if suggesters.tasks[task].names_concept else ()
        )
        suggestions = [
            Suggestion(
                item_id=item_id,
                task=task,
                model_version_id=version_id,
                kind=kind,
                category=suggesters.tasks[task].category(found.answer),
                **vars(found),
            )
            for item_id, found in chunk
            if found and item_id in ids
            if all(merged.isdisjoint(concepts_in(each)) for each in (found.answer, *found.ranking))
        ]
        Suggestion.objects.filter(item__in=ids, task=task).delete()
        made += len(Suggestion.objects.bulk_create(suggestions))

    in_short_transactions(list(zip((row[0] for row in rows), proposals, strict=True)), write)
    return made
