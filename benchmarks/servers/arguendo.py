"""Arguendo from this checkout, through its commands and pages."""

import csv
import gzip
import sqlite3
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.report import data_file
from benchmarks.servers.annotator import ADD_PEOPLE, Annotator, logins_in
from benchmarks.servers.processes import Cost, Programs, free_port

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]
SLUG = "chile"
ALL_ROWS = 131_462
EARLIER_ANNOTATORS = 8
# A worker would otherwise train in the background of whatever is being timed.
RETRAIN_ONLY_ON_REQUEST = """
from annotate.corpus.models import Project
from annotate.learning.plans import schedule
from annotate.learning.suggesters.registry import trainable_tasks
for project in Project.objects.all():
    for task in trainable_tasks(project):
        schedule(project, task, as_labels_grow=False)
"""


def write_arguments(path: Path, rows: int, *, half_done: bool = False) -> Path:
    """The first rows of the Chilean training file, as plain CSV.

    With `half_done`, every second row is an annotator's answer, and the others have no label.
    """
    source = data_file("corpora/chile/train.csv.gz")
    with (
        gzip.open(source, "rt", encoding="utf-8", newline="") as packed,
        path.open("w", encoding="utf-8", newline="") as plain,
    ):
        reader = csv.DictReader(packed)
        writer = csv.DictWriter(plain, [*(reader.fieldnames or []), *["annotator"] * half_done])
        writer.writeheader()
        for number, row in enumerate(islice(reader, rows)):
            if half_done and number % 2:
                row["concept"] = ""
            elif half_done:
                row["annotator"] = f"annotator{number // 2 % EARLIER_ANNOTATORS}"
            writer.writerow(row)
    return path


class Arguendo(Programs):
    def __init__(self, folder: Path, database_url: str = "") -> None:
        # With no encoder, 65,000 suggestions take seconds. Their pages cost the same to serve.
        super().__init__(
            folder,
            ARGUENDO_HOME=str(folder),
            DATABASE_URL=database_url,
            ARGUENDO_ARGUMENT_ENCODER="none",
        )
        self.database_url = database_url

    def command(self, *arguments: object) -> Cost:
        return self.run(*MANAGE, *arguments)

    def query(self, sql: str) -> list[Any]:
        connection: Any = (
            psycopg.connect(self.database_url, autocommit=True)
            if self.database_url
            else sqlite3.connect(self.folder / "arguendo.sqlite3", 60, isolation_level=None)
        )
        with closing(connection):
            cursor = connection.execute(sql)
            return list(cursor) if cursor.description else []

    def create_project(self) -> None:
        self.command("migrate")
        concepts = data_file("corpora/chile/concepts.csv")
        options = ["--kind=arguments", "--language=es", f"--concepts={concepts}"]
        self.command("create_project", SLUG, *options)

    def start_campaign(self, rows: int, kept: Path | None = None) -> None:
        """Half the items are done, a model has learned from them, and the rest have suggestions.

        In the folder `kept` it is saved as a backup, which later runs restore.
        """
        backup = kept and kept.resolve() / f"campaign-{rows}.zip"
        if backup and backup.exists():
            self.command("restore", backup)
            return
        self.create_project()
        self.logins(EARLIER_ANNOTATORS)
        file = write_arguments(self.folder / "campaign.csv", rows, half_done=True)
        self.command("import_data", SLUG, file)
        self.command("retrain", SLUG, "--task=concept")
        self.command("suggest", SLUG)
        if backup:
            backup.parent.mkdir(parents=True, exist_ok=True)
            self.command("backup", backup)

    def serve(self, *options: str) -> None:
        port, has_worker = free_port(), "--no-worker" not in options
        if has_worker:
            self.command("shell", "-c", RETRAIN_ONLY_ON_REQUEST)
        self.start(*MANAGE, "serve", f"--port={port}", *options)
        self.url = self.await_port(port)
        if has_worker:
            self.wait_until(lambda: not self.active_jobs(), "The jobs did not end")

    def active_jobs(self) -> list[tuple[str, str]]:
        return self.query("SELECT kind, state FROM jobs_job WHERE state IN ('queued', 'running')")

    def logins(self, count: int, role: str = "annotator") -> list[str]:
        self.command("shell", "-c", ADD_PEOPLE.format(count=count, role=role, slug=SLUG))
        return logins_in(self.log.read_text())[-count:]

    def annotators(self, count: int) -> list[Annotator]:
        logins = enumerate(self.logins(count))
        return [Annotator(self.url, SLUG, login, seed) for seed, login in logins]
