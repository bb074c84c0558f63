from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership
from annotate.errors import Refusal
from annotate.labels.tasks import tasks_of
from annotate.learning import erasure, plans, selectors
from annotate.learning.forms import ImportModelForm, PlanForm
from annotate.learning.models import ModelVersion
from annotate.learning.project_jobs import request_suggestions
from annotate.learning.scoring import scoring_of
from annotate.learning.suggesters.registry import trainable_tasks
from annotate.learning.training import transfer
from annotate.learning.training.retraining_jobs import request_retraining
from annotate.learning.versions import records


def _to_models(membership: Membership) -> HttpResponse:
    return redirect("learning:models", membership.project.slug)


def _version(membership: Membership, version_id: int) -> ModelVersion:
    return get_object_or_404(ModelVersion, project=membership.project, pk=version_id)


@manager_view
def listing(request: HttpRequest, membership: Membership) -> HttpResponse:
    project = membership.project
    context = {
        "overviews": selectors.overview(project),
        "last_suggestions": selectors.last_job(project, "suggest"),
        "last_import": selectors.last_job(project, "import_model"),
    }
    return render(request, "learning/models.html", context)


@manager_view
@require_POST
def retrain(request: HttpRequest, membership: Membership) -> HttpResponse:
    task = request.POST.get("task", "")
    if "rebuild" in request.POST:
        erasure.rebuild(membership.project, by=membership.person)
        messages.success(request, _("No model holds erased text now."))
    elif not request_retraining(membership.project, task, by=membership.person):
        messages.info(request, _("There is no final label to learn from yet."))
    return _to_models(membership)


@manager_view
@require_POST
def refresh(request: HttpRequest, membership: Membership) -> HttpResponse:
    if not request_suggestions(membership.project):
        messages.info(request, _("No item is waiting to be labelled."))
    return _to_models(membership)


@manager_view
def plan(request: HttpRequest, membership: Membership, task: str) -> HttpResponse:
    project = membership.project
    if task not in trainable_tasks(project):
        raise Http404
    form = PlanForm(
        request.POST if request.method == "POST" else None,
        plans.plan_of(project, task),
        by=membership.person,
    )
    if form.is_valid():
        values = form.cleaned_data
        plans.choose_recipe(project, task, values.pop("recipe"), values.pop("options"))
        plans.schedule(project, task, **values)
        messages.success(request, _("Saved."))
        return _to_models(membership)
    return render(request, "learning/plan.html", {"form": form, "task": tasks_of(project)[task]})


@manager_view
def version(request: HttpRequest, membership: Membership, version_id: int) -> HttpResponse:
    found = _version(membership, version_id)
    scoring = scoring_of(membership.project, tasks_of(membership.project)[found.task])
    (row,) = selectors.version_rows(scoring, [found])
    context = {"row": row, "task": scoring.task, "scoring": scoring, "version": found}
    return render(request, "learning/version.html", context)


@manager_view
@require_POST
def use(request: HttpRequest, membership: Membership, version_id: int) -> HttpResponse:
    found = _version(membership, version_id)
    records.make_current(found)
    messages.success(request, _("Now in use: %(name)s.") % {"name": found.title})
    return _to_models(membership)


@manager_view
def export(request: HttpRequest, membership: Membership, version_id: int) -> FileResponse:
    return download(_version(membership, version_id))


def download(found: ModelVersion) -> FileResponse:
    archive = transfer.export_model(found)
    return FileResponse(archive, as_attachment=True, filename=transfer.export_name(found))


@manager_view
def import_model(request: HttpRequest, membership: Membership) -> HttpResponse:
    form = ImportModelForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        upload, use = form.cleaned_data["file"], form.cleaned_data["use"]
        try:
            transfer.request_import(membership.project, upload, use=use, by=membership.person)
            return _to_models(membership)
        except Refusal as refusal:
            form.add_error("file", str(refusal))
    return render(request, "learning/import.html", {"form": form})
