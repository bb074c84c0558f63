import json
from unittest.mock import Mock

import pytest
from django.urls import reverse

from annotate.accounts.models import User
from annotate.accounts.services import issue_setup_path
from annotate.corpus.members import add_member, may_reset_password, simulated_annotators
from annotate.corpus.models import Item, Project
from annotate.corpus.projects import create_project
from annotate.exchange.imports.service import import_files
from annotate.jobs.embedded import run_next
from annotate.jobs.models import Job
from annotate.jobs.runs import run_job
from annotate.jobs.services import enqueue
from annotate.labels.models import Annotation, Assignment, FinalLabel
from annotate.labels.submissions import submit
from annotate.operations import web
from annotate.reports.findings.quotations import starred
from annotate.reports.wording import FEW_ITEMS
from annotate.sample import loading, simulation
from annotate.sample.catalogue import ARGUMENTS, CONSULTATION, ESSAYS, SAMPLES
from annotate.sample.models import SampleProject
from annotate.setup.removal.deletion import delete_project
from annotate.workbench.queue import next_assignment
from tests.learning.scenes import command


def prepared(sample):
    project = loading.begin(sample)
    loading.prepare(project, lambda *_: None)
    return project


def page_of(client, project):
    client.force_login(User.objects.get_or_create(username="newcomer", is_superuser=True)[0])
    return client.get(reverse("projects:enter", args=[project.slug]), follow=True).text


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_sample_has_something_to_show_and_work_left_with_no_encoder(
    sample, db, monkeypatch, tmp_path
):
    monkeypatch.setenv("ARGUENDO_ARGUMENT_ENCODER", "arguendo-tests/not-on-disk")
    options = ["--train"] if sample is CONSULTATION else []
    assert "model-written and model-labelled" in command("load_sample", sample.slug, *options)
    project = Project.objects.get()
    items, task = Item.objects.of(project), project.tasks[0]
    assert items.count() == len(sample.rows())
    assert items.filter(status="disputed").exists()
    assert items.filter(status="open").count() >= items.count() / 5
    assert not items.filter(drawn_place__isnull=False).exclude(status="done").exists()
    if options:
        assert project.model_versions.get(is_current=True).number and project.forecasts.exists()
    else:
        assert Job.objects.filter(kind="retrain", state="queued", arguments__task=task).exists()

    agreement = json.loads(command("agreement", sample.slug, "--json"))[task]
    assert 0.6 < agreement["span_f1" if project.has_essays else "krippendorff_alpha"] < 1
    shares = json.loads(command("results", sample.slug, "--json"))[task]
    assert {each["basis"] for each in shares} == {"estimate"}
    if not project.has_essays:
        sizes = sorted(each["share"] for each in shares)
        assert sizes[-1] > 2 * sizes[len(sizes) // 2]
        wanted = {key for key, work in sample.work().items() if work.get("starred")}
        assert {item.key for own in starred(project).values() for item in own} == wanted

    command("report", sample.slug, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert report.count("These annotators are simulated, and are not people") == 2
    assert "people labelled" not in report.lower() and "by people" not in report

    if sample is CONSULTATION:
        groups = json.loads(command("results", sample.slug, "--by=Area", "--json"))[task]
        assert min(each["sampled"] for each in groups) >= FEW_ITEMS
        buses = {each["group"]: each for each in groups if each["concept"] == "Better buses"}
        assert buses["Villages"]["low"] > buses["Town centre"]["high"]

    # The first item has one answer already, so one more completes it. Its concept is right.
    member = add_member(project, User.objects.create(username="newcomer"), "manager")
    work = next_assignment(member)
    assert work.item.key == sample.rows()[0]["id"]
    submit(work, {name: shown["answer"] for name, shown in work.shown.items()}, by=member)
    assert items.get(pk=work.item_id).status != "open"
    assert project.has_essays or FinalLabel.objects.filter(item=work.item, task=task).exists()


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_every_label_in_the_files_is_valid_and_every_second_reading_differs(sample, db, tmp_path):
    project, rows = loading.begin(sample), {row["id"]: row for row in sample.rows()}
    work = simulation.Simulation(project, sample)
    answers = work.answers(list(rows), annotators=2)
    (path := tmp_path / "answers.jsonl").write_text(
        "".join(json.dumps(row) + "\n" for row in answers)
    )
    assert import_files(project, [path], dry_run=True)["items"] == len(rows)
    for key, each in sample.work().items():
        assert each.get("starred") or {**rows[key], **each["second_reading"]} != rows[key]


def test_the_first_start_only_asks_for_jobs_and_the_pages_say_so(db, client, monkeypatch):
    jobs = [loading.request_preparing(project) for project in loading.first_start()]
    projects = [Project.objects.get(pk=job.project_id) for job in jobs]
    assert [project.slug for project in projects] == [
        CONSULTATION.slug,
        ARGUMENTS.slug,
        ESSAYS.slug,
    ]
    assert not Item.objects.exists() and issue_setup_path()
    page = page_of(client, projects[-1])
    assert "is being prepared" in page and "Import some texts" not in page
    assert client.get("/").text.count("being prepared") == len(SAMPLES)

    run_job(jobs[-1].pk)
    page = page_of(client, projects[-1])
    assert "is being prepared" not in page and "the annotators are simulated" in page
    progress = client.get(reverse("reports:overview", args=[ESSAYS.slug])).text
    assert "20 of 30 done" in progress and "Answers a day" not in progress
    assert "Settle the differences" in page and "Invite your team" not in page
    assert loading.first_start() == projects[:-1]
    for person in simulated_annotators(projects[-1]):
        assert not (person.is_active or person.has_usable_password())
        assert not may_reset_password(User.objects.get(username="newcomer"), person)
    # Imported work earns no pay.
    assert set(Assignment.objects.values_list("method", flat=True)) == {Assignment.Method.IMPORT}
    assert "simulated" not in page_of(client, create_project("own", "essays"))


def test_a_newcomers_own_jobs_go_before_the_samples(db, monkeypatch):
    monkeypatch.setenv("ARGUENDO_ARGUMENT_ENCODER", "arguendo-tests/not-on-disk")
    for project in loading.first_start():
        loading.request_preparing(project)
    own = create_project("own", "arguments")
    assert not run_next(["general"]), "the queue of imports stays free"
    job = enqueue("fetch_encoder", {"project_id": own.pk}, project_id=own.pk)
    assert run_next(["training"])
    assert list(Job.objects.exclude(state="queued")) == [job]


def test_serving_asks_for_the_samples_when_told_to_and_only_once(db, monkeypatch):
    monkeypatch.setattr(web, "answering", Mock(side_effect=KeyboardInterrupt))
    assert "/setup/" in command("serve", "--port=0") and not Project.objects.exists()
    for _start in range(2):
        command("serve", "--port=0", "--samples")
    slugs = dict(Project.objects.values_list("pk", "slug"))
    jobs = [(job.kind, slugs[job.project_id]) for job in Job.objects.order_by("pk")]
    assert jobs == [("prepare_sample", slug) for slug in SAMPLES]


def test_a_load_that_is_cut_short_at_any_step_ends_the_same(db, monkeypatch):
    def state():
        labels = FinalLabel.objects.values_list("item__key", "origin")
        return sorted(labels), Annotation.objects.count(), Project.objects.get().samples.count()

    whole = prepared(ESSAYS)
    expected = state()
    delete_project(whole)
    assert not User.objects.exists()

    project = loading.begin(ESSAYS)
    for imports in (1, 2, 3):
        left = iter(range(imports - 1))

        def interrupted(*given, left=left):
            import_files(*given)
            if next(left, None) is None:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(simulation, "import_files", interrupted)
            loading.prepare(project, lambda *_: None)
        assert loading.first_start() == [project]
    loading.prepare(project, lambda *_: None)
    assert state() == expected
    assert loading.begin(ESSAYS) is None


@pytest.mark.parametrize("is_complete", [True, False])
def test_an_installation_with_the_older_sample_keeps_it_and_gains_nothing(
    is_complete, db, tmp_path
):
    for sample in ESSAYS, ARGUMENTS:  # The second was deleted.
        SampleProject.objects.create(slug=sample.slug, is_complete=is_complete)
    older = create_project(ESSAYS.slug, "essays")
    (path := tmp_path / "essay.txt").write_text("Ferries should run at night.")
    import_files(older, [path])

    assert command("load_sample", "--first-start") == ""
    assert "already a project" in command("load_sample", ESSAYS.slug)
    assert Project.objects.get().annotators_per_item == 1
    assert Item.objects.count() == 1 and not User.objects.exists()
    assert loading.begin(CONSULTATION) and loading.begin(ARGUMENTS)


def test_a_users_own_project_with_a_samples_name_is_left_alone(db):
    own = create_project(ESSAYS.slug, "essays")
    assert own not in loading.first_start() and loading.begin(ESSAYS) is None
    assert not own.memberships.exists()
