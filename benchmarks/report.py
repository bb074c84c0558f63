"""What every benchmark shares: where its data is, and figures printed beside their targets."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("ARGUENDO_BENCHMARK_DATA", Path(__file__).parents[2] / "shared"))


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def short(self) -> bool:
        # Negated, so that NaN is short of any target.
        return (self.at_least is not None and not self.value >= self.at_least) or (
            self.at_most is not None and not self.value <= self.at_most
        )

    @property
    def target(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        return ", ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)


def data_file(relative: str) -> Path:
    path = DATA / relative
    if not path.exists():
        sys.exit(f"{path} is missing. Set ARGUENDO_BENCHMARK_DATA to the folder with {relative}.")
    return path


def report(figures: list[Figure]) -> int:
    """Print the figures, and return the exit status: 1 when any is short of its target."""
    width = max(len(figure.name) for figure in figures)
    for figure in figures:
        verdict = "SHORT" if figure.short else "ok" if figure.target else ""
        print(f"{figure.name:<{width}}  {figure.value:>12.6g}  {figure.target:<18} {verdict}")
    return int(any(figure.short for figure in figures))
