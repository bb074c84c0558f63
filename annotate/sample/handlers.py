from django.utils.translation import gettext_lazy as _

from annotate.corpus.projects import project_of_job
from annotate.jobs.registry import handler
from annotate.jobs.runs import Run
from annotate.sample import loading


@handler("prepare_sample", _("Preparing the sample project"), can_cancel=False)
def prepare_sample(run: Run, project_id: int) -> None:
    loading.prepare(project_of_job(project_id), run.progress)
