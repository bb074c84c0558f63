"""Suggestions for texts that need not be in the project. Nothing is stored."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.exchange.conversion import with_answers
from annotate.formats.records import Record
from annotate.formats.writer import as_json
from annotate.jobs.models import Job
from annotate.labels.tasks import Task
from annotate.labels.tasks.structure import StructureTask
from annotate.learning.models import ModelVersion
from annotate.learning.new_texts import records_from, texts_of
from annotate.learning.project_jobs import request_job
from annotate.learning.suggesters.contract import Proposal
from annotate.learning.suggesters.registry import suggested_tasks
from annotate.learning.suggestions.current import Suggesters
from annotate.learning.suggestions.effort import is_withdrawn
from annotate.scheme.presets import QUESTIONS
from annotate.wording import UNSTORABLE
from modelling.progress import Progress, Steps

MOST_RECORDS_A_REQUEST = 100
_FIELDS = ("id", "text", "title", "topic", "open_concept")
_RECORDS_AT_ONCE = {"essays": 16, "arguments": 5000}


def predict(
    project: Project,
    records: Sequence[Record],
    progress: Progress,
    task: str = "",
    *,
    explain: bool = False,
    downloads: bool = True,
) -> Iterator[dict[str, Any]]:
    """Each record as in an export, with the best suggestion of each task filled in."""
    texts = texts_of(project, records)
    loading = Steps(progress, 0, 0)
    suggesters = Suggesters(project, loading, stores=False, downloads=downloads, texts=texts)
    tasks = [suggesters.tasks[name] for name in suggested_tasks(project, task)]
    tasks = [each for each in tasks if not is_withdrawn(suggesters, each.name)]
    names = dict(project.concepts.values_list("pk", "name"))
    categorical = [each for each in suggesters.tasks.values() if each.is_categorical]
    unranked: dict[str, Any] = {ranking_key(each): [] for each in categorical}
    step = _RECORDS_AT_ONCE[project.kind]
    for start in range(0, len(records), step):
        progress(start / len(records), "")
        found: dict[int, dict[str, Proposal]] = {n: {} for n in range(len(texts))[start:][:step]}
        for each in tasks:
            asked = [place for place in found if texts[place].is_asked(each)]
            if asked and suggesters.scorings[each.name].can_suggest():
                made = suggesters[each.name].propose([texts[n] for n in asked], explain=explain)
                for place, proposal in zip(asked, made, strict=True):
                    found[place] |= {each.name: proposal} if proposal else {}
        for place, proposals in found.items():
            answers = {name: proposal.answer for name, proposal in proposals.items()}
            record = with_answers(records[place], answers, suggesters.tasks, names)
            row = {**as_json(record), "labelled": [], **unranked}
            if project.several_concepts:
                row.setdefault("concept_set", None)
            for name, proposal in proposals.items():
                row |= _scores(suggesters.tasks[name], proposal, names, explain)
            yield row | _calibration(suggesters, proposals, {task} if task else {*project.tasks})


def _calibration(
    suggesters: Suggesters, proposals: Mapping[str, Proposal], asked: set[str]
) -> dict[str, Any]:
    """`calibrated` speaks for the tasks that are asked, since the others may never get labels."""
    backed: dict[str, bool] = {}
    wanted: list[bool] = []
    for name, proposal in proposals.items():
        keys = _backed_keys(suggesters.tasks[name], suggesters.version(name), proposal)
        backed |= keys
        wanted += keys.values() if name in asked else ()
    return {
        "calibrated": bool(wanted) and all(wanted),
        "calibrated_scores": [key for key, is_backed in backed.items() if is_backed],
    }


def _backed_keys(task: Task, version: ModelVersion, found: Proposal) -> dict[str, bool]:
    """Each key of a record under which the task has scores, and whether labels back them."""
    if task.is_categorical:
        return {ranking_key(task): version.is_calibrated}
    if not isinstance(task, StructureTask):
        return {}
    links = {"relations": version.links_are_calibrated} if found.answer["relations"] else {}
    return {"spans": version.is_calibrated, **links}


def ranking_key(task: Task) -> str:
    if task.names_concept:
        return "concepts"
    return f"{task.name}s" if task.question in QUESTIONS[task.kind] else f"{task.name}_ranking"


def _scores(task: Task, found: Proposal, names: Mapping[int, str], explain: bool) -> dict[str, Any]:
    """What a record does not hold: a choice's ranking, or spans and links with their scores."""
    if not task.is_categorical:
        return found.answer if isinstance(task, StructureTask) else {}
    ranking = [
        {"name": names[c["concept"]] if task.names_concept else c[task.name], "score": c["score"]}
        | ({"words": c.get("words", [])} if explain else {})
        for c in found.ranking
    ]
    return {ranking_key(task): ranking}


def request_prediction(
    project: Project, records: Sequence[Mapping[str, Any]], *, by: User | None = None
) -> Job:
    """Ask a worker for suggestions for new texts. The job's result is what `predict` gives."""
    if not 0 < len(records) <= MOST_RECORDS_A_REQUEST:
        raise Refusal(_("Send from 1 to %(most)d texts.") % {"most": MOST_RECORDS_A_REQUEST})
    rows = [{name: record[name] for name in _FIELDS if record.get(name)} for record in records]
    if UNSTORABLE.search(json.dumps(rows, ensure_ascii=False).replace("\\u0000", "\0")):
        raise Refusal(_("A text holds a NUL character or half of a surrogate pair."))
    records_from(project, rows)  # Refused here, rather than in the job.
    return request_job(project, "predict", by, rows=rows)


def request_for_records(
    project: Project, records: Sequence[Record], *, topic: str = "", by: User | None = None
) -> Job:
    """For records that a reader has checked. Their labels and kept columns are left behind."""
    rows = []
    for fields in map(as_json, records):
        row = {name: fields[name] for name in (*_FIELDS, "paragraphs") if fields.get(name)}
        rows.append({"topic": topic} | row if topic else row)
    return request_job(project, "predict", by, rows=rows)


def requests_of(project: Project) -> QuerySet[Job]:
    return Job.objects.filter(project_id=project.pk, kind="predict")
