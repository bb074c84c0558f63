"""Where a project that has just been made from its files opens."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from annotate.corpus.models import Import, Item
from annotate.jobs.models import Job
from annotate.labels.models import Suggestion

LONGEST_WAIT = timedelta(seconds=20)


def first_page(source: Import) -> str | None:
    """None while suggestions are worth waiting for, since an item keeps those it opens with."""
    project = source.project
    waiting = Item.objects.of(project).in_pool()
    if project.lacks_types or not waiting.exists():
        route = "labelling:home"
    elif not (project.has_essays or project.concepts.active().exists()):
        has_answers = waiting.filter(open_concept="").exists()
        route = "learning:proposals" if has_answers else "labelling:label"
    elif _awaits_suggestions(source):
        return None
    else:
        route = "labelling:label"
    return reverse(route, args=[project.slug])


def _awaits_suggestions(source: Import) -> bool:
    jobs = Job.objects.filter(project_id=source.project_id, kind="suggest", state__in=Job.ACTIVE)
    return bool(
        source.published_at
        and timezone.now() - source.published_at < LONGEST_WAIT
        and jobs.exists()
        and not Suggestion.objects.filter(item__source=source).exists()
    )
