"""The worker processes that `serve` keeps beside the web server."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

logger = logging.getLogger(__name__)

SECONDS_BEFORE_RESTART = 3


@contextmanager
def workers_running() -> Iterator[None]:
    # A Celery worker runs one job at a time, so training gets a process of its own.
    apart = [["--queue=general", "--queue=suggestions"], ["--queue=training"]]
    stop = threading.Event()
    keepers = [
        threading.Thread(target=_keep_running, args=[options, stop])
        for options in (apart if settings.REDIS_URL else [[]])
    ]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(options: list[str], stop: threading.Event) -> None:
    command = [sys.executable, "-m", "annotate", "worker", "--beside-server", *options]
    while not stop.is_set():
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, cwd=settings.PACKAGE.parent
        ) as worker:
            while worker.poll() is None and not stop.wait(0.5):
                pass
            worker.terminate()
            try:
                worker.wait(5)
            except subprocess.TimeoutExpired:
                worker.kill()
        if not stop.wait(SECONDS_BEFORE_RESTART):
            logger.warning("The worker ended with status %s; restarting it.", worker.returncode)
