import signal
import sys
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotate.accounts.services import issue_setup_path
from annotate.operations import health, web
from annotate.operations.processes import kept_running, worker_commands
from annotate.sample import loading


class Command(BaseCommand):
    help = "Migrate the database, then run the web server and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues in")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--processes",
            type=int,
            default=web.default_processes(),
            help="web processes (default: one a core, up to 2 on SQLite and 4 on PostgreSQL)",
        )
        parser.add_argument("--no-worker", action="store_true", help="workers run elsewhere")
        parser.add_argument(
            "--samples",
            action="store_true",
            help="on the first start, add the sample projects, which a worker then prepares",
        )

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        web.allow_host(host)
        if processes < 1:
            raise CommandError("--processes must be 1 or more.")

        with web.bind(host, port) as listener:
            self._prepare()
            for project in loading.first_start() if options["samples"] else ():
                loading.request_preparing(project)
            self._announce(host, listener.getsockname()[1])
            with (
                suppress(KeyboardInterrupt),
                web.answering(listener, processes) as server,
                kept_running([] if options["no_worker"] else worker_commands()),
            ):
                signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
                server.join()
                if server.exitcode:
                    raise CommandError(f"The web server ended with status {server.exitcode}.")

    def _prepare(self) -> None:
        if fault := health.database_fault():
            raise CommandError(fault)
        call_command("migrate", verbosity=0)
        if fault := health.migrations_fault():
            raise CommandError(fault)
        # Annotation can go on without these.
        for fault in filter(None, [health.redis_fault(), health.storage_fault()]):
            self.stderr.write(f"Warning: {fault}")

    def _announce(self, host: str, port: int) -> None:
        is_open = host in web.EVERY_INTERFACE
        url = (
            settings.PUBLIC_URL
            or f"http://{'localhost' if is_open else web.as_in_url(host)}:{port}"
        )
        self.stdout.write(f"Arguendo is at {url}/")
        if is_open and not settings.PUBLIC_URL:
            self.stdout.write(
                f"Colleagues can use this machine's name or address, with port {port}. Without "
                "HTTPS their passwords cross the network in the clear: see docs/operating.md."
            )
        if setup_path := issue_setup_path():
            self.stdout.write("Create the first manager with this one-time link:")
            self.stdout.write(url + setup_path)
        self.stdout.flush()
