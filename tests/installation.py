"""Arguendo as its users run it: real processes, with a data folder of their own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.services import free_port, is_listening, wait_until

ROOT = Path(__file__).resolve().parents[1]
# With bytecode cached, each process starts about a second sooner.
NOT_INHERITED = ("DJANGO_", "DATABASE_URL", "REDIS_URL", "ARGUENDO_HOME", "PYTHONDONTWRITEBYTECODE")


class Installation:
    def __init__(self, home, **environment):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        self.environment = {**inherited, "ARGUENDO_HOME": str(home), **environment}
        self.command = [sys.executable, str(ROOT / "manage.py")]
        self.log = self.home / "processes.log"
        self.processes = []

    def run(self, *arguments, check=True):
        """Run a command to its end."""
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments):
        """Start a command in the background, with its output in `self.log`."""
        return self.launch([*self.command, *map(str, arguments)])

    def launch(self, command):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command,
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def serve(self, *options, port=None):
        """Start the web server, and return its process. Its address is `self.url`."""
        port = port or free_port()
        server = self.start("serve", "--port", port, *options)
        wait_until(lambda: is_listening(port) or server.poll() is not None, "the server")
        assert server.poll() is None, self.log.read_text()
        self.url = f"http://127.0.0.1:{port}"
        return server

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if self.log.exists():
            print(self.log.read_text())  # pytest shows it when the test failed.
