"""The first start, beside the first release's: python -m benchmarks.first_start

Each is cloned afresh, and runs `scripts/run` with an empty data folder until the server answers.
"""

import argparse
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import requests

from benchmarks.report import Figure, report

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "d641540"


def _answers(port: int) -> bool:
    with requests.Session() as session, suppress(requests.ConnectionError):
        session.trust_env = False
        return session.get(f"http://127.0.0.1:{port}/", timeout=60).ok
    return False


def seconds_to_start(commit: str) -> tuple[float, float]:
    """Those of the installation, and those from there to the first page."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        environment = os.environ | {"ARGUENDO_HOME": f"{folder}/home"}
        for name in ("DATABASE_URL", "REDIS_URL"):
            environment.pop(name, None)

        began = time.monotonic()
        subprocess.run([clone / "scripts/install"], check=True, capture_output=True)
        installed = time.monotonic()
        with subprocess.Popen(
            [clone / "scripts/run", "--port", str(port)],
            env=environment,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        ) as server:
            try:
                while not _answers(port):
                    if server.poll() is not None:
                        sys.exit(f"scripts/run ended with status {server.returncode} at {commit}.")
                    time.sleep(0.1)
                return installed - began, time.monotonic() - installed
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)


def main() -> int:
    argparse.ArgumentParser(
        prog="python -m benchmarks.first_start", description=__doc__
    ).parse_args()
    # This commit goes first, so that a cache which pip fills can help only the release.
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    ours, then = seconds_to_start(head), seconds_to_start(FIRST_RELEASE)
    return report(
        [
            Figure("Installing, s", ours[0]),
            Figure(f"  at {FIRST_RELEASE}", then[0]),
            Figure("From there to the first page, s", ours[1]),
            Figure(f"  at {FIRST_RELEASE}", then[1]),
            Figure("  ratio", ours[1] / then[1], at_most=2),
            Figure("The whole first start, ratio", sum(ours) / sum(then), at_most=2),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
