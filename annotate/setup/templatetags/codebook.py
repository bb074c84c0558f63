from typing import Any

from django import template

from annotate.corpus.models import Item
from annotate.learning.models import ConceptRequest
from annotate.scheme.presets import CONCEPT
from annotate.workbench.concept_requests import requests_in

register = template.Library()


@register.inclusion_tag("codebook/notice.html", takes_context=True)
def codebook_notice(
    context: template.RequestContext, has_checklist: bool = False
) -> dict[str, Any]:
    """What to do about a codebook that is empty, or that annotators find wanting."""
    membership = context["membership"]
    project = membership.project
    if CONCEPT.name not in project.tasks:
        return {}
    waiting = requests_in(project).filter(state=ConceptRequest.State.OPEN)
    is_empty = not project.concepts.active().exists() and Item.objects.of(project).exists()
    return {
        "membership": membership,
        "project": project,
        "is_empty": is_empty and not (has_checklist and membership.is_manager),
        "requests": membership.is_manager and waiting.count(),
    }
