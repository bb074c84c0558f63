"""Which kept columns can divide the results into groups."""

from annotate.corpus.models import Item, Project
from annotate.estimates.results import MOST_GROUPS
from annotate.exchange.kept_columns import kept_columns

# With fewer values, it may be chance that no two are the same.
_TELLING_VALUES = 20


def grouping_columns(project: Project) -> list[str]:
    """Without those that tell one respondent or answer from another, such as ids and times."""
    if not (names := kept_columns(project)):
        return []
    rows = list(Item.objects.of(project).glimpse().values_list("pk", "respondent", "extra"))

    def identifies(name: str) -> bool:
        given = {
            (respondent or pk, str(own[name])) for pk, respondent, own in rows if own.get(name)
        }
        values = len({value for _who, value in given})
        is_respondent = bool(given) and all(who == value for who, value in given)
        return is_respondent or values > MOST_GROUPS or values == len(given) >= _TELLING_VALUES

    return [name for name in names if not identifies(name)]
