"""Large projects, whose figures come from a job."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.corpus.concepts import add_concept
from annotate.jobs.models import Job
from annotate.jobs.services import cancel
from annotate.reports import agreement, snapshots
from annotate.reports.models import Snapshot
from annotate.reports.scope import Scope
from annotate.reports.snapshots import REPORTS, report_of
from tests.factories import make_item, run_jobs
from tests.reports.scenes import answer, downloaded, twice_labelled, twice_marked, url, words

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(snapshots, "SMALL", {"arguments": 2, "essays": 2})


def waiting():
    return Job.objects.filter(kind="compute_report", state="queued")


def test_a_small_project_needs_no_job():
    project, *_ = twice_labelled()
    assert report_of(project, "agreement").figures["concept"]["items"] == 6
    assert not waiting()


@pytest.mark.parametrize("scene", [twice_labelled, twice_marked])
def test_stored_figures_equal_those_computed_at_once(large, scene):
    project, _, ana, _ = scene()
    scope = Scope(person=ana.person_id, since=timezone.localdate() - timedelta(days=1))
    assert [report_of(project, name, scope).figures for name in REPORTS] == [None] * len(REPORTS)
    run_jobs()
    for name, compute in REPORTS.items():
        assert report_of(project, name, scope).figures == compute(project, scope)


def test_the_page_shows_the_figures_age_and_updates_them_on_request(large, client_as):
    project, manager, ana, ben = twice_labelled()
    client, address = client_as(manager), url(project, "agreement")
    assert "none is running" in words(client.get(address))
    assert "Computing figures: Agreement" in words(client.get(address))
    assert client.get(address, {"csv": "concept-summary"}).status_code == 400
    assert waiting().count() == 1
    run_jobs()

    item = make_item(project)
    for member in ana, ben:
        answer(member, item, concept="Justicia")
    Snapshot.objects.update(computed_at=timezone.now() - timedelta(minutes=3))
    text = words(client.get(address))
    assert "Computed 3 minutes ago" in text
    assert "6 items were finished" in text
    assert not waiting()
    client.post(address)
    run_jobs()
    assert "7 items were finished" in words(client.get(address))


def test_old_or_outdated_figures_are_shown_while_new_ones_are_computed(large):
    project, *_ = twice_labelled()
    report_of(project, "results")
    for age in (
        lambda: Snapshot.objects.update(computed_at=timezone.now() - timedelta(hours=1)),
        lambda: add_concept(project, "Paz", topic="Valores"),
    ):
        run_jobs()
        assert report_of(project, "results").job is None
        age()
        found = report_of(project, "results")
        assert found.figures["concepts"]
        assert found.job.is_active


def test_a_cancelled_job_is_not_started_again_by_a_reload(large, client_as):
    project, manager, *_ = twice_labelled()
    cancel(report_of(project, "agreement").job)
    assert "Update now" in words(client_as(manager).get(url(project, "agreement")))
    assert not waiting()


def test_the_download_has_the_rows_that_the_page_leaves_out(large, client_as, monkeypatch):
    monkeypatch.setattr(agreement, "ROWS_ON_PAGE", 1)
    project, manager, *_ = twice_labelled()
    client, address = client_as(manager), url(project, "agreement")
    client.get(address)
    run_jobs()
    assert "The first 1 of 2." in words(client.get(address))
    assert len(downloaded(client.get(address, {"csv": "concept-labels"}))) == 2
    assert "The first" not in words(client.get(address, {"rows": "all"}))


def test_only_the_newest_snapshots_are_kept(monkeypatch):
    monkeypatch.setattr(snapshots, "KEPT_PER_PROJECT", 2)
    project, *_ = twice_labelled()
    for name in "pace", "results", "annotators":
        snapshots.store(project, name, Scope())
    kept = Snapshot.objects.values_list("key", flat=True)
    assert {key.split(":")[0] for key in kept} == {"results", "annotators"}
