import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from io import StringIO

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from annotate.errors import Refusal
from annotate.labels.models import Annotation
from annotate.operations.backups import rows
from annotate.operations.backups.restoring import restore
from annotate.operations.backups.saving import back_up
from annotate.storage import storage_at
from tests.factories import concept, label_next, make_item, make_member, make_project
from tests.installation import Installation
from tests.services import postgres_database

pytestmark = pytest.mark.django_db(transaction=True)

AWKWARD = 'NA\t007\r\n\\N \\. "ñ" 👩‍🔬 \u2028 %s'


def quietly(*_):
    pass


@pytest.fixture
def ana(settings, tmp_path):
    """An annotator who has labelled one of three items."""
    settings.STORAGES = {**settings.STORAGES, "default": storage_at(str(tmp_path / "files"))}
    project = make_project(slug="town")
    make_item(project, AWKWARD, extra={"zona": AWKWARD, "a": "1"})
    make_item(project)
    make_item(project)
    ana = make_member(project)
    label_next(ana, concept=concept(project, "Justicia"))
    default_storage.save("models/1/weights.zip", ContentFile(bytes(range(256))))
    make_project().delete()
    return ana


@pytest.fixture
def backup(ana, tmp_path):
    back_up(tmp_path / "backup.zip", quietly)
    return tmp_path / "backup.zip"


def contents(path):
    """What a backup holds, with JSON columns read, since PostgreSQL spells them its own way."""
    json_columns = {
        (model._meta.db_table, field.column)
        for model in apps.get_models()
        for field in rows.fields_of(model)
        if field.get_internal_type() == "JSONField"
    }
    with zipfile.ZipFile(path) as archive:
        found = {name: archive.read(name) for name in archive.namelist() if "files/" in name}
        for table, about in json.loads(archive.read("manifest.json"))["tables"].items():
            found[table] = [
                {
                    column: json.loads(value)
                    if value and (table, column) in json_columns
                    else value
                    for column, value in zip(about["columns"], json.loads(line), strict=True)
                }
                for line in archive.open(f"tables/{table}.jsonl")
            ]
            if table.startswith("corpus"):
                found[table, "last id"] = about["last_id"]
    return found


def changed(backup, change):
    """A copy of the backup, after `change(entries, manifest)`."""
    with zipfile.ZipFile(backup) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["manifest.json"])
    change(entries, manifest)
    with zipfile.ZipFile(backup.with_name("changed.zip"), "w") as archive:
        for name, content in (entries | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return archive.filename


def test_everything_survives_a_move_to_postgresql_and_back(backup, tmp_path):
    with (
        postgres_database() as url,
        Installation(tmp_path / "big", DATABASE_URL=url) as big,
        Installation(tmp_path / "small") as small,
    ):
        big.run("restore", backup)
        big.run("backup", tmp_path / "second.zip")
        small.run("restore", tmp_path / "second.zip")
        third = small.run("backup", tmp_path).stdout.strip()

    assert contents(backup)["corpus_item"][0]["text"] == AWKWARD
    assert contents(tmp_path / "second.zip") == contents(backup)
    assert contents(third) == contents(backup)


@pytest.mark.both_databases
def test_a_backup_is_of_one_moment_and_holds_nobody_up(ana, tmp_path):
    def work():
        label_next(ana, concept=concept(ana.project, "Libertad"))
        connection.close()

    def meanwhile(_share, table):
        if table in ("corpus_item", "labels_annotation"):
            annotator = threading.Thread(target=work)
            annotator.start()
            annotator.join(20)
            assert not annotator.is_alive()

    back_up(tmp_path / "before.zip", quietly)
    back_up(tmp_path / "during.zip", meanwhile)

    assert Annotation.objects.count() == 3
    assert contents(tmp_path / "during.zip") == contents(tmp_path / "before.zip")


def test_a_backup_is_private_and_holds_no_login(ana, client_as, tmp_path):
    session = client_as(ana).cookies["sessionid"].value
    call_command("backup", tmp_path, stdout=StringIO())
    path = next(tmp_path.glob("arguendo-*"))
    assert path.stat().st_mode & 0o077 == 0
    assert session not in str(contents(path))


def test_nothing_is_written_over(backup):
    before = backup.read_bytes()
    with pytest.raises(Refusal, match="exists already"):
        back_up(backup, quietly)
    with pytest.raises(Refusal, match="has projects or people"):
        restore(backup, quietly)
    assert backup.read_bytes() == before
    assert Annotation.objects.count() == 1


def test_a_backup_that_fails_leaves_no_file(ana, tmp_path):
    def fail(share, _table):
        if share > 0.5:
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        back_up(tmp_path / "backup.zip", fail)
    assert list(tmp_path.glob("backup*")) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, manifest: manifest.update(version=2), "newer release"),
        (lambda _, manifest: manifest["migrations"].append(["corpus", "9999"]), "newer release"),
        (lambda _, manifest: manifest.clear(), "not a backup"),
    ],
)
def test_a_backup_that_this_release_cannot_read_is_refused(backup, change, message):
    with pytest.raises(Refusal, match=message):
        restore(changed(backup, change), quietly)


def test_half_a_backup_is_refused(backup):
    backup.write_bytes(backup.read_bytes()[:2000])
    with pytest.raises(Refusal, match="damaged"):
        restore(backup, quietly)


def test_a_restore_that_fails_leaves_no_rows_and_can_be_run_again(backup, installation):
    def lose_an_item(entries, manifest):
        entries["tables/corpus_item.jsonl"] = entries["tables/corpus_item.jsonl"].partition(b"\n")[
            2
        ]

    def leave_the_folder(entries, manifest):
        entries["files/../escaped"] = b""

    for change in (leave_the_folder, lose_an_item):
        failed = installation.run("restore", changed(backup, change), check=False)
        assert failed.returncode != 0
        assert "damaged" in failed.stderr
    assert not (installation.home / "escaped").exists()
    with closing(sqlite3.connect(installation.home / "arguendo.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM corpus_project").fetchone() == (0,)

    weights = installation.home / "files/models/1/weights.zip"
    weights.write_bytes(b"another installation's")
    assert "weights.zip differs" in installation.run("restore", backup, check=False).stderr
    weights.unlink()
    assert "town" in installation.run("restore", backup).stdout


def test_a_backup_from_before_a_migration_is_loaded_and_migrated_on(tmp_path):
    with Installation(tmp_path / "old") as old, Installation(tmp_path / "new") as new:
        old.run("migrate", "accounts")
        with closing(sqlite3.connect(old.home / "arguendo.sqlite3")) as database, database:
            database.execute("INSERT INTO auth_group (name) VALUES ('kept')")
        old.run("backup", tmp_path / "old.zip")
        new.run("restore", tmp_path / "old.zip")

    assert "corpus_project" not in contents(tmp_path / "old.zip")
    with closing(sqlite3.connect(new.home / "arguendo.sqlite3")) as database:
        assert database.execute("SELECT name FROM auth_group").fetchall() == [("kept",)]
        assert database.execute("SELECT * FROM corpus_project").fetchall() == []
