"""Against a real server. It checks the protocol and the replies' form, and no accuracy.

Name one in TEST_LLM_URL, TEST_LLM_MODEL and TEST_LLM_KEY, or have llama.cpp's `llama-server` on the
path and a model's file in TEST_LLM_GGUF. The texts are model-written and model-labelled.
"""

import os
import shutil
import subprocess
from contextlib import suppress

import httpx2
import pytest

from annotate.labels.tasks import tasks_of
from annotate.learning.language_model import budget, scheduling, standing
from annotate.learning.language_model.gate import NAMING
from annotate.learning.language_model.replies import replies_in
from annotate.learning.models import LanguageModelUse
from tests.factories import make_item, make_project, run_jobs
from tests.learning.language_model.stand_in import KEY, prompted, turn_on, work
from tests.learning.scenes import add, arguments
from tests.services import free_port, wait_until

# Jobs take long enough to renew their leases, from another connection.
pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(scope="module")
def address():
    if url := os.environ.get("TEST_LLM_URL"):
        yield url, os.environ["TEST_LLM_MODEL"], os.environ.get("TEST_LLM_KEY", "")
        return
    if not (shutil.which("llama-server") and (model := os.environ.get("TEST_LLM_GGUF"))):
        pytest.skip("No language model: set TEST_LLM_URL, or TEST_LLM_GGUF for llama-server")
    port = free_port()
    command = ["llama-server", "--model", model, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", KEY, "--ctx-size", "4096", "--parallel", "1", "--threads", "1"]

    def is_ready():
        assert server.poll() is None, "llama-server stopped"
        with suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}/health").is_success

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_ready, "llama-server")
            yield f"http://127.0.0.1:{port}/v1", "local", KEY
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def real_server(address, settings):
    settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY = address
    settings.LLM_TIMEOUT_SECONDS = 900


def report(project):
    """For `pytest -s`."""
    use, spent = LanguageModelUse.objects.get(project=project), budget.spent_today(project.pk)
    replies = list(replies_in(project).values_list("task", "proposal__answer"))
    print(f"\n{spent.requests} requests, {spent.tokens} tokens, last fault {use.fault!r}")
    print(f"{sum(answer is not None for _task, answer in replies)} valid, ending", replies[-5:])
    return use.fault


def test_it_is_compared_on_dev_and_used_only_if_it_wins():
    project = make_project()
    add(project, arguments(1, "train")[:3] + arguments(5, "dev")[:30])
    make_item(project, "Queremos vivir sin miedo a los robos")
    turn_on(project)
    work()
    report(project)
    (version,) = standing.prompted_versions(project)
    print(f"Scored {version.score:.3f} against {version.rival_score:.3f}")
    assert version.scores["dev"]["items"] == 30
    assert replies_in(project).filter(proposal__isnull=False).count() >= 25
    assert version.is_leading == (version.score > version.rival_score) == bool(prompted(project))


def test_it_answers_the_other_questions_and_names_a_proposal():
    tasks = ["concept", "open_concept", "mode", "normalisation"]
    project = make_project(tasks=tasks, several_concepts=True, language="en")
    item = make_item(project, "The state should keep our streets safe")
    make_item(project, "Everyone needs clean water", open_concept="Water")
    draft = project.draft_concepts.create(
        topic=item.topic, name="?", words=["safe"], typical=[item.pk], members=[item.pk]
    )
    turn_on(project, *tasks, NAMING)
    for task in tasks:
        standing.use_anyway(project, task)
    work()
    scheduling.request_names(project, item.topic, by=None)
    run_jobs()
    assert report(project) in ("", "nonsense", "cut_off")
    draft.refresh_from_db()
    print("Named", repr(draft.name))
    assert draft.is_model_named
    for task in tasks:
        assert prompted(project, task), task


def test_an_essay_gets_spans_of_its_own_words_or_else_a_reason():
    project = make_project("essays")
    item = make_item(project)
    turn_on(project, "structure", anyway=True)
    work()
    found = prompted(project, "structure")
    assert report(project) in ([""] if found else ["misquoted", "cut_off"])
    for each in found:
        tasks_of(project)["structure"].clean(each.answer, item)
