"""Checks a page against WCAG 2.1 A and AA with axe-core, in the light theme and the dark."""

from functools import cache
from importlib.resources import files

RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
# A theme changes nothing but colours.
COLOUR_RULES = RULES | {"runOnly": ["color-contrast", "link-in-text-block"]}


@cache
def _source():
    return (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")


def violations(page):
    """One line for each element that breaks a rule, on the page as it now stands."""
    # Evaluated rather than added as a script, which the content security policy would refuse.
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_source()}\n}}")
    found = []
    for theme, rules in (("light", RULES), ("dark", COLOUR_RULES)):
        page.emulate_media(color_scheme=theme)
        for rule in page.evaluate("async rules => (await axe.run(rules)).violations", rules):
            found += [
                f"{theme}: {rule['id']} at {node['target']}: {node.get('failureSummary', '')}"
                for node in rule["nodes"]
            ]
    page.emulate_media(color_scheme="light")
    return found


def assert_accessible(page):
    found = violations(page)
    assert not found, "\n".join([page.url, *found])
