from typing import Any

from django.utils.translation import gettext_lazy as _

from annotate.corpus.projects import project_of_job
from annotate.estimates import cancelling, forecasts, runs, samples, second_looks
from annotate.jobs.queues import Queue
from annotate.jobs.registry import handler
from annotate.jobs.runs import Run


@handler("draw_sample", _("Drawing the sample"))
def draw_sample(
    run: Run, project_id: int, size: int, seed: int | None, draws_seen: int | None = None
) -> dict[str, Any]:
    sample = samples.draw(project_of_job(project_id), size, seed, run.job, draws_seen=draws_seen)
    return {"sample": sample.pk, "size": sample.size}


@handler("cancel_draw", _("Cancelling the draw"), can_cancel=False)
def cancel_draw(run: Run, project_id: int, sample_id: int) -> dict[str, Any]:
    sample = project_of_job(project_id).samples.filter(pk=sample_id).first()
    return {"cancelled": cancelling.cancel(sample) if sample else 0}


@handler("forecast", _("Reading every item with the model"), queue=Queue.SUGGESTIONS)
def forecast(run: Run, project_id: int, mark: str = "") -> None:
    """`mark` tells a request for the same forecasts from one for newer ones."""
    forecasts.refresh(project_of_job(project_id), run.progress)


@handler("auto_label", _("Labelling with the model"), queue=Queue.TRAINING, can_cancel=False)
def auto_label(run: Run, project_id: int, precision: float | None) -> dict[str, Any]:
    return runs.label(run, project_of_job(project_id), precision)


@handler("undo_machine_run", _("Undoing machine labels"), can_cancel=False)
def undo_machine_run(run: Run, project_id: int, run_id: int) -> None:
    for each in project_of_job(project_id).machine_runs.filter(pk=run_id):
        second_looks.undo(each)
