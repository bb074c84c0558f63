"""Dropping what the language model made from a text that is being erased or masked."""

from collections.abc import Sequence

from annotate.corpus.models import Item, Project
from annotate.learning.models import LanguageModelReply


def forget_replies(project: Project, items: Sequence[Item]) -> None:
    LanguageModelReply.objects.filter(item__in=items).delete()
    # A name may retell one of these answers in other words, which no search would find.
    gone = {item.pk for item in items}
    for draft in project.draft_concepts.filter(is_model_named=True, is_named=False):
        if not gone.isdisjoint(draft.members):
            draft.name_by_words()
            draft.save(update_fields=["name", "is_model_named"])
