from django.urls import URLPattern, URLResolver, include, path

from annotate.workbench.views import batches, desk, home, reservations

app_name = "labelling"

_item = [
    path("", desk.revisit, name="revisit"),
    path("earlier/", desk.earlier, name="earlier"),
    path("later/", desk.later, name="later"),
    path("submit/", desk.submit, name="submit"),
    path("draft/", desk.draft, name="draft"),
    path("skip/", desk.skip, name="skip"),
    path("ask/", desk.ask, name="ask"),
    path("report/", desk.report, name="report_passage"),
    path("wording/", desk.wording, name="wording"),
    path("concept/", desk.missing_concept, name="missing_concept"),
]
_work: list[URLPattern | URLResolver] = [
    path("", home.home, name="home"),
    path("skip-step/", home.skip_step, name="skip_step"),
    path("label/", desk.label, name="label"),
    path("label/last/", desk.earlier, name="last"),
    path("label/<int:pk>/", include(_item)),
    path("confirm/", batches.groups, name="groups"),
    path("confirm/<path:category>/", batches.batch, name="confirm"),
]
_batches = [
    path("", reservations.batches, name="batches"),
    path("<int:person_id>/take-back/", reservations.take_back, name="take_back"),
]
urlpatterns = [
    path("projects/<slug:slug>/work/", include(_work)),
    path("projects/<slug:slug>/people/batches/", include(_batches)),
]
