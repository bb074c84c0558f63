from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.accounts.models import User
from annotate.errors import Refusal
from annotate.labels.tasks import tasks_of
from annotate.learning import plans
from annotate.learning.models import TrainingPlan
from annotate.learning.suggesters.registry import check_recipe, recipes_of


class PlanForm(forms.ModelForm):
    recipe = forms.ChoiceField(
        label=_("Recipe"), help_text=_("The way of training. “default” suits most projects.")
    )
    options = forms.CharField(
        label=_("Options"),
        required=False,
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("One KEY=VALUE on each line, such as epochs=5."),
    )

    class Meta:
        model = TrainingPlan
        fields = ["as_labels_grow", "every_hours", "after_labels"]
        help_texts = {
            "as_labels_grow": _("Often at first, then each time that the labels grow by a third."),
            "after_labels": _("With none of these three, it retrains only on request."),
        }

    def __init__(self, data: Any, plan: TrainingPlan, *, by: User) -> None:
        lines = "\n".join(f"{key}={value}" for key, value in sorted(plan.options.items()))
        super().__init__(data, instance=plan, initial={"recipe": plan.recipe, "options": lines})
        self._by, self._task = by, tasks_of(plan.project)[plan.task]
        names = dict.fromkeys([*recipes_of(self._task), plan.recipe])
        self.fields["recipe"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]

    def clean_options(self) -> dict[str, str]:
        lines = filter(str.strip, self.cleaned_data["options"].splitlines())
        try:
            options = plans.parse_options(lines)
            if recipe := self.cleaned_data.get("recipe"):
                check_recipe(self.instance.project, self._task, recipe, options)
            plans.check_may_choose(self._by, options, self.instance)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return options


class ImportModelForm(forms.Form):
    file = forms.FileField(
        label=_("A model exported from Arguendo"), widget=forms.FileInput(attrs={"accept": ".zip"})
    )
    use = forms.BooleanField(label=_("Use it even if it does not score better"), required=False)
