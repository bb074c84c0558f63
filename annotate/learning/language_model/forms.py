from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.labels.tasks import tasks_of
from annotate.learning.language_model.gate import NAMING
from annotate.learning.language_model.standing import consent_mark
from annotate.learning.models import LanguageModelUse

_DAILY_REQUESTS = 500
_LOOK_AHEAD = {"arguments": 20, "essays": 3}


def _purposes(project: Project) -> dict[str, Any]:
    asked = {name: task.title for name, task in tasks_of(project).items() if name in project.tasks}
    return asked if project.has_essays else {**asked, NAMING: _("Naming proposed concepts")}


class ConsentForm(forms.Form):
    purposes = forms.MultipleChoiceField(label=_("Use it for"), widget=forms.CheckboxSelectMultiple)
    look_ahead = forms.IntegerField(
        label=_("Items ahead of the annotators"), min_value=1, max_value=200
    )
    daily_requests = forms.IntegerField()
    agrees = forms.BooleanField(label=_("These texts may be sent to this address"))
    server = forms.CharField(widget=forms.HiddenInput)
    consent = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, data: Any, project: Project, use: LanguageModelUse | None, server: str
    ) -> None:
        purposes, most = _purposes(project), settings.LLM_DAILY_REQUESTS
        initial = {
            "purposes": use.purposes if use else list(purposes),
            "look_ahead": use.look_ahead if use else _LOOK_AHEAD[project.kind],
            "daily_requests": min(use.daily_requests if use else _DAILY_REQUESTS, most),
            "agrees": bool(use),
            "server": server,
            "consent": consent_mark(use),
        }
        super().__init__(data, initial=initial)
        self.fields["purposes"].choices = purposes  # type: ignore[attr-defined]
        cost = _(
            "An item costs one for each question, and a long essay more. The operator allows "
            "%(most)d a day for all projects together."
        )
        self.fields["daily_requests"] = forms.IntegerField(
            label=_("Requests a day, at most"),
            min_value=1,
            max_value=most,
            help_text=cost % {"most": most},
        )
