"""Photograph every page with the samples: in both themes, and on a tablet held upright."""

import re
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize

from benchmarks.servers.arguendo import Arguendo
from benchmarks.servers.browser import logged_in

DESKTOP, TABLET = ViewportSize(width=1360, height=860), ViewportSize(width=768, height=1024)
VIEWS = {"light": (DESKTOP, "light"), "dark": (DESKTOP, "dark"), "tablet": (TABLET, "light")}
# Long lists are cut off here.
TALLEST = 2400


def _in_site(site: Arguendo, function: str) -> None:
    site.command("shell", "-c", f"from scripts.page_addresses import {function}; {function}()")


def photograph_every_page(
    site: Arguendo, browser: Browser, out: Path, language: str, only: str
) -> None:
    site.command("migrate")
    site.command("load_sample")
    _in_site(site, "use_every_part")
    site.serve()
    photograph(site, browser, out, language, only)


def photograph(site: Arguendo, browser: Browser, out: Path, language: str, only: str) -> None:
    _in_site(site, "print_pages")
    found = re.findall(r"^page (\S+) (\S+) (\S+)$", site.log.read_text(), re.MULTILINE)
    logins = {login for _name, login, _address in found}
    tabs = {login: logged_in(browser, site.url, login, locale=language) for login in logins}
    for name, login, address in found:
        if not re.search(only, name):
            continue
        page = tabs[login]
        response = page.goto(address, wait_until="networkidle")
        if response and response.status >= 500:
            raise site.failure(f"{address} failed")
        for view, (size, theme) in VIEWS.items():
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=theme)
            path = out / view / f"{name}.png"
            top = {"x": 0, "y": 0, "width": size["width"], "height": TALLEST}
            page.screenshot(path=path, full_page=True, clip=top)
            is_too_wide = page.evaluate("document.documentElement.scrollWidth") > size["width"]
            print(path, *["scrolls sideways"] * is_too_wide)
