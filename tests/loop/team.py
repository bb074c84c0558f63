"""A manager and an annotator, doing in their browsers what new users do."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.factories import PASSWORD
from tests.header import go_to
from tests.services import wait_until

# Imports, suggestions and training run in workers, which may be starting or loading an encoder.
JOB_MILLISECONDS = 180_000


def sign_up(page, link, username):
    page.goto(link)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


class Manager:
    def __init__(self, installation, page):
        installation.serve()
        printed = wait_until(
            lambda: re.search(r"http\S+/setup/\S+", installation.log.read_text()), "the setup link"
        )
        sign_up(page, printed[0], "manager")
        self.page = page

    def open(self, section, tab=None):
        go_to(self.page, section, tab)

    def press(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()

    def create_project(self, name, kind, language, scheme=None):
        self.page.get_by_role("link", name="New project").click()
        self.page.get_by_text("Or start with an empty project").click()
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.get_by_role("radio", name=re.compile(f"^{kind}")).check()
        if scheme:
            self.page.get_by_label(scheme).check()
        self.page.get_by_label("Language").fill(language)
        self.press("Create project")

    def upload_concepts(self, file):
        self.open("Codebook")
        self.page.get_by_role("link", name="Upload a list").click()
        self.page.get_by_label("Concept list").set_input_files(file)
        self.page.locator("main button.primary").click()

    def import_files(self, *files):
        self.open("Data", "Import")
        self.page.get_by_label("Files", exact=True).set_input_files(files)
        self.press("Upload and preview")
        self.press("Import")
        published = self.page.locator("[data-import-state=published]")
        expect(published).to_be_visible(timeout=JOB_MILLISECONDS)
        self.wait_for_jobs()

    def wait_for_jobs(self):
        self.open("Label", "Models")
        self.page.wait_for_function(
            "() => document.readyState === 'complete' && !document.querySelector('[data-job]')",
            timeout=JOB_MILLISECONDS,
        )

    def invite(self, page):
        self.open("Settings", "People")
        self.press("Make an invitation link")
        sign_up(page, self.page.get_by_label("Invitation link").input_value(), "annotator")

    def retrain(self):
        self.open("Label", "Models")
        self.press("Retrain")
        self.wait_for_jobs()
        expect(self.page.locator("main")).to_contain_text("Promoted version 1")

    def export(self):
        """The records of a JSON Lines export, by id."""
        self.open("Data", "Export")
        self.page.get_by_label("Format").select_option("jsonl")
        with self.page.expect_download() as download:
            self.press("Download")
        lines = Path(download.value.path()).read_text(encoding="utf-8").splitlines()
        return {record["id"]: record for record in map(json.loads, lines)}
