"""Whatever the server does, the other suggester stays in use and the reason is shown."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotate.jobs.models import Job
from annotate.learning.language_model import budget, standing
from annotate.learning.language_model.faults import Fault
from annotate.learning.models import LanguageModelDay, LanguageModelUse
from tests.factories import make_member, make_project
from tests.learning.language_model.stand_in import (
    KEY,
    by_cues,
    completion,
    prompted,
    raw,
    turn_on,
    work,
)
from tests.learning.scenes import add, arguments, labelled_project, suggested_by


def hang(asked):
    return lambda connection: connection.server.ended.wait(30)


def drip(asked):
    def slowly(connection):
        connection.reply(200, "")
        while not connection.server.ended.wait(0.05):
            connection.wfile.write(b" ")

    return slowly


def error(**fields):
    return json.dumps({"error": {"message": f"Wrong key {KEY}", **fields}})


# What the server does, how many requests it gets before a pause, and what the manager reads.
FAULTS = [
    (raw(401, error(code=KEY)), 1, "refused the key. (HTTP 401)"),
    (raw(404, error(code="model_not_found")), 1, "or model. (HTTP 404 model_not_found)"),
    (raw(307, "", ("Location", "/elsewhere")), 1, "or model. (HTTP 307)"),
    (raw(429, "", ("Retry-After", "soon")), 1, "the limit was reached"),
    (raw(503, "<html>"), 1, "server failed. (HTTP 503)"),
    (hang, 1, "did not answer in time"),
    (drip, 1, "did not answer in time"),
    (lambda asked: lambda connection: None, 1, "could not be reached"),
    (raw(200, "<html>"), 1, "does not answer in the chat protocol"),
    (raw(200, '{"choices": []}'), 1, "does not answer in the chat protocol"),
    (raw(200, completion("x" * 2**20)), 1, "does not answer in the chat protocol"),
    (raw(400, error(type="too_long")), 5, "rejected a request. (HTTP 400 too_long)"),
    (raw(200, completion(None, refusal="No.")), 5, "declined to answer"),
    (raw(200, completion('{"concept": "Dig', "length")), 5, "was cut off"),
    (raw(200, completion("I can't help with that.")), 5, "not a valid answer"),
    (raw(200, completion('{"a":' * 20_000)), 5, "not a valid answer"),
    (lambda asked: {"concept": "Invented"}, 5, "not a valid answer"),
    (lambda asked: {"concept": ["Dignidad"]}, 5, "not a valid answer"),
]


def waiting_project(**limits):
    project = make_project()
    add(project, arguments(1, "train", labelled=False))
    turn_on(project, anyway=True, look_ahead=7, **limits)
    return project


def test_each_fault_is_named_and_pauses_it_and_the_key_is_nowhere(
    server, settings, client_as, caplog
):
    caplog.set_level(logging.DEBUG)
    project = waiting_project()
    manager = client_as(make_member(project, "manager"))
    for server.answer, requests, reason in FAULTS:
        settings.LLM_TIMEOUT_SECONDS = 0.2 if server.answer in (hang, drip) else 60
        server.requests.clear()
        standing.try_again(project)

        work()

        page = manager.get(f"/projects/{project.slug}/models/").text
        assert reason in page and "Nothing is sent until" in page
        assert (len(server.requests), suggested_by(project)) == (requests, [0] * 7), reason
        assert KEY not in page + caplog.text + str([*Job.objects.values()])

    server.answer = raw(200, completion('<think>{no}</think>```json\n{"concept": "DIGNIDAD"}```'))
    standing.try_again(project)
    work()
    assert len(prompted(project)) == 7
    assert "Nothing is sent until" not in manager.get(f"/projects/{project.slug}/models/").text


def test_a_rate_limit_is_waited_out_and_the_comparison_goes_on_from_there(server):
    project, limited = labelled_project(), raw(429, "", ("Retry-After", "600"))
    server.answer = lambda asked: (by_cues if len(server.requests) != 11 else limited)(asked)
    turn_on(project)
    work()
    pause = LanguageModelUse.objects.get().paused_until - timezone.now()
    assert timedelta(minutes=8) < pause <= timedelta(minutes=10)
    assert (len(server.requests), standing.prompted_versions(project).count()) == (11, 0)

    LanguageModelUse.objects.update(paused_until=timezone.now())
    work()

    assert (len(server.requests), len(prompted(project))) == (35 + 1 + 3, 3)


def test_the_budgets_stop_it_for_the_day_even_if_it_is_turned_off_and_on(server, settings):
    settings.LLM_DAILY_REQUESTS = 5
    project = waiting_project(daily_requests=2)
    work()
    assert suggested_by(project) == [1, 1, 0, 0, 0, 0, 0]
    standing.turn_off(project)
    turn_on(project, anyway=True, daily_requests=2)
    other = waiting_project()
    work()
    assert (len(server.requests), len(prompted(other))) == (5, 3)
    faults = LanguageModelUse.objects.order_by("project").values_list("fault", flat=True)
    assert list(faults) == ["budget", "total_budget"]

    LanguageModelDay.objects.update(day=timezone.localdate() - timedelta(days=1))
    LanguageModelUse.objects.update(paused_until=timezone.now())
    work()
    assert len(server.requests) == 10


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_workers_at_once_take_no_more_than_the_budget(server):
    turn_on(project := make_project(), daily_requests=10)

    def take(use):
        try:
            budget.take_request(use)
        except Fault:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(take, [LanguageModelUse.objects.get()] * 24)) == 10
    assert budget.spent_today(project.pk).requests == budget.spent_today(0).requests == 10
