"""A PostgreSQL server of the tests' own, which they may crash."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.services import free_port, program


class Cluster:
    def __init__(self):
        # Debian keeps the server's programs off the path.
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True)
        self.pg_ctl = program("pg_ctl", *map(str, installed))
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self.folder = Path(tempfile.mkdtemp(prefix="arguendo-cluster-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        self.url = f"postgres://arguendo@127.0.0.1:{self.port}/postgres"

    def _control(self, *arguments, check=True):
        command = [self.pg_ctl, "--silent", "--pgdata", "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=check)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories="
        self._control("start", "--log", "server.log", "-o", options)

    def crash(self):
        """With no checkpoint, so the next start has to replay its log."""
        self._control("stop", "--mode", "immediate")

    def __enter__(self):
        self._control(
            "init", "-o", "--no-sync --auth=trust --username=arguendo -E UTF8 --no-locale"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self._control("stop", "--mode", "immediate", check=False)
        shutil.rmtree(self.folder)
