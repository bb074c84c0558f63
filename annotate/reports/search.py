"""Finding items by their words and by the columns that their import kept."""

import re
from collections import defaultdict
from typing import Any

from django.db.models import F, Func, Q, TextField, Value

from annotate.corpus.models import Import, Item, Project
from annotate.corpus.names import fold

_ROWS_SAMPLED = 200
_IMPORTS_SAMPLED = 20


def _spellings() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(0x530))):
        found[fold(letter)] += letter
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


class KeptColumn(Func):
    """A kept column's text. Django's key lookups would read a heading like 2016 as an index."""

    output_field = TextField()
    template = "(%(expressions)s)"
    arg_joiner = " ->> "

    def __init__(self, heading: str) -> None:
        super().__init__(F("extra"), Value(heading))

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s::text)")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "(SELECT kept.value FROM json_each(%(expressions)s)"
        return self.as_sql(
            compiler, connection, template=template, arg_joiner=") kept WHERE kept.key = "
        )


def kept_columns(project: Project) -> list[str]:
    """The headings seen in the first rows of the latest imports, to offer in the filter."""
    imports = project.imports.filter(state=Import.State.PUBLISHED).order_by("-pk")
    headings: set[str] = set()
    for source in imports.values_list("pk", flat=True)[:_IMPORTS_SAMPLED]:
        extras = Item.objects.filter(source=source).values_list("extra", flat=True)
        headings.update(heading for extra in extras[:_ROWS_SAMPLED] for heading in extra)
    return sorted(headings)
