"""Figures in plain words."""

import re
from functools import cached_property
from typing import Any

from django.utils.formats import number_format
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from annotate.accounts.models import User
from annotate.agreement import Figure, Undefined
from annotate.corpus.models import Project
from annotate.labels.tasks import tasks_of
from annotate.scheme.parts import COMPONENTS, LINKS, STANCES, VALUES, every_part, part_keys
from annotate.scheme.schemes import Scheme
from annotate.scheme.terms import titles

Text = str | Promise

MEASURES = {
    "percent": _("Percent agreement"),
    "cohen_kappa": _("Cohen’s kappa"),
    "fleiss_kappa": _("Fleiss’ kappa"),
    "krippendorff_alpha": _("Krippendorff’s alpha"),
    "span_f1": _("Exact span F1"),
    "overlap_f1": _("Overlap span F1"),
    "unitizing_alpha": _("Unitizing alpha"),
    "relations_f1": _("Relations F1"),
    "relations_f1_on_shared_spans": _("Relations F1 on shared spans"),
}
# In place of those, where an answer is a set of concepts.
SET_MEASURES = {
    "percent": _("Percent agreement on the whole set"),
    "cohen_kappa": _("Cohen’s kappa on the whole set"),
    "fleiss_kappa": _("Fleiss’ kappa on the whole set"),
    "krippendorff_alpha": _("Krippendorff’s alpha (MASI)"),
}
REASONS = {
    Undefined.NO_ITEMS: _("There is nothing to count yet."),
    Undefined.NO_SHARED_ITEMS: _("No item was finished by two people."),
    Undefined.ONE_LABEL: _("Only one label was used, so chance alone would agree."),
    Undefined.NO_SPANS: _("Nobody marked a span."),
    Undefined.NO_RELATIONS: _("There are no relations to compare."),
    Undefined.EMPTY_GROUP: _("One of the two groups has no items."),
}
_SHARES = {
    "percent": _("Two annotators give the same answer %(share)s of the time."),
    "span_f1": _("%(share)s of one annotator’s spans are marked identically by the other."),
    "overlap_f1": _("%(share)s of spans overlap one of the same type by the other annotator."),
    "relations_f1": _("%(share)s of one annotator’s relations are drawn identically by the other."),
    "relations_f1_on_shared_spans": _(
        "Where both marked the same spans, %(share)s of relations match."
    ),
}
# Each band's upper end, for a figure shown with two decimals.
# Kappas follow Landis and Koch; alphas follow Krippendorff.
_KAPPA_BANDS = [
    (0.005, _("No better than chance.")),
    (0.205, _("Slight agreement beyond chance.")),
    (0.405, _("Fair agreement beyond chance.")),
    (0.605, _("Moderate agreement beyond chance.")),
    (0.805, _("Substantial agreement beyond chance.")),
    (2.0, _("Almost perfect agreement.")),
]
_ALPHA_BANDS = [
    (0.665, _("Too low to rely on, by Krippendorff’s stricter scale: clarify the guidelines.")),
    (0.795, _("Enough for tentative conclusions.")),
    (2.0, _("Reliable.")),
]
FEW_ITEMS = 30
# Control characters other than tab and line feed, what XML forbids, and overrides of direction.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")


def printable(text: Text) -> str:
    return _UNPRINTABLE.sub(" ", re.sub(r"\r\n?", "\n", str(text)))


def group_name(group: str | None, is_small: bool) -> str:
    return str(group or _("(blank)")) + " †" * is_small


def measures_of(found: dict[str, Any]) -> dict[str, Any]:
    """The titles of the figures in one task's part of the agreement report."""
    return MEASURES | SET_MEASURES if "distance" in found else MEASURES


def reading(measure: str, figure: Figure) -> str:
    """What a figure of agreement means."""
    if figure.value is None:
        return str(REASONS[figure.reason or Undefined.NO_ITEMS])
    if measure in _SHARES:
        return str(_SHARES[measure]) % {"share": percent(figure.value)}
    bands = _ALPHA_BANDS if measure.endswith("alpha") else _KAPPA_BANDS
    return str(next(words for end, words in bands if figure.value < end))


def decimal(value: float, places: int = 2) -> str:
    # Rounded first, since number_format cuts; adding zero turns -0.0 into 0.0.
    return number_format(round(value, places) + 0.0, places, force_grouping=True).replace("-", "−")


def count(value: float) -> str:
    return decimal(value, 0)


def percent(value: float) -> str:
    return f"{decimal(100 * value, 1)}%"


def seconds(value: float) -> str:
    return f"{decimal(value, 1 if abs(value) < 100 else 0)}\N{NO-BREAK SPACE}s"


def points(value: float) -> str:
    """A difference between two shares."""
    return str(_("%(number)s pts")) % {"number": decimal(100 * value, 1)}


def _part_titles(scheme: Scheme) -> dict[str, str]:
    forms = {
        COMPONENTS: "%(name)s",
        STANCES: _("Stance: %(name)s"),
        LINKS: _("Relation: %(name)s"),
        VALUES: "%(attribute)s: %(name)s",
    }
    keys = part_keys(scheme)
    return {
        keys[part]: str(forms[part.kind])
        % {"name": term, "attribute": scheme.attribute(part.attribute)}
        for part, term in every_part(scheme).items()
        if part.kind in forms
    }


class Names:
    """Today's names for the ids in a report, each kind fetched once."""

    def __init__(self, project: Project) -> None:
        self._project, self.tasks = project, tasks_of(project)

    @cached_property
    def members(self) -> dict[int, str]:
        rows = self._project.memberships.values_list("person", "person__name", "person__username")
        return {person: name or username for person, name, username in rows}

    @cached_property
    def topics(self) -> dict[int, str]:
        return dict(self._project.topics.values_list("pk", "name"))

    @cached_property
    def concepts(self) -> dict[int, str]:
        return dict(self._project.concepts.values_list("pk", "name"))

    def person(self, person: int) -> str:
        return self.members.get(person) or str(User.objects.filter(pk=person).first() or person)

    def topic(self, topic: int | None) -> str:
        return self.topics.get(topic or 0) or str(_("No topic"))

    @cached_property
    def labels(self) -> dict[str, str]:
        """All but the concepts."""
        scheme = self._project.scheme
        found = titles((*scheme.links, *scheme.stances, *scheme.components))
        for task in self.tasks.values():
            found |= task.category_titles()
        return found

    @cached_property
    def parts(self) -> dict[str, str]:
        """An essay's types, stances, links and values, by their keys."""
        return _part_titles(self._project.scheme)

    def counted(self, label: str, task: str) -> str:
        """A label of `estimates.results.Share`."""
        if self.tasks[task].is_categorical:
            return self.label(label, task)
        return self.parts.get(label, label)

    def label(self, category: str, task: str = "") -> str:
        """Two tasks may give one category different meanings."""
        if task and (title := self.tasks[task].category_titles().get(category)):
            return title
        concept = self.concepts.get(int(category)) if category.isdecimal() else None
        return concept or self.labels.get(category, category)
