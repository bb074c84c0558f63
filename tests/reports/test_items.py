import html
import re

import pytest
from django.utils import timezone

from annotate.corpus.concepts import add_concept
from tests.factories import make_item, make_project
from tests.reports.scenes import answer, downloaded, listed, team, twice_labelled, twice_marked, url

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]

REPORTS = ["overview", "annotators", "results", "agreement", "steering"]


def test_search_needs_every_word_and_forgives_case_and_accents(client_as):
    project, manager, *_ = team()
    make_item(project, "La EDUCACIÓN es un derecho", key="capitals")
    make_item(project, "educacio\u0301n para niños", key="decomposed")
    make_item(project, "", key="typed", open_concept="Educacion gratuita")
    make_item(project, "Subir 10% (o más) [sic] a\\b", key="007")
    make_item(project, "educación", erased_at=timezone.now())
    make_item(make_project(), "educación")
    client, address = client_as(manager), url(project, "items")

    assert listed(client, address, q="educación") == ["capitals", "decomposed", "typed"]
    assert listed(client, address, q="NINOS educacion") == ["decomposed"]
    for literal in "007", "10%", "(o", "[sic]", "a\\b":
        assert listed(client, address, q=literal) == ["007"]
    assert listed(client, address, q=".*") == listed(client, address, q="?") == []


@pytest.mark.parametrize("heading", ["región", "2016", 'a "b".c', "a__b"])
def test_any_kept_column_can_be_filtered_on(client_as, heading):
    project, manager, *_ = team()
    make_item(project, key="none")
    for value in "007", "7", "Ñuble":
        make_item(project, key=value, extra={heading: value})
    client, address = client_as(manager), url(project, "items")

    assert "Give both a column and the value" in client.get(address, {"column": heading}).text
    for value in "007", "7", "Ñuble":
        assert listed(client, address, column=heading, value=value) == [value]


def test_the_list_is_paged_and_the_download_is_not(client_as):
    project, manager, *_ = team()
    keys = [make_item(project).key for _ in range(52)]
    client, address = client_as(manager), url(project, "items")
    assert listed(client, address) + listed(client, address, page=2) == keys
    assert [row["id"] for row in downloaded(client.get(address, {"csv": "items"}))] == keys


def test_no_text_becomes_a_formula_but_a_negative_kappa_stays_a_number(client_as):
    project, manager, ana, ben = team()
    add_concept(project, "=1+1", topic="Valores")
    for first, second in ("=1+1", "Justicia"), ("Justicia", "=1+1"):
        item = make_item(project, "@SUM(A1)", extra={"+x": "-y"})
        answer(ana, item, concept=first)
        answer(ben, item, concept=second)
    client = client_as(manager)

    row = downloaded(client.get(url(project, "items"), {"csv": "items"}))[0]
    assert (row["text"], row["'+x"]) == ("'@SUM(A1)", "'-y")
    rows = downloaded(client.get(url(project, "agreement"), {"csv": "concept-labels"}))
    assert {row["Label"]: row["Fleiss’ kappa"] for row in rows} == {
        "'=1+1": "-1.0",
        "Justicia": "-1.0",
    }


@pytest.mark.parametrize("scene", [twice_labelled, twice_marked])
def test_a_count_links_to_exactly_that_many_items_and_every_table_downloads(client_as, scene):
    project, manager, ana, ben = scene()
    if not project.has_essays:
        without_topic = make_item(project, topic=None)
        for member in ana, ben:
            answer(member, without_topic, concept="Respeto")
    client, counts = client_as(manager), set()
    for page in REPORTS:
        for query in {}, {"person": ben.person_id, "since": timezone.localdate()}:
            response = client.get(url(project, page), query)
            links = re.findall(r'<a href="([^"]*/items/\?[^"]*)">(\d+)</a>', response.text)
            counts.update((html.unescape(link), int(number)) for link, number in links)
            for table in response.context["tables"]:
                download = client.get(url(project, page), {**query, "csv": table.name})
                assert len(downloaded(download)) == len(table.rows)
    assert len(counts) > 10
    for link, number in counts:
        assert len(listed(client, link)) == number, link


@pytest.mark.parametrize(
    "query",
    [
        "person=999999",
        "topic=x",
        "since=yesterday",
        "until=9999-12-31",
        "since=2026-02-02&until=2026-02-01",
    ],
)
def test_a_bad_filter_is_pointed_out(client_as, query):
    project, manager, *_ = team()
    client = client_as(manager)
    for page in [*REPORTS, "items"]:
        response = client.get(f"{url(project, page)}?{query}")
        assert response.status_code == 400
        assert "errorlist" in response.text


def test_annotators_cannot_open_the_reports(client_as):
    project, _, ana, _ = team()
    client = client_as(ana)
    assert {client.get(url(project, page)).status_code for page in [*REPORTS, "items"]} == {403}
