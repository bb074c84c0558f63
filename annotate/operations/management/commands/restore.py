from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.corpus.models import Project
from annotate.jobs.terminal import progress_bar
from annotate.operations.backups.restoring import restore


class Command(BaseCommand):
    help = "Fill an empty installation, on either database engine, from a backup."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")

    def handle(self, *args: Any, path: Path, **_: Any) -> None:
        with progress_bar("Restoring") as progress:
            restore(Path(path), progress)
        slugs = Project.objects.order_by("slug").values_list("slug", flat=True)
        self.stdout.write(f"Restored the projects: {', '.join(slugs) or 'none'}.")
