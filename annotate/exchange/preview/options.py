"""The options that are one field each, under the option's own name."""

from copy import deepcopy
from dataclasses import replace
from typing import ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Item
from annotate.exchange.imports.options import ImportOptions
from annotate.exchange.imports.summary import remedies_in
from annotate.exchange.preview.part import Control, Part
from annotate.formats.remedies import Remedy

FOUND = ("", _("Find it"))


class _Plain(Part):
    FIELDS: ClassVar[dict[str, forms.Field]]

    def set_up(self) -> None:
        for name, field in deepcopy(self.FIELDS).items():
            field.initial = getattr(self.options, name)
            self.add(name, field)

    def apply(self, options: ImportOptions) -> ImportOptions:
        return replace(options, **{name: self.form.cleaned_data[name] for name in self.FIELDS})

    def control_for(self, remedy: Remedy, words: str) -> Control | None:
        if remedy.option not in self.FIELDS:
            return None
        field = self.form[remedy.option]
        if not remedy.value:
            return Control(field.id_for_label, _("Set “%(option)s”") % {"option": field.label})
        value = dict(getattr(field.field, "choices", ())).get(remedy.value, remedy.value)
        link = _("Set “%(option)s” to “%(value)s”") % {"option": field.label, "value": value}
        return Control(field.id_for_label, link)


class Options(_Plain):
    template = "exchange/preview/options.html"
    FIELDS = {
        "labels": forms.ChoiceField(
            label=_("Labels in the files become"),
            choices=[
                ("final", _("Final labels, or a named person's annotations")),
                ("gold", _("Gold answers")),
                ("ignore", _("Nothing: import the texts only")),
            ],
        ),
        "annotator": forms.CharField(label=_("Annotated by"), required=False, max_length=150),
        "split": forms.ChoiceField(
            label=_("Split"),
            required=False,
            choices=[("", _("As given, or drawn")), *Item.SPLITS_EXPLAINED.items()],
        ),
        "offsets": forms.ChoiceField(
            label=_("Offsets count"),
            required=False,
            choices=[
                ("", _("Not chosen")),
                ("codepoints", _("codepoints: characters, as in Python")),
                ("utf16", _("utf16: UTF-16 units, as in a browser")),
                ("codepoints-lf", _("codepoints-lf: characters, with CRLF as one")),
                ("utf16-lf", _("utf16-lf: UTF-16 units, with CRLF as one")),
            ],
        ),
        "blocks": forms.ChoiceField(
            label=_("In CoNLL, a blank line ends"),
            required=False,
            choices=[
                ("", _("Not chosen")),
                ("paragraphs", _("A paragraph")),
                ("essays", _("An essay")),
            ],
        ),
        "skip_faulty": forms.BooleanField(
            label=_("Skip the faulty rows and import the rest"), required=False
        ),
    }

    def clean(self) -> None:
        data = self.form.cleaned_data
        if data.get("annotator") and data.get("labels") != "final":
            self.form.add_error("annotator", _("Gold or ignored labels cannot also be a person's."))


class Reading(_Plain):
    """How a file becomes a table. It comes last, since a change here gives other columns."""

    template = "exchange/preview/reading.html"
    FIELDS = {
        "encoding": forms.CharField(
            label=_("Encoding"),
            required=False,
            max_length=30,
            widget=forms.TextInput({"list": "encodings", "placeholder": FOUND[1]}),
        ),
        "separator": forms.ChoiceField(
            label=_("Separator"),
            required=False,
            choices=[
                FOUND,
                (",", _("Comma")),
                (";", _("Semicolon")),
                ("tab", _("Tab")),
                ("|", "|"),
            ],
        ),
        "header_line": forms.IntegerField(
            label=_("Header line (0 for none)"), required=False, min_value=0
        ),
        "sheet": forms.CharField(label=_("Only this sheet"), required=False, max_length=100),
    }

    @property
    def is_open(self) -> bool:
        """Whether one of its fields is in use, may be needed, or is at fault."""
        report = self.report
        named = {
            r.option for words in report.get("remedies", ()) for r in remedies_in(report, words)
        }
        is_unread = report.get("blocked") and not report.get("examples") and not named
        return bool(is_unread) or any(
            name in named
            or name in self.form.errors
            or getattr(self.options, name) not in ("", None)
            for name in self.FIELDS
        )

    def apply(self, options: ImportOptions) -> ImportOptions:
        chosen = super().apply(options)
        if chosen == options:
            return options
        chosen = replace(chosen, columns={}, file_columns={}, text_columns=[], concept_columns=[])
        return replace(chosen, as_proposed="start" not in self.form.data)
