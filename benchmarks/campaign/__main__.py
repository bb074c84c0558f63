"""python -m benchmarks.campaign [--arguments N] [--samples N] [--seed N]"""

import argparse
import os
import sys

from benchmarks.in_process import new_installation
from benchmarks.report import report


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.campaign")
    parser.add_argument("--arguments", type=int, default=6000, help="to be labelled")
    parser.add_argument("--samples", type=int, default=2000, help="for the interval's coverage")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 1000 <= options.arguments <= 15_000 or options.samples < 1:
        parser.error("it takes from 1,000 to 15,000 arguments, and one sample at least")

    os.environ["ARGUENDO_ARGUMENT_ENCODER"] = "none"
    with new_installation() as home:
        from benchmarks.campaign.findings import measure

        return report(measure(home, options.arguments, options.samples, options.seed))


if __name__ == "__main__":
    sys.exit(main())
