from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from annotate.accounts.models import User
from annotate.corpus.access import may_create_projects, person_of
from annotate.corpus.models import Import
from annotate.corpus.projects import create_project, free_slug
from annotate.errors import Refusal
from annotate.exchange.imports.leftovers import mark_abandoned
from annotate.exchange.imports.uploaded_files import can_run
from annotate.exchange.preview.columns import Columns
from annotate.exchange.preview.findings import is_busy, shown_of
from annotate.exchange.preview.form import PreviewForm
from annotate.exchange.preview.options import Options, Reading
from annotate.exchange.preview.part import Part
from annotate.exchange.preview.personal import PersonalData
from annotate.exchange.preview.surveys import Coding
from annotate.middleware import is_from_script
from annotate.setup.forms import NewProjectForm
from annotate.setup.start import provisional
from annotate.setup.start.arrival import first_page
from annotate.setup.start.folders import with_folders_zipped
from annotate.setup.start.forms import ProposedProjectForm
from annotate.setup.workflows import first_order


def _creator(request: HttpRequest) -> User:
    person = person_of(request)
    if not may_create_projects(person):
        raise PermissionDenied(_("Only managers can create projects."))
    return person


def create(request: HttpRequest) -> HttpResponse:
    """Two forms come here: the files, and an empty project's."""
    person, refusal = _creator(request), ""
    has_files = "from_files" in request.POST
    data, files = (None, None) if has_files else (request.POST or None, request.FILES or None)
    form = NewProjectForm(data, files, initial={"language": "en"})
    if has_files:
        try:
            sent, paths = request.FILES.getlist("uploads"), request.POST.get("paths", "")
            with with_folders_zipped(sent, paths) as uploads:
                source = provisional.begin(uploads, person)
            return redirect("projects:start", source.pk)
        except Refusal as error:
            refusal = str(error)
    elif form.is_valid():
        slug = free_slug(form.cleaned_data["name"])
        order = first_order(form.cleaned_data["kind"])
        create_project(slug, manager=person, queue_order=order, **form.cleaned_data)
        return redirect("exchange:imports", slug)
    return render(request, "setup/create.html", {"form": form, "refusal": refusal})


def proposal(request: HttpRequest, import_id: int) -> HttpResponse:
    """The proposed project with its preview, then the wait, then on to its first page."""
    own = provisional.starts_of(_creator(request)).filter(pk=import_id)
    mark_abandoned(Import.objects.filter(pk__in=own.values("pk")))
    source = own.first()
    is_made = source is not None and not source.project.is_provisional
    onward = first_page(source) if source and is_made else None
    is_waiting = source is not None and (not onward if is_made else is_busy(source))
    if is_from_script(request):
        return HttpResponse(status=204) if is_waiting else HttpResponseClientRefresh()
    if onward:
        return redirect(onward)
    if source and not is_made and "discard" in request.POST:
        provisional.discard(source.project)
        messages.success(request, _("The files are discarded, and no project was made."))
        return redirect("projects:create")
    if source and is_waiting:
        return render(request, "setup/start/waiting.html", {"source": source, "is_made": is_made})
    if source is None or not can_run(source):
        messages.warning(request, _("These files are no longer kept. Drop them again."))
        return redirect("projects:create")
    return _review(request, source)


def _review(request: HttpRequest, source: Import) -> HttpResponse:
    project = source.project
    about = ProposedProjectForm(request.POST or None, request.FILES or None, project)
    form = PreviewForm(request.POST or None, source)
    if about.is_valid() and form.is_valid():
        choices, options = about.cleaned_data, form.options()
        try:
            if choices["kind"] != project.kind:
                provisional.revise(source, choices, options)
                messages.info(request, _("The files were read again. Check what was understood."))
            elif "start" in request.POST:
                provisional.confirm(source, choices, options)
            else:
                provisional.revise(source, choices, options)
            return redirect("projects:start", source.pk)
        except Refusal as refusal:
            source.project = project
            about.add_error(None, str(refusal))
    return render(request, "setup/start/proposal.html", _context(source, about, form))


def _context(source: Import, about: ProposedProjectForm, form: PreviewForm) -> dict[str, Any]:
    shown, report = shown_of(source, form), source.report
    is_survey = any(table["text_columns"] for table in report.get("tables", ()))
    seldom: tuple[type[Part], ...] = (Coding, Options, Reading)
    seldom += (Columns,) if is_survey else ()
    seldom += () if report.get("personal_data") else (PersonalData,)
    # This page says instead that concepts will be proposed.
    needless = _("The project has no concepts yet. Add some before labelling.")
    notes = [(words, controls) for words, controls in shown["notes"] if words != needless]
    return {
        **shown,
        "about": about,
        "notes": notes,
        "lacks_concepts": not source.project.has_essays and not report.get("concepts"),
        "main_parts": [part for part in form.parts if not isinstance(part, seldom)],
        "further_parts": [part for part in form.parts if isinstance(part, seldom)],
    }
