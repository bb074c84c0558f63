"""Whole requests through Django, without a network or a browser to even the two pages out."""

import time
from collections.abc import Callable
from statistics import median

from django.test import Client
from django.urls import reverse

from annotate.corpus.models import Membership
from annotate.jobs.embedded import run_next
from annotate.jobs.queues import Queue
from benchmarks.agreement_page.project import build
from benchmarks.report import Figure

REQUESTS = 40


def measure(arguments: int, people: int) -> list[Figure]:
    manager, annotator = build(arguments, people)
    agreement = _opener(manager, "reports:agreement")
    labelling = _opener(annotator, "labelling:label")

    agreement()  # A large project's page asks for its job.
    _, job_cpu = _seconds(_run_jobs)
    if f"{arguments:,} item" not in agreement() or "argumento número" not in labelling():
        raise SystemExit("A page did not show the project's data, so its time would mean nothing.")

    # In turns, so that other load on the machine falls on both alike.
    turns = [(*_seconds(agreement), *_seconds(labelling)) for _ in range(REQUESTS)]
    wall, cpu, labelling_wall, labelling_cpu = map(median, zip(*turns, strict=True))
    return [
        Figure("Arguments labelled twice", arguments),
        Figure("Agreement page, median ms", 1000 * wall),
        Figure("Labelling page, median ms", 1000 * labelling_wall),
        Figure("Agreement page / labelling page", wall / labelling_wall, at_most=10),
        Figure("Agreement page, median ms of CPU", 1000 * cpu),
        Figure("Labelling page, median ms of CPU", 1000 * labelling_cpu),
        Figure("Agreement page / labelling page, CPU", cpu / labelling_cpu, at_most=10),
        Figure("The job behind it, seconds of CPU", job_cpu),
    ]


def _opener(membership: Membership, route: str) -> Callable[[], str]:
    client = Client(headers={"host": "localhost"})
    client.force_login(membership.person, "django.contrib.auth.backends.ModelBackend")
    address = reverse(route, args=[membership.project.slug])
    return lambda: client.get(address).content.decode()


def _run_jobs() -> None:
    while run_next(Queue.values):
        pass


def _seconds(action: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of CPU. SQLite runs in this process, so the second includes it."""
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return time.perf_counter() - wall, time.process_time() - cpu
