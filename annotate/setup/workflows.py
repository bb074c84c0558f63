"""Presets: each is a set of values for the project's workflow settings."""

from dataclasses import dataclass
from typing import Any

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project


@dataclass(frozen=True)
class Preset:
    title: str | Promise
    description: str | Promise
    settings: dict[str, Any]


_ALONE = {
    "annotators_per_item": 1,
    "resolution": Project.Resolution.ADJUDICATION,
    "inspection_share": 0,
    "requires_qualification": False,
    "requires_supervision": False,
}
PRESETS = {
    "alone": Preset(
        _("Working alone"),
        _("One person labels each item, and their answer is final at once."),
        _ALONE,
    ),
    "pairs": Preset(
        _("Two annotators, and a third on disagreement"),
        _("Matching answers become final. The rest go to someone who did not label the item."),
        _ALONE | {"annotators_per_item": 2},
    ),
    "inspected": Preset(
        _("Inspection of every annotation"),
        _(
            "As in the Chilean study: candidates need 80 percent on 50 gold items, are supervised "
            "for five working days, and a manager inspects everything."
        ),
        _ALONE
        | {
            "inspection_share": 1,
            "requires_qualification": True,
            "qualification_items": 50,
            "qualification_pass_share": 0.8,
            "requires_supervision": True,
            "supervision_days": 5,
        },
    ),
}


def first_order(kind: str) -> str:
    """For a project made in the browser, which starts as "Working alone".

    Files often come sorted, so concepts are learned sooner in a random order.
    """
    return Project.Order.RANDOM if kind == Project.Kind.ARGUMENTS else Project.Order.IMPORTED
