from typing import Any

from django import template
from django.template.defaultfilters import floatformat

from annotate.labels.tasks import tasks_of
from annotate.learning import erasure
from annotate.learning.models import ModelVersion
from annotate.learning.training.outcomes import in_words

register = template.Library()
register.simple_tag(erasure.models_that_read)


@register.inclusion_tag("learning/erased.html", takes_context=True)
def models_with_erased_text(context: template.Context) -> dict[str, Any]:
    project = context["project"]
    return {"project": project, "versions": erasure.holding_erased_text(project)}


@register.filter
def task_title(version: ModelVersion) -> str:
    return tasks_of(version.project)[version.task].title


@register.filter
def headline(result: dict[str, Any]) -> str:
    """Of a job's `Outcome`."""
    if sayings := result.get("sayings"):
        return in_words(*sayings)
    return sentences([result["message"], *result.get("notes", ())])


@register.filter
def sentences(notes: list[str]) -> str:
    """A worker wrote them. Those that hold no figure can be put into the reader's language."""
    return in_words(*((note, {}) for note in notes))


@register.filter
def in_100(share: float) -> int:
    return round(100 * share)


@register.filter
def signed_in_100(change: float) -> str:
    return f"{in_100(change):+}".replace("+0", "0").replace("-", "\N{MINUS SIGN}")


@register.filter
def points(share: float | str | None) -> str:
    """A share from 0 to 1 as a score out of 100, or a dash when there is none."""
    return floatformat(100 * share, 1) if isinstance(share, int | float) else "–"
