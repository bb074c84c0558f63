from django.urls import include, path

from annotate.exchange import views

app_name = "exchange"

in_project = [
    path("import/", views.imports, name="imports"),
    path("import/concepts/", views.concepts, name="concepts"),
    path("import/<int:import_id>/", views.one_import, name="import"),
    path("import/<int:import_id>/state/", views.import_state, name="import_state"),
    path("import/<int:import_id>/faults/", views.faults, name="faults"),
    path("import/<int:import_id>/discard/", views.discard, name="discard"),
    path("import/<int:import_id>/undo/", views.undo, name="undo"),
    path("export/", views.export, name="export"),
    path("export/label-studio-setup/", views.label_studio, name="label_studio_setup"),
]

urlpatterns = [path("projects/<slug:slug>/", include(in_project))]
