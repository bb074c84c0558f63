"""python -m benchmarks.agreement_page [--arguments N] [--people N]"""

import argparse
import sys

from benchmarks.in_process import new_installation
from benchmarks.report import report


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agreement_page")
    parser.add_argument("--arguments", type=int, default=200_000, help="each labelled twice")
    parser.add_argument("--people", type=int, default=120)
    options = parser.parse_args()
    if options.arguments < 1 or options.people < 2:
        parser.error("it takes one argument and two people at least")

    with new_installation():
        from benchmarks.agreement_page.timing import measure

        return report(measure(options.arguments, options.people))


if __name__ == "__main__":
    sys.exit(main())
