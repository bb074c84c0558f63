import shutil
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.corpus.projects import project_named
from annotate.errors import Refusal
from annotate.learning import store, transfer
from annotate.learning.engines import trainable_tasks


class Command(BaseCommand):
    help = "Write a trained model to a zip file, which import_model loads in another project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("--task", default="", help="needed if several tasks have a model")
        parser.add_argument("--number", type=int, help="the version (default: the current one)")
        parser.add_argument("--out", type=Path, metavar="PATH", help="default: SLUG-TASK-N.zip")

    def handle(
        self, *args: Any, slug: str, task: str, number: int | None, out: Path | None, **_: Any
    ) -> None:
        project = project_named(slug)
        trained = project.model_versions.filter(
            task__in=trainable_tasks(project, task), number__gt=0
        )
        found = trained.filter(is_current=True) if number is None else trained.filter(number=number)
        if not found:
            wanted = "trained model in use" if number is None else f"trained version {number}"
            raise Refusal(f"The project “{slug}” has no {wanted}. `retrain` makes one.")
        if len(found) > 1:
            tasks = ", ".join(sorted(version.task for version in found))
            raise Refusal(f"Several tasks have a model. Choose with --task: {tasks}.")
        out = out or Path()
        if out.is_dir():
            out /= transfer.export_name(found[0])
        with store.scratch() as folder:
            with (folder / "model.zip").open("wb") as checked:
                transfer.export_model(found[0], checked)
            shutil.copyfile(folder / "model.zip", out)
        self.stdout.write(str(out))
