from typing import Any

from django import template

from annotate.learning.language_model.overview import Overview

register = template.Library()


@register.inclusion_tag("learning/language_model_summary.html", takes_context=True)
def language_model_summary(context: template.Context) -> dict[str, Any]:
    return {"project": context["project"], "llm": Overview(context["project"])}


@register.inclusion_tag("learning/language_model_fault.html", takes_context=True)
def language_model_fault(context: template.Context) -> dict[str, Any]:
    return {"llm": Overview(context["project"])}
