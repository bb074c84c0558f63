"""Flagging an item with a question for the managers."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotate.corpus.models import Membership
from annotate.errors import Refusal
from annotate.labels.models import Assignment, Question
from annotate.labels.policy import lock_item
from annotate.labels.tasks.base import a_phrase


@transaction.atomic
def ask(assignment: Assignment, text: str) -> Question:
    """Asking the same again while it waits for an answer adds nothing."""
    text = a_phrase(text, "question")
    if not text:
        raise Refusal(_("Write your question first."))
    lock_item(assignment.item_id, assignment.project)
    return Question.objects.get_or_create(assignment=assignment, text=text, answered_at=None)[0]


def asked_by(membership: Membership) -> QuerySet[Question]:
    return Question.objects.filter(
        assignment__project=membership.project,
        assignment__person=membership.person_id,
        assignment__item__erased_at=None,
    ).order_by("-asked_at")
