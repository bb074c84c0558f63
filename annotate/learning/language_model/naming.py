"""Names for the concepts that were proposed from the answers."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet

from annotate.corpus.models import Project, Topic
from annotate.labels.locks import take_turn
from annotate.learning.codebook.overview import typical_answers
from annotate.learning.codebook.scope import drafts_in
from annotate.learning.language_model.faults import Fault
from annotate.learning.language_model.gate import NAMING, Gate
from annotate.learning.language_model.prompts import TEXT, object_of, prompt_for, room_for_a_part
from annotate.learning.models import DraftConcept
from annotate.names import fold
from modelling.progress import Progress

_LONGEST_NAME = 80
_QUESTION = (
    "These answers to a survey say much the same. Name the concept that they share, in two to six "
    'words of their own language. Name no person. Reply {"name": the name}.'
)


def unnamed(project: Project, topic: Topic | None) -> QuerySet[DraftConcept]:
    """A name that a manager typed is never replaced."""
    drafts = drafts_in(project, topic).filter(state=DraftConcept.State.OPEN)
    return drafts.filter(is_named=False, is_model_named=False).order_by("pk")


def name_concepts(
    project: Project,
    topic: Topic | None,
    after: int,
    progress: Progress,
    must_yield: Callable[[], bool],
) -> int | None:
    """Those with an id above `after`. Returns the last id, if it stopped to let other work by."""
    ids = list(unnamed(project, topic).filter(pk__gt=after).values_list("pk", flat=True))
    for number, pk in enumerate(ids):
        progress(number / len(ids), "")
        _name(project, topic, pk)
        if must_yield() and pk != ids[-1]:
            return pk
    return None


def _name(project: Project, topic: Topic | None, draft_id: int) -> None:
    gate, row = Gate(project, NAMING), unnamed(project, topic).filter(pk=draft_id)
    if not (draft := row.first()):
        return
    typical = typical_answers(project, [draft])[draft.pk]
    answers = [item.text[: room_for_a_part() // len(typical)] for item in typical]
    now = {"topic": topic.name if topic else "", "key_words": draft.words, "answers": answers}
    try:
        with gate.noting_faults():
            reply = gate.ask(prompt_for(project, _QUESTION, now, (), object_of(name=TEXT)))
            name = _checked(reply.get("name"))
    except Fault:
        return
    with transaction.atomic():
        take_turn(project.pk)
        gate.check()
        # Two proposals with one name would become one concept when they are accepted.
        others = drafts_in(project, topic).exclude(pk=draft_id).values_list("name", flat=True)
        if fold(name) not in map(fold, others):
            row.filter(typical=draft.typical).update(name=name, is_model_named=True)


def _checked(said: object) -> str:
    name = " ".join(said.split()).strip(' ."“”') if isinstance(said, str) else ""
    if len(name) > _LONGEST_NAME or not (name.isprintable() and any(map(str.isalpha, name))):
        raise Fault("nonsense")
    return name
