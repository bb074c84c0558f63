"""Run a function in a process that has loaded, encoded and allocated nothing."""

import multiprocessing
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def in_new_process(function: Callable[..., _Result], *arguments: Any) -> _Result:
    # A child starts with its parent's peak memory, so it comes from a small server process.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([])
    with processes.Pool(1) as pool:
        return pool.apply(function, arguments)
