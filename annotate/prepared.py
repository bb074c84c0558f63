"""Queries that are built once and run many times.

Building a queryset and compiling it takes several times as long as running it. That adds up on
the path from one item to the next, and nowhere else is it worth this. It leans on Django's
compiler, which is private, so tests/test_prepared.py compares its results with the ORM's.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.sql import UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class _Parameter(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement:
    def __init__(self, compiler: Any) -> None:
        sql, parameters = compiler.as_sql()
        # SQLite plans a statement anew on each run if a bound value decides on a partial index.
        quote = connection.schema_editor().quote_value
        is_sqlite = connection.vendor == "sqlite"
        pairs = [(p, is_sqlite and isinstance(p, int | str)) for p in parameters]
        places = [quote(p).replace("%", "%%") if literal else "%s" for p, literal in pairs]
        self._sql = sql.replace("%%", "%%%%") % tuple(places)
        self._parameters = [p for p, literal in pairs if not literal]

    def bound(self, values: Sequence[Any]) -> tuple[str, list[Any]]:
        return self._sql, [
            values[p.position] if isinstance(p, _Parameter) else p for p in self._parameters
        ]


class _Select:
    def __init__(self, rows: Any) -> None:
        self._rows = rows
        self._compiler = compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self._statement = _Statement(compiler)
        self._converters = compiler.get_converters([column[0] for column in compiler.select])

    def run(self, values: Sequence[Any]) -> list[Any]:
        current = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        with current.cursor() as cursor:
            cursor.execute(*self._statement.bound(values))
            found = cursor.fetchall()
        if not found:
            return []
        compiler = _like(
            self._compiler,
            connection=current,
            execute_sql=lambda *_, **__: [found],
            get_converters=lambda _: self._converters,
            has_composite_fields=lambda _: False,
        )
        query = _like(self._rows.query, get_compiler=lambda *_, **__: compiler)
        rows = SimpleNamespace(**vars(self._rows), db=DEFAULT_DB_ALIAS, query=query)
        return list(self._rows._iterable_class(rows))


def _like(original: Any, **changes: Any) -> Any:
    twin = object.__new__(type(original))
    twin.__dict__ = vars(original) | changes
    return twin


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    Positional arguments are ids or strings. `build` gets stand-ins for them, which it may only pass
    to filters. It runs again for each new set of keyword arguments, or of arguments that are None.
    """
    variants: dict[Any, _Select] = {}

    @wraps(build)
    def run(*values: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        if any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            return []  # No column holds it, and SQLite can't be asked.
        key = (tuple(value is None for value in values), *shape.items())
        if key not in variants:
            stand_ins: Any = [None if v is None else _Parameter(n) for n, v in enumerate(values)]
            variants[key] = _Select(build(*stand_ins, **shape))
        return variants[key].run(values)

    return run


def prepared_update(
    build: Callable[Arguments, tuple[QuerySet[Any], dict[str, Any]]],
) -> Callable[Arguments, int]:
    """As `prepared`, for a function that gives rows of one table and their new values.

    The result updates them, and returns how many there were. It takes no None and no keywords.
    """

    @cache
    def statement(count: int) -> _Statement:
        rows, changes = cast(Any, build)(*map(_Parameter, range(count)))
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(changes)
        return _Statement(query.get_compiler(DEFAULT_DB_ALIAS))

    @wraps(build)
    def run(*values: Arguments.args, **_: Arguments.kwargs) -> int:
        with connection.cursor() as cursor:
            cursor.execute(*statement(len(values)).bound(values))
            return int(cursor.rowcount)

    return run


def save(row: Model, *names: str) -> None:
    """As `row.save()`, of the fields named or else of all, for plain values and with no signals."""
    current, is_new = connections[DEFAULT_DB_ALIAS], row.pk is None
    model: Any = type(row)
    sql, fields = _saving(model, is_new, names)
    values = [field.get_db_prep_save(field.pre_save(row, is_new), current) for field in fields]
    with current.cursor() as cursor:
        cursor.execute(sql, values)
        if is_new:
            row.pk = cursor.fetchall()[0][0] if current.vendor == "postgresql" else cursor.lastrowid
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        elif not cursor.rowcount:
            raise model.DoesNotExist


@cache
def _saving(model: Any, is_new: bool, names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta, quote = model._meta, connection.ops.quote_name
    fields = [meta.get_field(name) for name in names] or [
        field for field in meta.concrete_fields if not field.primary_key
    ]
    table, key = quote(meta.db_table), quote(meta.pk.column)
    columns = [quote(field.column) for field in fields]
    if is_new:
        places = ", ".join(["%s"] * len(fields))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})"
        return sql + f" RETURNING {key}" * (connection.vendor == "postgresql"), fields
    changes = ", ".join(f"{column} = %s" for column in columns)
    return f"UPDATE {table} SET {changes} WHERE {key} = %s", [*fields, meta.pk]
