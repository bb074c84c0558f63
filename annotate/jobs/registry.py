"""Each app's `handlers` module registers its jobs and chores here.

The web process imports those modules too, so they import torch only inside functions.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.utils.functional import Promise

from annotate.jobs.queues import Queue

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Handler:
    function: Callable[..., Any]
    title: str | Promise
    queue: str
    can_cancel: bool = True


HANDLERS: dict[str, Handler] = {}
SUBJECTS: dict[str, Callable[[Any], str]] = {}
CHORES: dict[str, tuple[float, Callable[[], Any]]] = {}
UNHURRIED: list[Callable[[], Iterable[int]]] = []


def handler(
    kind: str, title: str | Promise, *, queue: str = Queue.GENERAL, can_cancel: bool = True
) -> Callable[[Function], Function]:
    """Register `function(run, **arguments)`, which returns JSON and is safe to run twice.

    A job that would leave a change half made must not be one that people `can_cancel`.
    """

    def register(function: Function) -> Function:
        HANDLERS[kind] = Handler(function, title, queue, can_cancel)
        return function

    return register


def subject(*kinds: str) -> Callable[[Function], Function]:
    """Register `function(job)`, which says what such a job works on. It follows the job's title."""

    def register(function: Function) -> Function:
        SUBJECTS.update(dict.fromkeys(kinds, function))
        return function

    return register


def chore(*, every_seconds: float) -> Callable[[Function], Function]:
    """Register a quick function that workers call now and then. It enqueues anything slow."""

    def register(function: Function) -> Function:
        CHORES[f"{function.__module__}.{function.__name__}"] = (every_seconds, function)
        return function

    return register


def unhurried(function: Function) -> Function:
    """Register `function()`, the ids of projects whose jobs let the others' go first."""
    UNHURRIED.append(function)
    return function
