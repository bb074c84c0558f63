from django.urls import include, path

from annotate.setup.codebook import views as codebook
from annotate.setup.masking import views as masking
from annotate.setup.questions.views import questions
from annotate.setup.scheme import views as scheme
from annotate.setup.start import views as start
from annotate.setup.views import concepts, jobs, members, projects, removal, settings, topics

app_name = "projects"

in_project = [
    path("", projects.enter, name="enter"),
    path("settings/", settings.general, name="settings"),
    path("settings/workflow/", settings.workflow, name="workflow"),
    path("settings/delete/", removal.delete_project, name="delete_project"),
    path("settings/concepts/", codebook.page, name="concepts"),
    path("settings/concepts/download/", codebook.export, name="codebook_file"),
    path("settings/concepts/requests/", codebook.settle, name="settle_requests"),
    path("settings/concepts/<int:concept_id>/", concepts.edit, name="concept"),
    path("settings/topics/", topics.listing, name="topics"),
    path("settings/questions/", questions, name="questions"),
    path("settings/scheme/", scheme.overview, name="scheme"),
    path("settings/scheme/term/", scheme.term, name="scheme_term"),
    path("settings/scheme/replace/", scheme.replace_scheme, name="replace_scheme"),
    path("settings/scheme/download/", scheme.download, name="scheme_file"),
    path("settings/jobs/", jobs.listing, name="jobs"),
    path("settings/jobs/<int:job_id>/", jobs.progress, name="job"),
    path("settings/jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel_job"),
    path("items/<int:item_id>/erase/", removal.erase, name="erase"),
    path("review/personal-data/", masking.personal_data, name="personal_data"),
    path("review/personal-data/<int:report_id>/dismiss/", masking.dismiss, name="dismiss_report"),
    path("review/personal-data/masked/<int:passage_id>/", masking.forget, name="forget_passage"),
    path("people/", members.listing, name="members"),
    path("people/<int:person_id>/role/", members.set_role, name="set_role"),
    path("people/<int:person_id>/remove/", members.remove, name="remove_member"),
    path("people/<int:person_id>/reset-link/", members.reset_link, name="reset_link"),
    path("people/invitations/<int:invitation_id>/revoke/", members.revoke, name="revoke"),
]

urlpatterns = [
    path("", projects.listing, name="list"),
    path("new-project/", start.create, name="create"),
    path("new-project/<int:import_id>/", start.proposal, name="start"),
    path("join/<str:token>/", members.join, name="join"),
    path("projects/<slug:slug>/", include(in_project)),
]
