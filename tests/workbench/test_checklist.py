import pytest

from annotate.corpus.concepts import add_concept
from annotate.corpus.projects import create_project
from annotate.estimates.samples import draw
from annotate.workbench import checklist
from tests.factories import concept, label_next, make_item, make_member, make_project

pytestmark = pytest.mark.django_db


@pytest.fixture
def to_do(client_as):
    """The steps that a member's front page links to."""

    def steps(member):
        page = client_as(member).get(f"/projects/{member.project.slug}/", follow=True)
        shown = page.context["checklist"]
        assert ("What to do next" in page.text) == bool(shown)
        return [step.name for step in shown if step.url and not step.is_done]

    return steps


def test_a_manager_is_led_from_an_empty_project_to_the_report(to_do, client_as):
    project = create_project("town", "arguments")
    manager = make_member(project, "manager")
    assert to_do(manager) == ["texts", "codebook"]
    make_item(project)
    assert to_do(manager) == ["codebook"]
    add_concept(project, "Buses")
    assert to_do(manager) == ["label"]
    label_next(manager, concept=concept(project, "Buses"))
    assert to_do(manager) == ["report"]
    assert client_as(manager).get("/projects/town/overview/results/report/?file=xlsx").streaming
    assert to_do(manager) == []


def test_a_team_is_invited_and_its_differences_are_settled(to_do):
    project = make_project(annotators_per_item=2)
    manager = make_member(project, "manager")
    make_item(project)
    assert to_do(manager) == ["team", "label"]
    annotator = make_member(project)
    assert to_do(annotator) == ["concepts", "first"]
    label_next(annotator, concept=concept(project, "Respeto"))
    label_next(manager, concept=concept(project, "Justicia"))
    assert (to_do(manager), to_do(annotator)) == (["differences"], [])


@pytest.mark.parametrize("is_drawn", [True, False])
def test_a_large_project_draws_a_sample_or_skips_it(to_do, client_as, monkeypatch, is_drawn):
    monkeypatch.setattr(checklist, "WORTH_A_SAMPLE", 2)
    manager = make_member(project := make_project(slug="large"), "manager")
    for _ in range(4):
        make_item(project)
    assert to_do(manager) == ["sample", "label"]
    if is_drawn:
        draw(project, 1)
        project.refresh_from_db()
    else:
        client_as(manager).post("/projects/large/work/skip-step/", {"step": "sample"})
    assert to_do(manager) == ["label"]
    label_next(manager, concept=concept(project, "Respeto"))
    assert to_do(manager) == (["report"] if is_drawn else ["label", "report"])
