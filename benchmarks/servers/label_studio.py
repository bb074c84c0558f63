"""Label Studio 1.23.2, from a virtual environment of its own, with its telemetry off."""

import secrets
from pathlib import Path
from typing import Any

from benchmarks.servers.processes import Programs, free_port, new_session

LOGIN = "admin@example.org"


class LabelStudio(Programs):
    def __init__(self, environment: Path, folder: Path) -> None:
        self.program = environment.resolve() / "bin" / "label-studio"
        if not self.program.exists():
            raise SystemExit(f"Label Studio is not in {environment}. See docs/export.md.")
        super().__init__(
            folder,
            LABEL_STUDIO_BASE_DATA_DIR=str(folder),
            COLLECT_ANALYTICS="false",
            LATEST_VERSION_CHECK="false",
            FEATURE_FLAGS_OFFLINE="true",
            SENTRY_DSN="",
            FRONTEND_SENTRY_DSN="",
        )

    def serve(self) -> None:
        port, password = free_port(), secrets.token_hex(16)
        options = ["--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
        account = [f"--username={LOGIN}", f"--password={password}"]
        self.start(self.program, "start", *options, *account, "--data-dir", self.folder)
        self.url = self.await_port(port)
        self.session = new_session()
        self.session.get(f"{self.url}/user/login/")
        self.session.post(f"{self.url}/user/login/", {"email": LOGIN, "password": password})

    def import_and_export(self, file: Path, label_config: str) -> list[dict[str, Any]]:
        """Import a file into a new project, and return the tasks as the server then holds them."""
        fields = {"title": file.stem, "label_config": label_config}
        made = self.session.post(f"{self.url}/api/projects/", json=fields)
        project = f"{self.url}/api/projects/{made.json()['id']}"
        with file.open("rb") as content:
            self.session.post(f"{project}/import", files={file.name: content})
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        return list(self.session.get(f"{project}/export", params=query).json())
