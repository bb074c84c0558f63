"""Estimates and machine labels: python -m benchmarks.estimates [SECTION...]"""

import argparse
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.estimates import worlds
from benchmarks.estimates.peer import beside_ppi_python
from benchmarks.estimates.product import whole_product
from benchmarks.estimates.simulation import Trial, coverage, guessing, machine_labels
from benchmarks.report import Figure, report

SECTIONS = ("chile", "machine", "nhs", "ppi", "product")


def shares(world: worlds.World, draws: int, worth: float | None) -> list[Figure]:
    trial, blind = (
        Trial(world, draws, in_groups=True),
        Trial(guessing(world), draws, in_groups=False),
    )
    return [
        *coverage(trial),
        Figure("The sample's worth, over the sample alone", trial.worth, at_least=worth),
        Figure("  with a model that guesses", blind.worth, at_least=0.97),
        Figure("  and covered then, %", 100 * blind.covered.mean(), at_least=90),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.estimates", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--draws", type=int, default=200, help="of the sample")
    parser.add_argument("--seed", type=int, default=0, help="chooses the labels that train")
    parser.add_argument("--keep", type=Path, help="a folder for the models' answers, between runs")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    chile = cache(partial(worlds.chile, given.keep, given.seed))
    sections = {
        "chile": lambda: shares(chile(), given.draws, 1.6),
        "machine": lambda: machine_labels(chile(), given.draws),
        "nhs": lambda: shares(worlds.nhs(given.keep, given.seed), given.draws, None),
        "ppi": lambda: beside_ppi_python(chile()),
        "product": whole_product,
    }
    status = 0
    for name in given.sections or SECTIONS:
        print(f"\n{name}", flush=True)
        status |= report(sections[name]())
    return status


if __name__ == "__main__":
    sys.exit(main())
