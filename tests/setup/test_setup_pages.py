import pytest
from django.urls import reverse

from annotate.corpus.models import Project
from tests.api.conftest import ProjectClient
from tests.factories import make_item, make_member, make_project

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return make_project(slug="p")


@pytest.fixture
def client(project, client_as):
    return client_as(make_member(project, "manager"))


def test_projects_with_the_same_name_get_their_own_short_names(client):
    for _ in range(2):
        form = {"name": "Consulta Ñuñoa", "kind": "essays", "language": "es"}
        client.post(reverse("projects:create"), form)
    slugs = Project.objects.filter(kind="essays").values_list("slug", flat=True)
    assert sorted(slugs) == ["consulta-nunoa", "consulta-nunoa-2"]


def test_an_annotator_sees_only_their_projects_and_creates_none(project, client_as):
    make_project(name="Not theirs")
    client = client_as(make_member(project))
    assert "Not theirs" not in client.get("/").text
    assert client.get(reverse("projects:create")).status_code == 403


def test_saved_settings_reach_the_items(project, client):
    item = make_item(project)
    url = reverse("projects:workflow", args=["p"])
    client.post(url, {**client.get(url).context["form"].initial, "annotators_per_item": 2})
    item.refresh_from_db()
    assert item.open_seats == 2


def test_a_concept_that_differs_only_in_case_or_accents_is_refused(client):
    form = {"topic": "valores", "name": "JUSTÍCIA"}
    assert (
        "already has “Justicia”" in client.post(reverse("projects:concepts", args=["p"]), form).text
    )


def test_a_concept_is_renamed_and_merged_from_its_page(project, client):
    first, second = project.concepts.all()[:2]
    url = reverse("projects:concept", args=["p", first.pk])
    assert client.get(url).status_code == 200
    client.post(url, {"name": "Dignidad humana"})
    client.post(url, {"into": second.pk, "confirmed": 1})
    first.refresh_from_db()
    assert (first.name, first.former_names) == ("Dignidad humana", ["Dignidad"])
    assert first.merged_into == second


def test_placeholders_are_one_a_line_on_the_page_and_a_list_in_the_api(boss):
    api = ProjectClient(boss.member)
    assert api.patch("settings/", {"placeholders": "nada"}).status_code == 400
    api.patch("settings/", {"placeholders": ["nada", "no sé"]})
    page = boss.get("projects:settings")
    assert "nada\nno sé</textarea>" in page.text
    fields = {field.name: field.value() for field in page.context["form"]}
    refused = boss.post("projects:settings", **fields | {"placeholders": "a\0"})
    assert list(refused.context["form"].errors) == ["placeholders"]
    boss.post("projects:settings", **fields | {"placeholders": " n/a \r\n\r\nsin respuesta"})
    assert api.get("settings/").json()["placeholders"] == ["n/a", "sin respuesta"]
