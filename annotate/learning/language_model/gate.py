"""The one way out for a project's text: with consent, within the budget, and not while paused."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.corpus.models import Project
from annotate.learning.examples import count_erased, digest
from annotate.learning.language_model import budget, chat
from annotate.learning.language_model.faults import Fault, Interrupted, explain
from annotate.learning.models import LanguageModelUse

# Among a project's `purposes`, beside the names of tasks. No task can be called so.
NAMING = "naming proposed concepts"
_BAD_REPLIES_IN_A_ROW = 5
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_ASKED_PAUSE = 60, 60 * 60, 25 * 60 * 60


def server_mark() -> str:
    """What a manager agrees to. It is empty while the operator has named no language model."""
    return digest(settings.LLM_URL, settings.LLM_MODEL) if settings.LLM_URL else ""


def use_for(project: Project, purpose: str) -> LanguageModelUse | None:
    use = LanguageModelUse.objects.filter(project=project, server=server_mark()).first()
    return use if use and purpose in use.purposes else None


class Gate:
    """Make one before reading the texts that it is to send."""

    def __init__(self, project: Project, purpose: str) -> None:
        self._project, self._purpose, self._erased = project, purpose, count_erased(project)

    def check(self) -> LanguageModelUse:
        """Call it again before storing a reply, in a transaction that has the project's turn."""
        if not (use := use_for(self._project, self._purpose)):
            raise Interrupted(_("The language model is turned off for this."))
        if count_erased(self._project) != self._erased:
            raise Interrupted(_("A text was erased or masked meanwhile."))
        return use

    def ask(self, prompt: chat.Prompt) -> dict[str, Any]:
        if (use := self.check()).is_paused:
            raise Interrupted(explain(use.fault, use.fault_detail))
        budget.take_request(use)
        completion = chat.complete(prompt)
        budget.count_tokens(use, completion.tokens)
        return completion.as_object()

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """Around asking and checking one answer. Only a fault of that one text stays a `Fault`."""
        row = LanguageModelUse.objects.filter(project=self._project)
        try:
            yield
        except Fault as fault:
            _note(row, fault)
            if fault.is_of_one_text:
                raise
            raise Interrupted(str(fault)) from None
        row.filter(faults_in_a_row__gt=0).update(faults_in_a_row=0)


def _note(row: QuerySet[LanguageModelUse], fault: Fault) -> None:
    """Each further fault doubles the pause, unless the server says how long to wait."""
    now, in_a_row = timezone.now(), 1 + sum(row.values_list("faults_in_a_row", flat=True))
    fields = {"fault": fault.code, "fault_detail": fault.detail, "fault_at": now}
    doublings = in_a_row - (_BAD_REPLIES_IN_A_ROW if fault.is_of_one_text else 1)
    if doublings >= 0:
        usual = min(_FIRST_PAUSE * 2 ** min(doublings, 10), _LONGEST_PAUSE)
        seconds = min(fault.seconds_to_wait, _LONGEST_ASKED_PAUSE) or usual
        fields["paused_until"] = now + timedelta(seconds=seconds)
    row.update(faults_in_a_row=in_a_row, **fields)
