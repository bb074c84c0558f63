import signal
import sys
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from annotate.accounts.services import issue_setup_path
from annotate.operations.workers import workers_running


class Command(BaseCommand):
    help = "Migrate the database, then run the web server and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="workers run elsewhere")

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **_: Any) -> None:
        call_command("migrate", verbosity=0)
        try:
            server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=8,
                connection_limit=1000,
                asyncore_use_poll=True,
                # Django decides whether to believe X-Forwarded-Proto.
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Can't listen on {host}:{port}: {error}. Try --port.") from error
        if host not in ("0.0.0.0", "::"):
            settings.ALLOWED_HOSTS.append(host)
        url = settings.PUBLIC_URL or f"http://{host}:{port}"
        self.stdout.write(f"Arguendo is at {url}/")
        if setup_path := issue_setup_path():
            self.stdout.write("Create the first manager with this one-time link:")
            self.stdout.write(url + setup_path)
        self.stdout.flush()

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with nullcontext() if no_worker else workers_running():
            server.run()
