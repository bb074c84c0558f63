import json
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotate.corpus.models import Project
from annotate.corpus.projects import create_project
from annotate.editor.maps import setup_of
from annotate.exchange.exports.service import Export, ExportOptions
from annotate.labels.models import FinalLabel
from annotate.scheme.presets import SCHEMES
from tests.access.routes import RULE_OF
from tests.access.scene import PARAMETERS
from tests.api.conftest import ProjectClient
from tests.axe import assert_accessible
from tests.factories import ESSAY, label_next, make_item, make_member, make_project
from tests.scheme.examples import DEFINITION, SCHEME, answer

pytestmark = pytest.mark.django_db


class Manager:
    def __init__(self, project, client_as):
        self.member = make_member(project, "manager")
        self.client, self.home = (
            client_as(self.member),
            reverse("projects:scheme", args=[project.slug]),
        )

    def open(self, query):
        """A term's form, as the function that sends it with some fields changed."""
        address = f"{self.home}term/?{query}"
        form = self.client.get(address).context["form"]
        held = {field.name: field.value() for field in form if field.value()}
        return lambda **values: self.client.post(address, held | values)

    def confirm(self, asked):
        address = asked.wsgi_request.get_full_path()
        return self.client.post(address, dict(asked.context["fields"], confirmed=1))

    @property
    def scheme(self):
        return Project.objects.get(pk=self.member.project_id).scheme


@pytest.fixture
def project():
    return make_project("essays", scheme=SCHEME)


@pytest.fixture
def manager(project, client_as):
    return Manager(project, client_as)


def label(project):
    make_item(project)
    label_next(make_member(project), structure=answer(strength="weak"))


def words(response):
    return unescape(response.content.decode())


def test_a_scheme_is_defined_from_nothing_and_reaches_the_guidelines(client_as):
    project = create_project("new", "essays", scheme="from-data")
    manager = Manager(project, client_as)
    manager.open("kind=components")(name="Idea", definition="A <b>new</b> thought.")
    manager.open("kind=components")(name="Why / how", key="w", colour="red")
    manager.open("kind=links")(name="explains", sources=["Why / how"])
    manager.open("kind=attributes")(name="tone", values="calm\r\nangry\r\n", types=["Idea"])
    manager.open("kind=values&attribute=tone")(name="sad")
    manager.client.post(manager.home, {"switch": "several_links", "on": 1})
    assert json.loads(manager.client.get(f"{manager.home}download/").content) == {
        "components": [
            {"name": "Idea", "definition": "A <b>new</b> thought.", "key": "1", "colour": "purple"},
            {"name": "Why / how", "key": "w", "colour": "red"},
        ],
        "links": [{"name": "explains", "sources": ["Why / how"]}],
        "several_links": True,
        "attributes": [
            {
                "name": "tone",
                "values": [{"name": n} for n in ("calm", "angry", "sad")],
                "types": ["Idea"],
            }
        ],
    }
    for address in manager.home, reverse("labelling:home", args=["new"]):
        page = manager.client.get(address).content.decode()
        assert "A &lt;b&gt;new" in page
        assert "angry" in page


@pytest.mark.parametrize("items", [0, 1])
def test_every_page_opens_before_there_are_types(client_as, items):
    project = create_project("new", "essays", scheme="from-data")
    manager = Manager(project, client_as)
    for _item in range(items):
        make_item(project)
    usual = Manager(make_project("essays", slug="usual"), client_as)

    def status(person, route, slug):
        page = person.client.get(reverse(route, args=[slug]), headers={"Accept": "text/html"})
        return page.status_code

    for route in RULE_OF:
        if PARAMETERS[route] == ("slug",) and not route.startswith("api:"):
            found = status(manager, route, "new")
            assert found < 500, route
            # Some pages refuse every project of essays.
            assert found != 400 or status(usual, route, "usual") == 400, route
    assert "has no types yet" in words(manager.client.get(reverse("labelling:label", args=["new"])))


def test_a_manager_is_told_what_a_renaming_does_before_it_is_done(project, manager):
    label(project)
    asked = manager.open("kind=values&attribute=strength&name=weak")(name="faint")
    assert "“weak” is renamed “faint”" in words(asked)
    assert "Items that have it: 1." in words(asked)
    assert manager.scheme == SCHEME
    manager.confirm(asked)
    assert FinalLabel.objects.get().answer == answer(strength="faint")


def test_retiring_keeps_the_labels_and_can_be_undone(project, manager):
    label(project)
    send = manager.open("kind=components&name=Example")
    manager.confirm(send(action="retire"))
    assert manager.scheme.offered().labels == ("Thesis", "Ground")
    assert FinalLabel.objects.get().answer == answer(strength="weak")
    send(action="restore")
    assert manager.scheme == SCHEME


def test_narrowing_a_link_type_says_how_many_items_no_longer_fit(project, manager):
    label(project)
    asked = manager.open("kind=links&name=backs")(targets=["Thesis"])
    assert "could no longer be drawn, and keep it: 1." in words(asked)


def test_two_managers_do_not_overwrite_each_other(project, manager, client_as):
    query = "kind=components&name=Ground"
    first, second = manager.open(query), Manager(project, client_as).open(query)
    first(definition="Mine.", key="g")
    refused = second(definition="Theirs.", colour="red")
    assert "has changed “Definition” to “Mine.”" in words(refused)
    assert manager.scheme.components[1].definition == "Mine."
    second(definition="Theirs.", colour="red", shown=refused.context["form"]["shown"].value())
    ground = manager.scheme.components[1]
    assert (ground.definition, ground.key, ground.colour) == ("Theirs.", "g", "red")


@pytest.mark.parametrize(
    "values, cause",
    [
        ({"name": "ground"}, 'There is "Ground" already'),
        ({"name": "New", "key": "2"}, "both have the key 2"),
    ],
)
def test_a_name_or_key_that_is_taken_is_refused(manager, values, cause):
    assert cause in words(manager.open("kind=components")(**values))
    assert manager.scheme == SCHEME


def test_a_preset_retires_the_types_that_have_labels_unless_it_comes_too_late(project, manager):
    label(project)
    asked = manager.client.post(f"{manager.home}replace/", {"preset": "claim-premise"})
    manager.open("kind=links&name=backs")(definition="Changed meanwhile.")
    assert "since you read it" in words(manager.confirm(asked))
    manager.confirm(manager.client.post(f"{manager.home}replace/", {"preset": "claim-premise"}))
    assert manager.scheme.offered().labels == ("Claim", "Premise")
    assert manager.scheme.labels[2:] == SCHEME.labels
    assert "strength: weak" in words(
        manager.client.get(reverse("reports:results", args=[project.slug]))
    )


def test_a_new_project_starts_from_a_preset_or_a_file(manager):
    def create(name, **values):
        fields = {"name": name, "kind": "essays", "language": "en", **values}
        return manager.client.post(reverse("projects:create"), fields)

    create("a", scheme="school-writing")
    create(
        "b",
        scheme="file",
        scheme_file=SimpleUploadedFile("s.json", json.dumps(DEFINITION).encode()),
    )
    create("c", scheme="toulmin", kind="arguments")
    made = [each.own_scheme for each in Project.objects.filter(slug__in="abc").order_by("slug")]
    assert made == [SCHEMES["school-writing"].as_json(), SCHEME.as_json(), None]
    assert "s.json: A scheme is a JSON file" in words(
        create("d", scheme="file", scheme_file=SimpleUploadedFile("s.json", b"[entities]"))
    )


def test_the_api_reads_tries_and_changes_a_scheme(project, manager):
    label(project)
    api = ProjectClient(manager.member)
    change = api.get("scheme/").json()
    change["scheme"]["links"] = [{"name": "helps", "former_names": ["backs"]}]
    tried = api.put("scheme/", change | {"dry_run": True}).json()
    assert ["renamed" in tried["effects"][0], "no longer offered" in tried["effects"][1]] == [
        True
    ] * 2
    assert manager.scheme == SCHEME
    assert [api.put("scheme/", change).status_code for _twice in range(2)] == [200, 200]
    assert FinalLabel.objects.get().answer == answer(
        links=["2 helps 1", "3 helps 2"], strength="weak"
    )
    assert api.put("scheme/", change | {"scheme": "toulmin"}).status_code == 400

    made = api.post("/api/v1/projects/", {"slug": "own", "kind": "essays", "scheme": DEFINITION})
    assert (made.status_code, Project.objects.get(slug="own").scheme) == (201, SCHEME)


def test_a_file_from_before_a_merge_still_imports(project, manager, tmp_path):
    label(project)
    manager.confirm(manager.open("kind=components&name=Example")(action="merge", into="Ground"))
    manager.confirm(manager.open("kind=attributes&name=strength")(name="weight"))
    record = {"id": "old", "text": ESSAY + " Really.", **answer(strength="weak")}
    (file := tmp_path / "old.jsonl").write_text(json.dumps(record))
    call_command("import_data", project.slug, str(file))
    assert FinalLabel.objects.get(item__key="old").answer == answer("Ground", weight="weak")


@pytest.mark.django_db(transaction=True)
def test_the_pages_pass_axe(project, page_as):
    label(project)
    page = page_as(make_member(project, "manager"))
    home = reverse("projects:scheme", args=[project.slug])
    for rest in ("", "term/?kind=components&name=Thesis", "term/?kind=attributes", "replace/"):
        page.goto(home + rest)
        assert_accessible(page)
    page.goto(reverse("projects:create"))
    page.get_by_text("Or start with an empty project").click()
    assert not page.get_by_label("My own").is_visible()
    page.get_by_label("Essays:").check()
    page.get_by_label("From a scheme file").check()
    assert page.get_by_label("Scheme file", exact=True).is_visible()


def test_what_a_link_does_is_the_managers_to_say_whatever_its_name(client_as):
    project = make_project("essays", scheme=SCHEME)
    make_item(project)
    label_next(make_member(project), structure=answer(links=("2 backs 1", "3 doubts 1")))
    manager = Manager(project, client_as)

    def node_types():
        project.refresh_from_db()
        archive = ZipFile(BytesIO(b"".join(Export(project, ExportOptions("aif")).blocks())))
        (name,) = (each for each in archive.namelist() if each.endswith(".json"))
        return [node["type"] for node in json.loads(archive.read(name))["nodes"][3:]]

    assert node_types() == ["RA", "RA"]
    manager.open("kind=links&name=doubts")(sense="conflict")
    manager.open("kind=links&name=backs")(sense="rephrase")
    assert node_types() == ["MA", "CA"]
    assert [each["opposes"] for each in setup_of(project)["scheme"]["links"]] == [False, True]
    manager.open("kind=links&name=backs")(sense="inference", title="counters a doubt of")
    assert node_types() == ["RA", "CA"]
