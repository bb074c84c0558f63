"""The parts of Results that are of the whole project: groups, crossings and quotations."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotate.corpus.access import manager_view
from annotate.corpus.models import Item, Membership, Project
from annotate.errors import Refusal
from annotate.estimates.forecasts import request_forecasts
from annotate.jobs.selectors import unserved_queues
from annotate.reports.findings import quotations as quoting
from annotate.reports.findings import shares
from annotate.reports.findings.crossings import Crossings, crossing_tables
from annotate.reports.findings.stored import Groups, unpacked
from annotate.reports.findings.structure import structure_table
from annotate.reports.forms import GroupsForm, QuotationsForm, TopicForm
from annotate.reports.pages.base import download_of, wants_download
from annotate.reports.scope import NO_TOPIC, Scope
from annotate.reports.snapshots import Report, report_of, request_update
from annotate.reports.tables import Table
from annotate.reports.wording import Names

_ROWS = 20


def context_of(request: HttpRequest, form: forms.Form, report: Report | None) -> dict[str, Any]:
    given = {name: request.GET[name] for name in form.fields if request.GET.get(name)}
    return {
        "form": form,
        "is_empty": not form.fields,
        "query": urlencode(given),
        "report": report,
        "no_worker": report and report.job and report.job.queue in unserved_queues(),
    }


def figures_or_fault(project: Project, name: str, form: forms.Form) -> Report | None:
    """None if the form is wrong, or the column that it names has too many values."""
    if not form.is_valid():
        return None
    request_forecasts(project)
    try:
        return report_of(project, name, Scope(by=form.cleaned_data.get("by") or None))
    except Refusal as refusal:
        form.add_error("by", str(refusal))
        return None


def respond(
    request: HttpRequest, member: Membership, name: str, template: str, **context: Any
) -> HttpResponseBase:
    form, report = context["form"], context["report"]
    if report and request.method == "POST":
        scope = Scope(by=form.cleaned_data.get("by") or None)
        request_update(member.project, name, scope, by=member.person)
        return redirect(request.get_full_path())
    if report and wants_download(request):
        return download_of(request, member.project, report, context["tables"])
    return render(request, template, context, status=400 if form.errors else 200)


def _abridged(request: HttpRequest, table: Table) -> Table:
    if wants_download(request) or request.GET.get("rows") == "all":
        return table
    return replace(table, rows=table.rows[:_ROWS], length=len(table.rows))


@manager_view
@require_http_methods(["GET", "HEAD", "POST"])
def groups(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    project, names = membership.project, Names(membership.project)
    form, tables = GroupsForm(request.GET, project, names), []
    report = figures_or_fault(project, "groups", form)
    if report and report.figures:
        found = unpacked(report.figures, Groups)
        tables = [structure_table(names, each, found.column) for each in found.structure]
        tables += _group_tables(request, names, form, found)
    context = context_of(request, form, report) | {"tables": tables}
    return respond(request, membership, "groups", "reports/groups.html", **context)


def _group_tables(
    request: HttpRequest, names: Names, form: GroupsForm, found: Groups
) -> list[Table]:
    """Of one question in one topic: the first of each, unless the form names another."""
    task = form.cleaned_data.get("task") or next(iter(found.shares), "")
    if found.column is None or task not in found.shares:
        return []
    topics = {str(topic or NO_TOPIC): cells for topic, cells in shares.by_topic(found.shares[task])}
    if not (cells := topics.get(form.cleaned_data.get("topic") or next(iter(topics), ""))):
        return []
    every = shares.ranked_labels(cells)
    form.offer_labels([(label, names.counted(label, task)) for label in every])
    labels = [label for label in every if label == form.cleaned_data["label"]]
    length = len(labels or every) * len(cells)
    if not labels:
        is_whole = request.GET.get("csv") or request.GET.get("rows") == "all"
        labels = every if is_whole else shares.labels_charted(cells)
    table = replace(shares.groups_table(names, task, cells, found.column, labels), length=length)
    return [shares.bases_table(names, task, cells, found.column), table]


@manager_view
@require_http_methods(["GET", "HEAD", "POST"])
def together(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    project, names = membership.project, Names(membership.project)
    form, tables = TopicForm(request.GET, names), []
    report = figures_or_fault(project, "crossings", form)
    if report and report.figures:
        wanted = form.cleaned_data.get("topic")
        topics = [pk for pk in (*names.topics, None) if wanted in (None, "", str(pk or NO_TOPIC))]
        found = crossing_tables(names, unpacked(report.figures, Crossings), topics)
        tables = [_abridged(request, table) for table in found]
    context = context_of(request, form, report) | {"tables": tables}
    return respond(request, membership, "crossings", "reports/together.html", **context)


@manager_view
@require_safe
def quotations(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    project = membership.project
    form = QuotationsForm(request.GET, project)
    context = context_of(request, form, None)
    if form.is_valid() and (concept := form.concept()):
        found = quoting.quotations_for(concept, form.topic())
        lists = [(_("Typical"), found.typical), (_("Varied"), found.varied)]
        others = [item for item in found.starred if item not in found.typical + found.varied]
        lists.append((_("Also starred"), others))
        shown = [(title, items) for title, items in lists if items]
        context |= {"concept": concept, "starred": found.starred, "lists": shown}
    return render(request, "reports/quotations.html", context, status=400 if form.errors else 200)


@manager_view
@require_POST
def star(request: HttpRequest, membership: Membership, concept_id: int) -> HttpResponseBase:
    """The item is named by the id that users see, so that any text can be starred."""
    project, key = membership.project, request.POST.get("item", "")
    concept = get_object_or_404(project.concepts, pk=concept_id)
    item = None if "\0" in key else Item.objects.of(project).filter(key=key).first()
    if item is None:
        raise Refusal(_("No item has the id “%(key)s”.") % {"key": key})
    (quoting.unstar if "remove" in request.POST else quoting.star)(concept, item)
    query = {"concept": str(concept.pk), "topic": request.POST.get("topic", "")}
    page = reverse("reports:quotations", args=[project.slug])
    return redirect(f"{page}?{urlencode(query)}#item-{item.pk}")
