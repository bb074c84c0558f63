"""Train a miner by the name of its recipe, and load a saved one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mining import folders
from mining.errors import MiningError
from mining.miner import Miner, Progress
from mining.rules import RuleMiner
from mining.structures import LabelledEssay

__all__ = ["RECIPES", "Miner", "MiningError", "load", "train"]

RECIPES = ("rules",)


def train(
    recipe: str,
    train: Sequence[LabelledEssay],
    dev: Sequence[LabelledEssay] = (),
    *,
    language: str = "en",
    options: Mapping[str, Any] = {},
    progress: Progress | None = None,
    checkpoint_dir: Path | None = None,
    start_from: Miner | None = None,
) -> Miner:
    if recipe not in RECIPES:
        raise MiningError(f"There is no essay recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    return RuleMiner(language)


def load(folder: Path | str) -> Miner:
    return RuleMiner(folders.read_manifest(Path(folder))["language"])
