"""Percentages wait for the project's own labels, and the Models page says how good a model is."""

import html
import random
from importlib import import_module

import lxml.html
import pytest
from django.apps import apps
from django.urls import reverse

from annotate.corpus.models import Project
from annotate.corpus.signals import settings_changed
from annotate.labels.tasks import TASKS
from annotate.learning.examples import Example, Text
from annotate.learning.models import ModelVersion
from annotate.learning.scoring import scoring_of
from annotate.learning.suggesters.contract import Proposal
from annotate.learning.training.backing import backing
from annotate.learning.training.hit_rates import hit_rates
from annotate.learning.versions.track_record import track_record
from annotate.workbench import batches
from annotate.workbench.queue import next_assignment
from tests.factories import concept, label_next, make_member, make_project, run_jobs
from tests.learning.scenes import add, arguments, command, predictions, trained_project, write


def test_percentages_and_batches_wait_for_enough_of_the_projects_own_labels(client_as, tmp_path):
    project = trained_project()
    add(project, [{"topic": "Valores", "text": "."}])
    new = write(tmp_path / "new.jsonl", arguments(1, "train", labelled=False)[:1])

    def seen(project):
        run_jobs()
        member = make_member(project)
        groups = {group.name for group in batches.groups_for(member, 0.5)}
        desk = client_as(member).get(reverse("labelling:label", args=[project.slug])).text
        (record,) = predictions(project, new)
        assert record["concepts"][0]["score"] > 0.5
        backed = next_assignment(member).shown["concept"]["calibrated"]
        listing = client_as(member).get(reverse("labelling:groups", args=[project.slug])).text
        assert ("Confidence of at least" in listing) == backed
        assert ('"score"' in html.unescape(desk)) == record["calibrated"] == backed
        return record["calibrated_scores"], groups

    assert seen(project) == ([], {"No concept fits"})
    page = client_as(make_member(project, "manager")).get(f"/projects/{project.slug}/models/").text
    for said in ("right 100 times in 100", "between 90 and 100", "More labels still help."):
        assert said in page

    # The new version only ties, so it is the one in use that these labels come to back.
    add(project, arguments(12, "dev") + arguments(12, "test"))
    assert "Kept the current model" in command("retrain", project.slug)
    keys, groups = seen(project)
    assert keys == ["concepts"] and len(groups) > 1

    command("export_model", project.slug, "--number=2", "--out", tmp_path / "model.zip")
    other = make_project()
    add(other, arguments(1, "train", labelled=False))
    command("import_model", other.slug, tmp_path / "model.zip")
    assert seen(other) == ([], set())

    settings_changed.send(Project, project=project, changed={"several_concepts"})
    assert not project.model_versions.filter(is_calibrated=True).exists()


@pytest.mark.parametrize(
    ("origin", "essays", "link_score", "expected"),
    [
        ("imported", 200, 0.5, {"is_calibrated": True, "links_are_calibrated": True}),
        ("imported", 200, 0.9, {"is_calibrated": True, "links_are_calibrated": False}),
        ("imported", 100, 0.5, {"is_calibrated": True}),
        ("imported", 99, 0.5, {}),
        ("no_labels", 200, 0.5, {}),
    ],
)
def test_spans_and_links_are_backed_each_by_their_own_record(origin, essays, link_score, expected):
    """Each essay has two spans, both right, and one link, which is right in every other essay."""
    spans = [{"id": f"T{n}", "start": n, "end": n + 1, "label": "Premise"} for n in (0, 2)]
    link = {"source": "T2", "target": "T0", "label": "supports"}
    scored = {"spans": [s | {"score": 0.97} for s in spans]}
    proposal = Proposal(scored | {"relations": [link | {"score": link_score}]}, 0.97)
    labels = [{"spans": spans, "relations": [link] * (n % 2)} for n in range(essays)]
    tried = [(Example(Text("a b"), label), proposal) for label in labels]
    assert backing(scoring_of(Project(), TASKS["structure"]), origin, None, tried) == expected


def test_the_test_split_makes_up_the_number_and_no_more():
    def essays(count, right):
        span = {"id": "T1", "start": 0, "end": 1, "label": "Premise"}
        proposal = Proposal({"spans": [span | {"score": 0.97}], "relations": []}, 0.97)
        return [(Example(Text("a"), {"spans": [span] * right, "relations": []}), proposal)] * count

    def backed(dev, test):
        scoring = scoring_of(Project(), TASKS["structure"])
        return backing(scoring, "imported", None, dev, lambda: test).get("is_calibrated")

    assert backed(essays(100, True), essays(99, True)) is None
    assert backed(essays(100, True), essays(100, True)) is True
    assert backed(essays(100, True), essays(100, False)) is False
    assert backed(essays(200, False), essays(9000, True)) is False


def test_labels_of_the_most_uncertain_items_back_nothing(client_as):
    project = make_project(queue_order="uncertain")
    add(project, arguments(1, "train", labelled=False) + arguments(1, "train")[:2])
    member, scoring = make_member(project, "manager"), scoring_of(project, TASKS["concept"])
    tried = [(Example(Text("a"), {"concept": 1}), Proposal({"concept": 1}, 0.99))] * 200
    for is_backed in True, True, False:
        label_next(member, concept=concept(project, "Respeto"))
        assert backing(scoring, "imported", None, tried)["is_calibrated"] == is_backed
    for page in "learning:models", "labelling:groups":
        assert "hard cases" in client_as(member).get(reverse(page, args=[project.slug])).text


def test_the_last_run_is_told_briefly_in_the_readers_language(client_as):
    project = make_project()
    add(project, [*arguments(2, "train"), *arguments(1, "train", text=".")])
    client, url = client_as(make_member(project, "manager")), f"/projects/{project.slug}/models/"
    for said in "versión 1", "desde la versión 1":
        printed = command("retrain", project.slug)
        page = lxml.html.fromstring(client.get(url, headers={"Accept-Language": "es"}).text)
        notice = page.find(".//p[@data-outcome]").text_content()
        assert said in notice and "version" not in notice and "Non-answers" not in notice
        assert ("Non-answers left out" in printed) == (said == "versión 1")


def test_an_upgrade_backs_only_the_versions_whose_recorded_error_was_small():
    project = make_project()
    stored = [("trained", 200, 0.07), ("trained", 199, 0), ("trained", 900, 0.1)]
    stored += [("no_labels", 900, 0), ("imported", 900, None)]
    for number, (origin, items, error) in enumerate(stored, 1):
        scores = {"dev": {"items": items, "calibration_error": error}}
        project.model_versions.create(task="concept", number=number, origin=origin, scores=scores)
    migration = import_module("annotate.learning.migrations.0006_backing_and_growth")
    migration.back_by_recorded_scores(apps, None)
    assert [each.number for each in project.model_versions.filter(is_calibrated=True)] == [1]


@pytest.mark.parametrize(("items", "each"), [(60, 1), (20, 15)])
def test_intervals_hold_the_truth_though_an_essays_spans_go_together(items, each):
    chance, held, false_gains = random.Random(0), 0, 0
    for _ in range(300):
        ease = [chance.uniform(0.2, 1) for _ in range(items)]
        own, rival = ([[(0, chance.random() < p) for _ in range(each)] for p in ease] for _ in "ab")
        rates = hit_rates(own, rival)
        held += rates["own"]["low"] <= 0.6 <= rates["own"]["high"]
        false_gains += rates["gain"]["low"] > 0
    assert 270 <= held < 300 and false_gains <= 15


def test_the_track_record_follows_the_model_in_use():
    def version(number, labels, rival, own_right, rival_right, items):
        marks = ([[(0, n < right)] for n in range(items)] for right in (own_right, rival_right))
        fields = {"origin": "trained", "labels": labels, "hit_rates": hit_rates(*marks)}
        return ModelVersion(pk=number + 1, number=number, rival_id=rival + 1, **fields)

    versions = [
        ModelVersion(pk=1, number=0),
        version(1, 100, 0, 70, 50, 100),
        version(2, 140, 1, 75, 73, 100),
        version(3, 9000, 2, 799, 800, 1000),
        version(4, 12000, 2, 45, 53, 92),
    ]

    def record(made, in_use):
        for each in versions:
            each.is_current = each.number == in_use
        found = track_record(versions[made::-1])
        return found and (found.now.value, found.before.value, found.growth.verdict)

    assert record(0, in_use=0) is None
    assert record(1, in_use=1) == (0.7, 0.5, "helps")
    assert record(2, in_use=2) == (0.75, 0.7, "unclear")
    assert record(3, in_use=2) == (0.8, 0.75, "level")
    assert record(4, in_use=2) == (53 / 92, 0.8, "unclear")
