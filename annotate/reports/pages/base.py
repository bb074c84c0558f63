"""What the report pages share: filters, stored figures, links to items, and downloads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotate.corpus.access import View, manager_view
from annotate.corpus.models import Membership, Project
from annotate.downloads import csv_download, file_download
from annotate.errors import Refusal
from annotate.jobs.selectors import unserved_queues
from annotate.reports.forms import ScopeForm
from annotate.reports.scope import Scope
from annotate.reports.snapshots import Report, report_of, request_update
from annotate.reports.tables import Table
from annotate.reports.wording import Names


@dataclass
class Page:
    project: Project
    scope: Scope
    names: Names
    # Empty while a large project's figures are first computed.
    figures: dict[str, Any]

    @cached_property
    def _items_path(self) -> str:
        return reverse("reports:items", args=[self.project.slug])

    def items(self, show: str = "", **narrowing: Any) -> str:
        """The address of the items behind a figure. None takes a filter of the page away."""
        query = {**self.scope.as_query(), "show": show, **narrowing}
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{self._items_path}?{urlencode(given, doseq=True)}"


def wants_download(request: HttpRequest) -> bool:
    return bool(request.GET.get("csv") or request.GET.get("svg"))


def download_of(
    request: HttpRequest, project: Project, report: Report, tables: list[Table]
) -> HttpResponseBase:
    """The table that `csv` names, or the chart that `svg` does."""
    if report.figures is None:
        raise Refusal(_("These figures are still being computed. Try again shortly."))
    for table in tables:
        name = f"{project.slug}-{table.name}"
        if table.name == request.GET.get("csv"):
            return csv_download(name, table.csv_rows())
        if table.name == request.GET.get("svg") and table.bar_chart:
            return file_download(f"{name}.svg", table.bar_chart.svg(titled=True).encode())
    raise Http404


def report_page(report: str, template: str) -> Callable[[Callable[[Page], dict[str, Any]]], View]:
    """Make a view from a function that lays out the report. Its "tables" can be downloaded."""

    def decorate(lay_out: Callable[[Page], dict[str, Any]]) -> View:
        @manager_view
        @require_http_methods(["GET", "HEAD", "POST"])
        def view(request: HttpRequest, membership: Membership) -> HttpResponseBase:
            project, names = membership.project, Names(membership.project)
            form = ScopeForm(request.GET, names)
            if not form.is_valid():
                return render(request, template, {"form": form}, status=400)
            scope = form.scope()
            if request.method == "POST":
                request_update(project, report, scope, by=membership.person)
                return redirect(request.get_full_path())

            whole = wants_download(request) or request.GET.get("rows") == "all"
            found = report_of(project, report, scope, whole=whole)
            layout = lay_out(Page(project, scope, names, found.figures or {}))
            if wants_download(request):
                return download_of(request, project, found, layout.get("tables", []))
            context = {
                "form": form,
                "filters": urlencode(scope.as_query()),
                "query": urlencode(scope.as_query()),
                "report": found,
                "no_worker": found.job and found.job.queue in unserved_queues(),
            }
            return render(request, template, {**context, **layout})

        return view

    return decorate
