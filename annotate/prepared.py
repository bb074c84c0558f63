"""Queries that are built once and run many times.

Building a queryset and compiling it takes several times as long as running it. That adds up on
the path from one item to the next, and nowhere else is it worth this. It leans on Django's
compiler, which is private, so tests/test_prepared.py compares its results with the ORM's.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class _Parameter(Expression):
    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Compiled:
    def __init__(self, rows: Any) -> None:
        self._rows = rows
        self._compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()

    def run(self, values: Sequence[Any]) -> list[Any]:
        bound = [values[p.position] if isinstance(p, _Parameter) else p for p in self._parameters]
        compiler, query = copy(self._compiler), copy(self._rows.query)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        compiler.as_sql = lambda: (self._sql, tuple(bound))
        query.get_compiler = lambda *_, **__: compiler
        rows = SimpleNamespace(**vars(self._rows), db=DEFAULT_DB_ALIAS, query=query)
        return list(self._rows._iterable_class(rows))


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    Positional arguments are ids or strings. `build` gets stand-ins for them, which it may only pass
    to filters. It runs again for each new set of keyword arguments, or of arguments that are None.
    """
    variants: dict[Any, _Compiled] = {}

    @wraps(build)
    def run(*values: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        if any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            return []  # No column holds it, and SQLite can't be asked.
        key = (tuple(value is None for value in values), *shape.items())
        if key not in variants:
            stand_ins: Any = [None if v is None else _Parameter(n) for n, v in enumerate(values)]
            variants[key] = _Compiled(build(*stand_ins, **shape))
        return variants[key].run(values)

    return run
