"""Corpora and reference files that sit beside the checkout and may not be redistributed."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared_file(relative):
    """The path of a shared file; skips the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent: it is not distributed with the project")
    return path
