import re

import pytest
from django.core import mail
from django.test import Client

from annotate.accounts.models import User
from annotate.accounts.services import issue_setup_path, password_reset_path
from tests.factories import PASSWORD, make_member, make_project

pytestmark = pytest.mark.django_db

NEW = "a longer new password"


def sign_up(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def log_in(password):
    return Client().post("/login/", {"username": "ana", "password": password}).status_code


def reset(path):
    client = Client()
    form_path = client.get(path).get("Location", path)
    client.post(form_path, {"new_password1": NEW, "new_password2": NEW})


def test_a_setup_link_makes_one_manager_and_spends_every_link():
    earlier, link = issue_setup_path(), issue_setup_path()
    assert Client().post(link, sign_up("first")).status_code == 302
    assert Client().post(link, sign_up("second")).status_code == 404
    assert Client().post(earlier, sign_up("third")).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert issue_setup_path() is None


def test_a_guessed_setup_link_makes_nobody():
    issue_setup_path()
    assert Client().post("/setup/guess/", sign_up("first")).status_code == 404


def test_wrong_passwords_lock_the_account_until_a_reset(settings):
    person = make_member(make_project(), username="ana").person
    for _ in range(settings.AXES_FAILURE_LIMIT):
        log_in("wrong")
    assert log_in(PASSWORD) == 429
    reset(password_reset_path(person))
    assert log_in(NEW) == 302


def test_a_reset_link_works_once():
    path = password_reset_path(make_member(make_project(), username="ana").person)
    reset(path)
    assert "expired or been used" in Client().get(path).text


def test_with_a_mail_server_people_reset_their_own_password(settings):
    make_member(make_project(), username="ana")
    User.objects.update(email="ana@example.org")
    assert "Ask a manager" in Client().post("/password/forgot/", {"email": "ana@example.org"}).text
    settings.CAN_SEND_MAIL = True
    Client().post("/password/forgot/", {"email": "ana@example.org"})
    (message,) = mail.outbox
    reset(re.search(r"/password/reset/\S+", message.body)[0])
    assert log_in(NEW) == 302


def test_a_script_whose_login_expired_gets_401_and_not_the_login_page():
    assert Client().get("/").status_code == 302
    assert Client().get("/", headers={"HX-Request": "true"}).status_code == 401
