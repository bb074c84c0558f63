from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.utils import timezone

from annotate.jobs.terminal import progress_bar
from annotate.operations.backups.saving import back_up


class Command(BaseCommand):
    help = "Save the database, models and uploads to one file. People may go on working."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path(),
            help="a new file, or a folder for one named by the time (default: this folder)",
        )

    def handle(self, *args: Any, path: Path | str, **_: Any) -> None:
        path = Path(path)
        if path.is_dir():
            path /= f"arguendo-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        with progress_bar("Backing up") as progress:
            back_up(path, progress)
        self.stdout.write(str(path))
