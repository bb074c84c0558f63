"""A dropped folder comes as files and their paths. It goes on as a zip, which keeps the paths."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from django.core.files import File
from django.utils.translation import gettext as _

from annotate.errors import Refusal
from annotate.exchange.imports.uploads import check_size


@contextmanager
def with_folders_zipped(files: Sequence[File], paths: str) -> Iterator[list[File]]:
    """`paths` is a JSON list, with one for each file. It is empty where no folder was dropped."""
    if not paths:
        yield list(files)
        return
    check_size(files)
    loose: list[File] = []
    folders: dict[str, dict[str, File]] = {}
    for path, file in zip(_read(paths, len(files)), files, strict=True):
        folder, _slash, inner = path.partition("/")
        if not inner:
            loose.append(file)
        elif folders.setdefault(folder, {}).setdefault(inner, file) is not file:
            raise Refusal(_("Two files have the same name. Upload their folders as one zip."))
    with ExitStack() as stack:
        for folder, members in folders.items():
            packed = stack.enter_context(tempfile.TemporaryFile())
            _pack(members, packed)
            loose.append(File(packed, f"{folder}.zip"))
        yield loose


def _read(paths: str, count: int) -> list[str]:
    with suppress(ValueError):
        found = json.loads(paths)
        if isinstance(found, list) and [type(each) for each in found] == [str] * count:
            return [each.encode(errors="replace").decode() for each in found]
    raise Refusal(_("The folder did not arrive whole. Drop it again."))


def _pack(members: dict[str, File], packed: IO[bytes]) -> None:
    with zipfile.ZipFile(packed, "w") as archive:
        for path, file in members.items():
            with archive.open(path, "w") as member:
                shutil.copyfileobj(file, member)
    packed.flush()
