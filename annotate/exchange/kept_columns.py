"""The columns of imported files that had no role, which items keep in `extra`."""

from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from annotate.corpus.models import Import, Item, Project


def kept_columns(project: Project) -> list[str]:
    """The names in the items' `extra`, in the order in which files brought them."""
    names: dict[str, None] = {}
    published = Import.objects.filter(project=project, state=Import.State.PUBLISHED)
    for pk, columns in published.order_by("pk").values_list("pk", "report__columns"):
        if columns is None:  # These items were not made from a file.
            extras = (
                Item.objects.filter(source=pk).exclude(extra={}).values_list("extra", flat=True)
            )
            columns = [name for extra in extras.iterator() for name in sorted(extra)]
        names.update(dict.fromkeys(columns))
    return list(names)


def with_value(items: QuerySet[Item], name: str, value: str) -> QuerySet[Item]:
    """Compares as text. Django's key lookup takes a column called "2024" for an array index."""
    if connection.vendor == "postgresql":
        return items.filter(extra__contains={name: value})
    table = Item._meta.db_table
    sql = f"EXISTS (SELECT 1 FROM json_each({table}.extra) AS c WHERE c.key = %s AND c.value = %s)"
    return items.filter(RawSQL(sql, (name, value), BooleanField()))
