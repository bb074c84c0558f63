import json
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from annotate.errors import Refusal
from annotate.labelling.drafts import Edit

LONGEST_SECONDS = 10**7


class EditForm(forms.Form):
    """What the labelling page sends beside the answers."""

    seconds = forms.FloatField(required=False, min_value=0, max_value=LONGEST_SECONDS)
    revision = forms.IntegerField(required=False, min_value=0)
    tab = forms.RegexField(r"^[\w-]{1,40}\Z", required=False)
    step = forms.IntegerField(required=False, min_value=0, max_value=2**31)


def read_edit(data: QueryDict) -> Edit:
    form = EditForm(data)
    if not form.is_valid():
        faults = (f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise Refusal(" ".join(faults))
    given: dict[str, Any] = {k: v for k, v in form.cleaned_data.items() if v is not None}
    try:
        return Edit(json.loads(data.get("answers", "")), **given)
    except (ValueError, RecursionError) as error:
        raise Refusal(_("The answers are not valid JSON.")) from error
