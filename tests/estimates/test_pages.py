import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotate.api.authentication import issue_token
from annotate.corpus.models import Item
from annotate.estimates.samples import keys_of
from annotate.reports import snapshots
from tests.axe import assert_accessible
from tests.estimates.scenes import Consultation
from tests.factories import make_member, run_jobs
from tests.learning.scenes import add


@pytest.fixture
def scene():
    scene = Consultation()
    scene.run("retrain")
    scene.manager = make_member(scene.project, "manager")
    return scene


def test_a_manager_goes_from_counts_to_estimates_and_machine_labels(
    scene, page_as, transactional_db, monkeypatch
):
    monkeypatch.setattr("secrets.randbelow", lambda limit: 0)
    page, slug = page_as(scene.manager), scene.project.slug

    def work():
        address = page.url
        page.goto("about:blank")  # Or it would reload itself when the job ends.
        run_jobs()
        page.goto(address)

    page.goto(reverse("reports:results", args=[slug]))
    expect(page.get_by_text("plain counts of the items")).to_be_visible()
    page.get_by_role("link", name="Estimate them").click()
    page.get_by_label("Every share within").fill("5")
    page.get_by_role("button", name="Work it out").click()
    size = int(page.get_by_label("Items", exact=True).input_value())
    assert 150 < size < 220
    page.get_by_role("button", name="Draw them").click()
    work()
    scene.reveal(keys_of(scene.project.samples.get()))
    work()
    work()
    expect(page.get_by_role("cell", name=f"{size} / {size}")).to_be_visible()
    assert max(row["high"] - row["low"] for row in scene.results()) < 0.1
    assert_accessible(page)

    page.get_by_role("link", name="Results", exact=True).first.click()
    expect(page.get_by_role("columnheader", name="Estimated share")).to_be_visible()
    expect(page.get_by_text("plain counts of the items")).to_have_count(0)
    assert_accessible(page)

    page.get_by_role("link", name="Machine labels").click()
    page.get_by_label("Precision, in percent").fill("80")
    page.get_by_role("button", name="Let the model label").click()
    work()
    page.get_by_role("button", name="Spot-check").click()
    expect(page.get_by_text("0 / 50")).to_be_visible()
    assert_accessible(page)

    item = Item.objects.filter(status="machine").first()
    page.goto(reverse("quality:item", args=[slug, item.pk]))
    expect(page.get_by_text("Labelled by the model")).to_be_visible()
    expect(page.get_by_text("Let the model label it")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Send it back").click()
    expect(page.get_by_text("back in the queue")).to_be_visible()

    page.goto(reverse("reports:machine", args=[slug]))
    page.get_by_role("button", name="Undo the run").click()
    work()
    expect(page.get_by_text("Undone")).to_be_visible()
    assert not Item.objects.filter(status="machine").exists()


def test_the_api_does_the_same_for_a_large_project(scene, client, monkeypatch):
    monkeypatch.setitem(snapshots.SMALL, "arguments", 100)
    headers = {"Authorization": f"Bearer {issue_token(scene.manager.person, 'script')}"}

    def call(method, route, status=200, **given):
        address = f"/api/v1/projects/{scene.project.slug}/{route}"
        response = getattr(client, method)(
            address, given, content_type="application/json", headers=headers
        )
        assert response.status_code == status, response.content
        run_jobs()
        return response.json() if response.content else None

    assert call("get", "results/")["tasks"] is None
    call("post", "samples/", 400, size=0)
    call("post", "samples/", 202, size=200, seed=0)
    scene.reveal(call("get", "samples/")["results"][0]["keys"])
    while (found := call("get", "results/", margin=0.01))["job"]:
        pass
    assert found["tasks"]["concept"] == scene.results()
    assert 0 < found["labels_needed"]["concept"] < 280
    assert found["methods"]["concept"]["sampled"] == 200
    call("get", "results/", 400, by="age")
    assert call("get", "results/", by="region")["tasks"] is None
    assert call("get", "results/", by="region")["tasks"]["concept"] == scene.results(
        "--by", "region"
    )

    call("post", "samples/", 202, size=20)
    first, second = call("get", "samples/")["results"]
    call("post", f"samples/{first['id']}/cancel/", 400)
    call("post", f"samples/{second['id']}/cancel/", 202)
    assert call("get", "samples/")["results"] == [first]

    call("get", "machine-offers/")
    (offer,) = call("get", "machine-offers/")["offers"]
    call("post", "machine-runs/", 202, precision=0.9)
    (run,) = call("get", "machine-runs/")["results"]
    assert run["tally"]["standing"] == offer["levels"][3]["items"] > 0
    label = call("get", "machine-labels/")["results"][0]
    assert label["calibrated"] is False
    call("delete", f"machine-labels/{label['id']}/", 204)
    tally = call("post", f"machine-runs/{run['id']}/spot-check/", size=3)["tally"]
    assert (tally["overruled"], tally["checked"]) == (1, 3)
    call("post", f"machine-runs/{run['id']}/undo/", 202)
    assert call("get", "machine-labels/")["results"] == []


@pytest.mark.parametrize("route", ["reports:results", "reports:sample"])
def test_the_page_says_what_widens_the_intervals(client_as, route):
    scene = Consultation(size=40, known=0)
    scene.reveal(scene.draw(20)[1:])
    add(scene.project, [{"id": "late", "topic": "Valores", "text": "Llegó después"}])
    client = client_as(make_member(scene.project, "manager"))
    page = client.get(reverse(route, args=[scene.project.slug])).text
    assert "labelled with a suggestion: 1." in page
    assert "imported since: 1." in page


def test_two_managers_who_draw_from_the_same_page_get_one_sample(db, client_as):
    project = Consultation().project
    address = reverse("reports:draw", args=[project.slug])
    first, second = (client_as(make_member(project, "manager")) for _ in range(2))

    first.post(address, {"size": 20, "draws": 0})
    run_jobs()
    refused = second.post(address, {"size": 20, "draws": 0})
    run_jobs()

    assert "A sample has just been drawn" in refused.text
    assert project.samples.count() == 1
