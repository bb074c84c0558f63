from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.jobs.models import Job
from annotate.jobs.registry import chore, handler, subject
from annotate.jobs.runs import Run
from annotate.reports.document import written
from annotate.reports.scope import Scope
from annotate.reports.snapshots import store

# The page that shows each report.
_PAGES = {
    "pace": _("Progress"),
    "annotators": _("Annotators"),
    "results": _("Shares"),
    "estimates": _("Random sample"),
    "groups": _("By group"),
    "crossings": _("What goes together"),
    "offers": _("Machine labels"),
    "agreement": _("Agreement"),
    "steering": _("Helping or steering?"),
}


@subject("compute_report")
def page_of_job(job: Job) -> str:
    return str(_PAGES.get(job.arguments.get("name"), ""))


@handler("compute_report", _("Computing figures"))
def compute_report(run: Run, project_id: int, name: str, filters: dict[str, str]) -> None:
    for project in Project.objects.filter(pk=project_id):
        store(project, name, Scope.from_query(filters))


@handler("write_report", _("Writing the report"))
def write_report(run: Run, project_id: int, ending: str, column: str, language: str) -> None:
    for project in Project.objects.filter(pk=project_id):
        written.write(project, ending, column, language)


@chore(every_seconds=3600)
def forget_old_reports() -> None:
    written.forget_old()
