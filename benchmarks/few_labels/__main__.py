"""Concepts from few labels or none: python -m benchmarks.few_labels [SECTION...]

Times are CPU seconds, so that other work on the machine does not count.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.few_labels import against_setfit, learning, queue_orders, wide
from benchmarks.report import Figure, report
from benchmarks.themes.setting import Setting
from classifiers.options import ENGLISH, default_encoder
from classifiers.text.encoder import open_encoder

# Each with the language of its encoder, where this process needs one.
SECTIONS: dict[str, tuple[Callable[[], list[Figure]], str | None]] = {
    "wide": (partial(wide.memory, "none"), None),
    "wide-encoder": (partial(wide.memory, ENGLISH), None),
    "chile": (learning.of_chile, "es"),
    "modes": (learning.of_modes, None),
    "argkp": (learning.of_argkp, "en"),
    "nhs": (learning.of_nhs, "en"),
    "orders-chile": (queue_orders.of_chile, "es"),
    "orders-nhs": (queue_orders.of_nhs, "en"),
    "orders-argkp": (queue_orders.of_argkp, "en"),
    "setfit-300": (partial(against_setfit.compare, 300), None),
    "setfit-1000": (partial(against_setfit.compare, 1000), None),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.few_labels", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument(
        "--vectors", type=Path, help="a folder that keeps encoded texts between runs"
    )
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    chosen = given.sections or list(SECTIONS)
    if any(name.startswith("setfit") for name in chosen) and not against_setfit.PYTHON.exists():
        parser.error(f"{against_setfit.PYTHON} is missing. See docs/development.md to install it.")
    setting, status = Setting(Path(), given.vectors), 0
    for name in chosen:
        section, language = SECTIONS[name]
        print(f"\n{name}", flush=True)
        with ExitStack() as stack:
            if language:
                encoder = open_encoder(default_encoder(language))
                stack.enter_context(setting.keeping(encoder, language))
            status |= report(section())
        sys.stdout.flush()
    return status


if __name__ == "__main__":
    sys.exit(main())
