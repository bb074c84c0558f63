from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Item, Project
from annotate.exchange.exports.service import ExportOptions
from annotate.exchange.kept_columns import kept_columns
from annotate.formats.writer import FORMATS, formats_for


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    uploads = forms.Field(label=_("Files"), widget=SeveralFiles)
    splits = forms.FileField(
        label=_("Splits (optional)"),
        required=False,
        help_text=_(
            "A table of ids, each with train (to learn from), dev (to choose between models) "
            "or test (to score the chosen one)."
        ),
    )


class ConceptListForm(forms.Form):
    file = forms.FileField(
        label=_("Concept list"),
        help_text=_("CSV or Excel, with a concept column and, if you like, topic and description."),
    )


class ExportForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"))
    labels = forms.ChoiceField(
        label=_("Labels"),
        required=False,
        choices=[("final", _("Final labels")), ("annotations", _("Everyone's annotations"))],
    )
    split = forms.ChoiceField(
        label=_("Split"), required=False, choices=[("", _("All")), *Item.SPLITS_EXPLAINED.items()]
    )
    column = forms.ChoiceField(label=_("Only where the column"), required=False)
    value = forms.CharField(label=_("has the value"), required=False)
    only_labelled = forms.BooleanField(label=_("Leave out items with no label"), required=False)
    with_machine_labels = forms.BooleanField(
        label=_("Add the machine labels, marked as such"), required=False
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        if not project.machine_runs.exists():
            del self.fields["with_machine_labels"]
        formats = [(name, FORMATS[name].title) for name in formats_for(project.kind)]
        self.fields["format"] = forms.ChoiceField(label=_("Format"), choices=formats)
        columns = [("", "–"), *((name, name) for name in kept_columns(project))]
        self.fields["column"].choices = columns  # type: ignore[attr-defined]
        if len(columns) == 1:
            del self.fields["column"], self.fields["value"]

    def options(self) -> ExportOptions:
        data = self.cleaned_data
        return ExportOptions(
            format=data["format"],
            labels=data["labels"] or "final",
            split=data["split"],
            only_labelled=data["only_labelled"],
            with_machine_labels=data.get("with_machine_labels", False),
            where={data["column"]: data["value"]} if data.get("column") else {},
        )
