"""Drawing the random sample."""

import secrets
from collections.abc import Iterator

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from annotate.estimates.arrays import packed, unpacked
from annotate.estimates.models import Sample
from annotate.estimates.population import Answers, Population
from annotate.estimates.questions import asked_in, counted_in
from annotate.estimates.signals import estimates_changed
from annotate.inference.precision import LARGEST_SAMPLE
from annotate.jobs.models import Job
from annotate.jobs.selectors import title_of
from annotate.jobs.services import enqueue
from annotate.labels.front import send_to_front
from annotate.labels.models import Assignment, SampledTask

LARGEST_SEED = 2**32 - 1
State = Assignment.State


def check_draw(
    project: Project, size: int, seed: int | None, draws_seen: int | None = None
) -> None:
    """`draws_seen` is how many draws there were on the page from which this one was asked."""
    if draws_seen is not None and project.samples.count() > draws_seen:
        raise Refusal(_("A sample has just been drawn. Look at it before you draw more."))
    if not 1 <= size <= LARGEST_SAMPLE:
        raise Refusal(_("Draw from 1 to %(most)d items at a time.") % {"most": LARGEST_SAMPLE})
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise Refusal(_("A seed is a whole number from 0 to %(most)d.") % {"most": LARGEST_SEED})
    if not asked_in(project):
        raise Refusal(_("This project asks no question whose answers can be counted."))


def job_key(project: Project) -> str:
    """Draws and runs of machine labels take turns, since each changes what the other may take."""
    return f"estimates:{project.pk}"


def request_draw(
    project: Project, size: int, seed: int | None, *, by: User, draws_seen: int | None = None
) -> Job:
    check_draw(project, size, seed, draws_seen)
    return request_turn(project, "draw_sample", by, size=size, seed=seed, draws_seen=draws_seen)


def request_turn(project: Project, kind: str, by: User, **given: object) -> Job:
    arguments = {"project_id": project.pk, **given}
    job = enqueue(kind, arguments, project_id=project.pk, key=job_key(project), requested_by=by)
    if (job.kind, job.arguments) != (kind, arguments):
        raise Refusal(_("“%(title)s” is waiting. Try again after it.") % {"title": title_of(job)})
    return job


def draw(
    project: Project,
    size: int,
    seed: int | None = None,
    job: Job | None = None,
    *,
    draws_seen: int | None = None,
) -> Sample:
    """From the items that lack a label, or all of them if they are fewer."""
    if job and (earlier := project.samples.filter(job=job).first()):
        return earlier
    check_draw(project, size, seed, draws_seen)
    population = Population(project)
    frames = dict(_frames(population))
    wanted = np.zeros(len(population), bool)
    for question in asked_in(project):
        for task in question.tasks:
            wanted |= (
                frames[question.name] & population.applying(task) & (task.name in project.tasks)
            )
    if not wanted.any():
        raise Refusal(_("There is nothing to draw: every item is labelled, begun or drawn."))
    seed = secrets.randbelow(LARGEST_SEED) if seed is None else seed
    # With the draw's number, so that the same seed twice gives independent draws.
    random = np.random.default_rng([seed, project.samples.count()])
    rows = random.permutation(np.flatnonzero(wanted))[:size]
    arrays = {f"frame:{name}": population.ids[frame & wanted] for name, frame in frames.items()}
    # A repeat is coded through its original.
    both = np.column_stack([population.originals[rows], population.ids[rows]])
    sampled = [
        SampledTask(item_id=pk, task=task.name)
        for question in counted_in(project)
        for task in question.tasks
        for pk in np.unique(
            both[(frames[question.name] & population.applying(task))[rows]]
        ).tolist()
    ]
    with transaction.atomic():
        checked = send_to_front(project, list(dict.fromkeys(both.ravel().tolist())))
        arrays["checked"] = np.array(checked, dtype=np.int64)
        SampledTask.objects.bulk_create(sampled, ignore_conflicts=True)
        sample = project.samples.create(
            seed=seed,
            size=len(rows),
            drawn_from=int(wanted.sum()),
            arrays=packed({"drawn": population.ids[rows], **arrays}),
            drawn_by=job.requested_by if job else None,
            job=job,
        )
        estimates_changed.send(Sample, project=project)
    return sample


def _frames(population: Population) -> Iterator[tuple[str, np.ndarray]]:
    """By question, the items that can still be labelled without a suggestion."""
    project = population.project
    begun = Assignment.objects.filter(
        Q(state__in=[State.OPEN, State.DONE]) | Q(draft__isnull=False), project=project
    )
    for question in counted_in(project):
        seen = begun.filter(shown__has_any_keys=question.task_names)
        drawn = SampledTask.objects.filter(item__project=project, task__in=question.task_names)
        taken = [*seen.values_list("item", flat=True), *drawn.values_list("item", flat=True)]
        labelled = Answers(population, question).labelled
        yield question.name, ~(labelled | population.is_gold | population.coded_by(taken))


def keys_of(sample: Sample) -> list[str]:
    """The ids that users know, in the order of the draw."""
    ids = unpacked(sample.arrays)["drawn"].tolist()
    keys = dict(Item.objects.of(sample.project).filter(pk__in=ids).values_list("pk", "key"))
    return [keys[pk] for pk in ids if pk in keys]
