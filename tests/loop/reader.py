"""A reader who does what a guide in docs/guides says, in its order, and nothing else.

A verb governs the bold names and the keys that follow it in its sentence:

    open **A › B**               click each, in the navigation
    press **Button**             click it, in the page; or press <kbd>keys</kbd>
    type `text` in **Field**     several texts are several lines
    choose `option` in **Menu**  or, with no option, a radio button
    tick `box` under **Group**   or, with no box, the box of that name
    give [file](path) to **Field**

A bold name with no such verb must come to be on the page. A block of commands is run.
"""

import re
import shlex
from pathlib import Path

from playwright.sync_api import expect

from tests.installation import ROOT
from tests.loop.team import JOB_MILLISECONDS, sign_up
from tests.services import wait_until
from tests.workbench.desk import move_on, press

GUIDES = ROOT / "docs/guides"
TOKEN = re.compile(
    r"```sh\n(?P<commands>.*?)```"
    r"|\*\*(?P<name>.+?)\*\*"
    r"|<kbd>(?P<key>.+?)</kbd>"
    r"|`(?P<value>.+?)`"
    r"|\[[^]]+\]\((?:(?P<file>\.\./examples/[^)]+)|[^)]+)\)"
    r"|(?P<account>create your account)"
    r"|\b(?P<verb>press|open|type|choose|tick|give|wait)\b"
    r"|(?P<end>[.|]\s)",
    re.DOTALL | re.IGNORECASE,
)


class Reader:
    def __init__(self, installation, page, guide=None):
        self.unread = (GUIDES / guide).read_text(encoding="utf-8") if guide else ""
        self.site, self.page = installation, page
        self.printed, self.downloads = [], []
        page.on("download", lambda download: self.downloads.append(download))

    def follow_until(self, words):
        """Stop where the guide asks for judgement or another person. Returns what was followed."""
        found = re.search(r"\s+".join(map(re.escape, words.split())), self.unread)
        assert found, f"The guide does not go on to say: {words}"
        passage, self.unread = self.unread[: found.start()], self.unread[found.start() :]
        self.follow(passage)
        return passage

    def finish(self):
        passage, self.unread = self.unread, ""
        self.follow(passage)

    def downloaded(self, ending):
        return next(Path(d.path()) for d in self.downloads if d.suggested_filename.endswith(ending))

    def follow(self, passage, page=None):
        page, verb, values = page or self.page, "", []
        for token in TOKEN.finditer(passage):
            text = token[token.lastgroup or 0]
            match token.lastgroup:
                case "commands":
                    for line in text.splitlines():
                        self._run(line)
                case "account":
                    sign_up(page, self._setup_link(), "manager")
                case "verb":
                    verb, values = text.lower(), []
                case "end":
                    verb, values = "", []
                case "value":
                    values.append(text)
                case "file":
                    values.append(GUIDES / text)
                case "key" if verb == "press":
                    (move_on if text == "Enter" else press)(page, text)
                case "name":
                    for name in " ".join(text.split()).split(" › "):
                        _use(page, verb, name, values)
                    values = []

    def _run(self, line):
        command, *arguments = shlex.split(line)
        assert command == "arguendo"
        if arguments == ["serve"]:
            self.site.serve()
        else:
            paths = [ROOT / each if each.startswith("docs/") else each for each in arguments]
            self.printed.append(self.site.run(*paths).stdout)

    def _setup_link(self):
        printed = re.compile(r"http\S+/setup/\S+")
        return wait_until(lambda: printed.search(self.site.log.read_text()), "the setup link")[0]


def _use(page, verb, name, values):
    label = re.compile(rf"^\s*{re.escape(name)}(?!\w)")
    field = page.locator("main").get_by_label(label).and_(page.locator("input, select, textarea"))
    match verb, values:
        case "press" | "open", _:
            _click(page, name, label, is_in_page=verb == "press")
        case "type", [_, *_]:
            field.fill("\n".join(values))
        case "choose", [option]:
            field.select_option(label=option)
        case "tick", [box]:
            page.get_by_role("group", name=label).get_by_label(box, exact=True).check()
        case "choose" | "tick", []:
            field.check()
        case "give", [file]:
            field.set_input_files(file)
        case _:
            shown = page.locator("main").get_by_text(label).filter(visible=True)
            expect(shown.first).to_be_visible(timeout=JOB_MILLISECONDS if verb == "wait" else None)


def _click(page, name, label, is_in_page):
    """The control of that very name, or else the first whose words hold it."""
    within = page.locator("main" if is_in_page else "header.site nav, nav.tabs")
    controls = within.locator("a, button, summary, .decision label").filter(visible=True)
    holding = controls.filter(has_text=re.compile(rf"(?<!\w){re.escape(name)}(?!\w)"))
    holding.first.wait_for()
    exact = controls.filter(has_text=re.compile(rf"{label.pattern}\s*$"))
    control = (exact if exact.count() else holding).first
    if name.startswith("Download"):
        with page.expect_download():
            control.click()
    else:
        control.click()
        page.wait_for_load_state()
    if page.locator("answer-editor").count():
        expect(page.locator("answer-editor")).to_be_focused()
