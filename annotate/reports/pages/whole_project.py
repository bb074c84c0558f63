"""What the pages of the sample and of machine labels share. They have no filters."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotate.corpus.access import View, manager_view
from annotate.corpus.models import Membership
from annotate.errors import Refusal
from annotate.estimates.forecasts import request_forecasts
from annotate.estimates.samples import job_key
from annotate.jobs.models import Job
from annotate.jobs.selectors import unserved_queues
from annotate.reports.scope import EVERYTHING
from annotate.reports.snapshots import report_of, request_update

Show = Callable[[HttpRequest, Membership, dict[str, Any]], HttpResponse]


def figures_page(name: str) -> Callable[[Show], View]:
    def decorate(show: Show) -> View:
        @manager_view
        @require_http_methods(["GET", "HEAD", "POST"])
        def view(request: HttpRequest, membership: Membership) -> HttpResponse:
            project = membership.project
            if request.method == "POST":
                request_update(project, name, EVERYTHING, by=membership.person)
                return redirect(request.get_full_path())
            last = Job.objects.filter(project_id=project.pk, key=job_key(project)).last()
            started = (last, request_forecasts(project))
            jobs = [job for job in started if job and (job.is_active or job.error)]
            report = report_of(project, name)
            waiting = {job.queue for job in (*jobs, report.job) if job and job.is_active}
            context = {
                "is_empty": True,
                "report": report,
                "jobs": jobs,
                "unserved": sorted(waiting.intersection(unserved_queues())) if waiting else [],
            }
            return show(request, membership, context)

        return view

    return decorate


def number_posted(request: HttpRequest, name: str) -> int:
    try:
        return int(request.POST.get(name, ""))
    except ValueError:
        raise Refusal(_("Give the number of items as a whole number.")) from None
