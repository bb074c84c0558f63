"""Who may see a project. Every page and API route in a project comes through `membership_in`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Membership, Project, Role

View = Callable[..., HttpResponseBase]


def projects_of(person: User) -> QuerySet[Project]:
    projects = Project.objects.filter(is_provisional=False)
    if person.is_superuser:
        return projects
    return projects.filter(memberships__person=person, memberships__is_active=True)


def may_create_projects(person: User) -> bool:
    managing = Membership.objects.filter(person=person, role=Role.MANAGER, is_active=True)
    return person.is_superuser or managing.filter(project__is_provisional=False).exists()


def membership_in(slug: str, person: User, *, manager: bool = False) -> Membership:
    """Raises 404 for an outsider, who should not learn that the project exists."""
    active = Membership.objects.filter(project__slug=slug, person=person, is_active=True)
    membership = next(iter(active.select_related("project")), None)
    if person.is_superuser and not (membership and membership.is_manager):
        membership = _make_manager(slug, person)
    if membership is None:
        raise Http404
    if manager and not membership.is_manager:
        raise PermissionDenied(_("Only this project's managers can do that."))
    membership.person = person
    return membership


def _make_manager(slug: str, administrator: User) -> Membership | None:
    project = Project.objects.filter(slug=slug).first()
    if project is None:
        return None
    fields = {"role": Role.MANAGER, "is_active": True, "standing": Membership.Standing.INDEPENDENT}
    return Membership.objects.update_or_create(fields, project=project, person=administrator)[0]


def _project_view(view: View, *, manager: bool) -> View:
    @wraps(view)
    def checked(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        membership = membership_in(slug, person_of(request), manager=manager)
        request.membership = membership  # type: ignore[attr-defined]
        return view(request, membership, **kwargs)

    return checked


def member_view(view: View) -> View:
    """Route `<slug:slug>` to `view(request, membership, ...)`, for any member."""
    return _project_view(view, manager=False)


def manager_view(view: View) -> View:
    """Route `<slug:slug>` to `view(request, membership, ...)`, for managers."""
    return _project_view(view, manager=True)


def person_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user
