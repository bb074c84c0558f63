"""Forms as a browser sends them: with the page's hidden fields, and CSRF checked."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from io import BytesIO

import pytest
from django.apps import apps
from django.db import connection
from django.db.models.signals import pre_save
from django.test import Client
from django.urls import reverse

from annotate.accounts.models import User
from annotate.accounts.services import issue_setup_path, password_reset_path
from annotate.api.models import Token
from annotate.corpus.members import add_member, invite
from annotate.corpus.models import Import, Invitation, Project
from annotate.quality.models import Validation
from tests.factories import PASSWORD, concept, label_next, make_item, make_member, make_project

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]

PEOPLE = "/projects/p/people/"
INVITATION = {"role": "annotator", "places": 1, "days": 7}
NEW_PROJECT = {"name": "Essays", "kind": "essays", "language": "en"}
SIGN_UP = {"username": "ana", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def manager():
    return make_member(make_project(slug="p"), "manager")


def browser_of(membership=None):
    client = Client(enforce_csrf_checks=True)
    if membership:
        client.force_login(membership.person, "django.contrib.auth.backends.ModelBackend")
    return client


def twin_of(client):
    """The same browser, if the response to what it sends next never reaches it."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def filled(client, path, **values):
    hidden = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', client.get(path).text)
    return {**dict(hidden), **values}


def secret_on(page):
    return re.search(r'id="link"[^>]* value="([^"]+)"', page.text)[1]


def sign_up_path(kind, project):
    if kind == "setup":
        return issue_setup_path()
    return reverse("projects:join", args=[invite(project, "annotator", by=None)[1]])


@pytest.mark.parametrize("kind", ["setup", "join"])
@pytest.mark.parametrize("first_response_arrives", [True, False])
def test_signing_up_twice_makes_one_account_and_logs_in(manager, kind, first_response_arrives):
    client, path = browser_of(), sign_up_path(kind, manager.project)
    form = filled(client, path, **SIGN_UP)
    first = (client if first_response_arrives else twin_of(client)).post(path, form)
    second = client.post(path, form)
    assert (second.status_code, second.get("Location")) == (302, first["Location"])
    assert client.get("/").context["user"] == User.objects.get(username="ana")
    tokens = "/account/tokens/"
    assert client.post(tokens, filled(client, tokens, name="mine")).status_code == 200


@pytest.mark.django_db(transaction=True)
def test_a_second_sending_waits_for_the_first_and_gets_its_outcome(manager):
    client = browser_of(manager)
    form = filled(client, "/new-project/", **NEW_PROJECT)
    del form["from_files"]  # It belongs to the other form on the page.
    first_is_acting, second_has_asked = threading.Event(), threading.Event()

    def hold_the_first(**_):
        first_is_acting.set()
        assert second_has_asked.wait(30)

    def note_query(execute, *arguments):
        result = execute(*arguments)
        second_has_asked.set()
        return result

    def send(is_second):
        try:
            if not is_second:
                return twin_of(client).post("/new-project/", form)
            assert first_is_acting.wait(30)
            with connection.execute_wrapper(note_query):
                return twin_of(client).post("/new-project/", form)
        finally:
            connection.close()

    pre_save.connect(hold_the_first, Project)
    try:
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(send, [False, True])
    finally:
        pre_save.disconnect(hold_the_first, Project)
    assert first["Location"] == second["Location"]
    assert Project.objects.filter(name="Essays").count() == 1


@pytest.mark.django_db(transaction=True)
def test_of_many_sendings_at_one_moment_one_acts(manager):
    client, together = browser_of(manager), threading.Barrier(4)
    form = filled(client, PEOPLE, **INVITATION)

    def send(twin):
        together.wait(30)
        try:
            return secret_on(twin.post(PEOPLE, form))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        links = set(pool.map(send, [twin_of(client) for _ in range(4)]))
    assert len(links) == Invitation.objects.count() == 1


@pytest.mark.parametrize("kind", ["invitation", "token", "reset"])
def test_a_reload_shows_the_same_secret_which_is_stored_nowhere(manager, kind):
    reset = reverse("projects:reset_link", args=["p", make_member(manager.project).person_id])
    page, action, values = {
        "invitation": (PEOPLE, PEOPLE, INVITATION),
        "token": ("/account/tokens/", "/account/tokens/", {"name": "mine"}),
        "reset": (PEOPLE, reset, {}),
    }[kind]
    client = browser_of(manager)
    form = filled(client, page, **values)
    first, second = client.post(action, form), client.post(action, form)
    assert first.text == second.text
    assert Invitation.objects.count() + Token.objects.count() == (kind != "reset")
    stored = repr([list(model._base_manager.values_list()) for model in apps.get_models()])
    assert secret_on(first).strip("/").rpartition("/")[2] not in stored


def test_an_outcome_is_not_shown_after_logging_out_or_to_another_browser(manager):
    client, path = browser_of(manager), "/account/tokens/"
    form = filled(client, path, name="mine")
    secret = secret_on(client.post(path, form))
    other = browser_of(make_member(manager.project))
    other.get(path)
    assert other.post(path, form).status_code == 403
    client.post("/logout/", filled(client, "/"))
    assert secret not in client.post(path, form, follow=True).text
    assert Token.objects.count() == 1


def test_a_sample_is_drawn_once(manager):
    project, annotator = manager.project, make_member(manager.project)
    for _ in range(4):
        make_item(project)
        label_next(annotator, concept=concept(project, "Justicia"))
    client, path = browser_of(manager), reverse("quality:validations", args=["p"])
    form = filled(client, path, size=2)
    assert client.post(path, form)["Location"] == client.post(path, form)["Location"]
    assert Validation.objects.count() == 1


def test_an_upload_is_stored_once_and_another_file_of_its_name_is_another_upload(manager):
    client, path = browser_of(manager), reverse("exchange:imports", args=["p"])
    form = filled(client, path)
    for text in ("uno", "uno", "dos"):
        file = BytesIO(f"text\n{text}\n".encode())
        file.name = "arguments.csv"
        assert client.post(path, {**form, "uploads": file}).status_code == 302
    assert Import.objects.count() == 2


def test_choosing_a_new_password_twice_ends_at_the_login_page(manager):
    client = browser_of()
    path = client.get(password_reset_path(manager.person))["Location"]
    form = filled(client, path, new_password1="a new password", new_password2="a new password")
    assert [client.post(path, form).get("Location") for _ in range(2)] == ["/login/"] * 2


def test_a_refused_form_can_be_sent_again(manager):
    annotator = make_member(manager.project)
    client = browser_of(annotator)
    form = filled(client, "/account/tokens/", **NEW_PROJECT)
    assert client.post("/new-project/", form).status_code == 403
    add_member(manager.project, annotator.person, "manager")
    assert client.post("/new-project/", form).status_code == 302


def test_a_form_that_came_back_with_faults_can_be_sent_again(manager):
    taken = User.objects.create_user("ana")
    client, path = browser_of(), sign_up_path("join", manager.project)
    form = filled(client, path, **SIGN_UP)
    assert "already exists" in client.post(path, form).text
    taken.delete()
    assert client.post(path, form).status_code == 302


def test_a_form_without_an_id_acts_each_time(manager):
    client = browser_of(manager)
    form = {"csrfmiddlewaretoken": filled(client, PEOPLE)["csrfmiddlewaretoken"], **INVITATION}
    assert secret_on(client.post(PEOPLE, form)) != secret_on(client.post(PEOPLE, form))


def test_a_form_whose_first_sending_never_ended_says_so_and_does_not_act(manager, monkeypatch):
    client = browser_of(manager)
    form = filled(client, PEOPLE, **INVITATION)
    client.post(PEOPLE, form)
    apps.get_model("accounts.SentForm").objects.update(outcome="")
    monkeypatch.setattr("annotate.accounts.once.middleware.SECONDS_WAITED", 0.1)
    assert "was sent already" in client.post(PEOPLE, form).text
    assert Invitation.objects.count() == 1
