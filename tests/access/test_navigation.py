"""The two rows of a project's header."""

import re
from decimal import Decimal

import pytest
from django.urls import reverse

from annotate.navigation import SECTIONS, Navigation, home_of
from annotate.quality.pay.statements import set_rate
from tests.access.scene import PARAMETERS
from tests.factories import make_member, make_project

PAGES = [page for section in SECTIONS for page in section.pages]


def titles(links):
    return [str(link.title) for link in links]


def header_at(member, route, *arguments):
    return Navigation(member, reverse(route, args=[member.project.slug, *arguments]))


def test_there_are_six_sections_at_most_and_no_page_is_in_two():
    routes = [route for page in PAGES for route in (page.route, *page.adopts)]
    assert len(SECTIONS) <= 6
    assert len(routes) == len(set(routes))


def test_every_address_in_a_project_has_a_home():
    homes = {
        route: home_of(reverse(route, kwargs=dict.fromkeys(names, 1)).removeprefix("/projects/1/"))
        for route, names in PARAMETERS.items()
        if "slug" in names and not route.startswith("api:")
    }
    assert [route for route, home in homes.items() if home is None] == ["projects:enter"]
    assert all(homes[page.route] is page for page in PAGES)
    within = {
        "exchange:concepts": "projects:concepts",
        "learning:proposal": "learning:proposals",
        "quality:inspect": "quality:review",
        "quality:pay_of": "quality:pay",
        "projects:erase": "reports:items",
        "reports:new_texts_run": "learning:models",
    }
    assert {route: homes[route].route for route in within} == within


@pytest.mark.django_db
@pytest.mark.parametrize("kind", ["arguments", "essays"])
def test_each_page_marks_its_section_and_itself(kind, client_as):
    manager = make_member(make_project(kind), "manager")
    client = client_as(manager)
    for section in SECTIONS:
        pages = [page for page in section.pages if page.is_for(manager)]
        for page in pages:
            html = client.get(reverse(page.route, args=[manager.project.slug])).text
            marked = re.findall(r'aria-current="\w+">([^<]+)', html.partition("<main")[0])
            tab = [page.title] if len(pages) > 1 else []
            assert marked == [section.title_in(manager.project), *tab], page.route


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("kind", "theirs"), [("arguments", ["Label", "Codebook"]), ("essays", ["Label"])]
)
def test_annotators_see_only_what_is_theirs(kind, theirs):
    annotator = make_member(make_project(kind))
    for route in "labelling:home", "quality:adjudicate_next":
        header = header_at(annotator, route)
        assert titles(header.sections()) == theirs
        assert titles(link for link in header.sections() if link.current) == ["Label"]
        assert header.tabs() == header.more() == []


@pytest.mark.django_db
def test_pay_qualification_and_validation_wait_under_more_until_they_are_used():
    manager = make_member(make_project(), "manager")
    project, optional = manager.project, {"Pay", "Qualification and supervision", "Validation"}

    def found_in(row):
        headers = [header_at(manager, route) for route in ("quality:review", "projects:settings")]
        return optional & {title for header in headers for title in titles(row(header))}

    assert (found_in(Navigation.tabs), found_in(Navigation.more)) == (set(), optional)
    set_rate(project, Decimal("0.1"), "USD", by=manager.person)
    project.requires_qualification = True
    project.validations.create(population=1, is_open_to_annotators=False, drawn_by=manager.person)
    assert (found_in(Navigation.tabs), found_in(Navigation.more)) == (optional, set())


@pytest.mark.django_db
def test_the_labelling_pages_header_costs_no_query(django_assert_num_queries):
    header = header_at(make_member(make_project(), "manager"), "labelling:label")
    with django_assert_num_queries(0):
        assert header.sections() and header.tabs()
