"""Probes of the parts that an installation needs. Each returns what is wrong and how to mend it."""

import secrets
import shutil
import socket
import sys
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from annotate.jobs.models import Worker
from annotate.jobs.selectors import unserved_queues
from annotate.storage import PARTIAL, FolderStorage

LITTLE_SPACE = 1024**3


def _program() -> str:
    return sys.argv[0] if sys.argv[0].endswith("manage.py") else "arguendo"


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


def migrations_fault() -> str | None:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    unknown = loader.applied_migrations.keys() - loader.graph.nodes.keys()
    if any(app in loader.migrated_apps for app, _name in unknown):
        return "The database comes from a newer release. Upgrade Arguendo, or restore a backup."
    if executor.migration_plan(loader.graph.leaf_nodes()):
        return f"The database is new or out of date. Run `{_program()} migrate` first."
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
        return f"No worker is alive for: {', '.join(queues)}. Run `{_program()} worker{options}`."
    return None


def local_worker_fault() -> str | None:
    if not Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:").exists():
        return f"No worker is alive on this machine. Run `{_program()} worker`."
    return None
