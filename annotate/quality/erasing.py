"""Erasing an item that holds personal data.

Its row and its id stay, so that an import of the same file passes over it. So does the record of
who worked on it, for pay. Everything that could quote it goes.
"""

from django.db import connection, transaction
from django.utils import timezone

from annotate.accounts.models import User
from annotate.corpus.models import Item
from annotate.corpus.signals import item_erased
from annotate.labels.models import Assignment, Question
from annotate.labels.policy import lock_item, settle
from annotate.quality.correctness import wholly_correct
from annotate.quality.models import ItemEvent, Verdict

Inspection, State = Assignment.Inspection, Assignment.State


def erase_item(item: Item, *, by: User) -> None:
    with transaction.atomic():
        _on_sqlite("PRAGMA secure_delete=ON")
        item = lock_item(item.pk, item.project)
        if item.erased_at:
            return
        item_erased.send(Item, project=item.project, item=item)
        _erase_work(item)
        item.text = item.title = item.open_concept = ""
        item.paragraphs, item.extra = [], {}
        item.is_gold = item.is_reserved = False
        item.erased_at = timezone.now()
        item.save()
        settle(item)
        ItemEvent.objects.create(item=item, kind=ItemEvent.Kind.ERASED, person=by)
    # The write-ahead log still has the old pages.
    transaction.on_commit(lambda: _on_sqlite("PRAGMA wal_checkpoint(TRUNCATE)"), robust=True)


def same_text(item: Item) -> list[Item]:
    """Other items that hold the same words, and may need erasing too."""
    copies = Item.objects.of(item.project).filter(text=item.text).exclude(pk=item.pk)
    return list(copies.only("key")[:20]) if item.text.strip() else []


def _on_sqlite(statement: str) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(statement)


def _erase_work(item: Item) -> None:
    assignments = Assignment.objects.filter(item=item)
    # With no label left to match, only an approval keeps correct work payable.
    correct = list(wholly_correct(assignments).values_list("pk", flat=True))
    assignments.filter(pk__in=correct).update(inspection=Inspection.APPROVED)
    assignments.filter(inspection=Inspection.PENDING).update(inspection=Inspection.NONE)
    assignments.filter(state=State.OPEN).update(state=State.EXPIRED)
    assignments.update(shown={}, draft=None, skip_reason="")
    Verdict.objects.filter(assignment__item=item).update(reason="", corrections={})
    Question.objects.filter(assignment__item=item).delete()
    item.validation_entries.filter(scores__isnull=True).delete()
    for rows in (
        item.annotations,
        item.final_labels,
        item.final_label_revisions,
        item.suggestions,
        item.reservations,
        item.disputes,
    ):
        rows.all().delete()
