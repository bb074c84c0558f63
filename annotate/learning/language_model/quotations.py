"""Finding in a text the passages that a model says it quotes."""

import re
from collections.abc import Sequence

from annotate.formats.writing import UNSPACED

Place = tuple[int, int]
# Models straighten these, and change case and spacing.
_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "-–—") for mark in marks}


def find_quotations(
    text: str, within: Sequence[Place], quotes: Sequence[str]
) -> list[Place | None]:
    """For each quote its place, inside one of the stretches, or None. No two overlap.

    Quotes come in the order of the text, so of several places the next free one is meant.
    """
    found: list[Place | None] = []
    for quote in quotes:
        taken = list(filter(None, found))
        free = [
            (start, end)
            for start, end in _places(text, within, quote)
            if all(end <= other[0] or other[1] <= start for other in taken)
        ]
        later = [place for place in free if not taken or place[0] >= taken[-1][1]]
        found.append(next(iter(later or free), None))
    return found


def _places(text: str, within: Sequence[Place], quote: str) -> list[Place]:
    if len(quote) > len(text) or not re.search(r"\w", quote):
        return []
    words = ("".join(_ALIKE.get(c) or re.escape(c) for c in word) for word in quote.split())
    pattern = re.compile(r"\s+".join(words), re.IGNORECASE)
    places = (match.span() for stretch in within for match in pattern.finditer(text, *stretch))
    return [place for place in places if not any(_splits_a_word(text, at) for at in place)]


def _splits_a_word(text: str, at: int) -> bool:
    around = text[max(at - 1, 0) : at + 1]
    return len(around) == 2 and around.isalnum() and not UNSPACED.search(around)
