"""Double clicks, Back, and a job's end, in Chromium."""

import threading
import time

import pytest
from django.core.signals import request_started
from django.db.models.signals import pre_save
from django.urls import reverse
from playwright.sync_api import expect

from annotate.accounts.models import User
from annotate.corpus.members import invite
from annotate.corpus.models import Invitation, Project
from annotate.jobs.models import Job
from annotate.labels.models import FinalLabel
from tests.factories import PASSWORD, make_item, make_member, make_project
from tests.quality.helpers import say

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def manager():
    return make_member(make_project(slug="p"), "manager")


def middle_of(page, name):
    button = page.get_by_role("button", name=name).first
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_twice_while_saving(page, name, model):
    """The server holds the first request until the second click's has arrived."""
    is_saving, came_again = threading.Event(), threading.Event()

    def hold(**_):
        if not is_saving.is_set():
            is_saving.set()
            assert came_again.wait(30)

    def note_request(environ, **_):
        if is_saving.is_set() and environ["REQUEST_METHOD"] == "POST":
            came_again.set()

    pre_save.connect(hold, model)
    request_started.connect(note_request)
    at, form_url, presses = middle_of(page, name), page.url, Presses(page)
    presses.click(at, after=0)
    assert is_saving.wait(30)
    presses.click(at, after=0.6)
    expect(page).not_to_have_url(form_url)
    assert came_again.is_set()


class Presses:
    """Presses that say when they were made, so that a busy machine can't stretch a double."""

    def __init__(self, page):
        self.input = page.context.new_cdp_session(page)
        # Ahead of the clock, since a page dates no event earlier than its own start.
        self.started = time.time() + 120

    def click(self, at, after, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            place = {"x": at[0], "y": at[1], "button": "left", "clickCount": count}
            self.send("Input.dispatchMouseEvent", kind, after, place)

    def key(self, key, after, is_held=False):
        fields = {"key": key, "text": key, "autoRepeat": is_held}
        fields["code"] = f"Digit{key}" if key.isdigit() else f"Key{key.upper()}"
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", kind, after, fields)

    def send(self, method, kind, after, fields):
        self.input.send(method, {"type": kind, "timestamp": self.started + after, **fields})


def test_a_double_click_creates_one_account_and_joins(manager, live_server, new_page):
    token = invite(manager.project, "annotator", by=manager.person)[1]
    page = new_page(base_url=live_server.url)
    page.goto(reverse("projects:join", args=[token]))
    for field, value in {"username": "ana", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.locator(f"[name={field}]").fill(value)
    click_twice_while_saving(page, "Create account and join", User)
    expect(page.locator(".menu summary")).to_have_text("ana")
    assert "/projects/p/" in page.url


def test_a_double_click_creates_one_project(manager, page_as):
    page = page_as(manager)
    page.goto("/new-project/")
    page.get_by_text("Or start with an empty project").click()
    page.locator("[name=name]").fill("Essays")
    page.locator("[name=kind]").first.check()
    click_twice_while_saving(page, "Create project", Project)
    assert Project.objects.filter(name="Essays").count() == 1


def test_a_reload_keeps_the_invitation_and_back_makes_another(manager, page_as):
    page = page_as(manager)
    page.goto("/projects/p/people/")
    make = page.get_by_role("button", name="Make an invitation link")
    make.click()
    link = page.locator("#link").input_value()
    page.reload()
    expect(page.locator("#link")).to_have_value(link)
    assert Invitation.objects.count() == 1

    page.go_back()
    expect(page.locator("#link")).to_have_count(0)
    make.press("Enter")
    assert page.locator("#link").input_value() != link
    assert Invitation.objects.count() == 2


@pytest.mark.parametrize("how", ["click", "slow click", "key", "held key", "digit"])
def test_the_second_half_of_a_double_leaves_the_next_item_alone(page_as, how):
    settles = how == "digit"
    project = make_project(slug="p", annotators_per_item=1 + settles, inspection_share=1 - settles)
    annotators = [make_member(project) for _ in range(1 + settles)]
    items = [make_item(project) for _ in range(3)]
    for annotator, name in zip(annotators, ("Dignidad", "Justicia"), strict=False):
        for _ in items:
            say(annotator, name)
    page = page_as(make_member(project, "manager"))
    page.goto(reverse(f"quality:{'adjudicate' if settles else 'inspect'}_next", args=["p"]))
    presses, at = Presses(page), "click" in how and middle_of(page, "Approve")

    def act(after, is_second=False):
        if at:
            presses.click(at, after, count=1 + (is_second and how == "slow click"))
        else:
            presses.key("1" if settles else "a", after, is_held=is_second and how == "held key")

    with page.expect_navigation():
        act(0)
    page.evaluate("addEventListener('submit', () => (sessionStorage.sent = 'yes'))")
    act(0.6 if how in ("slow click", "held key") else 0.25, is_second=True)
    page.wait_for_load_state()
    assert page.evaluate("sessionStorage.sent") is None
    with page.expect_navigation():
        act(0.7)
    assert FinalLabel.objects.count() == 2


def end_job_under(page, path, project, edit):
    job = Job.objects.create(kind="any", queue="general", project_id=project.pk)
    page.goto(path)
    page.evaluate("window.wasNotReloaded = true")
    edit()
    Job.objects.filter(pk=job.pk).update(state="done")
    expect(page.locator("[data-job] progress")).to_have_count(0)
    page.wait_for_load_state()
    return page.evaluate("window.wasNotReloaded")


def test_a_jobs_end_reloads_a_page_unless_it_holds_text_or_files(manager, page_as):
    page, project = page_as(manager), manager.project
    workflow = reverse("projects:workflow", args=["p"])
    assert not end_job_under(page, workflow, project, lambda: None)

    def type_and_leave():
        field.fill("7")
        field.blur()

    field = page.locator("input[type=number]").first
    assert end_job_under(page, workflow, project, type_and_leave)
    expect(field).to_have_value("7")
    expect(page.get_by_role("link", name="Show the result")).to_be_visible()

    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"text\nuno\n"}
    imports = reverse("exchange:imports", args=["p"])
    assert end_job_under(
        page, imports, project, lambda: page.set_input_files("[name=uploads]", file)
    )


@pytest.mark.parametrize("moment", ["pressing", "leaving", "reloading"])
def test_a_jobs_end_swallows_no_click_and_no_typing(manager, page_as, moment):
    page, workflow = page_as(manager), reverse("projects:workflow", args=["p"])
    job = Job.objects.create(kind="any", queue="general", project_id=manager.project_id)
    page.goto(workflow)
    link, held = page.get_by_role("link", name="Jobs", exact=True), []
    field = page.locator("input[type=number]").first.bounding_box()
    link.hover()

    def end_job():
        Job.objects.filter(pk=job.pk).update(state="done")
        with page.expect_response(lambda response: "hx-refresh" in response.headers):
            pass
        page.wait_for_timeout(200)

    if moment == "reloading":
        page.route(f"**{workflow}", lambda route: held.append(route))
        end_job()
        page.mouse.click(field["x"] + 5, field["y"] + 5, click_count=3)
        page.keyboard.type("7")
        held[0].continue_()
        expect(page.get_by_role("link", name="Show the result")).to_be_visible()
        expect(page.locator("input[type=number]").first).to_have_value("7")
        return
    page.route("**/settings/jobs/", lambda route: held.append(route))
    page.mouse.down()
    if moment == "pressing":
        end_job()
    page.mouse.up()
    if moment == "leaving":
        end_job()
    page.wait_for_timeout(200)
    held[0].continue_()
    page.wait_for_url("**/settings/jobs/", timeout=5000)
