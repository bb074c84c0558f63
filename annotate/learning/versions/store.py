"""Models in Django's default storage, with copies on this machine's disk and in its memory."""

import hashlib
import logging
import shutil
import tempfile
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotate.errors import Refusal
from annotate.learning.models import ModelVersion
from annotate.learning.suggesters.contract import Learner, Model, refusing
from annotate.learning.versions import archives
from modelling.saved_files import digest

logger = logging.getLogger(__name__)

_MODELS_IN_MEMORY = 6
_SECONDS_CACHED_UNUSED = 60 * 60
_DRAFT = "draft-"
_in_memory: OrderedDict[str, Model] = OrderedDict()
_lock = threading.Lock()


class DamagedModel(Refusal):
    pass


def cache_folder(*parts: object) -> Path:
    """A folder of this machine's, which can be deleted at any time between jobs."""
    folder = Path(settings.ARGUENDO_HOME, "cache", *map(str, parts))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=cache_folder("models"), prefix=_DRAFT) as folder:
        yield Path(folder)


def folder_of(project_id: int) -> str:
    return f"models/{project_id}"


def files_of(project_id: int) -> set[str]:
    folder = folder_of(project_id)
    with suppress(FileNotFoundError):
        return {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
    return set()


def save(learner: Learner, model: Model, recipe: str, labels: int) -> dict[str, Any]:
    """Store the model under a new name, and return the `ModelVersion` fields that point to it.

    Nothing refers to the file until the caller records those, so no reader meets half of one.
    """
    descriptions = dict(learner.project.concepts.values_list("pk", "description"))
    concepts = [(topic, name, descriptions.get(pk, "")) for pk, topic, name in model.known_concepts]
    manifest = archives.Manifest(
        learner.task.name, recipe, learner.project.language, labels, model.encoder, concepts
    )
    name = f"{folder_of(learner.project.pk)}/{learner.task.name}-{uuid.uuid4().hex}.zip"
    try:
        with deleted_on_failure(name), scratch() as folder, refusing():
            archive = folder / "model.zip"
            model.weights.save(folder / "model" / archives.WEIGHTS)
            archives.pack(folder / "model", manifest, model.seen, archive)
            checksum, size = digest(archive), archive.stat().st_size
            with archive.open("rb") as file:
                name = default_storage.save(name, File(file))
            if default_storage.size(name) != size:
                raise OSError(_("only part of the file was written"))
    except OSError as error:
        raise Refusal(
            _("The model could not be saved: %(cause)s. The current one stays in use.")
            % {"cause": error.strerror or error}
        ) from error
    _remember(checksum, model)
    return {
        "file": name,
        "sha256": checksum,
        "size": size,
        "known_concepts": model.known_concepts,
        "encoder": model.encoder,
        "is_damaged": False,
    }


@contextmanager
def deleted_on_failure(name: str) -> Iterator[None]:
    """For a block that saves or records a file, so that no file is left without a record."""
    try:
        yield
    except BaseException:
        delete(name)
        raise


def delete(name: str) -> None:
    try:
        if name:
            default_storage.delete(name)
    except Exception as error:  # A storage's client has errors of its own.
        logger.warning("Can't delete %s: %s", name, error)


def check_not_pruned(version: ModelVersion) -> None:
    if version.origin == version.Origin.PROMPTED:
        raise Refusal(
            _("Version %(number)d is a language model. Choose it on the Language model page.")
            % {"number": version.number}
        )
    if not version.has_weights:
        raise Refusal(
            _("Version %(number)d can't be used: its weights were pruned.")
            % {"number": version.number}
        )


def load(learner: Learner, version: ModelVersion) -> Model:
    """Raises `DamagedModel` when the stored file is missing or is not the one that was saved."""
    check_not_pruned(version)
    if version.is_damaged:
        verify(version)  # A copy on this machine would hide that others can't load it.
    with _lock:
        model = _in_memory.get(version.sha256)
    if model is None:
        try:
            folder = _unpacked(version)
        except OSError as error:
            raise Refusal(
                _("The model could not be copied to this machine: %(cause)s.") % {"cause": error}
            ) from error
        model = Model(learner.load(folder / archives.WEIGHTS), archives.read_seen(folder))
    _remember(version.sha256, model)
    return replace(model, known_concepts=version.known_concepts, encoder=version.encoder)


def open_archive(version: ModelVersion) -> File:
    """The stored file, once it is known to be the one that was saved."""
    row = ModelVersion.objects.filter(pk=version.pk)
    if version.file and default_storage.exists(version.file):
        archive = default_storage.open(version.file)
        if (
            hashlib.file_digest(cast(BufferedReader, archive.file), "sha256").hexdigest()
            == version.sha256
        ):
            row.filter(is_damaged=True).update(is_damaged=False)
            archive.seek(0)
            return archive
        archive.close()
        fault = _("does not match its checksum")
    else:
        fault = _("is missing from the storage")
    row.filter(file=version.file).exclude(file="").update(is_damaged=True)
    raise DamagedModel(
        _(
            "Version %(number)d of the %(task)s model is damaged: its file %(name)s %(fault)s. "
            "Restore it from a backup, roll back on the Models page, or retrain."
        )
        % {"number": version.number, "task": version.task, "name": version.file, "fault": fault}
    )


def verify(version: ModelVersion) -> None:
    open_archive(version).close()


def _unpacked(version: ModelVersion) -> Path:
    folder = cache_folder("models") / (version.sha256 or "none")
    with suppress(archives.BadArchive, OSError):
        archives.verify(folder)
        folder.touch()
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    tidy_cache()
    with scratch() as draft, open_archive(version) as archive:
        try:
            archives.unpack(archive, draft / "model")
        except archives.BadArchive as error:
            raise Refusal(
                _("The model %(name)s can't be read: %(cause)s.")
                % {"name": version.file, "cause": error}
            ) from error
        with suppress(OSError):  # Another process was quicker.
            (draft / "model").rename(folder)
    return folder


def _remember(checksum: str, model: Model) -> None:
    with _lock:
        _in_memory[checksum] = model
        _in_memory.move_to_end(checksum)
        while len(_in_memory) > _MODELS_IN_MEMORY:
            _in_memory.popitem(last=False)


def tidy_cache() -> None:
    """Drop this machine's copies of deleted models at once, and of unused ones after a while."""
    folders = list(cache_folder("models").iterdir())
    stored = ModelVersion.objects.exclude(file="")
    kept = set(stored.values_list("sha256", flat=True))
    in_use = set(stored.filter(is_current=True).values_list("sha256", flat=True))
    for folder in folders:
        with suppress(OSError):
            is_deleted = folder.name not in kept and not folder.name.startswith(_DRAFT)
            is_old = time.time() - folder.stat().st_mtime > _SECONDS_CACHED_UNUSED
            if is_deleted or (is_old and folder.name not in in_use):
                shutil.rmtree(folder)
    with _lock:
        for checksum in _in_memory.keys() - kept:
            del _in_memory[checksum]


def forget_project(project_id: int) -> None:
    for name in files_of(project_id):
        delete(name)
    shutil.rmtree(cache_folder("checkpoints") / str(project_id), ignore_errors=True)
    tidy_cache()
