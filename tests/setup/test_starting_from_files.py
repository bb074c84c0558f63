"""New project, from its files. The texts are model-written."""

import csv
import io
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from lxml import html
from playwright.sync_api import expect

from annotate.corpus.models import Import, Item, Project
from annotate.corpus.projects import free_slug
from annotate.exchange.imports import uploaded_files
from annotate.labels.models import Annotation
from annotate.setup.start.guessing import guess, name_for
from annotate.setup.start.provisional import delete_abandoned
from tests.axe import assert_accessible
from tests.codebook.town import answers_on
from tests.exchange.samples import BODY, ESSAY, json_lines, write, zip_of
from tests.factories import make_member, make_project, run_jobs
from tests.learning.conftest import own_files  # noqa: F401
from tests.shared_files import shared_file
from tests.workbench.desk import READING_MS

QUESTIONS = ["What should the town improve?", "What gets in your way?", "What would you fund?"]
SPANISH = "Porque todos los niños merecen una escuela cerca de su casa"


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def survey():
    texts = [text for subject in ("bus", "library", "park") for text in answers_on(subject)]
    rows = ([f"R{n}", *(texts[(n + 12 * q) % 36] for q in range(3))] for n in range(36))
    return table(["Respondent ID", *QUESTIONS], *rows)


def brat(*types):
    words = ["ferries should run at night", "night boats keep jobs open", "Nurses finish work"]
    lines = [
        f"T{n}\t{name} {ESSAY.index(text)} {ESSAY.index(text) + len(text)}\t{text}\n"
        for n, (name, text) in enumerate(zip(types, words, strict=False), start=1)
    ]
    return {"a.txt": ESSAY, "a.ann": "".join(lines)}


@pytest.fixture
def manager():
    return make_member(make_project("essays", slug="first"), "manager")


@pytest.fixture
def client(manager, client_as):
    client = client_as(manager)
    client.defaults["HTTP_ACCEPT"] = "text/html"
    return client


def drop(client, files):
    sent = [SimpleUploadedFile(n, c if isinstance(c, bytes) else c.encode()) for n, c in files]
    return client.post("/new-project/", {"from_files": "1", "uploads": sent}, follow=True)


def drag(page, path):
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 250, "data": data})


def press(client, page, button, **changes):
    """Send the page's form as a browser would."""
    values = {}
    for name, value in html.fromstring(page.text).xpath("//main//form")[0].form_values():
        values.setdefault(name, []).append(value)
    return client.post(address_of(page), {**values, **changes, button: ""}, follow=True)


def address_of(page):
    return page.request["PATH_INFO"]


def new_projects():
    return Project.objects.exclude(slug="first")


def uploads_kept(tmp_path):
    return [path for path in (tmp_path / "files").rglob("*") if path.is_file()]


@pytest.mark.django_db(transaction=True)
def test_from_dropping_a_survey_to_a_coded_answer_takes_six_clicks_and_no_typing(
    manager, page_as, tmp_path
):
    page, presses = page_as(manager), []
    page.expose_function("notePress", lambda kind: presses.append(kind))
    page.add_init_script(
        "for (const type of ['pointerdown', 'keydown'])"
        " addEventListener(type, () => notePress(type), true)"
    )

    def click(control):
        page.wait_for_timeout(READING_MS)
        control.click()

    page.goto("/new-project/")
    drag(page, write(tmp_path / "town_survey.csv", survey()))

    expect(page.locator("#outcome")).to_contain_text("108 answers")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Town survey")
    assert_accessible(page)
    click(page.get_by_role("button", name="Create project"))
    expect(page.get_by_text("The project is being made")).to_be_visible()
    run_jobs()
    click(page.get_by_role("button", name="Accept for every topic"))
    expect(page.get_by_text("9 concepts are in the codebook")).to_be_visible()
    run_jobs()
    click(page.get_by_role("link", name="Start labelling"))
    expect(page.locator("answer-editor")).to_be_focused()
    text, first = page.locator(".argument-text").inner_text(), page.url
    if not (choices := page.locator(".choices button")).count():  # A blind item suggests none.
        click(page.get_by_text("All concepts"))
        choices = page.locator(".all-concepts button")
    click(choices.first)
    page.wait_for_url(lambda url: url != first)

    assert 4 <= presses.count("pointerdown") <= 6 and "keydown" not in presses
    page.goto("/projects/town-survey/")
    expect(page.get_by_text("1 of 108 done")).to_be_visible()
    assert Annotation.objects.get().item.text == text


@pytest.mark.django_db(transaction=True)
def test_essays_chosen_by_keyboard_end_on_the_first_essay(manager, page_as, tmp_path):
    page = page_as(manager)
    with page.expect_file_chooser() as chooser:  # Early, as the browser is slow to listen.
        page.goto("/new-project/")
        page.get_by_label("Choose files").focus()
        page.keyboard.press("Space")
    chooser.value.set_files([write(tmp_path / f"ferries{n}.txt", f"{ESSAY}{n}.") for n in (1, 2)])
    page.get_by_role("button", name="Create project").dblclick()
    expect(page.get_by_text("The project is being made")).to_be_visible()
    run_jobs()
    expect(page.locator(".essay-text")).to_contain_text(BODY[0])
    assert [(p.slug, Item.objects.of(p).count()) for p in new_projects()] == [("ferries", 2)]


@pytest.mark.django_db(transaction=True)
def test_a_dropped_folder_is_read_with_its_inner_folders(manager, page_as, tmp_path):
    page, folder = page_as(manager), tmp_path / "year_9"
    (folder / ".git").mkdir(parents=True)
    write(folder / ".git" / "notes.txt", "No essay")
    page.goto("/new-project/")
    drag(page, folder)
    expect(page.get_by_text("The folder has no files.")).to_be_visible()

    for n, group in enumerate(("north", "south")):
        (folder / group).mkdir()
        write(folder / group / "README.txt", "No essay")
        write(folder / group / f"essay{n}.txt", f"{ESSAY}{n}.")
    drag(page, folder)
    expect(page.locator("#outcome")).to_contain_text("2 essays")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Year 9")


@pytest.mark.django_db
@pytest.mark.parametrize("paths", ["[", "[]", "[1]", '"a"'])
def test_a_folder_whose_paths_do_not_fit_its_files_is_refused(client, paths):
    sent = {"from_files": "1", "uploads": SimpleUploadedFile("a.txt", b"Text"), "paths": paths}
    assert "did not arrive whole" in client.post("/new-project/", sent).text
    assert not new_projects()


@pytest.mark.parametrize(
    ("texts", "usual", "wanted"),
    [
        (["No comment"], "en", "en"),
        (["Más autobuses"], "es", "es"),
        (["Più autobus nella sera e anche piste ciclabili"], "en", "it"),
        (["Mais ônibus à noite e mais ciclovias para todos"], "en", "pt"),
        (["Salud.", "Vivienda.", "Trabajo.", "Agua.", "Pensiones."] * 14, "en", "es"),
        (["バスを増やしてほしい"], "en", "ja"),
    ],
)
def test_short_answers_tell_their_language(tmp_path, texts, usual, wanted):
    file = write(tmp_path / "a.csv", table(["text"], *([text] for text in texts)))
    assert guess([file], usual).language == wanted


@pytest.mark.both_databases
def test_a_start_holds_its_short_name_only_while_it_can_succeed(client):
    press(
        client,
        drop(client, [("Notes.csv", "text,area\nMore buses,North\nToo,many,cells\n")]),
        "start",
    )
    assert free_slug("Notes") == "notes-2"
    run_jobs()
    press(client, drop(client, [("Notes.csv", "text\nMore buses\n")]), "start")
    run_jobs()
    assert new_projects().get(is_provisional=False).slug == "notes"


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"a.csv": table(["fundamento"], [SPANISH])}, ("arguments", "es", None, False)),
        ({"a.csv": "text,label\nMore of the buses,Bus|Fares\n"}, ("arguments", "en", None, True)),
        ({"a.txt": "id\ttext\n1\tMore of the buses\n"}, ("arguments", "en", None, False)),
        ({"a.txt": ESSAY}, ("essays", "en", "persuasive-essays", False)),
        ({"a.csv": table(["essay"], [BODY[0]])}, ("essays", "en", "persuasive-essays", False)),
        ({"a.csv": table(["text"], [BODY[0] * 20])}, ("essays", "en", "persuasive-essays", False)),
        (brat("MajorClaim", "Claim", "Premise"), ("essays", "en", "persuasive-essays", False)),
        (brat("Claim", "Premise"), ("essays", "en", "claim-premise", False)),
        (brat("Thesis", "Reason", "Fact"), ("essays", "en", "from-data", False)),
        ({**brat("Thesis"), "a.txt": "It was edited."}, ("essays", "", "from-data", False)),
        (
            {"a.jsonl": json_lines({"text": BODY[0], "label": [[0, 900, "Thesis"]]})},
            ("essays", "", "from-data", False),
        ),
    ],
)
def test_the_files_tell_the_kind_language_and_scheme(tmp_path, files, wanted):
    found = guess([write(tmp_path / name, content) for name, content in files.items()])
    assert (found.kind, found.language, found.scheme, found.several_concepts) == wanted


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("essays/brat-project-final.zip", ("essays", "en", "persuasive-essays")),
        ("schemes/abstrct.zip", ("essays", "en", "from-data")),
        ("schemes/decide-madrid.jsonl.gz", ("essays", "es", "from-data")),
        ("chile/modes-dev.csv.gz", ("arguments", "es", None)),
        ("surveys/nhs-as-published.csv.gz", ("arguments", "en", None)),
    ],
)
def test_the_corpora_are_told_apart(file, wanted):
    found = guess([Path(shared_file(f"corpora/{file}"))])
    assert (found.kind, found.language, found.scheme) == wanted


def test_the_name_comes_from_the_files():
    assert name_for(["town_survey-2024 (2).csv.gz"]) == "Town survey 2024"
    assert name_for(["Bus+riders_March+3,+2026_10.15.csv"]) == "Bus riders"
    assert name_for(["essay01.txt", "essay01.ann", "essay02.txt"]) == "Essay"
    assert name_for(["ana.docx", "andres.docx"]) == ""


def test_essays_in_a_forms_column_become_essays(client):
    rows = ([f"R{n}", f"Boat {n}. {ESSAY}"] for n in range(3))
    page = drop(client, [("form.csv", table(["Pupil", "Write your answer"], *rows))])
    press(client, page, "start")
    run_jobs()
    project = new_projects().get()
    assert (project.kind, Item.objects.of(project).count()) == ("essays", 3)


@pytest.mark.both_databases
def test_a_worker_reads_large_files_and_labelled_ones_end_on_the_front_page(client, monkeypatch):
    monkeypatch.setattr(uploaded_files, "PREVIEW_AT_ONCE_BYTES", 0)
    page = drop(client, [("trial.zip", zip_of(brat("Thesis", "Reason", "Fact")))])
    assert "The files are being read" in page.text
    run_jobs()
    press(client, client.get(address_of(page)), "start", name="Night boats", language="ca")
    run_jobs()
    project = new_projects().get()
    assert (project.name, project.language, project.is_provisional) == ("Night boats", "ca", False)
    assert set(project.scheme.labels) == {"Thesis", "Reason", "Fact"}
    assert client.get(address_of(page)).url == "/projects/night-boats/work/"
    assert "See the results" in client.get("/projects/night-boats/work/").text


def test_another_kind_is_previewed_before_anything_is_imported(client):
    page = drop(client, [(f"{name}.csv", table(["text"], [SPANISH])) for name in "ab"])
    assert page.context["about"]["name"].value() == "Arguments"
    page = press(client, page, "start", kind="essays", scheme="toulmin")
    assert "1 essay" in page.text and Import.objects.get().state == "draft"
    press(client, page, "start")
    run_jobs()
    project = new_projects().get()
    assert (project.tasks, project.placeholders) == (["structure"], [])
    assert project.queue_order == "imported"
    assert "Warrant" in project.scheme.labels


@pytest.mark.both_databases
def test_a_faulty_file_makes_no_project_until_it_is_mended(client):
    rows = "text,district\nWrite to ana@example.org about it,North\nToo,many,cells\n"
    page = drop(client, [("Notes.csv", rows)])
    assert "Notes.csv, line 3" in page.text and "Mask e-mail addresses" in page.text
    press(client, page, "start")
    run_jobs()
    listed = client.get("/")
    assert [card["project"].slug for card in listed.context["cards"]] == ["first"]
    assert "No project was made from Notes.csv yet" in listed.text
    assert '"notes"' not in client.get("/api/v1/projects/").text

    press(client, client.get(address_of(page)), "start", skip_faulty="on", mask_email="on")
    run_jobs()
    (item,) = Item.objects.of(new_projects().get(slug="notes", is_provisional=False))
    assert item.text.startswith("Write to ") and "ana@" not in item.text
    assert item.project.queue_order == "random"


@pytest.mark.both_databases
def test_refused_discarded_and_abandoned_files_leave_nothing(client, tmp_path):
    assert "Two files have the same name" in drop(client, [("a.txt", ESSAY)] * 2).text
    page = drop(client, [("broken.xlsx", "no workbook")])
    assert "the file is damaged" in page.text
    press(client, page, "discard")
    assert not new_projects() and not Import.objects.exists()
    assert "no longer kept" in client.get(address_of(page), follow=True).text

    drop(client, [("left.txt", ESSAY)])
    press(client, drop(client, [("importing.txt", ESSAY)]), "start")
    Project.objects.update(created_at=timezone.now() - timedelta(hours=25))
    drop(client, [("recent.txt", ESSAY)])
    delete_abandoned()
    assert sorted(p.name for p in new_projects()) == ["Importing", "Recent"]


@pytest.mark.django_db(transaction=True)
def test_a_start_is_its_owners_and_its_upload_goes_with_it(client, manager, client_as, tmp_path):
    page = drop(client, [("a.txt", ESSAY)])
    colleague = client_as(make_member(manager.project, "manager"))
    tried = colleague.post(address_of(page), {"discard": ""}, headers={"Accept": "text/html"})
    assert tried.url == "/new-project/" and len(uploads_kept(tmp_path)) == 1
    press(client, page, "discard")
    assert uploads_kept(tmp_path) == []
