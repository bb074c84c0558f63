from django.urls import include, path

from annotate.reports.pages import agreement, annotators, items, overview, results, steering

app_name = "reports"

in_project = [
    path("overview/", overview.overview, name="overview"),
    path("overview/annotators/", annotators.annotators, name="annotators"),
    path("overview/results/", results.results, name="results"),
    path("items/", items.items, name="items"),
    path("agreement/", agreement.agreement, name="agreement"),
    path("agreement/suggestions/", steering.steering, name="steering"),
]

urlpatterns = [path("projects/<slug:slug>/", include(in_project))]
