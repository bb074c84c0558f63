"""Taking out of the proposals what came from an erased or masked item, or from an undone import."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from annotate.corpus.models import Concept, Import, Item, Project
from annotate.formats.writing import UNSPACED
from annotate.labels.locks import take_turn
from annotate.learning.models import ConceptRequest, DraftConcept
from annotate.names import fold
from annotate.personal_data.passages import Passage

_AT_ONCE = 500


def forget_item(item: Item) -> None:
    """In the erasing transaction, while the text is still there."""
    ConceptRequest.objects.filter(assignment__item=item).delete()
    text = _plain(item.text)
    for draft in item.project.draft_concepts.all():
        # After a split or a merge, words may come from an answer that is no member.
        quoted = {phrase for phrase in _phrases(draft) if _has(text, phrase)}
        if quoted or item.pk in draft.members:
            _forget(draft, {item.pk}, quoted)


def forget_masked(project: Project, items: Sequence[Item], passage: Passage) -> None:
    """In the masking transaction, while the texts still have the passage."""
    texts = {item.pk: (_plain(item.text), _plain(passage.mask(item.text))) for item in items}

    def is_lost(phrase: str, item_id: int) -> bool:
        before, after = texts[item_id]
        return _has(before, phrase) and not _has(after, phrase)

    for request in project.concept_requests.filter(assignment__item__in=items):
        if any(is_lost(word, request.assignment.item_id) for word in _plain(request.name).split()):
            request.delete()
    for draft in project.draft_concepts.all():
        if lost := {each for each in _phrases(draft) if any(is_lost(each, pk) for pk in texts)}:
            _forget(draft, (), lost, passage.mask)


def forget_passage(project: Project, passage: Passage) -> None:
    """From the names that people typed, which may quote any item."""
    for request in project.concept_requests.all():
        if passage.is_in(request.name):
            request.delete()
    for pk, name in project.draft_concepts.values_list("pk", "name"):
        if passage.is_in(name):
            project.draft_concepts.filter(pk=pk).update(name=passage.mask(name))


def forget_import(source: Import) -> None:
    take_turn(source.project_id)
    drafts = list(source.project.draft_concepts.all())
    gone = set(source.items.values_list("pk", flat=True)) if drafts else set()
    for draft in drafts:
        if not gone.isdisjoint(draft.members):
            _forget(draft, gone, set(map(_plain, draft.words)))


def _forget(
    draft: DraftConcept, gone: Collection[int], suspects: set[str], mask: Callable[[str], str] = str
) -> None:
    """Of the suspect words and phrases, those that a remaining member has stay."""
    generated = Concept.objects.filter(pk=draft.concept_id or 0, description=draft.definition)
    draft.members = [pk for pk in draft.members if pk not in gone]
    draft.typical = [pk for pk in draft.typical if pk not in gone] or draft.members[:1]
    for text in map(_plain, map(mask, _texts(draft))):
        if not (suspects := {phrase for phrase in suspects if not _has(text, phrase)}):
            break
    draft.words = [word for word in draft.words if _plain(word) not in suspects]
    if any(_has(_plain(draft.name), phrase) for phrase in suspects):
        draft.name_by_words()
    generated.update(description=draft.definition)
    if draft.members:
        draft.save()
    else:
        draft.delete()


def _texts(draft: DraftConcept) -> Iterator[str]:
    for start in range(0, len(draft.members), _AT_ONCE):
        items = Item.objects.filter(pk__in=draft.members[start : start + _AT_ONCE])
        yield from items.values_list("text", flat=True)


def _phrases(draft: DraftConcept) -> set[str]:
    name = _plain(draft.name)
    return {name, *name.split(), *map(_plain, draft.words)} - {""}


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _has(text: str, phrase: str) -> bool:
    return (phrase if UNSPACED.search(phrase) else f" {phrase} ") in f" {text} "
