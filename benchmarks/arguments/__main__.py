"""The argument models on Chile's 2016 consultation: python -m benchmarks.arguments [SECTION...]

Times are CPU seconds of this process, so that other work on the machine does not count.
"""

import argparse
import sys

from benchmarks.arguments import baselines, recipes
from benchmarks.arguments.corpus import Corpus
from benchmarks.report import report

# `concepts` comes first: it reads the process's peak memory, and times a cold start.
SECTIONS = {
    "concepts": recipes.concepts,
    "open-concepts": recipes.open_concepts,
    "curve": recipes.learning_curve,
    "modes": recipes.modes,
    "accurate": recipes.accurate,
    "baselines": baselines.paper_baselines,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.arguments", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    corpus, status = Corpus(), 0
    for name, section in SECTIONS.items():
        if name in chosen:
            print(f"\n{name}", flush=True)
            status |= report(section(corpus))
            sys.stdout.flush()
    return status


if __name__ == "__main__":
    sys.exit(main())
