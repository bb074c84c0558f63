"""Reading settings from the environment, with messages that name the variable at fault."""

import json
import logging
import math
import os
import re
import zoneinfo
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    """An empty variable counts as unset, since Compose and systemd pass those on."""
    return os.environ.get(name, "").strip() or default


def number(name: str, default: float, *, least: float = 0) -> float:
    try:
        value = float(text(name) or default)
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        raise ImproperlyConfigured(f"{name} must be a number, {least:g} or more.")
    return value


def whole_number(name: str, default: int, *, least: int = 0) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more.")
    return int(value)


def database(home: Path) -> dict[str, Any]:
    found: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(home / "arguendo.sqlite3"),
    }
    if url := text("DATABASE_URL"):
        try:
            found = dict(dj_database_url.parse(url))
        except ValueError:
            found = {"ENGINE": ""}
    if found["ENGINE"] == "django.db.backends.sqlite3":
        found["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; "
            "PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864; "
            # Or erased text could stay in free pages.
            "PRAGMA secure_delete=ON",
        }
    elif found["ENGINE"] == "django.db.backends.postgresql":
        found["OPTIONS"] = {"connect_timeout": 10, **found.get("OPTIONS", {})}
    else:
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://user:password@host:5432/name, with any "
            "punctuation in the password percent-encoded. Leave it unset for SQLite."
        )
    return {**found, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")
    # Celery takes a misspelt value to mean that no certificate is checked.
    known = {"required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"}
    if not known.issuperset(parse_qs(url.partition("?")[2]).get("ssl_cert_reqs", [])):
        raise ImproperlyConfigured("In REDIS_URL, ssl_cert_reqs must be required or none.")
    return url


def public_url() -> str:
    url = text("ARGUENDO_URL").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(
            "ARGUENDO_URL must look like https://arguendo.example.org, with no path."
        )
    return url


def log_level() -> str:
    level = text("ARGUENDO_LOG_LEVEL", "INFO").upper()
    if level not in logging.getLevelNamesMapping():
        raise ImproperlyConfigured("ARGUENDO_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")
    return level


def time_zone() -> str:
    name = text("ARGUENDO_TIME_ZONE", "UTC")
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ImproperlyConfigured(
            "ARGUENDO_TIME_ZONE must be the name of a time zone, such as America/Santiago."
        ) from None
    return name


def language_model_url() -> str:
    """No message quotes it, in case a secret was put in it."""
    url = text("ARGUENDO_LLM_URL").rstrip("/").removesuffix("/chat/completions")
    host = r"\[[0-9a-fA-F:.]+\]|[\w-]{1,63}(\.[\w-]{1,63})*\.?"
    parts = re.fullmatch(rf"https?://({host})(:(?P<port>\d+))?(/[\w.~%:@+/-]*)?", url, re.ASCII)
    if url and not (parts and int(parts["port"] or 0) < 2**16):
        raise ImproperlyConfigured(
            "ARGUENDO_LLM_URL must look like http://127.0.0.1:11434/v1, with no login or query."
        )
    if url and not text("ARGUENDO_LLM_MODEL"):
        raise ImproperlyConfigured("ARGUENDO_LLM_URL needs a model's name in ARGUENDO_LLM_MODEL.")
    return url


def token(name: str) -> str:
    if not re.fullmatch(r"[!-~]*", value := text(name)):
        raise ImproperlyConfigured(f"{name} must be ASCII, with no space or line break.")
    return value


def json_object(name: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(text(name, "{}")), dict):
            return value
    raise ImproperlyConfigured(f'{name} must be a JSON object, such as {{"seed": 1}}.')
