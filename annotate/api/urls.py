from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.views import SpectacularJSONAPIView

from annotate.api import pages
from annotate.api.routes import (
    concepts,
    exchange,
    items,
    jobs,
    learning,
    members,
    projects,
    quality,
    work,
)


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest, rest: str) -> JsonResponse:
    """Also for a missing slash: after a redirect, most clients would send a POST as a GET."""
    detail = "No such route. Routes end with a slash, and /api/docs/ lists them."
    return JsonResponse({"detail": detail}, status=404)


app_name = "api"

in_project = [
    path("", projects.OneProject.as_view(), name="project"),
    path("settings/", projects.Settings.as_view(), name="settings"),
    path("members/", members.Members.as_view(), name="members"),
    path("members/<int:id>/", members.OneMember.as_view(), name="member"),
    path("invitations/", members.Invitations.as_view(), name="invitations"),
    path("invitations/<int:id>/", members.OneInvitation.as_view(), name="invitation"),
    path("concepts/", concepts.Concepts.as_view(), name="concepts"),
    path("concepts/<int:id>/", concepts.OneConcept.as_view(), name="concept"),
    path("concepts/<int:id>/merge/", concepts.Merge.as_view(), name="merge"),
    path("imports/", exchange.Imports.as_view(), name="imports"),
    path("imports/<int:id>/", exchange.OneImport.as_view(), name="import"),
    path("imports/<int:id>/start/", exchange.Start.as_view(), name="start"),
    path("imports/<int:id>/faults/", exchange.Faults.as_view(), name="faults"),
    path("imports/<int:id>/undo/", exchange.Undo.as_view(), name="undo"),
    path("export/", exchange.ExportRoute.as_view(), name="export"),
    path("items/", items.Items.as_view(), name="items"),
    path("items/<int:id>/", items.OneItem.as_view(), name="item"),
    path("items/<int:id>/final-labels/", items.FinalLabels.as_view(), name="final_labels"),
    path("queue/next/", work.Next.as_view(), name="next"),
    path("assignments/<int:id>/", work.OneAssignment.as_view(), name="assignment"),
    path("assignments/<int:id>/submit/", work.Submit.as_view(), name="submit"),
    path("assignments/<int:id>/skip/", work.Skip.as_view(), name="skip"),
    path("annotations/", work.Annotations.as_view(), name="annotations"),
    path("verdicts/", quality.Verdicts.as_view(), name="verdicts"),
    path("agreement/", quality.Agreement.as_view(), name="agreement"),
    path("models/", learning.Models.as_view(), name="models"),
    path("models/import/", learning.ImportModel.as_view(), name="import_model"),
    path("models/<int:id>/", learning.OneModel.as_view(), name="model"),
    path("models/<int:id>/export/", learning.ExportModel.as_view(), name="export_model"),
    path("models/<int:id>/promote/", learning.Promote.as_view(), name="promote"),
    path("retrain/", learning.Retrain.as_view(), name="retrain"),
    path("predict/", learning.Predict.as_view(), name="predict"),
    path("jobs/", jobs.Jobs.as_view(), name="jobs"),
    path("jobs/<int:id>/", jobs.OneJob.as_view(), name="job"),
    path("jobs/<int:id>/cancel/", jobs.Cancel.as_view(), name="cancel"),
]

urlpatterns = [
    path("account/tokens/", pages.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", pages.revoke, name="revoke"),
    path("api/docs/", pages.docs, name="docs"),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/v1/projects/", projects.Projects.as_view(), name="projects"),
    path("api/v1/projects/<slug:slug>/", include(in_project)),
    path("api/v1/<path:rest>", no_such_route, name="no_such_route"),
]
