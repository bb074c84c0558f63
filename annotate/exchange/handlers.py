from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Import, Item, Project
from annotate.corpus.signals import item_erased, passage_masked, project_deleting
from annotate.exchange.imports import local_files, turns, undo, uploaded_files, uploads
from annotate.exchange.imports.leftovers import mark_abandoned, with_leftovers
from annotate.exchange.imports.summary import Summary
from annotate.exchange.models import ImportedRow
from annotate.jobs.models import Job
from annotate.jobs.registry import chore, handler, subject
from annotate.jobs.runs import Run
from annotate.labels.policy import settle_each
from annotate.labels.renaming import rename_in
from annotate.labels.signals import names_moving

KEEP_UPLOADS = timedelta(days=7)


@handler("import", _("Importing"))
@handler("clear_imports", _("Tidying up after an import"), can_cancel=False)
def import_uploads(run: Run, project_id: int) -> dict[str, list[int]]:
    project = Project.objects.filter(pk=project_id).first()
    return {"imports": uploaded_files.run_waiting_imports(run, project) if project else []}


@handler("import_files", _("Importing"))
def import_files(run: Run, project_id: int, paths: list[str], choices: dict[str, Any]) -> Summary:
    return local_files.run_import_of_files(run, Project.objects.get(pk=project_id), paths, choices)


@handler("preview_import", _("Reading the files"))
def preview_import(run: Run, import_id: int) -> None:
    for source in Import.objects.filter(pk=import_id):
        if uploaded_files.can_run(source):
            uploaded_files.run_preview(source, run.progress)


@handler("undo_import", _("Undoing an import"), can_cancel=False)
def undo_import(run: Run, import_id: int, discard_work: bool, wait: bool) -> None:
    source = Import.objects.get(pk=import_id)
    undo.run_undo(run, source, discard_work=discard_work, wait=wait)


@handler("undo_import_later", _("Undoing an import"), can_cancel=False)
def undo_import_later(run: Run, import_id: int, discard_work: bool) -> None:
    for source in Import.objects.filter(pk=import_id, state=Import.State.PUBLISHED):
        arguments = {"import_id": import_id, "discard_work": discard_work, "wait": True}
        turns.in_turn(source.project, "undo_import", arguments, run.progress)


@subject("import", "import_files", "preview_import", "undo_import_later")
def files_of_job(job: Job) -> str:
    imports = Import.objects.filter(project_id=job.project_id or 0, job=job).order_by("pk")
    given = [Path(unquote(path)).name for path in job.arguments.get("paths", [])]
    return Truncator(", ".join(given or imports.values_list("name", flat=True))).chars(80)


# Nothing asks for this any more, but one may be waiting from before an upgrade.
@handler("settle_items", _("Deriving final labels"))
def settle_items(run: Run, project_id: int, item_ids: list[int]) -> None:
    for project in Project.objects.filter(pk=project_id):
        present = set(Item.objects.of(project).values_list("pk", flat=True))
        settle_each(project, sorted(present.intersection(item_ids)), progress=run.progress)


@chore(every_seconds=60)
def clear_unfinished_imports() -> None:
    imports = Import.objects.all()
    mark_abandoned(imports)
    for unfinished in (with_leftovers(imports), imports.filter(state=Import.State.APPLYING)):
        for project_id in set(unfinished.values_list("project", flat=True)):
            turns.enqueue_imports(project_id, kind="clear_imports")
    old = Import.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS).exclude(files=[])
    for source in old.exclude(state=Import.State.STAGING):
        if uploaded_files.can_run(source):
            uploaded_files.discard_draft(source)
        else:
            uploads.forget_files(source)


@receiver(project_deleting)
def forget_uploads(project: Project, **signal: Any) -> None:
    files = [file for source in project.imports.all() for file in source.files]
    transaction.on_commit(lambda: uploads.forget_files(Import(files=files)))


@receiver(names_moving)
def follow_names(project: Project, item_ids: list[int], **signal: Any) -> None:
    rename_in(project, ImportedRow.objects.filter(item__in=item_ids), "answer")


@receiver(item_erased)
def forget_item(project: Project, item: Item, **signal: Any) -> None:
    ImportedRow.objects.filter(item=item).update(
        task="", answer={}, extra={}, is_gold=False, makes_gold=False, is_pending=False
    )
    forget_quotations(project)


@receiver(passage_masked)
def forget_quotations(project: Project, **signal: Any) -> None:
    uploads.forget_quotations(project.imports.all())
    jobs = Job.objects.filter(project_id=project.pk, kind__in=["import", "import_files"])
    jobs.update(result=None, error="")
