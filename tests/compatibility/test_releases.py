"""This version opens the database, backup and models of every release."""

import gzip
import json
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.compatibility.make import RELEASES
from tests.installation import ROOT, Installation
from tests.services import postgres_database

every_release = pytest.mark.parametrize(
    "release", sorted(RELEASES.glob("*")), ids=lambda folder: folder.name
)


def expected_of(release):
    return json.loads(gzip.decompress((release / "expected.json.gz").read_bytes()))


def observed_in(installation, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "tests.compatibility.observing", *arguments],
        env={**installation.environment, "DJANGO_SETTINGS_MODULE": "annotate.settings"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def as_before(now, then):
    """`now`, without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_before(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_before, now, then))
    return now


def assert_same_exports(now, then):
    for name, lines in then.items():
        records = list(map(json.loads, lines.splitlines()))
        assert records
        assert as_before(list(map(json.loads, now[name].splitlines())), records) == records, name


def test_this_release_has_a_fixture():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert (RELEASES / version).is_dir(), "Run `python -m tests.compatibility.make`."


@every_release
def test_its_data_folder_opens_and_the_work_goes_on(release, tmp_path):
    expected = expected_of(release)
    database = gzip.decompress((release / "arguendo.sqlite3.gz").read_bytes())
    (tmp_path / "arguendo.sqlite3").write_bytes(database)
    with zipfile.ZipFile(release / "backup.zip") as backup:
        backup.extractall(tmp_path, [name for name in backup.namelist() if "files/" in name])

    with Installation(tmp_path, ARGUENDO_ARGUMENT_ENCODER="none") as installation:
        observed = observed_in(installation, expected["password"], expected["token"])

    assert_same_exports(observed["exports"], expected["observed"]["exports"])
    for model, then in expected["observed"]["predictions"].items():
        # Another processor may round a near tie the other way.
        now = observed["predictions"][model]
        assert len(set(now) & set(then)) >= 0.9 * max(len(now), len(then)) > 0, model


@every_release
def test_its_backup_restores_into_postgresql_with_the_same_exports(release, tmp_path):
    with postgres_database() as url, Installation(tmp_path, DATABASE_URL=url) as installation:
        installation.run("restore", release / "backup.zip")
        assert_same_exports(observed_in(installation), expected_of(release)["observed"]["exports"])
