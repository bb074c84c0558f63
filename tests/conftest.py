import gc

import pytest
from django.utils import translation
from hypothesis import HealthCheck, settings

from tests import browsers, empty_database
from tests.installation import Installation
from tests.services import postgres_database, redis_server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

LONGEST = ("tests/faults/", "tests/stateful/", "tests/access/", "tests/operations/")


def pytest_collection_modifyitems(items):
    """The files that take longest go first, so that no core waits for them at the end."""
    items.sort(key=lambda item: not any(part in item.nodeid for part in LONGEST))


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all the modules of torch and transformers.


@pytest.fixture(scope="session")
def django_db_keepdb():
    """On SQLite, Django is given a database that is migrated already."""
    from django.db import connection

    if is_sqlite := connection.vendor == "sqlite":
        empty_database.copy_to(connection.settings_dict["TEST"]["NAME"])
    return is_sqlite


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each process has its own database by the settings. None needs Django's permissions, which
    would be made again after every test that commits."""
    from django.contrib.contenttypes.management import create_contenttypes
    from django.db.models.signals import post_migrate

    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


@pytest.fixture(autouse=True)
def in_english():
    """A request in Spanish leaves that language active in the thread that the next test uses."""
    yield
    translation.deactivate()


@pytest.fixture(scope="session")
def running_browser():
    """Gives the tests' one browser of a make, and starts another if that has crashed."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # The default of five seconds is short on a busy machine.
    with sync_playwright() as playwright:
        started = {}

        def running(make="chromium"):
            if make not in started or not started[make].is_connected():
                started[make] = browsers.launch(playwright, make)
            return started[make]

        yield running


@pytest.fixture
def browser(running_browser, request):
    """Chromium, unless the test wears `in_both_browsers`."""
    return running_browser(getattr(request, "param", "chromium"))


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own. A script error on any fails the test."""
    contexts, errors = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("console", note_violation)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page_as(live_server, new_page):
    """Opens a page on the live server, logged in as a membership's person."""
    from django.test import Client

    def open_page(membership, **options):
        client = Client()
        client.force_login(membership.person, "django.contrib.auth.backends.ModelBackend")
        page = new_page(base_url=live_server.url, **options)
        session = client.cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        return page

    return open_page


@pytest.fixture
def client_as(db):
    """A test client logged in as a membership's person."""
    from django.test import Client

    def log_in(membership):
        client = Client()
        client.force_login(membership.person, "django.contrib.auth.backends.ModelBackend")
        return client

    return log_in


@pytest.fixture
def installation(tmp_path):
    """On SQLite, migrated, with the embedded worker."""
    with Installation(tmp_path / "home") as installation:
        empty_database.give_to(installation)
        yield installation


@pytest.fixture
def celery_installation(tmp_path):
    """On PostgreSQL, with Redis and Celery."""
    with (
        postgres_database() as database,
        redis_server() as redis,
        Installation(tmp_path / "home", DATABASE_URL=database, REDIS_URL=redis) as installation,
    ):
        yield installation
