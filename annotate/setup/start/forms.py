from typing import Any

from django import forms
from django.conf import global_settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.names import fold
from annotate.scheme.presets import FROM_DATA, SCHEMES
from annotate.setup.forms import NewProjectForm
from annotate.setup.scheme_choice import FILE


class ProposedProjectForm(NewProjectForm):
    """The empty project's form, filled in as the provisional project stands."""

    def __init__(self, data: Any, files: Any, project: Project) -> None:
        initial = {name: getattr(project, name) for name in self.Meta.fields}
        super().__init__(data, files, initial={**initial, "scheme": _choice_of_scheme(project)})
        self.fields["language"] = forms.ChoiceField(
            label=_("Language of the texts"), choices=_languages(project.language)
        )
        if self.initial["scheme"] == FILE:
            self.present_scheme = project.scheme


def _choice_of_scheme(project: Project) -> str:
    if project.scheme_from_data:
        return FROM_DATA
    return next((name for name, preset in SCHEMES.items() if preset == project.scheme), FILE)


def _languages(present: str) -> list[tuple[str, str]]:
    """By their names in the page's language. The settings take any other code."""
    names = {present: present}
    for code, name in reversed(global_settings.LANGUAGES):
        names[code.partition("-")[0]] = gettext(name).capitalize()
    return sorted(names.items(), key=lambda pair: fold(pair[1]))
