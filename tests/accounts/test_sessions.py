from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from tests.factories import make_member, make_project

pytestmark = pytest.mark.both_databases


def test_a_login_ends_when_its_session_expires(client_as):
    client = client_as(make_member(make_project()))
    assert client.get("/account/").status_code == 200
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert client.get("/account/").status_code == 302


@pytest.mark.parametrize("key", ["unknown0123456789", r'"with\000a-null-byte"'])
def test_a_cookie_that_names_no_session_is_no_login(client, db, key):
    assert client.get("/account/", headers={"Cookie": f"sessionid={key}"}).status_code == 302
