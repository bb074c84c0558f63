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
    return JsonResponse({"detail": "No such route. /api/docs/ lists them."}, status=404)


app_name = "api"

in_project = [
    path("", projects.OneProject.as_view(), name="project"),
    path("settings/", projects.Settings.as_view(), name="settings"),
    path("members/", members.Members.as_view(), name="members"),
    path("members/<int:id>/", members.OneMember.as_view(), name="member"),
    path("invitations/", members.Invitations.as_view(), name="invitations"),
    path("concepts/", concepts.Concepts.as_view(), name="concepts"),
    path("concepts/<int:id>/", concepts.OneConcept.as_view(), name="concept"),
    path("concepts/<int:id>/merge/", concepts.Merge.as_view(), name="merge"),
    path("imports/", exchange.Imports.as_view(), name="imports"),
    path("imports/<int:id>/", exchange.OneImport.as_view(), name="import"),
    path("imports/<int:id>/undo/", exchange.Undo.as_view(), name="undo"),
    path("export/", exchange.ExportRoute.as_view(), name="export"),
    path("items/", items.Items.as_view(), name="items"),
    path("items/<int:id>/", items.OneItem.as_view(), name="item"),
    path("items/<int:id>/final-labels/", items.FinalLabels.as_view(), name="final_labels"),
    path("queue/next/", work.Next.as_view(), name="next"),
    path("assignments/<int:id>/submit/", work.Submit.as_view(), name="submit"),
    path("assignments/<int:id>/skip/", work.Skip.as_view(), name="skip"),
    path("annotations/", work.Annotations.as_view(), name="annotations"),
    path("verdicts/", quality.Verdicts.as_view(), name="verdicts"),
    path("agreement/", quality.Agreement.as_view(), name="agreement"),
    path("models/", learning.Models.as_view(), name="models"),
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
    path("api/v1/<path:rest>/", no_such_route, name="no_such_route"),
]
