from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.learning.terminal import projects_named, suggest_now


class Command(BaseCommand):
    help = "Make the missing and outdated suggestions now, as a worker would."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", nargs="?", help="the project (default: every project)")

    def handle(self, *args: Any, slug: str | None, **_: Any) -> None:
        for project in projects_named(slug):
            self.stdout.write(suggest_now(project))
