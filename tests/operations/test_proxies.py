import pytest
from django.test import Client

from tests.factories import PASSWORD, make_member, make_project

pytestmark = pytest.mark.django_db


def log_in(password, forwarded_for):
    form = {"username": "ana", "password": password}
    return Client().post("/login/", form, headers={"X-Forwarded-For": forwarded_for}).status_code


@pytest.fixture(autouse=True)
def ana():
    make_member(make_project(), username="ana")


@pytest.mark.parametrize("address", ["192.0.2.1", "192.0.2.1:5{}", "[2001:db8::1]:5{}"])
def test_behind_a_proxy_only_the_guesser_is_locked_out(settings, address):
    settings.TRUSTED_PROXIES = 1
    for n in range(settings.AXES_FAILURE_LIMIT):
        log_in("wrong", f"203.0.113.{n}, {address.format(n)}")

    assert log_in(PASSWORD, address.format(99)) == 429
    assert log_in(PASSWORD, "192.0.2.2") == 302


def test_with_no_proxy_the_header_is_not_believed(settings):
    for n in range(settings.AXES_FAILURE_LIMIT):
        log_in("wrong", f"203.0.113.{n}")
    assert log_in(PASSWORD, "192.0.2.2") == 429
