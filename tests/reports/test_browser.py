from playwright.sync_api import expect

from tests.axe import assert_accessible
from tests.factories import concept, make_item, make_suggestion
from tests.header import go_to
from tests.reports.scenes import answer, twice_labelled, url


def test_a_manager_goes_from_a_figure_to_its_items_on_accessible_pages(page_as):
    project, manager, ana, _ = twice_labelled()
    item = make_item(project)
    make_suggestion(item, "concept", concept(project, "Justicia"))
    answer(ana, item, concept="Justicia")
    page = page_as(manager)
    page.goto(url(project, "overview"))
    assert_accessible(page)
    quality = [("Quality", tab) for tab in ("Annotators", "Helping or steering?", "Agreement")]
    for section, tab in [("Results", "Shares"), *quality]:
        go_to(page, section, tab)
        expect(page.get_by_role("table").first).to_be_visible()
        assert_accessible(page)

    page.get_by_label("Person", exact=True).select_option(label=str(ana.person))
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("table", name="Most confused labels").get_by_role("link").click()
    expect(page.get_by_role("rowheader")).to_have_text(["a4", "a5"])
    assert_accessible(page)
    page.get_by_label("Search").fill("A5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("rowheader")).to_have_text(["a5"])

    page.goto(url(project, "overview"))
    page.get_by_role("group", name="Answers each day").get_by_role("link").first.click()
    expect(page.get_by_role("rowheader")).to_have_text(["a4", "a5"])
