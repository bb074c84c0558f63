from typing import Any

from django import template

from annotate.reports.steering import followers

register = template.Library()


@register.inclusion_tag("reports/flagged.html", takes_context=True)
def flagged_people(context: template.Context) -> dict[str, Any]:
    """A notice naming those at work who accept wrong suggestions, for another app's page."""
    project = context["project"]
    flagged = [each.person_id for each in followers(project) if each.is_flagged]
    at_work = project.memberships.filter(person__in=flagged, is_active=True).exclude(
        standing="failed"
    )
    return {"project": project, "flagged": [m.person for m in at_work.select_related("person")]}
