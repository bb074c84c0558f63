from django import template
from django.template.defaultfilters import floatformat

register = template.Library()


@register.filter
def points(share: float | str | None) -> str:
    """A share from 0 to 1 as a score out of 100, or a dash when there is none."""
    return floatformat(100 * share, 1) if isinstance(share, int | float) else "–"
