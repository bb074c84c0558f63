"""Progress through the steps of a job, as one share from 0 to 1."""

from collections.abc import Callable

Progress = Callable[[float, str], None]


def silent(share: float, message: str = "") -> None:
    pass


def between(progress: Progress, start: float, end: float, step: str = "") -> Progress:
    """The progress of one step. `step` goes before the messages of what runs inside it."""

    def report(share: float, message: str = "") -> None:
        progress(start + share * (end - start), ": ".join(filter(None, (step, message))))

    return report
