import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.corpus.projects import project_named
from annotate.exchange.importing import ImportOptions
from annotate.exchange.management.arguments import add_reading_options, reading_options
from annotate.jobs.terminal import progress_bar
from annotate.learning.engines import ENGINES, Scores
from annotate.learning.predicting import evaluate, read_records


class Command(BaseCommand):
    help = "Score the current models on the test split, or on the labelled files given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="labelled files")
        parser.add_argument("--task", default="", help="default: every task that has labels")
        parser.add_argument("--json", action="store_true", help="print every measure, as JSON")
        add_reading_options(parser)

    def handle(self, *args: Any, slug: str, paths: list[Path], task: str, **given: Any) -> None:
        project = project_named(slug)
        options = ImportOptions(**reading_options(given))
        records = read_records(project, paths, options) if paths else None
        with progress_bar("Scoring") as progress:
            results = evaluate(project, records, progress, task)
        if given["json"]:
            self.stdout.write(json.dumps(results, indent=2))
        else:
            for name, scores in results.items():
                self.stdout.write(_summary(name, scores))


def _summary(task: str, scores: Scores) -> str:
    figures = ", ".join(
        f"{title} {'undefined' if scores[key] is None else format(scores[key], '.1%')}"
        for key, title in ENGINES[task].measures.items()
    )
    line = f"{task}, version {scores['version']}, {scores['items']} items: {figures}."
    left_out = scores.get("placeholders")
    return f"{line} Placeholders left out: {left_out}." if left_out else line
