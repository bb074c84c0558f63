"""Model folders: a JSON manifest beside safetensors weights, written whole and then renamed."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mining.errors import MiningError

FORMAT_VERSION = 1
MANIFEST = "miner.json"


@contextmanager
def writing(folder: Path | str, manifest: Mapping[str, Any]) -> Iterator[Path]:
    """Yield a draft folder, which takes the place of `folder` if the block succeeds."""
    folder = Path(folder).resolve()
    draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / MANIFEST).exists():
            raise MiningError(f"{folder} holds files that are not a model. Choose an empty folder.")
        draft.mkdir(parents=True)
        yield draft
        files = (path for path in sorted(draft.rglob("*")) if path.is_file())
        digests = {path.relative_to(draft).as_posix(): _digest(path) for path in files}
        content = {"format_version": FORMAT_VERSION, **manifest, "sha256": digests}
        (draft / MANIFEST).write_text(json.dumps(content, indent=1), encoding="utf-8")
        _swap(draft, folder)
    except OSError as error:
        raise MiningError(f"Cannot write the model to {folder}: {error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _swap(draft: Path, folder: Path) -> None:
    replaced = draft.with_name(f"{draft.name}.old")
    if folder.exists():
        folder.rename(replaced)
    draft.rename(folder)
    shutil.rmtree(replaced, ignore_errors=True)


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise MiningError(f"{folder} is not an essay model: it has no {MANIFEST}.")
    with reading(folder):
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["format_version"] > FORMAT_VERSION:
            raise MiningError(
                f"The model in {folder} has format {manifest['format_version']}, and this version "
                f"of Arguendo reads up to {FORMAT_VERSION}. Upgrade Arguendo, or retrain."
            )
        for name, digest in manifest["sha256"].items():
            if _digest(folder / name) != digest:
                raise ValueError(f"{name} is not as it was saved")
        return manifest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report whatever a damaged file makes a parser raise, and name the folder."""
    try:
        yield
    except (MiningError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise MiningError(
            f"The model in {folder} is damaged ({cause}). Restore it from a backup, or retrain."
        ) from error
