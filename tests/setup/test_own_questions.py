import json
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from annotate.exchange.exports.service import Export, ExportOptions
from annotate.labels.models import Annotation
from annotate.labels.policy import decide
from annotate.labels.submissions import submit
from annotate.learning.models import ModelVersion
from annotate.quality.pay import statements
from annotate.quality.people.gold import gold_items, set_gold
from annotate.scheme.own_questions import define, name_for
from annotate.scheme.terms import Term
from annotate.workbench.queue import next_assignment
from tests.api.conftest import ProjectClient
from tests.axe import assert_accessible
from tests.factories import concept, label_next, make_item, make_member, make_project
from tests.learning.scenes import add, arguments, command, suggestions
from tests.workbench.desk import move_on, open_desk

pytestmark = pytest.mark.django_db

NEITHER = "Neither agrees nor disagrees / N/A"


def create(slug, *questions, kind="arguments"):
    call_command("create_project", slug, f"--kind={kind}", *(f"--question={q}" for q in questions))
    return Project.objects.get(slug=slug)


def question(name, *options, **more):
    listed = [each if isinstance(each, dict) else {"name": each} for each in options]
    return {"name": name, "options": listed, **more}


def put(api, *questions, **more):
    version = api.get("questions/").json()["version"]
    return api.put("questions/", {"version": version, "questions": questions, **more})


@given(st.text(max_size=60))
def test_any_wording_gives_a_name_that_is_valid_and_free(wording):
    options = [Term("yes"), Term("no")]
    first = define(name_for(wording), options)
    assert define(name_for(wording, [first]), options).name != first.name


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        (["tone"], "as NAME=OPTION,OPTION"),
        (["tone=calm"], "from 2 to 50 options"),
        (["tone=calm,Calm"], "there twice"),
        (["tone=calm,.."], "can't name an option"),
        (["mode=a,b"], "is in use"),
        (["score=a,b"], "is in use"),
        (["tone=a,b", "Tone=c,d"], "is in use"),
    ],
)
def test_a_bad_question_is_refused_and_makes_no_project(questions, cause):
    with pytest.raises(Refusal, match=cause):
        create("p", *questions)
    assert not Project.objects.exists()


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_questions_from_the_command_are_imported_exported_and_read_back(ending, tmp_path):
    asked = [f"¿Está de acuerdo?=sí, no, {NEITHER}", "posición=-1,0,1", "Text=short,long"]
    first, second = create("first", *asked), create("second", *asked)
    assert first.tasks[2:] == ["esta_de_acuerdo", "posición", "Text"]
    rows = f"text,¿Está de acuerdo?,posición,answers.Text\nUno,{NEITHER},-1,long\nDos,SI,1,\n"
    (tmp_path / "a.csv").write_text(rows, encoding="utf-8")
    call_command("import_data", "first", str(tmp_path / "a.csv"))
    call_command("export_data", "first", format=ending, out=str(tmp_path / f"b.{ending}"))
    call_command("import_data", "second", str(tmp_path / f"b.{ending}"))
    lines = b"".join(Export(second, ExportOptions("jsonl")).blocks()).splitlines()
    assert [json.loads(line)["answers"] for line in lines] == [
        {"esta_de_acuerdo": NEITHER, "posición": "-1", "Text": "long"},
        {"esta_de_acuerdo": "sí", "posición": "1", "Text": None},
    ]


@pytest.mark.both_databases
def test_a_question_is_added_changed_and_retired_under_way_by_the_api():
    project = make_project()
    done, gold = make_item(project), make_item(project)
    manager, annotator = make_member(project, "manager"), make_member(project)
    api = ProjectClient(manager)
    statements.set_rate(project, Decimal(1), "USD", by=manager.person)
    label_next(annotator, concept=concept(project, "Justicia"))
    tone, stale = question("tone", "calm", "angry", "sad"), api.get("questions/").json()["version"]

    assert "1 are finished now" in put(api, tone, dry_run=True).json()["effects"][0]
    assert api.get("questions/").json()["questions"] == []
    put(api, tone, question("spare", "a", "b"))
    assert "“spare” will be deleted" in put(api, tone).json()["effects"][0]
    assert api.put("questions/", {"version": stale, "questions": [tone]}).status_code == 200
    assert api.put("questions/", {"version": stale, "questions": []}).status_code == 400
    project.refresh_from_db()
    decide(gold, "tone", {"tone": "angry"}, origin="manager", by=manager.person)
    set_gold(gold, True, by=manager.person)
    held = next_assignment(annotator)
    assert (held.item, held.tasks, list(gold_items(project))) == (done, ["tone"], [gold])

    changed = put(api, question("tone", {"name": "calm", "title": "Serene"}, "sad", "glad"))
    effects = " ".join(changed.json()["effects"])
    for words in ("“calm” will read “Serene”", "“glad” will be offered", "left out: 1", "The keys"):
        assert words in effects
    project.refresh_from_db()
    assert not gold_items(project).exists()
    submit(held, {"tone": {"tone": "angry"}}, by=annotator)  # From a page that was open.
    assert statements.earnings_of(annotator).total == 1
    add(project, [{"text": "Otro", "answers": {"tone": "serene"}}])

    [retired] = put(api).json()["questions"]
    assert (retired["retired"], api.get("settings/").json()["tasks"][2:]) == (True, [])
    lines = api.get("export/?format=jsonl").getvalue().splitlines()
    assert [json.loads(line)["answers"]["tone"] for line in lines] == ["angry", "angry", "calm"]


def test_a_new_project_of_arguments_takes_questions_by_the_api():
    api = ProjectClient(make_member(make_project(), "manager"))
    body = {"slug": "p", "kind": "essays", "questions": [question("tone", "calm", "angry")]}
    assert api.post("/api/v1/projects/", body).status_code == 400
    assert api.post("/api/v1/projects/", body | {"kind": "arguments"}).json()["tasks"][-1] == "tone"


def test_a_model_serves_on_when_options_come_and_go_and_every_page_opens(client_as):
    project = make_project()
    manager = make_member(project, "manager")
    api, client, name = ProjectClient(manager), client_as(manager), "ánimo"
    put(api, question(name, NEITHER, "afraid"))
    api.patch("settings/", {"tasks": [name]})
    project.refresh_from_db()
    for split, each in ("train", 6), ("dev", 5):
        rows = arguments(each, split, labelled=False)
        moods = [{name: "afraid" if "robo" in row["text"] else NEITHER} for row in rows]
        add(project, [{**row, "answers": mood} for row, mood in zip(rows, moods, strict=True)])
    add(project, arguments(1, "train", labelled=False))
    assert "Promoted version 1" in command("retrain")

    def suggested():
        command("suggest")
        return {ranked[name] for each in suggestions(project, name) for ranked in each.ranking}

    put(api, question(name, NEITHER, "afraid", "glad"))
    assert suggested() == {NEITHER, "afraid"}
    put(api, question(name, NEITHER, "glad"))
    assert suggested() == {NEITHER}
    command("retrain")
    results = json.loads(command("results", project.slug, "--json"))[name]
    assert {row["concept"]: row["counted"] for row in results}.items() >= {
        (NEITHER, 66),
        ("afraid", 11),
    }
    for route in ("labelling:groups", "learning:models", "reports:results", "reports:agreement"):
        assert client.get(reverse(route, args=[project.slug]), {"least": 50}).status_code == 200
    batch = reverse("labelling:confirm", args=[project.slug, NEITHER])
    assert client.get(batch, {"least": 50}).status_code == 302  # So few labels back no percentage.
    ModelVersion.objects.update(is_calibrated=True)
    assert NEITHER in client.get(batch, {"least": 50}).text


@pytest.mark.django_db(transaction=True)
def test_a_manager_defines_and_changes_a_question_that_annotators_answer_with_keys(page_as):
    project = make_project()
    for _ in range(3):
        make_item(project)
    manager, annotator = make_member(project, "manager"), make_member(project)
    page = page_as(manager)
    page.goto(reverse("projects:concepts", args=[project.slug]))
    page.get_by_role("link", name="Own questions").click()
    page.get_by_label("Question", exact=True).fill("Does it <b>agree</b>?")
    page.get_by_label("New options").fill("Agrees\nagrees")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("alert")).to_contain_text("there twice")
    page.get_by_label("New options").fill("Agrees\nDisagrees\nUnclear")
    page.get_by_role("button", name="Add").click()
    desk = open_desk(page_as(annotator), annotator)
    move_on(desk, "1", "2")

    page.get_by_role("link", name="Does it <b>agree</b>?").click()
    page.get_by_label("Not offered: Disagrees").check()
    page.get_by_label("Order: Unclear").fill("1")
    page.get_by_label("Definition: Agrees").fill("It says yes.")
    page.get_by_label("New options").fill("In part")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Answers that keep it: 1.")).to_be_visible()
    page.get_by_role("button", name="Change the settings").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()

    move_on(desk, "1", "2")  # This item was open before the change.
    options = desk.locator("[data-type=choice] .choice")
    expect(options).to_have_text(["Unclear", "AgreesIt says yes.", "In part"])
    answers = Annotation.objects.exclude(task="concept")
    assert [each.category for each in answers] == ["Disagrees"] * 2
    assert Item.objects.filter(status="done").count() == 2
