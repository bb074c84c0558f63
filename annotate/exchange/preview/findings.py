"""An import's state, faults and notes, each with links to the controls that mend it."""

from typing import Any

from annotate.corpus.models import Import
from annotate.exchange.imports import uploads
from annotate.exchange.imports.summary import Summary, remedies_in
from annotate.exchange.preview.form import PreviewForm
from annotate.exchange.preview.part import Control


def is_busy(source: Import) -> bool:
    job = source.job
    if source.state == Import.State.APPLYING:
        return True
    return bool(
        job and job.is_active and (job.kind == "undo_import_later" or not source.published_at)
    )


def shown_of(source: Import, form: PreviewForm | None) -> dict[str, Any]:
    """The context of `exchange/faults.html` and of the parts' templates."""
    return {
        "source": source,
        "report": source.report,
        "form": form,
        "faults": with_controls(source.report, "faults", form),
        "notes": with_controls(source.report, "notes", form),
        "is_concept_list": uploads.is_concept_list(source),
        "is_busy": is_busy(source),
        "has_faults_file": uploads.stored_path(source, uploads.FAULTS),
    }


def with_controls(
    report: Summary, part: str, form: PreviewForm | None
) -> list[tuple[str, list[Control]]]:
    """`part` is "faults" or "notes". An import that has run has no form, and so no controls."""
    found = []
    for words in report.get(part, ()):
        controls = [form.control_for(r, words) for r in remedies_in(report, words)] if form else []
        found.append((words, list(dict.fromkeys(filter(None, controls)))))
    return found
