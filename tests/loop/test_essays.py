import json

from playwright.sync_api import expect

from tests.loop.reader import Reader
from tests.loop.team import join, records_in, wait_for_jobs
from tests.workbench.desk import move_on, press

ESSAY = """Should towns build more {0}?

I believe that towns should build more {0}.
Firstly, {0} bring neighbours together. People meet there every day.
In conclusion, every town needs {0}."""
TO_LABEL = ["parks", "libraries", "markets", "museums"]
DEV = ["pools", "gardens", "schools", "theatres"]
# The rules take the opening for a major claim. This team calls it a claim.
OPENING = "towns should build more {}"


def test_a_retyped_span_changes_the_suggestion_for_another(celery_installation, new_page, tmp_path):
    site, manager = celery_installation, Reader(celery_installation, new_page())
    for things in TO_LABEL + DEV:
        (tmp_path / f"{things}.txt").write_text(ESSAY.format(things))
    site.serve()
    manager.follow(
        "Create your account. Press **New project**, **Or start with an empty project**. "
        "Type `Towns` in **Name** and `en` in **Language**, choose **Essays**, "
        "and press **Create project**."
    )

    predicted = site.run(
        "predict", "towns", *(tmp_path / f"{name}.txt" for name in ["museums", *DEV])
    )
    last, *dev = map(json.loads, predicted.stdout.splitlines())
    assert last["spans"][0]["label"] == "MajorClaim"
    for record in dev:
        record["spans"][0]["label"] = "Claim"
        record.update(split="dev", labelled=["structure"])
    unlabelled = [{"id": name, "split": "train", "text": ESSAY.format(name)} for name in TO_LABEL]
    essays = tmp_path / "essays.jsonl"
    essays.write_text("\n".join(map(json.dumps, unlabelled + dev)))
    manager.follow("Open **Data › Import**.")
    manager.page.get_by_label("Files", exact=True).set_input_files(essays)
    manager.follow("Press **Upload and preview**, **Import**, and wait for **See the items**.")
    manager.follow("Open **Label › Models**.")
    wait_for_jobs(manager.page)

    manager.follow("Open **Settings › People**, and press **Make an invitation link**.")
    page = join(manager.page, new_page(), "annotator")
    page.goto(f"{site.url}/projects/towns/work/label/")
    opening = page.locator(".essay-text mark[data-label]").first

    def fix():
        expect(page.locator("answer-editor")).to_be_focused()
        expect(page.locator(".source")).to_contain_text("rules")
        expect(opening).to_have_attribute("data-label", "MajorClaim")
        press(page, "2")
        move_on(page, "Enter")

    fix()
    fix()
    manager.follow("Open **Label › Models**, press **Retrain**, and wait for **Last run**.")
    wait_for_jobs(manager.page)
    page.reload()
    fix()  # The item in hand keeps the suggestion that it was opened with.

    expect(page.locator(".source")).to_contain_text("trained on final labels")
    expect(opening).to_have_text(OPENING.format("museums"))
    expect(opening).to_have_attribute("data-label", "Claim")

    manager.follow("Open **Data › Export**, and press **Download**.")
    exported = records_in(manager.downloaded(".jsonl"))
    fixed, untouched = exported["parks"], exported["museums"]
    first = fixed["spans"][0]
    assert fixed["text"][first["start"] : first["end"]] == OPENING.format("parks")
    assert (first["label"], fixed["labelled"]) == ("Claim", ["structure"])
    assert (untouched["spans"], untouched["labelled"]) == ([], [])
