"""The data folder: the SQLite database, the secret key, uploads and models."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def prepare_home() -> Path:
    home = Path(os.environ.get("ARGUENDO_HOME") or "~/.arguendo").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Can't create {home} ({error.strerror}). Set ARGUENDO_HOME to a writable folder."
        ) from error
    return home


def secret_key(home: Path) -> str:
    """The installation's key, made on first use. Processes that start together get the same."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
