import os
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import psycopg
import requests

POSTGRES_URL = "postgres://127.0.0.1:5432/postgres"
NOT_INHERITED = ("DJANGO_", "DATABASE_URL", "REDIS_URL", "ARGUENDO_", "PYTHONDONTWRITEBYTECODE")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


class Programs:
    """Runs programs with one environment and one log, and ends them all on leaving."""

    def __init__(self, folder: Path, **environment: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        self.folder, self.environment = folder, {**inherited, **environment}
        self.log = folder / "output.log"
        self._started: list[subprocess.Popen[bytes]] = []

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        with self.log.open("a") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._started.append(process)
        return process

    def run(self, *command: object) -> Cost:
        """The time from start to exit, and the peak resident memory."""
        started = time.perf_counter()
        process = self.start(*command)
        _pid, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        self._started.remove(process)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise self.failure(f"{' '.join(map(str, command))} failed")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)

    def cpu_seconds(self) -> float:
        """Used so far by the running programs and their children, but not by PostgreSQL."""
        groups, ticks = {process.pid for process in self._started}, 0
        for file in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = file.read_text().rpartition(")")[2].split()
                if int(fields[2]) in groups:
                    ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def measure(self, action: Callable[[], object]) -> tuple[float, float]:
        """The seconds that the action takes, and the running programs' CPU seconds meanwhile."""
        used, started = self.cpu_seconds(), time.perf_counter()
        action()
        return time.perf_counter() - started, self.cpu_seconds() - used

    def wait_until(self, condition: Callable[[], object], failure: str) -> None:
        deadline = time.monotonic() + 900
        while not condition():
            if time.monotonic() > deadline or any(each.poll() for each in self._started):
                raise self.failure(failure)
            time.sleep(0.2)

    def await_port(self, port: int) -> str:
        """The server's address, once it listens."""

        def is_listening() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        self.wait_until(is_listening, "The server did not start")
        return f"http://127.0.0.1:{port}"

    def failure(self, what: str) -> SystemExit:
        return SystemExit(f"{self.log.read_text()[-3000:]}\n{what}.")

    def stop(self) -> None:
        for process in list(self._started):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            self._started.remove(process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def new_session() -> requests.Session:
    """One that raises for an error, uses no proxy, and sends Django's CSRF token."""
    session = requests.Session()
    session.trust_env = False

    def after(response: requests.Response, **_: Any) -> None:
        if not response.ok:
            raise requests.HTTPError(
                f"{response.status_code} {response.url}: {response.text[:300]}"
            )
        if token := response.cookies.get("csrftoken"):
            session.headers["X-CSRFToken"] = token

    session.hooks["response"].append(after)
    return session


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="arguendo-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def new_database(engine: str, server_url: str, *, like: str = "template0") -> Iterator[str]:
    """The URL of a throwaway PostgreSQL database, or an empty one for SQLite."""
    if engine == "sqlite":
        yield ""
        return
    name = f"arguendo_benchmark_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE {like}")
        try:
            yield database_url(server_url, name)
        finally:
            server.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def database_url(server_url: str, name: str) -> str:
    return urlsplit(server_url)._replace(path=f"/{name}").geturl()
