"""Choosing a whole scheme, for a new project or in place of the present one."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from annotate.scheme.definitions import LARGEST_FILE, InvalidScheme, read_scheme
from annotate.scheme.presets import FROM_DATA, SCHEME_TITLES, SCHEMES
from annotate.scheme.schemes import Scheme
from annotate.wording import translated

FILE = "file"


def _described(title: object, detail: object) -> str:
    return format_html('{} <span class="muted">{}</span>', title, detail)


def presets() -> list[tuple[str, str]]:
    return [
        (name, _described(translated(SCHEME_TITLES[name]), ", ".join(map(str, each.components))))
        for name, each in SCHEMES.items()
    ]


def first_schemes() -> list[tuple[str, str]]:
    from_data = _described(_("My own"), _("Add the types yourself, or let your files bring them"))
    from_file = _described(_("From a scheme file"), _("As another project downloads it"))
    return [*presets(), (FROM_DATA, from_data), (FILE, from_file)]


class SchemeFileField(forms.FileField):
    widget = forms.FileInput({"accept": ".json,application/json"})

    def clean(self, data: Any, initial: Any = None) -> Scheme | None:
        file: UploadedFile | None = super().clean(data, initial)
        try:
            return read_scheme(file.read(LARGEST_FILE + 1)) if file else None
        except InvalidScheme as error:
            raise forms.ValidationError(f"{file}: {error}") from None


class ReplacementForm(forms.Form):
    preset = forms.ChoiceField(
        label=_("A preset"), choices=presets, widget=forms.RadioSelect, required=False
    )
    file = SchemeFileField(label=_("Or a scheme file"), required=False)

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError(_("Choose a preset or a file."))

    @property
    def scheme(self) -> Scheme:
        return self.cleaned_data["file"] or SCHEMES[self.cleaned_data["preset"]]
