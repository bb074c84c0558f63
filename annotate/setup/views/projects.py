from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.corpus.access import may_create_projects, member_view, person_of, projects_of
from annotate.corpus.models import Item, Membership, Project
from annotate.setup.start.provisional import starts_of


def listing(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    cards = [_card(project) for project in projects_of(person).order_by("name")]
    may_create = may_create_projects(person)
    starts = starts_of(person).filter(project__is_provisional=True) if may_create else ()
    context = {"cards": cards, "may_create": may_create, "starts": starts}
    return render(request, "setup/list.html", context)


def _card(project: Project) -> dict[str, object]:
    counts = dict(Item.objects.of(project).values_list("status").annotate(Count("pk")))
    done, left = counts.get(Item.Status.DONE, 0), counts.get(Item.Status.OPEN, 0)
    return {"project": project, "total": sum(counts.values()), "done": done, "open": left}


@member_view
def enter(request: HttpRequest, membership: Membership) -> HttpResponse:
    return redirect("labelling:home", membership.project.slug)
