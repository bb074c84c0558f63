"""A migrated, empty SQLite database. Making one takes seconds, so tests start from copies."""

import hashlib
import shutil
import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tests.installation import ROOT, Installation

FILE_NAME = "arguendo.sqlite3"


@cache
def _original():
    """It is kept between runs, until a migration changes."""
    digest = hashlib.sha256(f"{version('django')} {version('django-axes')}".encode())
    for migration in sorted(ROOT.glob("annotate/*/migrations/0*.py")):
        digest.update(migration.name.encode() + migration.read_bytes())
    path = ROOT / ".pytest_cache" / f"{digest.hexdigest()[:16]}.sqlite3"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as home:
            Installation(home).run("migrate")
            Path(home, FILE_NAME).replace(path)
    return path


def copy_to(path):
    shutil.copyfile(_original(), path)


def give_to(installation):
    copy_to(installation.home / FILE_NAME)
