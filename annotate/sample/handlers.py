from collections.abc import Iterable

from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.corpus.projects import project_of_job
from annotate.jobs.queues import Queue
from annotate.jobs.registry import handler, unhurried
from annotate.jobs.runs import Run
from annotate.sample import loading
from annotate.sample.models import SampleProject


# Not in the general queue, where it would hold up a newcomer's first import.
@handler(
    "prepare_sample", _("Preparing the sample project"), queue=Queue.TRAINING, can_cancel=False
)
def prepare_sample(run: Run, project_id: int) -> None:
    loading.prepare(project_of_job(project_id), run.progress)


@unhurried
def sample_projects() -> Iterable[int]:
    """A newcomer's own project must not wait for the samples of the first start."""
    samples = Project.objects.filter(slug__in=SampleProject.objects.values("slug"))
    return samples.values_list("pk", flat=True)
