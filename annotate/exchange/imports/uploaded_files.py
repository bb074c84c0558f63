"""Importing uploads: kept as a draft, previewed, then run by a worker."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import translation

from annotate.accounts.models import User
from annotate.corpus.models import Import, Project
from annotate.errors import Refusal
from annotate.exchange.concept_lists import add_concept_list
from annotate.exchange.imports import turns, uploads
from annotate.exchange.imports.leftovers import clear
from annotate.exchange.imports.options import ImportOptions
from annotate.exchange.imports.plan import Plan
from annotate.exchange.imports.staging import carry_out
from annotate.exchange.imports.summary import Summary, preview_of
from annotate.exchange.imports.surveys import plan_as_proposed
from annotate.exchange.imports.uploaded_lists import read_list
from annotate.jobs.models import Job
from annotate.jobs.runs import OnProgress, Run, out_of_memory
from annotate.jobs.services import enqueue
from annotate.wording import _

State = Import.State
# Uploads up to this size are previewed within the request, and larger ones by a worker.
PREVIEW_AT_ONCE_BYTES = 200_000


def upload(
    project: Project,
    files: Sequence[File],
    options: ImportOptions | None = None,
    *,
    splits: File | None = None,
    by: User | None = None,
) -> Import:
    """Keep the files as a draft, to be previewed with `request_preview` or started."""
    options = options or ImportOptions()
    options.check(project)
    uploads.check_uploads(files)
    if splits is not None:
        uploads.check_uploads([splits])
    stored = [uploads.store(project.pk, file, uploads.DATA) for file in files]
    name = turns.name_of([str(file["name"]) for file in stored])
    if splits is not None:
        stored.append(uploads.store(project.pk, splits, uploads.SPLITS))
    return Import.objects.create(
        project=project, name=name, files=stored, options=_kept(options), made_by=by
    )


def upload_concept_list(project: Project, file: File, by: User | None = None) -> Import:
    """Keep it as a draft, to be previewed with `request_preview` and added with `add_list`."""
    if project.has_essays:
        raise Refusal(_("Only a project of arguments has concepts."))
    source = upload(project, [file], by=by)
    source.options["is_concept_list"] = True
    source.save(update_fields=["options"])
    return source


def add_list(source: Import, options: ImportOptions) -> int | None:
    """Add a draft's concepts and return how many are new, or else preview its faults."""
    with transaction.atomic():
        _reopen(source, options, State.DRAFT)
    listed, preview = read_list(source)
    if not listed:
        _keep_preview(source, preview)
        return None
    added = add_concept_list(source.project, listed)
    discard_draft(source)
    return added


def _kept(options: ImportOptions) -> dict[str, Any]:
    return {"choices": asdict(replace(options, splits="")), "language": translation.get_language()}


def can_run(source: Import) -> bool:
    has_files = uploads.stored_path(source, uploads.DATA) is not None
    return has_files and source.state in (State.DRAFT, State.FAILED)


def _reopen(source: Import, options: ImportOptions | None, state: str) -> None:
    """Inside a transaction, take a draft or a failed import to `state`, with new options."""
    row = Import.objects.select_for_update(no_key=True).get(pk=source.pk)
    if not can_run(row):
        raise Refusal(_("This import has run already, or its files are gone."))
    if options is not None:
        if not uploads.is_concept_list(source):  # Its columns have other roles.
            options.check(source.project)
        row.options |= _kept(options)
    # One that failed midway stays failed until its staged items have been cleared away.
    row.state = State.FAILED if state == State.DRAFT and "made" in row.report else state
    row.report = {key: value for key, value in row.report.items() if key == "made"}
    row.save(update_fields=["options", "state", "report"])
    source.refresh_from_db()


def is_small(source: Import) -> bool:
    return sum(file["size"] for file in source.files) <= PREVIEW_AT_ONCE_BYTES


def request_preview(source: Import, options: ImportOptions | None = None) -> None:
    """Fill the draft's report with what importing it would do: now if it is small, else soon."""
    at_once = is_small(source)
    with transaction.atomic():
        _reopen(source, options, State.DRAFT)
        source.job = None
        if not at_once:
            arguments = {"import_id": source.pk}
            key = f"preview:{source.pk}"
            source.job = enqueue("preview_import", arguments, project_id=source.project_id, key=key)
        source.save(update_fields=["job"])
    if at_once:
        try:
            run_preview(source, turns.silent)
        except MemoryError:  # A small zip may hold a great deal.
            raise Refusal(out_of_memory()) from None
        source.refresh_from_db()


def _plan_of(source: Import, progress: OnProgress, *, warns: bool = False) -> Plan:
    with uploads.local_copies(source) as (paths, options):
        plan = plan_as_proposed(
            options, lambda o: Plan(source.project, o, warns=warns).read(paths, progress)
        )
    uploads.keep_faults(source, [fault.located for fault in plan.faults.every()])
    return plan


def run_preview(source: Import, progress: OnProgress) -> None:
    taken = None
    with translation.override(source.options["language"]):
        if uploads.is_concept_list(source):
            _listed, preview = read_list(source)
        else:
            plan = _plan_of(source, lambda share, words: progress(2 * share, words), warns=True)
            preview, taken = preview_of(plan), plan.options
    _keep_preview(source, preview, taken)


def _keep_preview(source: Import, preview: Summary, taken: ImportOptions | None = None) -> None:
    """`taken` are the options with what was proposed, which from now on are the draft's."""
    with transaction.atomic():
        for row in Import.objects.select_for_update(no_key=True).filter(pk=source.pk):
            if can_run(row) and row.options == source.options:
                row.report = {**row.report, **preview}
                if taken:
                    row.options["choices"] = _kept(taken)["choices"]
                row.save(update_fields=["report", "options"])
    uploads.forget_if_erased(source)


@transaction.atomic
def start_import(source: Import, options: ImportOptions | None = None) -> Job:
    """Hand a draft to the workers. Its state ends as published or failed, with a report."""
    if uploads.is_concept_list(source):
        raise Refusal(_("This is a concept list. Add its concepts on its page."))
    _reopen(source, options, State.STAGING)
    source.job = turns.enqueue_imports(source.project_id, source.made_by)
    source.save(update_fields=["job"])
    return source.job


def run_waiting_imports(run: Run, project: Project) -> list[int]:
    """Run the imports that were given to this job, and return their ids."""
    turns.end_unfinished(run, project)
    waiting = list(project.imports.filter(job=run.job, state=State.STAGING).order_by("pk"))
    refusals = []
    for source in waiting:
        try:
            with translation.override(source.options["language"]):
                _run_uploaded(run, source)
        except Refusal as refusal:
            refusals.append(str(refusal))
            source.refresh_from_db()
            source.state, source.report["error"] = State.FAILED, str(refusal)
            source.save(update_fields=["state", "report"])
            uploads.forget_if_erased(source)
    if refusals:
        raise Refusal("\n".join(refusals))
    return [source.pk for source in waiting]


def _run_uploaded(run: Run, source: Import) -> None:
    clear(source, lambda share: run.check())  # An earlier attempt may have been killed.
    plan = _plan_of(source, run.progress)
    if plan.is_blocked:
        Import.objects.filter(pk=source.pk).update(report=preview_of(plan))
    carry_out(turns.checked(plan), source, run)


def discard_draft(source: Import) -> None:
    """Delete an upload that was never imported."""
    with transaction.atomic():
        _reopen(source, None, State.DRAFT)
        files = Import(files=source.files)
        if source.state == State.DRAFT:
            Import.objects.filter(pk=source.pk).delete()
        else:
            Import.objects.filter(pk=source.pk).update(files=[])
    uploads.forget_files(files)
