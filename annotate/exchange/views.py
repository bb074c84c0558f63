from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotate.corpus.access import manager_view
from annotate.corpus.models import Import, Item, Membership
from annotate.errors import Refusal
from annotate.exchange.exports.service import Export, label_studio_setup
from annotate.exchange.forms import ConceptListForm, ExportForm, UploadForm
from annotate.exchange.imports import service, uploads
from annotate.exchange.imports.leftovers import mark_abandoned
from annotate.exchange.imports.summary import counts_line
from annotate.exchange.imports.undo import request_undo, work_at_stake
from annotate.exchange.imports.uploaded_files import add_list, can_run, upload_concept_list
from annotate.exchange.preview.findings import is_busy, shown_of
from annotate.exchange.preview.form import PreviewForm

State = Import.State


def _import_in(membership: Membership, import_id: int) -> Import:
    mark_abandoned(membership.project.imports.all())
    return get_object_or_404(membership.project.imports.select_related("job"), pk=import_id)


def _to_import(source: Import) -> HttpResponse:
    return redirect("exchange:import", source.project.slug, source.pk)


@manager_view
def imports(request: HttpRequest, membership: Membership) -> HttpResponse:
    project = membership.project
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files, splits = form.cleaned_data["uploads"], form.cleaned_data["splits"]
        options = service.ImportOptions(as_proposed=True)
        try:
            source = service.upload(project, files, options, splits=splits, by=membership.person)
        except Refusal as refusal:
            form.add_error("uploads", str(refusal))
        else:
            service.request_preview(source)
            return _to_import(source)
    mark_abandoned(project.imports.all())
    listed = project.imports.select_related("made_by").order_by("-pk")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    rows = [(s, counts_line(s.report) if s.published_at else "") for s in page]
    return render(request, "exchange/imports.html", {"form": form, "page": page, "rows": rows})


@manager_view
def one_import(request: HttpRequest, membership: Membership, import_id: int) -> HttpResponse:
    source = _import_in(membership, import_id)
    form = PreviewForm(request.POST or None, source) if can_run(source) else None
    if form and form.is_valid():
        if "start" not in request.POST:
            service.request_preview(source, form.options())
        elif not uploads.is_concept_list(source):
            service.start_import(source, form.options())
        elif (added := add_list(source, form.options())) is not None:
            messages.success(request, _("The list is saved. New concepts: %(n)d") % {"n": added})
            return redirect("exchange:imports", membership.project.slug)
        return _to_import(source)
    context = {
        **shown_of(source, form),
        "work_at_stake": work_at_stake(source) if source.state == State.PUBLISHED else 0,
    }
    return render(request, "exchange/import.html", context)


@manager_view
@require_safe
def import_state(request: HttpRequest, membership: Membership, import_id: int) -> HttpResponse:
    """Polled while a job runs, to reload the page when it ends, however it ends."""
    source = _import_in(membership, import_id)
    return HttpResponse(status=204) if is_busy(source) else HttpResponseClientRefresh()


@manager_view
@require_safe
def faults(request: HttpRequest, membership: Membership, import_id: int) -> HttpResponseBase:
    lines = uploads.open_faults(_import_in(membership, import_id))
    if lines is None:
        raise Http404
    return FileResponse(lines, as_attachment=True, filename="faults.txt")


@manager_view
@require_POST
def discard(request: HttpRequest, membership: Membership, import_id: int) -> HttpResponse:
    service.discard_draft(_import_in(membership, import_id))
    return redirect("exchange:imports", membership.project.slug)


@manager_view
@require_POST
def undo(request: HttpRequest, membership: Membership, import_id: int) -> HttpResponse:
    source = _import_in(membership, import_id)
    agreed = request.POST.get("at_stake", "")
    if agreed and agreed != str(count := work_at_stake(source)):
        said = _("Labels were given meanwhile. Undoing would now delete this many: %(n)d.")
        messages.warning(request, said % {"n": count})
        return _to_import(source)
    request_undo(source, discard_work="discard_work" in request.POST)
    if source.state != State.UNDONE:
        return _to_import(source)
    messages.success(request, _("The import is undone."))
    return redirect("exchange:imports", membership.project.slug)


@manager_view
def concepts(request: HttpRequest, membership: Membership) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = ConceptListForm(*sent)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            source = upload_concept_list(membership.project, file, membership.person)
        except Refusal as refusal:
            form.add_error("file", str(refusal))
        else:
            service.request_preview(source)
            return _to_import(source)
    return render(request, "exchange/concepts.html", {"form": form})


@manager_view
@require_safe
def export(request: HttpRequest, membership: Membership) -> HttpResponseBase:
    project = membership.project
    form = ExportForm(request.GET if "format" in request.GET else None, project)
    if form.is_valid():
        try:
            prepared = Export(project, form.options())
            if not prepared.is_empty:
                return download(prepared)
            form.add_error(None, _("No item matches these choices, so there is nothing to export."))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "has_items": Item.objects.of(project).exists()}
    return render(request, "exchange/export.html", context)


def download(prepared: Export) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, prepared.file_name) or ""
    return StreamingHttpResponse(
        prepared.blocks(),
        content_type=prepared.format.content_type,
        headers={"Content-Disposition": disposition},
    )


@manager_view
@require_safe
def label_studio(request: HttpRequest, membership: Membership) -> HttpResponse:
    setup = label_studio_setup(membership.project)
    return HttpResponse(setup, content_type="text/plain; charset=utf-8")
