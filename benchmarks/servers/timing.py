import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol


class Labeller(Protocol):
    def open(self) -> None: ...

    def submit(self) -> None: ...


def say(words: str) -> None:
    print(f"{time.strftime('%X')} {words}", file=sys.stderr, flush=True)


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def warm_up(people: Sequence[Labeller], items: int = 2) -> None:
    for person in people:
        person.open()
        for _ in range(items):
            person.submit()


def time_items(person: Labeller, items: int) -> list[float]:
    return [milliseconds(person.submit) for _ in range(items)]


def items_a_second(people: Sequence[Labeller], seconds: float) -> float:
    """Everyone labels at once, with no pause."""
    started = time.perf_counter()

    def work(person: Labeller) -> int:
        done = 0
        while time.perf_counter() - started < seconds:
            person.submit()
            done += 1
        return done

    with ThreadPoolExecutor(len(people)) as pool:
        return sum(pool.map(work, people)) / (time.perf_counter() - started)
