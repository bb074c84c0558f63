"""The records that `predict` gives, as cells to read and as a table to download."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotate.corpus.models import Project
from annotate.downloads import Row
from annotate.formats.layouts import joined
from annotate.labels.tasks import Task
from annotate.learning.suggestions.predictions import ranking_key
from annotate.quality.answers import tasks_in_use
from annotate.scheme.presets import QUESTIONS

Predicted = dict[str, Any]
_RUNNERS_UP = 2


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    score: float | None = None
    # Those of the text that led to it.
    words: Sequence[str] = ()


@dataclass(frozen=True)
class Cell:
    """One task's answer to one argument."""

    chosen: list[Choice]
    runners_up: list[Choice]
    remark: str = ""
    # Whether the project's labels back the scores.
    calibrated: bool = False


def tasks_shown(project: Project) -> list[Task]:
    """An argument has a concept or an open concept, never both, so the two share a column."""
    tasks = tasks_in_use(project)
    naming = [task for task in tasks if task.names_concept]
    return [task for task in tasks if task not in naming[1:]]


def cell_of(task: Task, record: Predicted) -> Cell:
    is_preset = task.question in QUESTIONS[task.kind]
    answer = (record if is_preset else record.get("answers", {})).get(task.name)
    if not task.is_categorical:
        words = task.describe(answer, {}) if answer else ""
        return Cell([Choice(words, words)] if words else [], [])
    titles, remark = {} if task.names_concept else task.category_titles(), ""
    if task.names_concept:
        answer = record["concept"]
        remark = _remark_on_concept(record)
    names = record.get("concept_set") if task.names_concept else None
    names = names or ([answer] if answer else [])
    ranked = {each["name"]: each for each in record.get(ranking_key(task), [])}

    def choice(name: str) -> Choice:
        found = ranked.get(name, {})
        return Choice(name, titles.get(name, name), found.get("score"), found.get("words", ()))

    others = [name for name in ranked if name not in names][:_RUNNERS_UP]
    calibrated = _is_calibrated(record, ranking_key(task))
    return Cell([*map(choice, names)], [*map(choice, others)], remark, calibrated)


def _is_calibrated(record: Predicted, key: str) -> bool:
    return key in record.get("calibrated_scores", ())  # An older job's records do not say.


def _remark_on_concept(record: Predicted) -> str:
    if record["resolution"] == "new":
        return _("A new concept")
    is_none = record["resolution"] == "unclassifiable" or record.get("concept_set") == []
    return _("No concept fits") if is_none else ""


def table_of(project: Project, records: Sequence[Predicted]) -> Iterator[Row]:
    """No heading is one that an import would take for labels."""
    return _components(records) if project.has_essays else _arguments(project, records)


def _arguments(project: Project, records: Sequence[Predicted]) -> Iterator[Row]:
    tasks, own = tasks_shown(project), ("id", "topic", "text", "open_concept")
    headings = (f"{task.name} (model{part})" for task in tasks for part in ("", "'s score"))
    yield [*own, *headings, "calibrated scores"]
    for record in records:
        row = [record[key] or "" for key in own]
        for task in tasks:
            chosen = cell_of(task, record).chosen
            names = [each.name for each in chosen]
            scores = [f"{each.score:.3f}" for each in chosen if each.score is not None]
            row += [joined(names) if task.takes_several else "".join(names), "|".join(scores)]
        backed = (task.name for task in tasks if _is_calibrated(record, ranking_key(task)))
        yield [*row, "|".join(backed)]


def _components(essays: Sequence[Predicted]) -> Iterator[Row]:
    """A row for each component, and an empty one for an essay that has none."""
    headings = ["component", "start", "end", "words", "type", "stance", "attributes", "links"]
    yield ["essay", "title", *headings, "model's score", "calibrated"]
    for essay in essays:
        which = [essay["id"], essay["title"]]
        if not essay["spans"]:
            yield [*which, *[""] * (len(headings) + 2)]
        for span in essay["spans"]:
            links = [each for each in essay["relations"] if each["source"] == span["id"]]
            yield [
                *(*which, span["id"], span["start"], span["end"]),
                essay["text"][span["start"] : span["end"]],
                *(span["label"], span.get("stance") or ""),
                "|".join(f"{name}={value}" for name, value in span.get("attributes", {}).items()),
                "|".join(f"{link['label']} {link['target']}" for link in links),
                f"{span['score']:.3f}" if span.get("score") is not None else "",
                "yes" if _is_calibrated(essay, "spans") else "no",
            ]
