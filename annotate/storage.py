"""Where uploads and models are kept: a folder, perhaps shared, or an S3-compatible store."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.core.files import File
from django.core.files.storage import FileSystemStorage

PARTIAL = ".partial"


def storage_at(location: str) -> dict[str, Any]:
    """The entry of `STORAGES` for a folder's path or an `s3://bucket/prefix` address."""
    if "://" not in location:
        folder = Path(location).expanduser().resolve()
        return {"BACKEND": "annotate.storage.FolderStorage", "OPTIONS": {"location": folder}}
    address = urlsplit(location)
    if address.scheme != "s3" or not address.netloc:
        raise ImproperlyConfigured("ARGUENDO_STORAGE must be a folder or s3://bucket/prefix.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            "ARGUENDO_STORAGE names an S3 store. Run `pip install 'django-storages[s3]'` first."
        )
    return {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": address.netloc,
            "location": address.path.strip("/"),
            # As in a folder: a name that is taken is never written over.
            "file_overwrite": False,
            # By default a download is held whole in memory.
            "max_memory_size": 16 * 1024 * 1024,
        },
    }


class FolderStorage(FileSystemStorage):
    """As in S3, a file appears whole or not at all, even if the disk fills or the writer dies."""

    def _save(self, name: str, content: File) -> str:
        draft = Path(name).with_name(secrets.token_hex(8) + PARTIAL).as_posix()
        path = Path(self.path(draft))
        try:
            super()._save(draft, content)  # type: ignore[misc]
            with path.open("rb+") as file:
                os.fsync(file.fileno())
            name = self.get_available_name(name)
            path.rename(self.path(name))
        finally:
            path.unlink(missing_ok=True)
        return Path(name).as_posix()
