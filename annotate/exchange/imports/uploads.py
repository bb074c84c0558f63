"""Uploaded files, kept in Django's storage so that a worker on any machine can read them."""

import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from annotate.corpus.masks import has_lost_words
from annotate.corpus.models import Import
from annotate.corpus.signals import upload_forgotten
from annotate.errors import Refusal
from annotate.exchange.imports.options import ImportOptions
from annotate.formats import limits
from annotate.wording import _, quote

DATA, SPLITS, FAULTS = "data", "splits", "faults"
# The parts of a report that may quote the files.
QUOTING = (
    "faults",
    "error",
    "examples",
    "tables",
    "notes",
    "unknown_labels",
    "remedies",
    "offers",
    "non_answers",
    "frequent_answers",
    "personal_data",
)


def safe_name(file: File) -> str:
    """The file's own name, which gives an essay its id, made safe to write in a folder."""
    name = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", re.split(r"[/\\]", file.name or "")[-1])
    if not name.strip(". ") or len(name.encode()) > 240:
        raise Refusal(_("{name} cannot be a file's name.", name=quote(name)))
    return name


def check_uploads(files: Sequence[File]) -> None:
    if not files:
        raise Refusal(_("Choose at least one file."))
    names = [safe_name(file) for file in files]
    if len(set(names)) < len(names):
        raise Refusal(_("Two files have the same name. Upload their folders as one zip."))
    check_size(files)


def check_size(files: Sequence[File]) -> None:
    if sum(file.size for file in files) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // limits.MEGABYTE
        raise Refusal(_("The files are larger than the limit of {size} MB.", size=size))


def store(project_id: int, file: File, role: str) -> dict[str, object]:
    path = default_storage.save(f"imports/{project_id}/{secrets.token_hex(12)}", file)
    return {"name": safe_name(file), "path": path, "size": file.size, "role": role}


def stored_path(source: Import, role: str) -> str | None:
    return next((file["path"] for file in source.files if file["role"] == role), None)


def is_concept_list(source: Import) -> bool:
    return bool(source.options.get("is_concept_list"))


def open_faults(source: Import) -> File | None:
    path = stored_path(source, FAULTS)
    return default_storage.open(path) if path and default_storage.exists(path) else None


def keep_faults(source: Import, faults: Sequence[str]) -> None:
    """Keep the whole list of faults, which may be too long for the import's report."""
    forget_files(source, FAULTS)
    if faults:
        content = ContentFile("".join(f"{fault}\n" for fault in faults).encode(), "faults.txt")
        source.files = [*source.files, store(source.project_id, content, FAULTS)]
        source.save(update_fields=["files"])


def forget_files(source: Import, *roles: str) -> None:
    """Delete the files with these roles, or all of them."""
    going = [file for file in source.files if not roles or file["role"] in roles]
    if going:
        source.files = [file for file in source.files if file not in going]
        Import.objects.filter(pk=source.pk).update(files=source.files)
    for file in going:
        default_storage.delete(file["path"])


@transaction.atomic
def forget_quotations(imports: QuerySet[Import]) -> None:
    """Any upload may hold an erased item's text. One being read is left to `forget_if_erased`."""
    files = []
    ended = imports.exclude(state=Import.State.STAGING).order_by("pk")
    for source in ended.select_for_update(no_key=True):
        files += source.files
        source.files = []
        source.report = {key: value for key, value in source.report.items() if key not in QUOTING}
        source.save(update_fields=["files", "report"])
    transaction.on_commit(lambda: forget_files(Import(files=files)))


def forget_if_erased(source: Import) -> None:
    """Call it when files have been read, since an item may have been erased or masked meanwhile."""
    if has_lost_words(source.project_id, source.created_at):
        forget_quotations(Import.objects.filter(pk=source.pk))


def forget_other_copies(source: Import) -> None:
    """After an import that hid data: a dry run or a failed try of its files still has all of it."""
    own = {(file["name"], file["size"]) for file in source.files if file["role"] == DATA}
    others = source.project.imports.filter(state__in=[Import.State.DRAFT, Import.State.FAILED])
    same = [o.pk for o in others if own & {(file["name"], file["size"]) for file in o.files}]
    forget_quotations(others.filter(pk__in=same))
    upload_forgotten.send(Import, project=source.project)


@contextmanager
def local_copies(source: Import) -> Iterator[tuple[list[Path], ImportOptions]]:
    """The uploaded files under their own names, and the options that point at them."""
    options = replace(ImportOptions(**source.options["choices"]), splits="")
    paths = []
    with tempfile.TemporaryDirectory(prefix="arguendo-import-") as folder:
        for file in source.files:
            if file["role"] == FAULTS:
                continue
            path = Path(folder, file["role"], file["name"])
            path.parent.mkdir(exist_ok=True)
            try:
                with default_storage.open(file["path"]) as stored, path.open("wb") as copy:
                    shutil.copyfileobj(stored, copy)
            except FileNotFoundError:
                raise Refusal(
                    _(
                        "{name} is not in this worker's storage. Workers and the web server must "
                        "share their files.",
                        name=quote(file["name"]),
                    )
                ) from None
            if file["role"] == SPLITS:
                options = replace(options, splits=str(path))
            else:
                paths.append(path)
        yield paths, options
