"""What a manager does with proposals: rename, merge, drop, restore and accept them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotate.corpus.concepts import listed_or_added, tidy_name
from annotate.corpus.models import Concept, Project
from annotate.errors import Refusal
from annotate.labels.locks import take_turn
from annotate.learning.codebook.scope import owner_of
from annotate.learning.models import DraftConcept
from annotate.learning.project_jobs import request_suggestions

State = DraftConcept.State
_WORDS, _TYPICAL = 8, 5


def held(project: Project, ids: Collection[int], state: str = State.OPEN) -> list[DraftConcept]:
    """These proposals, largest first. Nobody else changes them until the transaction ends."""
    take_turn(project.pk)
    drafts = list(project.draft_concepts.filter(pk__in=ids, state=state).order_by("pk"))
    if len(drafts) < len(set(ids)):
        raise Refusal(_("Some of these proposals were accepted, dropped or replaced meanwhile."))
    return sorted(drafts, key=lambda draft: -draft.size)


@transaction.atomic
def rename(project: Project, draft_id: int, name: str) -> None:
    (draft,) = held(project, [draft_id])
    draft.name, draft.is_named, draft.is_edited = tidy_name(name), True, True
    draft.save(update_fields=["name", "is_named", "is_edited"])


@transaction.atomic
def merge(project: Project, ids: Collection[int]) -> DraftConcept:
    """Into the largest, under a name that a manager gave if there is one."""
    drafts = held(project, ids)
    if len(drafts) < 2 or len({owner_of(draft.topic) for draft in drafts}) > 1:
        raise Refusal(_("Choose two or more proposals of the same topic."))
    merged, named = drafts[0], max(drafts, key=lambda draft: draft.is_named)
    merged.name, merged.is_named, merged.is_edited = named.name, named.is_named, True
    merged.is_model_named = named.is_model_named
    merged.words = _in_turns(draft.words for draft in drafts)[:_WORDS]
    merged.typical = _in_turns(draft.typical for draft in drafts)[:_TYPICAL]
    merged.members = sorted({pk for draft in drafts for pk in draft.members})
    merged.save()
    project.draft_concepts.filter(pk__in=ids).exclude(pk=merged.pk).delete()
    return merged


def _in_turns(lists: Iterable[Sequence[Any]]) -> list[Any]:
    return [each for each in dict.fromkeys(chain(*zip_longest(*lists))) if each is not None]


@transaction.atomic
def drop(project: Project, ids: Collection[int]) -> None:
    """Their answers are left out of later proposals, until they are restored."""
    held(project, ids)
    project.draft_concepts.filter(pk__in=ids).update(state=State.DROPPED)


@transaction.atomic
def restore(project: Project, ids: Collection[int]) -> None:
    held(project, ids, State.DROPPED)
    project.draft_concepts.filter(pk__in=ids).update(state=State.OPEN, is_edited=True)


@transaction.atomic
def accept(project: Project, ids: Collection[int]) -> list[Concept]:
    """All or none. One with the name of a listed concept joins that. No item is labelled."""
    concepts = []
    for draft in held(project, ids):
        draft.concept = listed_or_added(project, draft.topic, draft.name, draft.definition)
        draft.state = State.ACCEPTED
        draft.save(update_fields=["concept", "state"])
        concepts.append(draft.concept)
    request_suggestions(project)
    return list(dict.fromkeys(concepts))
