import pytest

from tests.exchange.samples import write


@pytest.fixture
def file(tmp_path):
    """Writes a file of this name and content, and returns its path."""
    return lambda name, content: write(tmp_path / name, content)
