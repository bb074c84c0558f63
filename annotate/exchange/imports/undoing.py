"""Taking an import back, and clearing away what an unfinished or undone one left."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.models import Concept, Import, Item, Membership, Project, Topic
from annotate.corpus.signals import concepts_changed, items_added
from annotate.errors import Refusal
from annotate.exchange.imports import bulk
from annotate.exchange.imports.planning import CHUNK, chunks
from annotate.exchange.imports.settling import lock_items, settle_now_or_later
from annotate.exchange.layouts import to_json
from annotate.exchange.wording import _
from annotate.jobs.models import Job
from annotate.labels.models import (
    Annotation,
    AnnotationRevision,
    Assignment,
    FinalLabel,
    FinalLabelRevision,
    Suggestion,
)

State = Import.State


def import_key(project_id: int) -> str:
    """Jobs that write a project's imports share this key, so that they take turns."""
    return f"import:{project_id}"


def work_at_stake(source: Import) -> int:
    """How many answers and decisions on the import's items came from elsewhere."""
    others = Annotation.objects.filter(item__source=source).exclude(source=source)
    decided = FinalLabel.objects.filter(item__source=source).exclude(source=source)
    return others.count() + decided.exclude(origin__in=FinalLabel.DERIVED).count()


@transaction.atomic
def withdraw(source: Import, *, discard_work: bool) -> Job | None:
    """Hide the import's items and take its labels off the others, all at once."""
    project = source.project
    running = Job.objects.filter(state=Job.State.RUNNING, lease_expires_at__gt=timezone.now())
    if running.filter(key=import_key(project.pk)).exists():
        raise Refusal(_("An import is running. Undo this one when it has ended."))
    if not Import.objects.filter(pk=source.pk, state=State.PUBLISHED).update(state=State.UNDONE):
        raise Refusal(_("Only a finished import can be undone."))
    if not discard_work and (count := work_at_stake(source)):
        raise Refusal(
            _(
                "Undoing this import would also delete {n:,} labels that were added to its items "
                "since. Confirm that you want that (--discard-work).",
                n=count,
            )
        )
    Assignment.objects.filter(item__source=source, state=Assignment.State.OPEN).update(
        state=Assignment.State.EXPIRED
    )
    made = source.report.get("made", {})
    changed = set(made.get("gold", ()))
    for model in (FinalLabel, Annotation):
        added = model.objects.filter(source=source).exclude(item__source=source)
        changed.update(added.values_list("item", flat=True))
    for ids in chunks(sorted(changed)):
        lock_items(ids)
        _remove_labels(source, ids)
    for ids in chunks(made.get("gold", ())):
        Item.objects.filter(pk__in=ids).update(is_gold=False)
    _remove_columns(source, made.get("columns", []))
    settling = settle_now_or_later(project, sorted(changed))
    items_added.send(Item, project=project)
    return settling


def _remove_labels(source: Import, item_ids: list[int]) -> None:
    FinalLabel.objects.filter(source=source, item__in=item_ids).delete()
    annotations = Annotation.objects.filter(source=source, item__in=item_ids)
    assignments = Assignment.objects.filter(
        pk__in=set(annotations.values_list("assignment", flat=True))
    )
    annotations.delete()
    # What was derived from these alone goes with them, and leaves no revision behind.
    answered = Annotation.objects.filter(item=OuterRef("item"), task=OuterRef("task"))
    derived = FinalLabel.objects.filter(item__in=item_ids, origin__in=FinalLabel.DERIVED)
    derived.filter(~Exists(answered)).delete()
    assignments.filter(annotations=None).delete()
    for assignment in assignments.prefetch_related("annotations"):
        assignment.tasks = [annotation.task for annotation in assignment.annotations.all()]
        assignment.save(update_fields=["tasks"])


def _remove_columns(source: Import, names: list[str]) -> None:
    if not names:
        return
    earlier = Item.objects.filter(
        project=source.project, source__published_at__lt=source.published_at
    )
    rows = [
        (to_json({name: value for name, value in extra.items() if name not in names}), pk)
        for pk, extra in earlier.values_list("pk", "extra").iterator()
        if any(name in extra for name in names)
    ]
    bulk.set_extras(rows)


def mark_abandoned(imports: QuerySet[Import]) -> None:
    """Fail the imports whose job ended without them: it was killed or cancelled."""
    abandoned = imports.filter(state=State.STAGING).exclude(job__state__in=Job.ACTIVE)
    if abandoned.exists():
        abandoned.update(state=State.FAILED)


def with_leftovers(imports: QuerySet[Import]) -> QuerySet[Import]:
    has_items = Exists(Item.objects.filter(source=OuterRef("pk")))
    ended = imports.filter(state__in=[State.FAILED, State.UNDONE])
    return ended.filter(Q(has_items) | Q(report__has_key="made"))


def clear_leftovers(project: Project, check: Callable[[], None]) -> None:
    """Only a job that holds the project's import key may call this."""
    mark_abandoned(project.imports.all())
    for source in with_leftovers(project.imports.all()).order_by("-pk"):
        clear(source, check)


def clear(source: Import, check: Callable[[], None]) -> None:
    """Delete an unseen import's items, then the names that it made and nothing else uses."""
    items = Item.objects.filter(source=source).order_by("pk")
    while ids := list(items.values_list("pk", flat=True)[: CHUNK // 2]):
        with transaction.atomic():
            check()
            Item.objects.filter(pk__in=ids).only("pk").delete()
    source.refresh_from_db()
    if made := source.report.pop("made", None):
        with transaction.atomic():
            check()
            _remove_names(source.project, made, was_seen=source.state == State.UNDONE)
            source.save(update_fields=["report"])


def _remove_names(project: Project, made: dict[str, list[int]], *, was_seen: bool) -> None:
    if concepts := set(made.get("concepts", ())):
        for model in (FinalLabel, Annotation):
            used = model.objects.filter(item__project=project).values_list("category", flat=True)
            concepts -= {int(category) for category in used.distinct() if category.isdigit()}
        concepts -= set(project.concepts.values_list("merged_into", flat=True))
    if concepts and was_seen:
        concepts -= _named_in_history(project)
    unused = Concept.objects.filter(pk__in=concepts)
    if project.has_concept_list:  # A list that came since may have taken them over.
        unused = unused.filter(is_retired=True)
    changed, _by_model = unused.delete()
    if changed and was_seen:
        _forget_suggestions(project)
    for topic in Topic.objects.filter(pk__in=made.get("topics", ()), concepts=None):
        if not Item.objects.filter(project=project, topic=topic).exists():
            topic.delete()
    for person in User.objects.filter(pk__in=made.get("people", ()), is_imported=True):
        if not Assignment.objects.filter(project=project, person=person).exists():
            Membership.objects.filter(person=person).delete()
            person.delete()
    if changed:
        concepts_changed.send(Concept, project=project)


def _named_in_history(project: Project) -> set[int]:
    """The concepts in replaced answers, and in suggestions that people were shown."""
    answers = [
        *FinalLabelRevision.objects.filter(item__project=project).values_list("answer", flat=True),
        *AnnotationRevision.objects.filter(annotation__item__project=project).values_list(
            "answer", flat=True
        ),
    ]
    named = {answer.get("concept") for answer in answers}
    opened = Assignment.objects.filter(project=project).exclude(shown={})
    for shown in opened.values_list("shown", flat=True).iterator():
        for suggestion in shown.values():
            named.update(c.get("concept") for c in (suggestion["answer"], *suggestion["ranking"]))
    return named


def _forget_suggestions(project: Project) -> None:
    """They may rank a concept that is gone. The signal that follows has them made again."""
    Suggestion.objects.filter(item__project=project, task__in=["concept", "open_concept"]).delete()
