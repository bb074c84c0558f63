"""An installation that is in use, with the means to hurt it."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import requests

from benchmarks.servers.annotator import Annotator, audit
from tests.installation import ROOT, Installation
from tests.services import free_port, wait_until

ENVIRONMENT = {"ARGUENDO_JOB_LEASE_SECONDS": "4", "ARGUENDO_ARGUMENT_ENCODER": "none"}


def kill(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Site(Installation):
    def __init__(self, home, **environment):
        super().__init__(home, **ENVIRONMENT, **environment)
        self.port = free_port()
        self.people = []
        self._console = None

    def do(self, name, *arguments, **options):
        """Call a function of console.py."""
        if self._console is None:
            self._console = subprocess.Popen(
                [sys.executable, "-m", "tests.faults.console"],
                env={**self.environment, "DJANGO_SETTINGS_MODULE": "annotate.settings"},
                cwd=ROOT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            self.processes.append(self._console)
        print(json.dumps([name, arguments, options]), file=self._console.stdin, flush=True)
        return json.loads(self._console.stdout.readline())

    def connect(self):
        if url := self.environment.get("DATABASE_URL"):
            return closing(psycopg.connect(url, autocommit=True))
        return closing(sqlite3.connect(self.home / "arguendo.sqlite3", 60))

    def query(self, sql):
        with self.connect() as database:
            return list(database.execute(sql))

    def count(self, rows):
        return self.query(f"SELECT count(*) FROM {rows}")[0][0]

    def health(self):
        with requests.Session() as session:
            session.trust_env = False
            response = session.get(f"{self.url}/health/", timeout=60)
        return response.status_code, response.json()

    def outcome(self, job):
        """The job's state, attempts and error, once it has ended."""
        ended = f"id = {job} AND state NOT IN ('queued', 'running')"
        sql = f"SELECT state, attempts, error FROM jobs_job WHERE {ended}"
        return wait_until(lambda: self.query(sql), f"job {job}", 120)[0]

    def settle(self):
        active = "jobs_job WHERE state IN ('queued', 'running')"
        wait_until(lambda: not self.count(active), "every job to end", 120)

    def hire(self, slug, count):
        logins = enumerate(self.do("logins", slug, count))
        self.people = [Annotator(self.url, slug, login, seed) for seed, login in logins]
        for person in self.people:
            person.open()

    @contextmanager
    def people_working(self):
        """They send each answer until it is acknowledged. On leaving, their work is audited.

        Gives the list of the failures that they met.
        """
        stop, failures = threading.Event(), []

        def acknowledged(person):
            try:
                person.submit()
            except requests.RequestException as failure:
                failures.append(failure)
                return False
            return True

        def work(person):
            is_last = False
            while not is_last:
                is_last = stop.wait(0.4)
                wait_until(lambda: acknowledged(person), "an answer to be acknowledged")

        with ThreadPoolExecutor(len(self.people)) as pool:
            working = pool.map(work, self.people)
            try:
                yield failures
            finally:
                stop.set()
            list(working)
        self.settle()
        assert not any((faults := audit(self.query, self.people)).values()), faults
        assert self.count("jobs_job WHERE state = 'failed' AND error = ''") == 0

    @contextmanager
    def trap(self, event, condition="true", *, at_commit=False):
        """Hold whoever makes this change, so that a fault strikes at a known point of the work.

        Gives a function that waits until someone is held. They go on when the block ends.
        """
        table = event.split()[-1]
        with self.connect() as database:
            database.execute(
                "CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS "
                "'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END'"
            )
            database.execute(
                f"CREATE CONSTRAINT TRIGGER trap AFTER {event} {'INITIALLY DEFERRED' * at_commit} "
                f"FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION hold()"
            )
            database.execute("SELECT pg_advisory_lock(1)")
            held = "pg_locks WHERE locktype = 'advisory' AND NOT granted"
            yield lambda: wait_until(lambda: self.count(held), f"{event} where {condition}", 120)
        with self.connect() as database:
            database.execute(f"DROP TRIGGER trap ON {table}")
