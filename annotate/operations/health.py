"""Probes of the parts that an installation needs. Each returns what is wrong and how to mend it."""

import secrets
import shutil
import socket
import sqlite3
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection, transaction
from django.utils import timezone

from annotate.jobs.models import Worker
from annotate.jobs.selectors import unserved_queues
from annotate.operations.backups import history
from annotate.storage import PARTIAL, FolderStorage

LITTLE_SPACE = 1024**3
NO_SPACE = 16 * 1024**2
PROBE_BYTES = 64 * 1024


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


def database_fault() -> str | None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        fix = "Start PostgreSQL, or correct DATABASE_URL."
        if connection.vendor == "sqlite":
            fix = f"Make {connection.settings_dict['NAME']} writable, or restore a backup."
        return f"Can't reach the database: {_first_line(error)}. {fix}"
    return None


def writing_fault() -> str | None:
    """A database whose disk is full can still be read, so this writes something."""
    try:
        if connection.vendor == "postgresql":
            # A new table needs a new file, while an old one may have room to spare.
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("CREATE TEMPORARY TABLE probe AS SELECT generate_series(1, 2000)")
                transaction.set_rollback(True)
            return None
        folder = Path(connection.settings_dict["NAME"]).parent
        if shutil.disk_usage(folder).free < NO_SPACE:
            return f"The database's disk is full. Free some space in {folder}."
        _write_to_sqlite()
    except Error as error:
        if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            return (
                f"Can't write to the database: {_first_line(error)}. Free some space on its disk."
            )
    return None


def _write_to_sqlite() -> None:
    """An expired session, for a moment. It does not wait for a writer, who is a good sign."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout")
        (usual,) = cursor.fetchone()
        cursor.execute("PRAGMA busy_timeout = 100")
        try:
            fields = {"session_data": "." * PROBE_BYTES, "expire_date": timezone.now()}
            with transaction.atomic():
                Session.objects.filter(pk="probe").delete()
                Session.objects.create(pk="probe", **fields)
            Session.objects.filter(pk="probe").delete()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual:d}")


def migrations_fault() -> str | None:
    applied, known = set(history.applied()), history.known()
    if {app for app, _name in applied - known} & {app for app, _name in known}:
        return "The database comes from a newer release. Upgrade Arguendo, or restore a backup."
    if known - applied:
        return "The database is new or out of date. Run `arguendo migrate` first."
    return None


def redis_fault() -> str | None:
    if not settings.REDIS_URL:
        return None
    from annotate.jobs.broker import why_unreachable

    if error := why_unreachable():
        return f"Can't reach Redis: {_first_line(error)}. Start it, or correct REDIS_URL."
    return None


def storage_fault() -> str | None:
    try:
        name = default_storage.save(secrets.token_hex(8) + PARTIAL, ContentFile(b"probe"))
        default_storage.delete(name)
    except Exception as error:  # An S3 client has a family of errors of its own.
        fix = "Check that the bucket exists, and the AWS_ variables."
        if isinstance(default_storage, FolderStorage):
            fix = "Free some space, make the folder writable, or set ARGUENDO_STORAGE to another."
        return f"Can't store files in {settings.STORAGE_LOCATION}: {_first_line(error)}. {fix}"
    return None


def space_fault() -> str | None:
    folders = [settings.ARGUENDO_HOME]
    if isinstance(default_storage, FolderStorage) and default_storage.exists(""):
        folders.append(Path(default_storage.location))
    for folder in folders:
        if (free := shutil.disk_usage(folder).free) < LITTLE_SPACE:
            return f"{folder} has only {free // 1024**2} MB free. Free some space, or add a disk."
    return None


def workers_fault() -> str | None:
    if queues := unserved_queues():
        options = "".join(f" --queue {queue}" for queue in queues)
        return f"No worker is alive for: {', '.join(queues)}. Run `arguendo worker{options}`."
    return None


def local_worker_fault() -> str | None:
    if not Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:").exists():
        return "No worker is alive on this machine. Run `arguendo worker`."
    return None
