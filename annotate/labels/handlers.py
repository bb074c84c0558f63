from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.jobs.registry import chore, handler
from annotate.jobs.running import Run
from annotate.labels.assignments import release_abandoned
from annotate.labels.reconfiguring import apply_settings


@handler("apply_settings", _("Applying the settings to the items"))
def apply_project_settings(run: Run, project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        apply_settings(project, run.progress)


@chore(every_seconds=60)
def return_abandoned_items() -> None:
    for project in Project.objects.all():
        release_abandoned(project)
