import re
import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.installation import ROOT, Installation


def settings_with(monkeypatch, **environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return runpy.run_path(str(ROOT / "annotate" / "settings.py"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", "mysql://127.0.0.1/arguendo"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("REDIS_URL", "rediss://127.0.0.1:6379/0?ssl_cert_reqs=requierd"),
        ("ARGUENDO_URL", "arguendo.example.org"),
        ("ARGUENDO_URL", "https://example.org/arguendo"),
        ("ARGUENDO_STORAGE", "ftp://example.org"),
        ("ARGUENDO_PROXIES", "-1"),
        ("ARGUENDO_JOB_LEASE_SECONDS", "nan"),
        ("ARGUENDO_JOB_LEASE_SECONDS", "a minute"),
        ("ARGUENDO_EMAIL_PORT", "smtp"),
        ("ARGUENDO_LLM_URL", "127.0.0.1:8080/v1"),
        ("ARGUENDO_LLM_URL", "http://user:secret@127.0.0.1/v1"),
        ("ARGUENDO_LLM_URL", "http://127.0.0.1:8080/v1"),  # With no model.
        ("ARGUENDO_LLM_KEY", "two words"),
        ("ARGUENDO_LLM_OPTIONS", "[1]"),
        ("ARGUENDO_LOG_LEVEL", "loud"),
        ("ARGUENDO_TIME_ZONE", "Chile/Valparaiso"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, name, value):
    with pytest.raises(ImproperlyConfigured, match=name):
        settings_with(monkeypatch, **{name: value})


def test_an_empty_variable_counts_as_unset(monkeypatch):
    names = ["DATABASE_URL", "ARGUENDO_URL", "ARGUENDO_EMAIL_PORT", "ARGUENDO_TIME_ZONE"]
    found = settings_with(monkeypatch, **dict.fromkeys(names, ""))
    assert found["DATABASES"]["default"]["ENGINE"].endswith("sqlite3")
    assert (found["EMAIL_PORT"], found["TIME_ZONE"], found["TRUSTED_PROXIES"]) == (587, "UTC", 0)


def test_every_variable_is_documented():
    packages = ("annotate", "mining", "classifiers", "modelling")
    sources = [path.read_text() for name in packages for path in (ROOT / name).rglob("*.py")]
    used = set(re.findall(r"\bARGUENDO_[A-Z_]*[A-Z]\b", "".join(sources)))
    page = (ROOT / "docs" / "configuration.md").read_text()
    assert used - set(re.findall(r"`(\w+)`", page)) == set()


def test_production_settings_pass_the_deployment_checks(tmp_path):
    with Installation(tmp_path, ARGUENDO_URL="https://arguendo.example.org") as installation:
        before = installation.run("check", "--deploy", check=False)
        assert before.returncode != 0
        assert "migrate" in before.stderr

        installation.run("migrate")
        after = installation.run("check", "--deploy", "--fail-level=WARNING")
        assert "no issues" in after.stdout


def test_a_wrong_variable_ends_a_command_with_a_message(tmp_path):
    with Installation(tmp_path, ARGUENDO_TIME_ZONE="Mars") as installation:
        done = installation.run("migrate", check=False)
    assert done.returncode != 0
    assert "ARGUENDO_TIME_ZONE" in done.stderr
    assert "Traceback" not in done.stderr
