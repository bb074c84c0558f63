from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership, Project
from annotate.corpus.projects import pass_step
from annotate.downloads import file_download
from annotate.errors import Refusal
from annotate.estimates.forecasts import request_forecasts
from annotate.jobs.selectors import unserved_queues
from annotate.reports.document import written
from annotate.reports.document.files import WRITERS
from annotate.reports.findings.quotations import starred
from annotate.reports.forms import ReportForm
from annotate.reports.pages.findings import context_of


@manager_view
@require_safe
def report(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    project, ending = membership.project, request.GET.get("file")
    if ending and ending not in WRITERS:
        raise Http404
    form = ReportForm(request.GET, project)
    context = context_of(request, form, None)
    request_forecasts(project)
    if ending and form.is_valid():
        column, language = form.cleaned_data["by"], form.cleaned_data["language"]
        if "written" in request.GET:
            return _download(project, ending, _as_written(project, ending, column, language))
        try:
            found = written.report_or_job(
                project, ending, column or None, language, by=membership.person
            )
        except Refusal as refusal:
            form.add_error("by", str(refusal))
        else:
            if isinstance(found, bytes):
                return _download(project, ending, found)
            return redirect(f"{request.path}?{context['query']}")
    jobs = written.latest_jobs(project)
    context |= {
        "stars": sum(map(len, starred(project).values())),
        "jobs": jobs,
        "unserved": sorted({j.queue for j in jobs if j.is_active} & set(unserved_queues())),
        "files": written.finished(project).defer("content").order_by("-written_at"),
    }
    return render(request, "reports/report.html", context, status=400 if form.errors else 200)


def _as_written(project: Project, ending: str, column: str, language: str) -> bytes:
    found = written.finished(project).filter(ending=ending, column=column, language=language).last()
    if found is None:
        raise Refusal(_("This report is no longer kept. Ask for it again."))
    return bytes(found.content)


def _download(project: Project, ending: str, content: bytes) -> HttpResponseBase:
    pass_step(project, "report")
    return file_download(f"{project.slug}-report.{ending}", content)
