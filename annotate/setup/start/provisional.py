"""A provisional project's life: begun with a draft import, established once that is published."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Import, Project, Role
from annotate.corpus.projects import (
    UNDER_WAY,
    create_project,
    free_slug,
    provisional_slug,
    unsaved_project,
)
from annotate.errors import Refusal
from annotate.exchange.imports import service, uploads
from annotate.exchange.imports.options import ImportOptions
from annotate.exchange.imports.uploaded_files import can_run, is_small
from annotate.jobs.runs import out_of_memory
from annotate.jobs.services import enqueue
from annotate.learning.codebook.proposing import request_proposals
from annotate.learning.codebook.scope import answer_counts
from annotate.setup.removal.deletion import request_deletion
from annotate.setup.start.guessing import guess, name_for
from annotate.setup.workflows import first_order

State = Import.State
JOB = "look_at_files"
KEPT_FOR = timedelta(days=1)


def starts_of(person: User) -> QuerySet[Import]:
    """Their own imports into projects that they manage."""
    return Import.objects.filter(
        made_by=person,
        project__memberships__person=person,
        project__memberships__role=Role.MANAGER,
        project__memberships__is_active=True,
    ).select_related("project", "job")


def begin(files: Sequence[File], person: User) -> Import:
    """Small files are looked at and previewed now, and larger ones by a worker."""
    uploads.check_uploads(files)
    with transaction.atomic():
        slug, language = provisional_slug(), translation.get_language() or "en"
        kind, name = Project.Kind.ARGUMENTS, _("New project")
        project = create_project(slug, kind, name=name, language=language, manager=person)
        project.is_provisional = True
        project.save(update_fields=["is_provisional"])
    try:
        source = service.upload(project, files, ImportOptions(as_proposed=True), by=person)
        if is_small(source):
            propose(source)
        else:
            with transaction.atomic():
                source.job = enqueue(JOB, {"import_id": source.pk}, project_id=project.pk)
                source.save(update_fields=["job"])
    except Exception:
        discard(project)
        raise
    return source


def propose(source: Import) -> None:
    """Make the project what its files call for, and preview them."""
    project = source.project
    with translation.override(source.options["language"]):
        try:
            with uploads.local_copies(source) as (paths, options):
                found = guess(paths, usual_language=project.language)
        except MemoryError:
            raise Refusal(out_of_memory()) from None
        with transaction.atomic():
            _reshape(
                source,
                project.slug,
                name=name_for([path.name for path in paths]) or str(Project.Kind(found.kind).label),
                kind=found.kind,
                language=found.language or project.language,
                scheme=found.scheme,
                several_concepts=found.several_concepts,
            )
        service.request_preview(source, replace(options, columns=found.columns))


def revise(source: Import, choices: dict[str, Any], options: ImportOptions) -> None:
    """Preview again. `choices` are `create_project`'s."""
    options = _fitted(options, source.project, choices)
    with transaction.atomic():
        _reshape(source, provisional_slug(), **choices)
        options.check(source.project)
    service.request_preview(source, options)


@transaction.atomic
def confirm(source: Import, choices: dict[str, Any], options: ImportOptions) -> None:
    """The project stays provisional until the import is published, since that may yet fail."""
    options = _fitted(options, source.project, choices)
    _reshape(source, free_slug(choices["name"], owner=source.project), **choices)
    service.start_import(source, options)


def _fitted(options: ImportOptions, project: Project, choices: dict[str, Any]) -> ImportOptions:
    """Without what the project, as now chosen, has no use for."""
    if choices["kind"] != project.kind:
        kept = ("encoding", "separator", "sheet", "header_line")
        kept_private = ("mask", "drop_columns", "phone_country")
        values = {name: getattr(options, name) for name in (*kept, *kept_private)}
        return ImportOptions(as_proposed=True, **values)
    if choices["several_concepts"]:
        return options

    def single(columns: dict[str, str]) -> dict[str, str]:
        return {role: name for role, name in columns.items() if role != "concept_set"}

    by_file = {file: single(columns) for file, columns in options.file_columns.items()}
    return replace(options, columns=single(options.columns), file_columns=by_file)


def _reshape(source: Import, slug: str, **choices: Any) -> None:
    """Inside a transaction. Every setting becomes that of a new project with these choices."""
    row = Import.objects.select_for_update(no_key=True).filter(pk=source.pk).first()
    if not (row and can_run(row) and row.project.is_provisional):
        raise Refusal(_("This import has run already, or its files are gone."))
    project = unsaved_project(slug, **choices)
    project.pk, project.code_key = row.project.pk, row.project.code_key
    project.is_provisional, project.created_at = True, timezone.now()
    project.queue_order = first_order(project.kind)
    project.save(force_update=True)
    source.project = project


def establish(project: Project) -> None:
    """In the transaction that publishes its first import."""
    Project.objects.filter(pk=project.pk).update(is_provisional=False)
    project.is_provisional = False
    if project.has_essays or project.concepts.active().exists():
        return
    if topics := list(answer_counts(project)):
        source = project.imports.filter(state=State.PUBLISHED).first()
        request_proposals(project, topics, by=source.made_by if source else None)


@transaction.atomic
def discard(project: Project) -> None:
    """With its uploads and its preview."""
    states = project.imports.select_for_update(no_key=True).values_list("state", flat=True)
    if set(states).intersection(UNDER_WAY):
        raise Refusal(_("The files are being imported, so it is too late to discard them."))
    request_deletion(project, project.slug, by=None)


def delete_abandoned() -> None:
    left = Project.objects.filter(is_provisional=True, created_at__lt=timezone.now() - KEPT_FOR)
    for project in left:
        with suppress(Refusal):
            discard(project)
