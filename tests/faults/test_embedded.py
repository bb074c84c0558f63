"""Faults of `serve` on SQLite, with the worker that it keeps beside it."""

import os
import signal

import pytest

from tests import empty_database
from tests.faults.site import Site
from tests.services import is_listening, wait_until


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("home")) as site:
        empty_database.give_to(site)
        site.web = site.serve("--processes=2", port=site.port)
        site.do("new_project", "town", annotators_per_item=2)
        site.do("import_rows", "town", "a", 500)
        site.settle()
        site.hire("town", 3)
        yield site


def worker_of(site):
    """The process id of the server's own worker, which is the last to have signed on."""
    ((name,),) = site.query("SELECT name FROM jobs_worker ORDER BY id DESC LIMIT 1")
    return int(name.rpartition(":")[2])


def test_a_killed_worker_is_started_again(site):
    with site.people_working() as failures:
        first = worker_of(site)
        assert os.getpgid(first) == site.web.pid
        os.kill(first, signal.SIGKILL)
        assert site.outcome(site.do("import_rows", "town", "b", 5))[0] == "done"
    assert failures == []
    assert worker_of(site) != first


def test_a_killed_server_takes_its_processes_with_it_and_loses_nothing(site):
    with site.people_working() as failures:
        before = site.count("labels_annotation")
        wait_until(lambda: site.count("labels_annotation") > before, "an answer")
        worker = worker_of(site)
        site.web.kill()
        wait_until(lambda: not is_listening(site.port), "the web processes to end")
        wait_until(lambda: not site.count(f"jobs_worker WHERE name LIKE '%:{worker}'"), "sign-off")
        site.web = site.serve(port=site.port)
    assert failures
    assert site.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_server_that_is_told_to_stop_ends_all_its_processes(site, stop):
    server = site.serve("--no-worker")
    os.kill(server.pid, stop)
    assert server.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
