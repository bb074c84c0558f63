from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Concept, Project, Role, Topic
from annotate.exchange.kept_columns import kept_columns
from annotate.exchange.name_ticks import NameTicks
from annotate.labels.tasks import tasks_of
from annotate.scheme.presets import SCHEMES
from annotate.scheme.schemes import Scheme
from annotate.setup.scheme_choice import FILE, SchemeFileField, first_schemes

SEVERAL_HELP = _("People tick every concept that applies. You can turn this on at any time.")
LANGUAGE_HELP = _("A code, such as en for English or es for Spanish.")


class NewProjectForm(forms.ModelForm):
    kind = forms.ChoiceField(
        label=_("What will you annotate?"),
        widget=forms.RadioSelect,
        choices=[
            ("essays", _("Essays: mark components and links")),
            ("arguments", _("Short arguments: choose a concept for each")),
        ],
    )
    scheme = forms.ChoiceField(
        label=_("Scheme"),
        widget=forms.RadioSelect,
        choices=first_schemes,
        initial=next(iter(SCHEMES)),
        required=False,
        help_text=_("You can change it at any time."),
    )
    scheme_file = SchemeFileField(label=_("Scheme file"), required=False)
    field_order = ["name", "kind", "scheme", "scheme_file"]
    # From a file that was sent earlier, which a browser does not send again.
    present_scheme: Scheme | None = None

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        file = values.pop("scheme_file", None) or self.present_scheme
        chosen = values.pop("scheme", None)
        if values.get("kind") == Project.Kind.ESSAYS:
            if chosen == FILE and not file and "scheme_file" not in self.errors:
                self.add_error("scheme_file", _("Choose a preset or a file."))
            values["scheme"] = file if chosen == FILE else chosen
            values["several_concepts"] = False
        return values

    class Meta:
        model = Project
        fields = ["name", "kind", "several_concepts", "language"]
        help_texts = {"language": LANGUAGE_HELP, "several_concepts": SEVERAL_HELP}


class LinesField(forms.CharField):
    """Shows a list of phrases, one a line."""

    widget = forms.Textarea({"rows": 3})

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]

    def run_validators(self, value: Any) -> None:
        super().run_validators("\n".join(value))

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value


class SettingsForm(forms.ModelForm):
    tasks = forms.MultipleChoiceField(
        label=_("Tasks"),
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "An open concept is one that the participant typed, to be matched with the codebook. "
            "Mode tells a policy from a fact or a value. Normalisation rewrites the argument as "
            "one plain sentence."
        ),
    )
    placeholders = LinesField(
        label=_("Phrases that are no answer"),
        required=False,
        help_text=_(
            "One a line. A survey's import passes over the answers that say only this. "
            "Those that were imported are left out of a model's scores."
        ),
    )

    class Meta:
        model = Project
        fields = [
            "name",
            "language",
            "tasks",
            "several_concepts",
            "asks_stances",
            "asks_relations",
            "placeholders",
            "codes_identical_once",
            "shown_columns",
            "guidelines",
        ]
        help_texts = {
            "language": LANGUAGE_HELP,
            "several_concepts": SEVERAL_HELP,
            "codes_identical_once": _(
                "One of them is coded, and every one is counted and exported with its label."
            ),
            "guidelines": _("In Markdown. Annotators open them with one key."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.has_essays and (kept := kept_columns(self.instance)):
            names, label = [*kept, *self.instance.shown_columns], _("Columns that annotators see")
            self.fields["shown_columns"] = NameTicks(names, label=label)
        else:
            del self.fields["shown_columns"]
        if self.instance.has_essays:
            del self.fields["codes_identical_once"]
            del self.fields["tasks"], self.fields["placeholders"], self.fields["several_concepts"]
        else:
            del self.fields["asks_stances"], self.fields["asks_relations"]
            choices = [(name, task.title) for name, task in tasks_of(self.instance).items()]
            self.fields["tasks"].choices = choices  # type: ignore[attr-defined]


class PercentField(forms.FloatField):
    """Shows a share as a percentage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def clean(self, value: Any) -> float:
        return round(super().clean(value) / 100, 8)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, int | float) else value


class WorkflowForm(forms.ModelForm):
    inspection_share = PercentField(
        label=_("Work inspected, in percent"),
        help_text=_("Drawn at random. It waits for a manager's verdict before it counts."),
    )
    qualification_pass_share = PercentField(
        label=_("Pass mark, in percent"),
        help_text=_("An essay scores the F1 of its components, stances and links."),
    )
    gold_share = PercentField(
        label=_("Hidden gold items, in percent"),
        help_text=_(
            "Mixed into annotators' work, for as long as there are some they have not seen."
        ),
    )
    blind_share = PercentField(
        label=_("Items shown without suggestions, in percent"),
        help_text=_("They show whether the model is helping people or steering them."),
    )

    class Meta:
        model = Project
        fields = [
            "annotators_per_item",
            "resolution",
            "inspection_share",
            "requires_qualification",
            "qualification_items",
            "qualification_pass_share",
            "requires_supervision",
            "supervision_days",
            "gold_share",
            "blind_share",
            "queue_order",
            "lease_minutes",
        ]
        help_texts = {
            "annotators_per_item": _(
                "With two or more you can measure agreement. Raising it reopens the items that "
                "annotators have finished; their final labels stand until someone disagrees."
            ),
            "queue_order": _(
                "Labels made in the order of uncertainty are all hard cases, so they bring no "
                "percentages and no batches."
            ),
            "resolution": _(
                "Voting needs three or more answers. Dawid-Skene weighs each by its author's "
                "record. Ties and close calls still go to a third person."
            ),
            "requires_supervision": _(
                "All their work is inspected until a manager signs them off."
            ),
        }


class InvitationForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    places = forms.IntegerField(label=_("People"), min_value=1, max_value=10_000, initial=1)
    days = forms.IntegerField(label=_("Days valid"), min_value=1, max_value=365, initial=7)


class TopicsForm(forms.Form):
    """The topics that are to share a codebook, the one that leaves its own, or one to rename."""

    topics = forms.ModelMultipleChoiceField(Topic.objects.none(), required=False)
    leave = forms.ModelChoiceField(Topic.objects.none(), required=False)
    rename = forms.ModelChoiceField(Topic.objects.none(), required=False)
    name = forms.CharField(required=False)

    def __init__(self, *args: Any, project: Project) -> None:
        super().__init__(*args)
        for name in ("topics", "leave", "rename"):
            self.fields[name].queryset = project.topics.all()  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        if not (self.errors or data["leave"] or data["rename"] or len(data["topics"]) > 1):
            self.add_error(None, _("Tick two or more topics."))


class NewConceptForm(forms.Form):
    topic = forms.CharField(
        label=_("Topic"), required=False, widget=forms.TextInput({"list": "topics"})
    )
    name = forms.CharField(label=_("Concept"))
    description = forms.CharField(label=_("Description"), required=False)


class ConceptForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    description = forms.CharField(
        label=_("Description"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Annotators read it, and it helps suggestions before there are labels."),
    )
    is_retired = forms.BooleanField(
        label=_("Retired: keep its labels, but stop offering it"), required=False
    )


class MergeForm(forms.Form):
    into = forms.ModelChoiceField(Concept.objects.none(), label=_("Merge into"), empty_label="—")

    def __init__(self, *args: Any, concept: Concept, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        siblings = concept.project.concepts.filter(topic=concept.topic, is_retired=False)
        self.fields["into"].queryset = siblings.exclude(pk=concept.pk)  # type: ignore[attr-defined]
