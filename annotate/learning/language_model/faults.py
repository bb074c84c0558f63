"""Why the language model gave no answer. No reason quotes the server, which may echo its key."""

from django.utils.translation import gettext_lazy as _

from annotate.errors import Refusal

REASONS = {
    "unreachable": _("The language model’s server could not be reached."),
    "silent": _("The language model did not answer in time."),
    "key": _("The language model’s server refused the key."),
    "address": _("The language model’s server does not know this address or model."),
    "rate": _("The language model’s server limits requests, and the limit was reached."),
    "server": _("The language model’s server failed."),
    "protocol": _("The language model’s server does not answer in the chat protocol."),
    "budget": _("This project has spent its requests to the language model for today."),
    "total_budget": _("The requests that the operator allows for today are spent."),
    "rejected": _("The language model’s server rejected a request."),
    "declined": _("The language model declined to answer."),
    "cut_off": _("The language model’s reply was cut off."),
    "nonsense": _("The language model’s reply was not a valid answer."),
    "misquoted": _("Nothing that the language model quoted is in the text."),
    "borrowed": _("The language model’s reply had words from another person’s text."),
}
# After one of these, the next text may well be answered.
_OF_ONE_TEXT = {"rejected", "declined", "cut_off", "nonsense", "misquoted", "borrowed"}


def explain(code: str, detail: str) -> str:
    return f"{REASONS[code]} ({detail})" if detail else str(REASONS[code])


class Fault(Refusal):
    def __init__(self, code: str, detail: str = "", *, seconds_to_wait: float = 0) -> None:
        super().__init__(explain(code, detail))
        self.code, self.detail, self.seconds_to_wait = code, detail, seconds_to_wait
        self.is_of_one_text = code in _OF_ONE_TEXT


class Interrupted(Refusal):
    """Nothing may be sent for now. The work goes on later from where it stopped."""
