"""The contract that every recipe's result keeps."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from mining.structures import Essay, Structure

Progress = Callable[[float, str], None]
"""Called with the share done and a message. An exception that it raises cancels the work."""


class Miner(Protocol):
    recipe: str
    history: list[float | None]
    """F_micro on dev after each epoch; None where dev had nothing to score."""

    def predict(self, essays: Sequence[Essay]) -> list[Structure]:
        """One structure an essay. Spans are in text order, apart, and each within a paragraph."""

    def save(self, folder: Path | str) -> None:
        """Write a folder that `mining.recipes.load` reads with no network."""
