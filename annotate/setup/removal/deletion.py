"""Deleting a project, in pieces small enough that other projects' annotators are not held up."""

from collections.abc import Callable
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.corpus.signals import project_deleting
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.pacing import in_short_transactions
from annotate.jobs.services import enqueue, stop

# A project of up to this many items is deleted within the request.
AT_ONCE = 500


def request_deletion(project: Project, confirmation: str, *, by: User | None) -> Job | None:
    """Shut everyone out at once. A small project goes now; a large one by the job returned."""
    if confirmation.strip() != project.slug:
        raise Refusal(_("To delete this project, type “%(slug)s”.") % {"slug": project.slug})
    with transaction.atomic():
        project.memberships.update(is_active=False)
        project.invitations.all().delete()
        for job in Job.objects.filter(project_id=project.pk, state__in=Job.ACTIVE):
            stop(job)
        if Item.objects.filter(project=project)[AT_ONCE:].exists():
            arguments, key = {"project_id": project.pk}, f"delete_project:{project.pk}"
            return enqueue("delete_project", arguments, key=key, requested_by=by)
        delete_project(project)
    return None


def delete_project(
    project: Project, progress: Callable[[float], None] = lambda share: None
) -> None:
    """Safe to run again after it was cut short."""
    project_deleting.send(Project, project=project)
    items = Item.objects.only("pk").order_by("pk")
    item_ids = list(items.filter(project=project).values_list("pk", flat=True))
    in_short_transactions(item_ids, lambda some: items.filter(pk__in=some).delete(), progress)
    imported = list(User.objects.filter(memberships__project=project, is_imported=True))
    with transaction.atomic():
        Job.objects.filter(project_id=project.pk).delete()
        project.delete()
    for person in imported:
        with suppress(ProtectedError):
            person.delete()
