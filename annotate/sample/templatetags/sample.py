from typing import Any

from django import template

from annotate.corpus.members import simulated_annotators
from annotate.corpus.models import Project
from annotate.sample.catalogue import SAMPLES
from annotate.sample.loading import is_being_prepared

register = template.Library()


@register.filter
def is_unfinished_sample(project: Project) -> bool:
    return project.slug in SAMPLES and is_being_prepared(project)


@register.inclusion_tag("sample/notice.html", takes_context=True)
def sample_notice(context: template.Context) -> dict[str, Any]:
    """It costs other projects no query."""
    project = context.get("project")
    if not (isinstance(project, Project) and project.slug in SAMPLES):
        return {}
    return {
        "is_simulated": simulated_annotators(project).exists(),
        "is_being_prepared": is_being_prepared(project),
        "here": context["request"].get_full_path(),
    }
