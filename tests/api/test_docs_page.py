from playwright.sync_api import expect

from annotate.api.authentication import issue_token
from tests.axe import assert_accessible
from tests.factories import make_member, make_project


def test_the_docs_load_from_this_server_alone_and_send_a_request(page_as, live_server):
    member = make_member(make_project(slug="parks"))
    page, requested = page_as(member), []
    page.set_default_timeout(60_000)
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/docs/")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".dialog-ux input").fill(issue_token(member.person, "docs"))
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".dialog-ux").get_by_role("button", name="Close").last.click()

    operation = page.locator("#operations-projects-get_projects")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"parks"', timeout=60_000)
    page.locator("#operations-queue-post_assignment_submit .opblock-summary-control").click()
    page.locator("#operations-queue-post_assignment_submit .responses-table").wait_for()
    assert all(url.startswith((live_server.url, "data:")) for url in requested)
    assert_accessible(page)
