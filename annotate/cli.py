"""The entry point of `manage.py` and `arguendo`: failures end in a message, not a traceback."""

import gc
import os
import sys

from annotate.errors import Refusal


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")
    from django.core.management import execute_from_command_line

    if sys.argv[1:2] in (["retrain"], ["suggest"]):
        os.nice(10)  # They often run from cron, beside a server whose annotators come first.
    if sys.argv[1:2] in (["import_data"], ["migrate"]):
        gc.set_threshold(50_000)  # Or the collector walks the same rows or models many times over.
    try:
        execute_from_command_line(["arguendo", *sys.argv[1:]])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        # The reader left, as `head` does. Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"Error: {_explain(error)}")


def _explain(error: Exception) -> str:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError, InterfaceError

    if isinstance(error, Refusal | ImproperlyConfigured | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "the machine ran out of memory. Give it more, or split the work into smaller parts."
    if isinstance(error, DatabaseError | InterfaceError):
        return _database_fault() or f"the database failed: {error}"
    return f"{type(error).__name__}: {error}. Run again with --traceback for details."


def _database_fault() -> str | None:
    from django.db import Error, connection

    from annotate.operations import health

    try:
        connection.close()
        return health.database_fault() or health.migrations_fault()
    except Error:
        return None
