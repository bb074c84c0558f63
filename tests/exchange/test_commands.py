import gzip
import io
import json
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from tests.exchange.samples import COMPONENTS, ESSAY, brat_folder, standoff
from tests.services import wait_until

ROWS = "Tema;Concepto;Lo dicho;Comuna\nValores;paz;=1+1 ñ;Arica\nValores;;- más;Talca\n"


@pytest.fixture
def run(db):
    def run_command(*arguments):
        run_command.errors = io.StringIO()
        output = io.StringIO()
        call_command(*map(str, arguments), stdout=output, stderr=run_command.errors)
        return output.getvalue()

    return run_command


def exported(run, slug, *options):
    lines = run("export_data", slug, "--format", "jsonl", *options).splitlines()
    return [{**json.loads(line), "provenance": None} for line in lines]


@pytest.mark.parametrize("name", ["jsonl", "csv", "xlsx", "doccano", "label-studio"])
def test_arguments_move_to_another_project_through_each_format(run, file, tmp_path, name):
    concepts = file("concepts.csv", "topic,concept\nValores,Paz\n")
    for slug in ("first", "second"):
        run("create_project", slug, "--kind", "arguments", "--concepts", concepts)
    run("import_data", "first", file("a.csv", ROWS), "--column", "text=Lo dicho")
    out = tmp_path / "out"
    out.mkdir()
    run("export_data", "first", "--format", name, "--out", out)
    run("import_data", "second", *out.iterdir())
    first = exported(run, "first")
    assert [(r["concept"], r["text"], r["Comuna"]) for r in first] == [
        ("Paz", "=1+1 ñ", "Arica"),
        (None, "- más", "Talca"),
    ]
    assert exported(run, "second") == first
    assert "Nothing to add" in run("import_data", "first", *out.iterdir())


@pytest.mark.parametrize(
    ("name", "out"), [("brat", "folder"), ("brat", "a.zip"), ("conll", "a.conll")]
)
def test_essays_move_to_another_project(run, tmp_path, name, out):
    for slug in ("first", "second"):
        run("create_project", slug, "--kind", "essays")
    folder = brat_folder(tmp_path / "in", ESSAY, standoff().replace("Premise", "Evidence"))
    run("import_data", "first", folder, "--map-label", "Evidence=Premise", "--split", "dev")
    run("export_data", "first", "--format", name, "--out", tmp_path / out)
    run("import_data", "second", tmp_path / out)
    (essay,) = exported(run, "second")
    assert [essay] == exported(run, "first")
    assert [(s["label"], ESSAY[s["start"] : s["end"]]) for s in essay["spans"]] == COMPONENTS


def test_a_dry_run_shows_the_reading_and_an_import_can_be_undone(run, file, tmp_path):
    run("create_project", "p", "--kind", "arguments")
    arguments = ("import_data", "p", file("a.csv", ROWS), "--column", "text=Lo dicho")
    assert '"Lo dicho" = text, "Comuna" = kept' in run(*arguments, "--dry-run")
    assert not Item.objects.exists()
    run(*arguments)
    run("export_data", "p", "--where", "Comuna=Talca", "--out", tmp_path / "a.jsonl.gz")
    assert json.loads(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()))["text"] == "- más"
    run("undo_import", "p")
    assert not Item.objects.exists()


def test_every_fault_goes_to_standard_error(run, file):
    run("create_project", "p", "--kind", "arguments")
    with pytest.raises(Refusal, match="Faults: 30"):
        run("import_data", "p", file("a.csv", "id,text\n" + "1,Uno,dos\n" * 30))
    assert run.errors.getvalue().count("a.csv, line ") == 30


def test_an_unknown_label_is_said_once_with_its_count_and_its_flag(run, file):
    run("create_project", "p", "--kind", "arguments")
    with pytest.raises(Refusal, match="Faults: 30"):
        run("import_data", "p", file("a.csv", "text,mode\n" + "Uno,a plan\n" * 30))
    (said,) = run.errors.getvalue().splitlines()
    assert said.startswith('a.csv, line 2: "a plan" is not one of')
    assert "(30 times; " in said
    assert said.endswith("use --map-label 'a plan=NAME'")


def test_the_flag_that_a_concept_lists_fault_names_mends_it(run, file):
    run("create_project", "p", "--kind", "arguments")
    listed = file("c.csv", "Idea,Glosa\nPaz,Sin guerra\n")
    with pytest.raises(Refusal, match="use --column concept=NAME"):
        run("import_concepts", "p", listed)
    assert "New concepts: 1" in run("import_concepts", "p", listed, "--column", "concept=Idea")


def test_a_bad_concept_list_leaves_no_project(run, file):
    with pytest.raises(Refusal, match="no concept column"):
        run("create_project", "p", "--kind", "arguments", "--concepts", file("c.csv", "a,b\n"))
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "brat"], "not as brat"),
        (["--format", "xlsx"], "name a path for it with --out"),
    ],
)
def test_an_impossible_export_is_refused(run, options, cause):
    run("create_project", "p", "--kind", "arguments")
    with pytest.raises(Refusal, match=cause):
        run("export_data", "p", *options)


def test_a_killed_import_shows_nothing_and_can_be_run_again(installation, file):
    count = 20_000
    rows = file("a.csv", "concept,text\n" + "".join(f"Paz,Razón {n}\n" for n in range(count)))
    installation.environment.update(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    installation.run("create_project", "p", "--kind", "arguments")
    process = installation.start("import_data", "p", rows)
    with closing(sqlite3.connect(installation.home / "arguendo.sqlite3", timeout=30)) as database:
        wait_until(lambda: database.execute("SELECT 1 FROM corpus_item").fetchone(), "a chunk")
        process.kill()
        process.wait()
        assert database.execute("SELECT state FROM corpus_import").fetchall() == [("staging",)]
    assert installation.run("export_data", "p", "--format", "jsonl").stdout == ""
    assert "new items: 20,000" in installation.run("import_data", "p", rows).stdout
    lines = installation.run("export_data", "p", "--format", "jsonl").stdout.splitlines()
    assert (len(lines), json.loads(lines[0])["text"]) == (count, "Razón 0")


def test_an_import_or_undo_killed_among_stored_items_shows_all_or_nothing(installation, file):
    count = 4000
    rows = file("a.csv", "concept,text\n" + "".join(f"Paz,Razón {n}\n" for n in range(count)))
    installation.run("create_project", "p", "--kind", "arguments")
    installation.run("import_data", "p", rows, "--labels", "ignore")

    def kill_midway(*command):
        process = installation.start(*command)
        with closing(sqlite3.connect(installation.home / "arguendo.sqlite3", 30)) as database:
            counting = f"SELECT count(*) % {count} FROM labels_annotation"
            wait_until(lambda: database.execute(counting).fetchone()[0], "a part to be written")
            process.kill()
            process.wait()
            assert database.execute(counting).fetchone()[0]

    def exported_annotations():
        export = installation.run("export_data", "p", "--only-labelled", "--labels=annotations")
        return len(export.stdout.splitlines())

    kill_midway("import_data", "p", rows, "--annotator", "Ana")
    assert exported_annotations() == 0
    installation.run("import_data", "p", file("b.csv", "text\nOtra\n"))
    assert exported_annotations() == count
    kill_midway("undo_import", "p", 2)
    assert exported_annotations() == 0
    again = installation.run("import_data", "p", rows, "--annotator", "Ana")
    assert "annotations: 4,000" in again.stdout


def test_a_concept_list_is_read_by_other_headers_or_says_what_it_left_out(run, file):
    listed = file("c.csv", "Area,concept,Meaning\nValores,Paz,Sin guerra\n")
    run("create_project", "p", "--kind", "arguments", "--concepts", listed)
    concepts = Project.objects.get().concepts.values_list("topic__name", "name", "description")
    assert (list(concepts), run.errors.getvalue()) == ([("Valores", "Paz", "Sin guerra")], "")
    other = file("d.csv", "Bloque,concept,Glosa\nValores,Orden,Sin caos\n")
    for command in (
        ["import_concepts", "p", other],
        ["create_project", "q", "--kind", "arguments", "--concepts", other],
    ):
        run(*command)
        assert 'not understood, and were left out: "Bloque", "Glosa"' in run.errors.getvalue()


def test_an_export_that_matches_nothing_says_so_beside_its_empty_output(run, file):
    run("create_project", "p", "--kind", "arguments")
    run("import_data", "p", file("a.csv", "text\nUno\n"))
    assert run("export_data", "p", "--only-labelled") == ""
    assert "No item matches" in run.errors.getvalue()
    assert run("export_data", "p")
    assert run.errors.getvalue() == ""
