"""Every page and API route, as each kind of visitor."""

import re

import pytest
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from annotate.api.authentication import issue_token
from annotate.labels.departures import remove_member
from annotate.labels.models import Annotation, FinalLabel, Suggestion
from annotate.labels.tasks import TASKS
from tests.access.routes import (
    ANYONE,
    ITS_OWNER,
    LOGGED_IN,
    MANAGERS,
    MEMBERS,
    MEMBERS_MAY_GET,
    RULE_OF,
)
from tests.access.scene import PARAMETERS, Scene
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db

CREATING = ("projects:create", "projects:start")
CREATING_BY_API = ("api:projects", "POST")
IN_PROJECT = [route for route, parameters in PARAMETERS.items() if "slug" in parameters]
NAMING_A_THING = [route for route in IN_PROJECT if set(PARAMETERS[route]) - {"slug", "task"}]


class Visitor:
    """Has a session for the pages and a token for the API. Each request is rolled back."""

    def __init__(self, member=None):
        self.pages = Client(headers={"Accept": "text/html"})
        self.api = Client()
        if member:
            self.pages.force_login(member.person, "django.contrib.auth.backends.ModelBackend")
            token = issue_token(member.person, "walk")
            self.api = Client(headers={"Authorization": f"Bearer {token}"})

    def send(self, method, url, follow=False):
        cache.clear()  # The throttle's counts.
        client, body = self.pages, {}
        if url.startswith("/api/v1/"):
            client, body = self.api, {} if method == "GET" else {"content_type": "application/json"}
        cookies = client.cookies.copy()
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = getattr(client, method.lower())(url, follow=follow, **body)
            response.body = response.getvalue()
            transaction.set_rollback(True)
        client.cookies.clear()
        client.cookies.update(cookies)
        response.writes = [
            query["sql"]
            for query in queries
            if re.match(r'(INSERT|UPDATE|DELETE) (?!"api_token")', query["sql"])
        ]
        return response

    def tries(self, url):
        """The method and response for each method that the route takes."""
        actions = getattr(resolve(url).func, "actions", None)
        methods = {each.upper() for each in actions} - {"HEAD"} if actions else ["GET", "POST"]
        responses = {method: self.send(method, url) for method in methods}
        taken = {method: each for method, each in responses.items() if each.status_code != 405}
        assert taken, url
        return taken.items()


@pytest.fixture
def scene():
    return Scene("arguments")


def wants_login(response):
    return response.status_code == 401 or response.get("Location", "").startswith("/login/?next=")


def test_every_route_has_a_rule():
    assert PARAMETERS.keys() == RULE_OF.keys()
    outside_projects = {route for route, rule in RULE_OF.items() if rule in (ANYONE, LOGGED_IN)}
    assert PARAMETERS.keys() - IN_PROJECT == outside_projects | {"api:revoke"}


def test_a_stranger_is_asked_to_log_in(scene):
    stranger = Visitor()
    for route, rule in RULE_OF.items():
        for method, response in stranger.tries(scene.url(route)):
            assert wants_login(response) == (rule != ANYONE), (method, route)
            assert rule == ANYONE or not response.writes, (method, route)


@pytest.mark.parametrize("who", ["another project's manager", "its annotator", "a removed member"])
def test_an_outsider_does_not_learn_that_the_project_exists(scene, who):
    if who == "a removed member":
        outsider = Visitor(scene.annotator)
        remove_member(scene.annotator)
    else:
        outsider = Visitor(make_member(make_project(), who.split()[-1]))
    for route in IN_PROJECT:
        for method, response in outsider.tries(scene.url(route)):
            assert (response.status_code, response.writes) == (404, []), (method, route)
    for route in ["projects:list", "api:projects"]:
        listed = outsider.send("GET", scene.url(route)).body.decode()
        assert not re.search(rf"\b{scene.project.slug}\b", listed)


def test_a_manager_cannot_reach_another_projects_things_through_their_own(scene):
    neighbour = make_member(make_project(), "manager")
    visitor = Visitor(neighbour)
    for route in NAMING_A_THING:
        url = scene.url(route, slug=neighbour.project.slug)
        for method, response in visitor.tries(url):
            # These two look only among their own project's rows, and find nothing to do.
            if method == "GET" or route not in ("labelling:confirm", "labelling:take_back"):
                assert response.status_code == 404, (method, route)


@pytest.mark.parametrize("who", ["annotator", "colleague", "manager"])
def test_a_member_may_do_what_their_role_allows(scene, who):
    visitor = Visitor(getattr(scene, who))
    for route, rule in RULE_OF.items():
        for method, response in visitor.tries(scene.url(route)):
            is_open = method == "GET" and route in MEMBERS_MAY_GET
            creates_project = route in CREATING or (route, method) == CREATING_BY_API
            if who != "manager" and ((rule == MANAGERS and not is_open) or creates_project):
                assert (response.status_code, response.writes) == (403, []), (method, route)
            elif rule == ITS_OWNER and who != "annotator":
                assert (response.status_code, response.writes) == (404, []), (method, route)
            elif route not in ("api:no_such_route", "exchange:faults"):
                # An empty request may well be a bad one.
                assert response.status_code <= 400 or response.status_code == 415, (method, route)
                assert not wants_login(response), (method, route)


def readable_by(visitor, scene):
    rules = (LOGGED_IN, MEMBERS, MANAGERS, ITS_OWNER)
    return {
        (method, route): re.sub(
            # Tokens, the ids of forms, and times.
            rb"\b\w{64}\b|form-id.{9}[\w-]+|arguendo_[\w-]+|\d{4}-\d\d-\d\dT[\d:.]+",
            b"",
            visitor.send(method, scene.url(route), follow=True).body,
        )
        for route, rule in RULE_OF.items()
        for method in ("GET", "POST")
        if rule in rules and (method == "GET" or rule in (MEMBERS, ITS_OWNER))
    }


@pytest.mark.parametrize("kind", ["arguments", "essays"])
def test_nothing_that_an_annotator_can_read_depends_on_a_secret(kind):
    scene = Scene(kind)
    annotator = Visitor(scene.annotator)
    before = readable_by(annotator, scene)

    other = {"answer": scene.answers[3], "category": TASKS[scene.task].category(scene.answers[3])}
    hidden_items = [scene.gold, scene.validated, scene.blind, scene.waiting_blind]
    assert FinalLabel.objects.filter(item__in=hidden_items).update(**other) == 2
    assert Suggestion.objects.filter(item__in=hidden_items).update(**other) == 4
    assert Annotation.objects.filter(author=scene.colleague.person).update(**other) == 4

    after = readable_by(annotator, scene)
    changed = {route for (method, route), body in before.items() if body != after[method, route]}
    # The third person who settles a difference is shown both answers, without their authors.
    assert changed == {"quality:adjudicate_next", "api:next_difference"}
