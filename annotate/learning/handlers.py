from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Project
from annotate.corpus.projects import project_of_job
from annotate.jobs.models import Job
from annotate.jobs.queues import Queue
from annotate.jobs.registry import chore, handler, subject
from annotate.jobs.runs import Run
from annotate.labels.tasks import tasks_of
from annotate.learning import encoders, erasure
from annotate.learning.codebook import proposing
from annotate.learning.language_model import handlers  # noqa: F401
from annotate.learning.new_concepts import groups, proposals
from annotate.learning.new_texts import records_from
from annotate.learning.project_jobs import begin_turn, job_key, request_job, request_suggestions
from annotate.learning.suggestions import predictions
from annotate.learning.suggestions.current import Suggesters
from annotate.learning.suggestions.effort import follow_labels
from annotate.learning.suggestions.precomputation import follow_queues, suggest
from annotate.learning.training import retraining, transfer
from annotate.learning.training.retraining_jobs import retrain_those_due
from annotate.learning.versions import store
from modelling.encoders import needs_download

_BETWEEN_DOWNLOAD_TRIES = timedelta(hours=6)


@handler("suggest", _("Making suggestions"), queue=Queue.SUGGESTIONS)
def make_suggestions(run: Run, project_id: int, to_the_end: bool = False) -> dict[str, int]:
    project, is_turn_over = project_of_job(project_id), begin_turn()
    erasure.clear_traces(project)  # This worker's machine may have copies of its own.
    suggesters = Suggesters(project, downloads=False)
    made, is_finished = suggest(suggesters, run.progress, lambda: not to_the_end and is_turn_over())
    if not is_finished:
        request_suggestions(project)
    if made and suggesters.words_task:
        _request_encoder(suggesters)
    return {"suggestions": made}


def _request_encoder(suggesters: Suggesters) -> None:
    """The first suggestions never wait for a download. Better ones follow when it is done."""
    project, key = suggesters.project, job_key(suggesters.project, "fetch_encoder")
    tried = Job.objects.filter(key=key, created_at__gt=timezone.now() - _BETWEEN_DOWNLOAD_TRIES)
    bases = [suggesters.base_of(suggesters.in_use(task)) for task in project.tasks]
    if (
        suggesters.words_task in (*project.tasks, *bases)
        and not suggesters.version(suggesters.words_task).number
        and not encoders.is_none(suggesters.wanted_encoder)
        and needs_download(suggesters.wanted_encoder)
        and not tried.exists()
    ):
        request_job(project, "fetch_encoder")


@handler(
    "fetch_encoder",
    _("Downloading the pretrained model that suggestions build on"),
    queue=Queue.TRAINING,
)
def fetch_encoder(run: Run, project_id: int) -> dict[str, bool]:
    suggesters = Suggesters(project_of_job(project_id), run.progress)
    is_reachable = suggesters.can_load(suggesters.wanted_encoder)
    if is_reachable:
        suggesters.untrained(suggesters.words_task)
        request_suggestions(suggesters.project)
    return {"downloaded": is_reachable}


@handler("retrain", _("Training a model"), queue=Queue.TRAINING)
def retrain(run: Run, project_id: int, task: str, **choices: Any) -> dict[str, Any]:
    project = project_of_job(project_id)
    erasure.clear_traces(project)
    return asdict(retraining.retrain(run, project, task, **choices))


@subject("retrain")
def task_of_job(job: Job) -> str:
    project = Project.objects.filter(pk=job.project_id or 0).first()
    task = tasks_of(project).get(job.arguments.get("task")) if project else None
    return str(task.title) if task else ""


@handler("predict", _("Suggesting for new texts"), queue=Queue.SUGGESTIONS)
def predict(run: Run, project_id: int, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    project = project_of_job(project_id)
    records = records_from(project, rows)
    return list(predictions.predict(project, records, run.progress, explain=True, downloads=False))


@handler("import_model", _("Importing a model"), queue=Queue.TRAINING)
def import_model(run: Run, project_id: int, name: str, use: bool, upload: str = "") -> Any:
    """From an upload in the storage or, for the command, from the file `name` on this machine."""
    project = project_of_job(project_id)
    try:
        with default_storage.open(upload) if upload else Path(name).open("rb") as archive:
            return asdict(transfer.import_model(run, project, archive, name, use=use))
    finally:
        store.delete(upload)


@handler("propose_concepts", _("Proposing concepts"), queue=Queue.SUGGESTIONS)
def propose_concepts(run: Run, project_id: int, topic_ids: list[int], detail: int) -> Any:
    return {"proposals": proposing.propose(run, project_of_job(project_id), topic_ids, detail)}


@handler("split_proposal", _("Splitting a proposed concept"), queue=Queue.SUGGESTIONS)
def split_proposal(run: Run, project_id: int, draft_id: int) -> dict[str, int]:
    return {"parts": proposing.split(run, project_of_job(project_id), draft_id)}


@handler("group_concepts", _("Grouping open concepts"), queue=Queue.SUGGESTIONS)
def group_concepts(run: Run, project_id: int) -> dict[str, int]:
    return {"groups": groups.group(run, project_of_job(project_id))}


@handler("gather_arguments", _("Adding new arguments to the proposed concepts"))
def gather_arguments(run: Run, project_id: int) -> None:
    project = project_of_job(project_id)
    proposals.gather(project, project.proposed_concepts.all())


@handler("map_arguments", _("Mapping arguments to a new concept"), can_cancel=False)
def map_arguments(run: Run, project_id: int, concept_id: int, item_ids: list[int]) -> None:
    by = run.job.requested_by
    proposals.map_items(
        project_of_job(project_id), concept_id, item_ids, by=by, progress=run.progress
    )


chore(every_seconds=30)(retrain_those_due)
chore(every_seconds=60)(follow_labels)
chore(every_seconds=30)(follow_queues)
chore(every_seconds=60 * 60)(erasure.clear_traces)
