from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership
from annotate.jobs import services
from annotate.jobs.models import Job, Worker

RECENT = 50


@manager_view
def listing(request: HttpRequest, membership: Membership) -> HttpResponse:
    jobs = Job.objects.filter(project_id=membership.project_id).exclude(state__in=Job.ACTIVE)
    ended = jobs.order_by("-finished_at", "-pk")[:RECENT]
    context = {"ended": ended, "workers": Worker.objects.alive()}
    return render(request, "setup/jobs.html", context)


@manager_view
def progress(request: HttpRequest, membership: Membership, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, project_id=membership.project_id)
    card = render(request, "jobs/progress.html", {"job": job})
    # A failure stays on the page, where it can be read. A page with edits only takes the card.
    if job.state in (Job.State.DONE, Job.State.CANCELLED):
        card["HX-Refresh"] = "true"
    return card


@manager_view
@require_POST
def cancel(request: HttpRequest, membership: Membership, job_id: int) -> HttpResponse:
    services.cancel(get_object_or_404(Job, pk=job_id, project_id=membership.project_id))
    return HttpResponse(status=204)
