"""Finding items by their words."""

import re
from collections import defaultdict

from django.db.models import Q

from annotate.corpus.names import fold


def _spellings() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(0x530))):
        if plain := fold(letter):
            found[plain] += letter
    return dict(found)


# Each Latin, Greek or Cyrillic letter in every case and with every accent. Neither database
# ignores accents unaided, and SQLite ignores case only in ASCII.
_SPELLINGS = _spellings()
_LOOSE_ACCENTS = "[\u0300-\u036f]*"


def matching(words: str) -> Q:
    """Items whose text, typed concept or id holds every word, whatever its case and accents."""
    condition = Q()
    for word in re.sub("[\u0300-\u036f]", "", words).split():
        pattern = _LOOSE_ACCENTS.join(
            f"[{_SPELLINGS[fold(c)]}]" if fold(c) in _SPELLINGS else re.escape(c) for c in word
        )
        condition &= Q(text__regex=pattern) | Q(open_concept__regex=pattern) | Q(key__regex=pattern)
    return condition
