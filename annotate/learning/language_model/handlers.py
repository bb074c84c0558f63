from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotate.corpus.projects import project_of_job
from annotate.jobs.queues import Queue
from annotate.jobs.registry import chore, handler
from annotate.jobs.runs import Run
from annotate.learning.language_model import comparing, look_ahead, naming, scheduling
from annotate.learning.models import LanguageModelUse
from annotate.learning.project_jobs import begin_turn


@handler("llm_suggest", _("Asking the language model"), queue=Queue.SUGGESTIONS)
def suggest_ahead(run: Run, project_id: int) -> dict[str, int]:
    use = LanguageModelUse.objects.filter(project=project_of_job(project_id)).first()
    return {"suggestions": look_ahead.suggest_ahead(use, run.progress, begin_turn()) if use else 0}


@handler("llm_compare", _("Comparing the language model"), queue=Queue.TRAINING)
def compare(run: Run, project_id: int, task: str, labels: int) -> dict[str, Any]:
    """`labels` is for the schedule, which asks again when there are more."""
    outcome = comparing.compare(run, project_of_job(project_id), task)
    if outcome.state == "promoted":
        scheduling.follow_projects(project=project_id)
    return asdict(outcome)


@handler("llm_name", _("Naming proposed concepts"), queue=Queue.SUGGESTIONS)
def name_concepts(run: Run, project_id: int, topic_id: int, after: int) -> dict[str, int]:
    project = project_of_job(project_id)
    topic = project.topics.filter(pk=topic_id).first()
    if topic_id and not topic:
        return {"unnamed": 0}
    if last := naming.name_concepts(project, topic, after, run.progress, begin_turn()):
        scheduling.request_names(project, topic, by=run.job.requested_by, after=last)
    return {"unnamed": naming.unnamed(project, topic).count()}


chore(every_seconds=10)(scheduling.follow_projects)
