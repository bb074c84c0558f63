"""The browsers that are installed on the machine. Playwright's own downloads are not used."""

import pytest

from tests.services import program

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def launch(playwright, make):
    if make == "firefox":
        # This channel drives an ordinary Firefox, by WebDriver BiDi.
        path = program("firefox-esr", "firefox")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    # The headless shell draws pages as Chromium does, without the cost of a window for each test.
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
