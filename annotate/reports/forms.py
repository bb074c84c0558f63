from collections.abc import Iterable
from datetime import date
from itertools import groupby
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Concept, Item, Project
from annotate.estimates.questions import asked_in, counted_in
from annotate.exchange.kept_columns import kept_columns as columns_of
from annotate.labels.models import FinalLabel
from annotate.quality.models.pay import DIGITS
from annotate.reports.findings.columns import grouping_columns
from annotate.reports.items import SELECTIONS, ItemFilter
from annotate.reports.scope import NO_TOPIC, Scope
from annotate.reports.steering import GROUPS
from annotate.reports.wording import Names

_ALL = _("All")
_NO_CHOICE = _("That is not one of this project’s choices.")


class _Select(forms.Select):
    """Django renders a template for each option, which is slow with hundreds of people."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        options = _options(self.choices, value)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


def _options(choices: Iterable[tuple[Any, Any]], value: Any) -> str:
    """A choice whose text is a list is a group of choices."""
    parts = (
        format_html('<optgroup label="{}">{}</optgroup>', key, _options(text, value))
        if isinstance(text, list)
        else format_html(
            '<option value="{}"{}>{}</option>', key, " selected" if str(key) == value else "", text
        )
        for key, text in choices
    )
    return format_html_join("", "{}", zip(parts))


def _choice(
    label: Any, choices: Iterable[tuple[Any, Any]] = (), unset: Any = _ALL
) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        choices=[("", unset), *choices],
        required=False,
        widget=_Select,
        error_messages={"invalid_choice": _NO_CHOICE},
    )


def _day(label: Any) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        validators=[MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        widget=forms.DateInput({"type": "date"}),
    )


def _record(label: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=1, max_value=2**62)


class ScopeForm(forms.Form):
    person = _choice(_("Person"))
    topic = _choice(_("Topic"))
    since = _day(_("From"))
    until = _day(_("To"))

    def __init__(self, query: QueryDict, names: Names) -> None:
        super().__init__(query)
        people = sorted(names.members.items(), key=lambda each: each[1].casefold())
        self.fields["person"] = _choice(_("Person"), people)
        if names.topics:
            topics = [*names.topics.items(), (NO_TOPIC, names.topic(None))]
            self.fields["topic"] = _choice(_("Topic"), topics)
        else:
            del self.fields["topic"]

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", _("The last day comes before the first."))

    def scope(self) -> Scope:
        given = {name: self.cleaned_data.get(name) for name in ScopeForm.base_fields}
        return Scope.from_query({name: str(value) for name, value in given.items() if value})


class _Labels(forms.MultipleChoiceField):
    """Any category may be asked for; one that nothing has just finds no items."""

    def validate(self, value: list[str]) -> None:
        for label in (label for label in value if not self.valid_value(label)):
            RegexValidator(r"\A[A-Za-z0-9]{1,20}\Z", _NO_CHOICE)(label)


class ItemForm(ScopeForm):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)
    status = _choice(_("Status"), Item.Status.choices)
    split = _choice(_("Split"), [*Item.SPLITS_EXPLAINED.items()])
    show = _choice(_("Show"), [(name, title) for name, (title, _select) in SELECTIONS.items()])
    column = _choice(_("Column"))
    value = forms.CharField(label=_("Its value"), required=False)

    # Set by the links under figures.
    task = _choice(_("Task"))
    label = _Labels(label=_("Label"), required=False)
    partner = _record(_("Shared with"))
    group = _choice(_("Group"), [(group, group) for group in GROUPS])
    components = forms.IntegerField(label=_("Components"), required=False, min_value=0)
    period = _record(_("Pay period"))
    rate = forms.DecimalField(label=_("Rate"), required=False, min_value=0, max_value=10**DIGITS)
    sample = _record(_("Sample"))

    def __init__(self, query: QueryDict, names: Names, kept_columns: list[str]) -> None:
        super().__init__(query, names)
        tasks = [(name, task.title) for name, task in names.tasks.items()]
        self.fields["task"] = _choice(_("Task"), tasks)
        self.fields["label"].choices = names.labels  # type: ignore[attr-defined]
        self.has_columns = bool(kept_columns)
        self.fields["column"] = _choice(_("Column"), [(name, name) for name in kept_columns], "—")

    def clean(self) -> None:
        super().clean()
        column, value = self.cleaned_data.get("column"), self.cleaned_data.get("value")
        if not self.errors and bool(column) != bool(value):
            self.add_error("value", _("Give both a column and the value to look for in it."))

    def item_filter(self) -> ItemFilter:
        own = {k: v for k, v in self.cleaned_data.items() if k not in ScopeForm.base_fields}
        return ItemFilter(self.scope(), **own)


def _topics(names: Names) -> list[tuple[int, str]]:
    return [*names.topics.items(), (NO_TOPIC, names.topic(None))]


def column_field(project: Project, query: QueryDict) -> forms.ChoiceField:
    """A column that is not offered, such as an id, can still be named in the address."""
    offered = {*grouping_columns(project), query.get("by")}
    names = [(name, name) for name in columns_of(project) if name in offered]
    return _choice(_("Break down by"), names, "—")


class TopicForm(forms.Form):
    def __init__(self, query: QueryDict, names: Names) -> None:
        super().__init__(query)
        if names.topics:
            self.fields["topic"] = _choice(_("Topic"), _topics(names))


class GroupsForm(forms.Form):
    def __init__(self, query: QueryDict, project: Project, names: Names) -> None:
        super().__init__(query)
        self.fields["by"] = by = column_field(project, query)
        self.likely_columns = [name for name, _title in by.widget.choices if name][:8]
        asked = [each.name for each in asked_in(project)]
        labels = FinalLabel.objects.of(project)
        questions = [
            each
            for each in counted_in(project)
            if each.name in asked or labels.filter(task__in=each.task_names).exists()
        ]
        if len(questions) > 1:
            tasks = [(each.name, each.lead.title) for each in questions]
            self.fields["task"] = _choice(_("Question"), tasks[1:], tasks[0][1])
        if names.topics:
            self.fields["topic"] = _choice(_("Topic"), _topics(names), _("The first"))
        # Its choices come with the figures. One left over from another topic is passed over.
        self.fields["label"] = forms.CharField(label=_("Label"), required=False, widget=_Select)
        self.offer_labels([])

    def offer_labels(self, labels: list[tuple[str, str]]) -> None:
        self.fields["label"].widget.choices = [("", _("The most frequent")), *labels]


class ReportForm(forms.Form):
    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query)
        self.fields["by"] = column_field(project, query)
        self.fields["language"] = _choice(_("Language"), settings.LANGUAGES, _("As these pages"))


class QuotationsForm(forms.Form):
    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query)
        concepts = project.concepts.filter(merged_into=None).select_related("topic")
        self._concepts = {str(each.pk): each for each in concepts.order_by("topic", "pk")}
        titles: list[tuple[str, Any]] = []
        for topic, own in groupby(self._concepts.values(), key=lambda each: each.topic):
            named = [(str(each.pk), str(each)) for each in own]
            titles += [(str(topic), named)] if topic else named
        self.fields["concept"] = forms.ChoiceField(
            label=_("Concept"),
            choices=titles,
            required=False,
            widget=_Select,
            error_messages={"invalid_choice": _NO_CHOICE},
        )
        topics = list(project.topics.all())
        # Only where a concept can be given in more than one topic.
        is_shared = any(topic.codebook_id for topic in topics)
        if topics and (is_shared or any(not each.topic for each in self._concepts.values())):
            self.fields["topic"] = _choice(_("Topic"), [(each.pk, each.name) for each in topics])

    def concept(self) -> Concept | None:
        return self._concepts.get(self.cleaned_data["concept"] or next(iter(self._concepts), ""))

    def topic(self) -> int | None:
        return int(self.cleaned_data.get("topic") or 0) or None
