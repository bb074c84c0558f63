import errno
import io

import pytest
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotate.operations.backups.saving import stored_files
from annotate.operations.health import storage_fault
from annotate.storage import storage_at


def use_storage(settings, location):
    settings.STORAGE_LOCATION = location
    settings.STORAGES = {**settings.STORAGES, "default": storage_at(location)}


@pytest.fixture
def s3(s3_environment, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_a_name_that_is_taken_is_not_written_over(kind, request, settings, tmp_path):
    if kind == "s3":
        request.getfixturevalue("s3")
    use_storage(settings, f"s3://arguendo/{tmp_path.name}" if kind == "s3" else str(tmp_path))
    assert storage_fault() is None

    first = default_storage.save("models/1/año.zip", ContentFile(b"first"))
    second = default_storage.save("models/1/año.zip", ContentFile(b"second"))

    assert first == "models/1/año.zip"
    assert [default_storage.open(name).read() for name in (first, second)] == [b"first", b"second"]
    assert set(stored_files()) == {first, second}


def test_a_write_that_fails_midway_leaves_no_file(settings, tmp_path):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if self.tell():
                assert list(stored_files()) == []
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().read(10)

    use_storage(settings, str(tmp_path))
    with pytest.raises(OSError, match="No space"):
        default_storage.save("model.zip", File(Failing(bytes(100))))
    assert list(tmp_path.iterdir()) == []


def test_a_missing_bucket_is_named_with_its_fix(s3, settings):
    use_storage(settings, "s3://no-such-bucket")
    assert "s3://no-such-bucket" in storage_fault()
    assert "Check that the bucket exists" in storage_fault()


def test_a_folder_that_cannot_be_made_is_named_with_its_fix(settings, tmp_path):
    (tmp_path / "file").touch()
    use_storage(settings, str(tmp_path / "file" / "folder"))
    assert str(tmp_path) in storage_fault()
    assert "ARGUENDO_STORAGE" in storage_fault()
