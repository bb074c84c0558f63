"""Make the docs' pictures, in a throwaway installation with the model-written samples."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pypdfium2
from playwright.sync_api import Page

from benchmarks.servers.annotator import logins_in
from benchmarks.servers.arguendo import ROOT, Arguendo
from benchmarks.servers.browser import chromium, logged_in
from benchmarks.servers.processes import scratch_folder
from scripts.every_page import photograph_every_page

ESSAYS, ARGUMENTS = "/projects/sample-essays/work/", "/projects/sample-consultation/work/"
# For `arguendo shell`: an annotator some way into their day, so that the home page has its parts.
A_MORNINGS_WORK = """
from decimal import Decimal
from django.test import Client
from annotate.accounts.models import User
from annotate.corpus.members import add_member
from annotate.corpus.projects import project_named
from annotate.workbench.flags import ask
from annotate.workbench.queue import next_assignment
from annotate.labels.submissions import submit
from annotate.quality.people.feedback import answer_question
from annotate.quality.review.inspection import give_verdict
from annotate.quality.pay.statements import set_rate

person, boss = User.objects.create(username="annotator"), User.objects.create(username="manager")
add_member(project_named("sample-essays"), person, "annotator")
project = project_named("sample-consultation")
member, manager = add_member(project, person, "annotator"), add_member(project, boss, "manager")
set_rate(project, Decimal("0.05"), "USD", by=boss)
for number in range(7):
    work = next_assignment(member)
    submit(work, {task: shown["answer"] for task, shown in work.shown.items()}, by=member)
    if number < 4:
        reason = "" if number else "Right: choose by what the argument asks for."
        give_verdict(work, "approved", by=manager, reason=reason)
question = ask(work, "Is a passing mention enough for a concept?")
answer_question(question, "No. Code what the answer asks for.", by=boss)
for each in (person, boss):
    client = Client()
    client.force_login(each, "django.contrib.auth.backends.ModelBackend")
    print("login", client.cookies["sessionid"].value)
"""


def annotators_scenes(page: Page) -> Iterator[str]:
    """Bring the page to each scene in turn, and yield its name."""
    page.goto(f"{ESSAYS}label/")
    for key in ("Space", "Space", "Space"):
        page.keyboard.press(key)
    page.wait_for_selector("#save-status[data-state=saved]")
    page.evaluate("scrollTo(0, 0)")
    yield "essay"
    page.keyboard.press("?")
    yield "keys"
    page.goto(f"{ARGUMENTS}label/")
    yield "argument"
    page.goto(ARGUMENTS)
    yield "home"
    page.goto(f"{ARGUMENTS}confirm/?least=50")
    page.locator("tbody a").first.click()
    page.wait_for_load_state()
    yield "batch"


def managers_scenes(page: Page) -> Iterator[str]:
    page.goto("/projects/sample-consultation/overview/results/")
    yield "results"


def photograph_report(site: Arguendo, language: str, out: Path) -> None:
    """Its first page, as LibreOffice lays it out."""
    report = site.folder / "report.docx"
    site.command("report", "sample-consultation", "--out", report, "--language", language)
    profile = f"-env:UserInstallation={site.folder.as_uri()}/office"
    site.run("soffice", profile, "--convert-to", "pdf", "--outdir", site.folder, report)
    first_page = pypdfium2.PdfDocument(report.with_suffix(".pdf"))[0]
    first_page.render(scale=1.5).to_pil().save(out / "report.png")
    print(out / "report.png")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/screenshots", description=__doc__)
    parser.add_argument("--out", type=Path, help="default: docs/images, or screenshots")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    parser.add_argument("--language", choices=["en", "es"], default="en")
    parser.add_argument(
        "--every-page",
        nargs="?",
        const=".",
        metavar="PATTERN",
        help="every page instead, or those whose names match: in both themes and on a tablet",
    )
    options = parser.parse_args()
    options.out = options.out or ROOT / ("screenshots" if options.every_page else "docs/images")
    with scratch_folder() as folder, Arguendo(folder) as site, chromium() as browser:
        if options.every_page:
            photograph_every_page(site, browser, options.out, options.language, options.every_page)
            return
        site.command("migrate")
        site.command("load_sample", "sample-essays")
        site.command("load_sample", "sample-consultation", "--train")
        site.command("shell", "-c", A_MORNINGS_WORK)
        site.serve("--no-worker")
        logins = logins_in(site.log.read_text())
        for login, scenes in zip(logins, (annotators_scenes, managers_scenes), strict=True):
            page = logged_in(
                browser,
                site.url,
                login,
                viewport={"width": 1360, "height": 860},
                color_scheme=options.theme,
                locale=options.language,
            )
            for name in scenes(page):
                page.screenshot(path=options.out / f"{name}.png")
                print(options.out / f"{name}.png")
        photograph_report(site, options.language, options.out)


if __name__ == "__main__":
    main()
