"""Getting about a project by its header, as a user does."""


def go_to(page, section, tab=None):
    page.locator("header.site nav").get_by_role("link", name=section, exact=True).click()
    page.wait_for_load_state()
    if tab:
        link = page.locator("nav.tabs").get_by_text(tab, exact=True)
        if not link.is_visible():
            page.locator("nav.tabs summary").click()
        link.click()
        page.wait_for_load_state()
