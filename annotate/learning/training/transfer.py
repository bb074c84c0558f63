"""Taking a model to another project or installation, to give it a warm start."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotate.accounts.models import User
from annotate.corpus.concepts import add_concept
from annotate.corpus.models import Item, Project
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.pacing import in_short_transactions
from annotate.jobs.runs import Run
from annotate.learning.concept_list import ConceptList
from annotate.learning.examples import Text, read_examples
from annotate.learning.models import ModelVersion
from annotate.learning.project_jobs import request_job
from annotate.learning.suggesters.contract import Learner, Model
from annotate.learning.suggesters.registry import trainable_tasks
from annotate.learning.suggestions.current import Predictor, Suggesters
from annotate.learning.training.backing import backing
from annotate.learning.training.comparison import Verdict, compare, sample
from annotate.learning.training.outcomes import Outcome, Saying, describe, in_words, stage
from annotate.learning.versions import archives, store
from annotate.learning.versions.records import add_version
from modelling.progress import Steps

_TRIAL = "A trial.\nIt is read before the model is accepted, because it may not work."
_TRIALS = [Text(_TRIAL, "", typed, paragraphs=((9, len(_TRIAL)),)) for typed in ("", "Trial")]


def export_name(version: ModelVersion) -> str:
    return f"{version.project.slug}-{version.task}-{version.number}.zip"


def export_model(version: ModelVersion) -> File:
    if version.needs_no_labels or not version.file:
        raise Refusal(
            _("Version %(number)d has no trained weights to export.") % {"number": version.number}
        )
    return store.open_archive(version)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except archives.BadArchive as error:
        raise Refusal(
            _("%(name)s is not a model that can be imported: %(cause)s.")
            % {"name": name, "cause": error}
        ) from error


def request_import(project: Project, upload: File, *, use: bool, by: User | None) -> Job:
    """Check what can be checked without loading the model, and leave the rest to a worker."""
    name = Path(upload.name or "").name
    with _naming(name):
        trainable_tasks(project, archives.peek(upload).task)
    upload.seek(0)
    place = f"{store.folder_of(project.pk)}/upload-{uuid.uuid4().hex}.zip"
    try:
        stored = default_storage.save(place, upload)
    except OSError as error:
        raise Refusal(_("The upload could not be saved: %(cause)s.") % {"cause": error}) from error
    return request_job(project, "import_model", by, name=name, upload=stored, use=use)


def import_model(
    run: Run, project: Project, archive: IO[bytes], name: str, *, use: bool
) -> Outcome:
    """Add the model as a version. It is promoted on request, if it is better on dev, or, when dev
    can't tell, if the project has no trained model."""
    run.progress(0, _("Loading the model"))
    with store.scratch() as folder, _naming(name):
        manifest = archives.unpack(archive, folder)
        (task,) = trainable_tasks(project, manifest.task or "?")
        suggesters = Suggesters(project, Steps(run.progress, 0.2, 0.4))
        learner = suggesters.suggester(task, manifest.recipe)
        if not isinstance(learner, Learner):
            raise archives.BadArchive(_("its %(name)s is not valid") % {"name": archives.MANIFEST})
        weights = learner.load(folder / archives.WEIGHTS)
        learner.check_imported(weights)
        known = [[None, topic, concept] for topic, concept, _description in manifest.concepts]
        model = Model(weights, archives.read_seen(folder), known, manifest.encoder)
        notes = _match_concepts(project, manifest) if known and learner.task.names_concept else []
        new = Predictor(learner, model)
        new.predict([text for text in _TRIALS if text.is_asked(learner.task)])
        if manifest.language != project.language:
            notes.append(
                _("It was trained on texts in “%(code)s”.") % {"code": manifest.language[:12]}
            )
        current = suggesters.version(task)
        try:
            if not current.needs_no_labels:
                store.verify(current)
            verdict = _compare(run, suggesters, new)
            wins = use or (verdict.is_better if verdict else current.needs_no_labels)
        except store.DamagedModel:
            verdict, wins = None, True
            notes.append(_("The model that was in use is damaged."))
        run.progress(0.9, _("Saving the model"))
        origin, tried = ModelVersion.Origin.IMPORTED, verdict.tried if verdict else ()
        backed = backing(suggesters.scorings[task], origin, new, tried)
        stored = store.save(learner, model, manifest.recipe, manifest.labels)
    with store.deleted_on_failure(stored["file"]), transaction.atomic():
        run.check()
        version = add_version(
            project,
            task,
            replacing=current if wins else None,
            origin=origin,
            recipe=manifest.recipe,
            labels=manifest.labels,
            notes=notes,
            rival=current,
            **(verdict.as_fields() if verdict else {}),
            **backed,
            **stored,
        )
    opening = (
        gettext_noop("Imported as version %(number)d of the %(task)s model, and promoted.")
        if version.is_current
        else gettext_noop(
            "Imported as version %(number)d of the %(task)s model. The current one stays."
        ),
        {"number": version.number, "task": task},
    )
    reason = (
        describe(verdict, current) if verdict else _("There are too few labels to compare them.")
    )
    state = "promoted" if version.is_current else "kept"
    headline: list[Saying] = [opening, *((note, {}) for note in notes)]
    return Outcome(state, f"{in_words(opening)} {reason}", version.number, notes, headline)


def _match_concepts(project: Project, manifest: archives.Manifest) -> list[str]:
    if not project.concepts.exists():
        in_short_transactions(manifest.concepts, partial(_add_concepts, project))
        return [_("The project had no concepts, so it took the model's.")]
    concepts = ConceptList(project)
    found = sum(bool(concepts.find(topic, name)) for topic, name, _text in manifest.concepts)
    if not found:
        raise Refusal(_("None of the model's concepts is in this project's list."))
    counts = {"found": found, "all": len(manifest.concepts)}
    return [_("This project has %(found)d of the model's %(all)d concepts.") % counts]


def _add_concepts(project: Project, rows: Sequence[tuple[str, str, str]]) -> None:
    for topic, name, description in rows:
        if not project.concepts.filter(topic__name=topic or None, name=name).exists():
            add_concept(project, name, topic=topic, description=description)


def _compare(run: Run, suggesters: Suggesters, new: Predictor) -> Verdict | None:
    task = new.suggester.task.name
    scoring = suggesters.scorings[task]
    labelled = sample(read_examples(suggesters.project, task, [Item.Split.DEV]))
    dev = [e for e in labelled if scoring.is_usable(e) and e.text.mark not in new.model.seen]
    if sum(map(scoring.is_scored, dev)) < scoring.enough_to_compare:
        return None
    step = stage(run.progress, 0.4, 0.9, _("Comparing"))
    return Verdict(scoring, compare(dev, new, suggesters[task], step))
