from django.urls import include, path

from annotate.learning.views import drafts, language_model, models, new_concepts

app_name = "learning"

in_project = [
    path("models/", models.listing, name="models"),
    path("models/retrain/", models.retrain, name="retrain"),
    path("models/refresh/", models.refresh, name="refresh"),
    path("models/import/", models.import_model, name="import_model"),
    path("models/language-model/", language_model.page, name="language_model"),
    path("models/plan/<str:task>/", models.plan, name="plan"),
    path("models/<int:version_id>/", models.version, name="version"),
    path("models/<int:version_id>/use/", models.use, name="use_version"),
    path("models/<int:version_id>/export/", models.export, name="export_model"),
    path("settings/concepts/proposed/", drafts.proposals, name="proposals"),
    path("settings/concepts/proposed/<int:draft_id>/", drafts.answers, name="proposal"),
    path("settings/proposed-concepts/", new_concepts.listing, name="new_concepts"),
    path("settings/proposed-concepts/group/", new_concepts.group, name="group_concepts"),
    path("settings/proposed-concepts/merge/", new_concepts.merge, name="merge_proposals"),
    path("settings/proposed-concepts/<int:proposal_id>/", new_concepts.edit, name="edit_proposal"),
]

urlpatterns = [path("projects/<slug:slug>/", include(in_project))]
