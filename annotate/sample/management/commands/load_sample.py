from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.learning.terminal import suggest_now
from annotate.sample.loading import SAMPLES, load


class Command(BaseCommand):
    help = "Make two small projects of model-written, model-labelled texts, to try Arguendo on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--first-start",
            action="store_true",
            help="do nothing if the sample was ever loaded here, even if it was deleted since",
        )

    def handle(self, *args: Any, first_start: bool, **_: Any) -> None:
        for sample in SAMPLES:
            if project := load(sample, only_once=first_start):
                suggest_now(project)
                self.stdout.write(f"Loaded {sample.slug}: model-written and model-labelled.")
            elif not first_start:
                self.stdout.write(f"There is already a project called {sample.slug}.")
