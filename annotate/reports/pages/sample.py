"""The random sample: how far it has come, how much more is needed, and drawing it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership
from annotate.estimates.cancelling import request_cancelling
from annotate.estimates.results import Result
from annotate.estimates.samples import request_draw
from annotate.inference.planning import labels_needed
from annotate.inference.precision import LARGEST_SAMPLE
from annotate.labels.tasks import tasks_of
from annotate.reports.estimates import estimates_in
from annotate.reports.pages.whole_project import figures_page, number_posted
from annotate.reports.wording import percent, points

USUAL_MARGIN = 3


class MarginForm(forms.Form):
    margin = forms.FloatField(label=_("Every share within ± points"), min_value=0.1, max_value=25)


@figures_page("estimates")
def sample(request: HttpRequest, membership: Membership, context: dict[str, Any]) -> HttpResponse:
    form = MarginForm(request.GET if "margin" in request.GET else {"margin": USUAL_MARGIN})
    margin = form.cleaned_data["margin"] / 100 if form.is_valid() else None
    tasks = tasks_of(membership.project)
    rows = [
        {"title": tasks[name].title, **_standing(result, margin)}
        for name, result in estimates_in(context["report"].figures).items()
        if name in tasks and result.method.base
    ]
    lacking = max((row["needed"] - row["waiting"] for row in rows if row["needed"]), default=0)
    context |= {
        "form": form,
        "rows": rows,
        "draws": membership.project.samples.defer("arrays").select_related("drawn_by"),
        "size": min(lacking, LARGEST_SAMPLE) if lacking > 0 else "",
        "is_waiting": any(row["waiting"] > row["method"].gaps for row in rows),
        "largest": LARGEST_SAMPLE,
    }
    return render(request, "reports/sample.html", context, status=200 if margin else 400)


def _standing(result: Result, margin: float | None) -> dict[str, Any]:
    method, shares = result.method, [each for cell in result.cells for each in cell.shares]
    widths = [each.high - each.low for each in shares if each.high and each.low is not None]
    return {
        "method": method,
        "waiting": method.drawn - method.sampled,
        "widest": points(max(widths) / 2) if widths else None,
        "accuracy": None if method.accuracy is None else percent(method.accuracy),
        "needed": margin and labels_needed((cell.standing for cell in result.cells), margin),
    }


@manager_view
@require_POST
def draw(request: HttpRequest, membership: Membership) -> HttpResponse:
    size, seen = number_posted(request, "size"), number_posted(request, "draws")
    request_draw(membership.project, size, None, by=membership.person, draws_seen=seen)
    return redirect("reports:sample", membership.project.slug)


@manager_view
@require_POST
def cancel(request: HttpRequest, membership: Membership, draw_id: int) -> HttpResponse:
    found = get_object_or_404(membership.project.samples, pk=draw_id)
    request_cancelling(found, by=membership.person)
    return redirect("reports:sample", membership.project.slug)
