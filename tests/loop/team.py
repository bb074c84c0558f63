"""What the people of a team do that no guide spells out."""

import json
from pathlib import Path

from tests.factories import PASSWORD

# Imports, suggestions and training run in workers, which may be starting or loading an encoder.
JOB_MILLISECONDS = 180_000


def sign_up(page, link, username):
    page.goto(link)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def join(inviter, page, username):
    """Take up the invitation that the inviter's page shows."""
    sign_up(page, inviter.get_by_label("Invitation link").input_value(), username)
    return page


def wait_for_jobs(page):
    """Those that the page shows."""
    page.wait_for_function(
        "() => document.readyState === 'complete' && !document.querySelector('[data-job]')",
        timeout=JOB_MILLISECONDS,
    )


def records_in(export):
    """Those of a JSON Lines file, by id."""
    lines = Path(export).read_text(encoding="utf-8").splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}
