"""What holds for all pages alike."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.conf import settings
from django.utils import translation
from django.utils.formats import date_format

from tests.access.routes import ANYONE, ITS_OWNER, RULE_OF
from tests.access.scene import PARAMETERS, Scene
from tests.axe import violations

# Parts of pages, which htmx asks for.
FRAGMENTS = {"projects:job"}
# The rest look the same in both kinds of project.
SHOWING_ESSAYS = {
    *("labelling:revisit", "quality:adjudicate", "quality:disputes", "quality:feedback"),
    *("quality:inspect", "quality:item", "quality:set_final", "quality:validate"),
    *("exchange:import", "reports:agreement", "reports:results"),
}


def reader_of(route, scene):
    if RULE_OF[route] == ANYONE:
        return None
    is_own = RULE_OF[route] == ITS_OWNER or route in ("labelling:home", "quality:feedback")
    return scene.annotator if is_own else scene.manager


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("kind", ["arguments", "essays"])
def test_axe_finds_no_violation(kind, live_server, new_page, page_as):
    scene = Scene(kind)
    pages = {member: page_as(member) for member in (scene.annotator, scene.manager)}
    pages[None] = new_page(base_url=live_server.url)
    found, seen = {}, set()
    for route in sorted(SHOWING_ESSAYS if kind == "essays" else RULE_OF.keys() - FRAGMENTS):
        page = pages[reader_of(route, scene)]
        response = page.request.get(scene.url(route), headers={"Accept": "text/html"})
        assert response.status < 500, route
        if response.url not in seen and "<html" in response.body()[:200].decode(errors="ignore"):
            seen.add(response.url)
            page.goto(response.url)
            found[route] = violations(page)
    assert len(found) >= (len(SHOWING_ESSAYS) if kind == "essays" else 50)
    assert {route: lines for route, lines in found.items() if lines} == {}


@pytest.mark.django_db
@pytest.mark.parametrize("kind", ["arguments", "essays"])
def test_every_page_opens_in_spanish(kind, client, client_as):
    scene = Scene(kind)
    clients = {member: client_as(member) for member in (scene.annotator, scene.manager)}
    headers = {"Accept-Language": "es", "Accept": "text/html"}
    for route in RULE_OF:
        response = clients.get(reader_of(route, scene), client).get(
            scene.url(route), headers=headers
        )
        assert response.status_code < 500, route
        assert b'<html lang="en"' not in response.getvalue(), route


def test_every_link_in_a_template_names_a_route():
    """`{% url ... as name %}` fails silently."""
    templates = Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")
    tag = re.compile(r"""{% url ["']([\w:]+)["']""")
    linked = {route for path in templates for route in tag.findall(path.read_text("utf-8"))}
    assert len(linked) > 50
    assert linked <= PARAMETERS.keys()


def test_each_language_writes_dates_one_way():
    templates = Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")
    named = {
        each for path in templates for each in re.findall(r'date:"(.+?)"', path.read_text("utf-8"))
    }
    assert named <= {"SHORT_DATETIME_FORMAT", "MONTH_DAY_FORMAT"}
    moment = datetime(2026, 1, 3, 14, 5, tzinfo=UTC)
    for language, day in ("en", "3 Jan 2026"), ("es", "3 ene 2026"):
        with translation.override(language):
            assert date_format(moment) == day
            assert date_format(moment, "SHORT_DATETIME_FORMAT") == f"{day}, 14:05"
