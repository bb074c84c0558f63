"""The Dockerfile and compose.yaml, as far as they can be tried with no Docker engine."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import yaml

from benchmarks.servers.annotator import ADD_PEOPLE, Annotator, logins_in
from benchmarks.servers.processes import new_session
from tests.faults.site import ENVIRONMENT, Site
from tests.installation import ROOT, Installation
from tests.services import is_listening, postgres_database, redis_server, wait_until

COMPOSE = (ROOT / "compose.yaml").read_text()
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
OURS = {name: service for name, service in SERVICES.items() if "build" in service}


def test_every_service_is_checked_and_none_has_a_built_in_secret():
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"][0] == "CMD", name
        assert ("ports" in service) == (name == "web")
        for variable, value in service.get("environment", {}).items():
            if re.search("PASSWORD|SECRET|KEY", variable):
                assert value.startswith("${POSTGRES_PASSWORD:?")
    assert re.findall(r"^USER (\w+)", DOCKERFILE, re.MULTILINE) == ["arguendo"]
    assert SERVICES["gpu-worker"]["profiles"] == ["gpu"]
    assert SERVICES["gpu-worker"]["command"] == SERVICES["training-worker"]["command"]


def test_compose_accepts_the_file_only_with_a_password(tmp_path):
    if not (compose := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not installed")
    shutil.copy(ROOT / "compose.yaml", tmp_path)

    def validate(password):
        command = [compose, "--profile", "gpu", "config", "--quiet"]
        environment = {**os.environ, "POSTGRES_PASSWORD": password}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    assert b"POSTGRES_PASSWORD" in validate("").stderr
    assert validate("given").returncode == 0


def test_the_commands_of_compose_run_the_loop_as_plain_processes(tmp_path):
    def local(words):
        """Only the programs' paths and the address differ from those in a container."""
        programs = {"arguendo": site.command, "celery": [sys.executable, "-m", "celery"]}
        rest = [
            w.replace("0.0.0.0", "127.0.0.1").replace("8000", str(site.port)) for w in words[1:]
        ]
        return [*programs.get(words[0], [sys.executable]), *rest]

    def is_healthy(name):
        check = local(OURS[name]["healthcheck"]["test"][1:])
        return subprocess.run(check, env=site.environment, capture_output=True).returncode == 0

    with (
        postgres_database() as database,
        redis_server() as redis,
        Site(tmp_path, DATABASE_URL=database, REDIS_URL=redis, no_proxy="127.0.0.1") as site,
    ):
        site.environment["PYTHONPATH"] = str(ROOT)
        site.url = f"http://127.0.0.1:{site.port}"
        assert not is_healthy("web")
        running = [site.launch(local(OURS["web"]["command"]))]
        wait_until(lambda: is_listening(site.port), "the web service")
        assert is_healthy("web")
        assert not is_healthy("training-worker")
        others = [s for name, s in OURS.items() if name != "web" and "profiles" not in s]
        running += [site.launch(local(service["command"])) for service in others]

        site.do("new_project", "town")
        site.do("import_rows", "town", "done", 140, labelled=True)
        site.do("import_rows", "town", "open", 20)
        site.settle()
        assert site.outcome(site.do("retrain", "town"))[0] == "done"
        site.settle()
        site.hire("town", 1)
        site.people[0].submit()

        assert site.count("labels_suggestion WHERE kind = 'learned'") == 20
        assert len(site.query("SELECT DISTINCT worker FROM jobs_job")) == 3
        assert is_healthy("training-worker")
        assert is_healthy("beat")
        assert list(site.home.glob("beat-schedule*"))
        assert [process.poll() for process in running] == [None] * len(running)


def test_a_worker_on_another_machine_needs_only_the_database_and_the_bucket(
    s3_environment, tmp_path
):
    with postgres_database() as database:
        shared = {
            "DATABASE_URL": database,
            "ARGUENDO_STORAGE": "s3://arguendo/site",
            **s3_environment,
        }
        with Site(tmp_path / "web", **shared) as web, Site(tmp_path / "other", **shared) as other:
            web.run("migrate")
            other.start("worker")
            web.do("new_project", "town")
            web.do("import_rows", "town", "done", 140, labelled=True)
            web.settle()
            assert web.outcome(web.do("retrain", "town"))[0] == "done"

            assert json.loads(web.run("evaluate", "town", "--json").stdout)["concept"]["top1"] == 1
            backup = web.run("backup", tmp_path).stdout.strip()
            ((model,),) = web.query("SELECT file FROM learning_modelversion WHERE number = 1")
    assert f"files/{model}" in zipfile.ZipFile(backup).namelist()
    assert list(tmp_path.glob("*/files")) == []


@pytest.fixture
def installed(tmp_path):
    """The `arguendo` of a wheel built from just what the Dockerfile copies."""
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    for line in re.findall(r"^COPY ([^-].*) \S+$", DOCKERFILE, re.MULTILINE):
        for name in line.split():
            assert name in sent
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    (wheel,) = (source / "dist").iterdir()
    shutil.move(wheel, tmp_path)
    shutil.rmtree(source)

    venv.create(environment)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python", "--quiet"]
    options = ["--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", *options, tmp_path / wheel.name], check=True)
    # The dependencies are borrowed, so that torch is not installed a second time.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return environment / "bin" / "arguendo"


def test_the_wheel_runs_the_whole_loop_outside_the_checkout(
    installed, tmp_path, monkeypatch, client, db
):
    (package,) = installed.parents[1].glob("lib/*/site-packages/annotate")
    for catalogue in (ROOT / "annotate").rglob("*.po"):
        assert (package / catalogue.relative_to(ROOT / "annotate")).with_suffix(".mo").exists()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    with Installation(tmp_path / "home", **ENVIRONMENT) as home, new_session() as browser:
        home.command = [str(installed)]
        home.serve()
        spanish = {"Accept-Language": "es"}
        page = browser.get(f"{home.url}/login/", headers=spanish).text
        assert words_of(page) == words_of(client.get("/login/", headers=spanish).text)
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert len(assets) > 2
        assert all(browser.get(home.url + asset).content for asset in assets)

        home.run("create_project", "town", "--kind=arguments", "--language=es")
        with (package / "sample/data/arguments.csv").open(encoding="utf-8") as sample:
            rows = [row for row in csv.DictReader(sample) if not row["open_concept"]]
        rows[0]["concept"] = ""
        Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        home.run("import_data", "town", "rows.jsonl")
        wait_until(lambda: "(suggest) is done" in home.log.read_text(), "the worker")
        people = home.run("shell", "-c", ADD_PEOPLE.format(count=1, role="annotator", slug="town"))
        annotator = Annotator(home.url, "town", *logins_in(people.stdout))
        annotator.open()
        annotator.submit()
        assert annotator.suggested
        assert "version 1" in home.run("retrain", "town", "--task=concept").stdout
        exported = home.run("export_data", "town", "--labels=annotations", "--only-labelled")
        assert json.loads(exported.stdout)["annotator"] == "annotator0"


def words_of(page):
    return re.sub(r"<[^>]*>", " ", page).split()
