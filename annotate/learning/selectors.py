"""What the managers' pages show of models and proposed concepts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from annotate.charts import axis_of_counts, axis_of_percents
from annotate.corpus.models import Project
from annotate.corpus.projects import has_typed_concepts
from annotate.jobs.models import Job
from annotate.labels.models import Annotation, Assignment
from annotate.labels.tasks import Task, tasks_of
from annotate.learning.examples import final_labels
from annotate.learning.models import ModelVersion, ProposedConcept
from annotate.learning.new_concepts.proposals import members_of
from annotate.learning.plans import labels_awaited, plan_of
from annotate.learning.project_jobs import job_key
from annotate.learning.scoring import Scoring, scoring_of
from annotate.learning.suggesters.registry import recipes_of, suggester_class
from annotate.learning.training.backing import are_hard_cases
from annotate.learning.versions.records import versions_of
from annotate.learning.versions.track_record import track_record

# Older versions are folded away, unless one is in use.
_VERSIONS_LISTED = 5


@dataclass(frozen=True)
class VersionRow:
    version: ModelVersion
    scoring: Scoring
    # Answers given beside its suggestions, and the share that left them unchanged.
    shown: int = 0
    accepted: float | None = None

    @property
    def criteria(self) -> dict[str, dict[str, Any]]:
        """The deciding score and its count of items, under "dev", "unaided" and "test"."""
        return {
            labels: {"score": self.scoring.criterion_of(scores), "count": scores["items"]}
            for labels, scores in self.version.scores.items()
            if scores
        }

    @property
    def measures(self) -> list[tuple[Any, list[float | None]]]:
        """Each measure's title, and its values on dev, on its unaided part and on test."""
        rows = [(title, self._values(key)) for key, title in self.scoring.measures.items()]
        finer = list(map(self.scoring.finer_measures, self._scores))
        titles = dict.fromkeys(title for each in finer for title in each)
        return [*rows, *((title, [each.get(title) for each in finer]) for title in titles)]

    @property
    def counts(self) -> list[float]:
        return [count or 0 for count in self._values("items")]

    @property
    def _scores(self) -> list[dict[str, Any]]:
        return [self.version.scores.get(labels, {}) for labels in ("dev", "unaided", "test")]

    def _values(self, key: str) -> list[float | None]:
        return [each.get(key) for each in self._scores]


class TaskOverview:
    def __init__(self, project: Project, task: Task) -> None:
        scoring, labels = scoring_of(project, task), final_labels(project, task.name)
        self.task, self.explanation = task, scoring.explanation
        self.is_trainable = bool(recipes_of(task))
        self.builds_on_another = bool(suggester_class(task).builds_on)
        self.labels = dict(labels.values_list("item__split").annotate(n=Count("pk")))
        own = versions_of(project, task.name).exclude(origin=ModelVersion.Origin.PROMPTED)
        self.rows = version_rows(scoring, list(own.order_by("-number")))
        has_model = any(row.version.is_current and row.version.number for row in self.rows)
        self.rules_are_idle = not (has_model or suggester_class(task)(project, task).suits_task())
        self.current = next((row.version for row in self.rows if row.version.is_current), None)
        self.record = track_record([row.version for row in self.rows])
        self.older_rows = [r for r in self.rows[_VERSIONS_LISTED:] if not r.version.is_current]
        self.recent_rows = [row for row in self.rows if row not in self.older_rows]
        self.has_hard_cases = are_hard_cases(project, task.name)
        leading = versions_of(project, task.name).filter(is_leading=True)
        self.is_led_by_language_model = leading.exists()
        self.plan = plan_of(project, task.name)
        self.labels_awaited = labels_awaited(self.plan)
        self.last_run = last_job(project, "retrain", key=job_key(project, "retrain", task.name))

    @cached_property
    def curve(self) -> dict[str, Any] | None:
        """Each version's score against its labels. The axes span the template's frame."""
        versions = [row.version for row in reversed(self.rows) if row.version.score is not None]
        scored = {v: 100 * (v.score or 0) for v in versions if v.origin != v.Origin.IMPORTED}
        if len(scored) < 2:
            return None
        across = axis_of_counts((version.labels for version in scored), 44, 620)
        up = axis_of_percents(list(scored.values()), 176, 16)
        points = [(round(across.place(v.labels)), round(up.place(s)), v) for v, s in scored.items()]
        return {"points": points, "label_ticks": across.ticks, "score_ticks": up.ticks}


def version_rows(scoring: Scoring, versions: Sequence[ModelVersion]) -> list[VersionRow]:
    answers = Annotation.objects.filter(
        model_version__in=versions, assignment__purpose=Assignment.Purpose.WORK
    )
    counted = answers.values_list("model_version").annotate(
        shown=Count("pk"), accepted=Count("pk", filter=Q(accepted_suggestion=True))
    )
    rates = {pk: (shown, accepted / shown) for pk, shown, accepted in counted}
    return [VersionRow(version, scoring, *rates.get(version.pk, ())) for version in versions]


def overview(project: Project) -> list[TaskOverview]:
    """Each task that the project has use for, has labels for or has a trained model for."""
    asked = set(project.tasks)
    if not has_typed_concepts(project):
        asked -= {each.name for each in project.questions if each.type == "open_concept"}
    overviews = (TaskOverview(project, task) for task in tasks_of(project).values())
    return [o for o in overviews if o.task.name in asked or o.labels or len(o.rows) > 1]


def last_job(project: Project, kind: str, **conditions: str) -> Job | None:
    """The last to end: a command's job overtakes an older one that waits for a worker."""
    jobs = Job.objects.filter(project_id=project.pk, kind=kind, **conditions)
    return jobs.exclude(state__in=Job.ACTIVE).order_by("finished_at", "pk").last()


def proposals_of(project: Project, search: str = "") -> QuerySet[ProposedConcept]:
    """Largest first."""
    proposals = project.proposed_concepts.filter(members__in=members_of(project))
    if search:
        typed = members_of(project).filter(item__open_concept__icontains=search)
        proposals = proposals.filter(Q(name__icontains=search) | Q(pk__in=typed.values("proposal")))
    return proposals.annotate(size=Count("members")).select_related("topic").order_by("-size", "pk")


def spellings_of(project: Project, proposals: Sequence[ProposedConcept]) -> dict[int, list[Any]]:
    """By proposal, each spelling with its count and one of its items, commonest first."""
    rows = (
        members_of(project)
        .filter(proposal__in=proposals)
        .values("proposal", "item__open_concept")
        .annotate(count=Count("pk"), first_item=Min("item"))
        .order_by("-count", "first_item")
    )
    spellings = defaultdict(list)
    for row in rows:
        spellings[row["proposal"]].append({**row, "typed": row["item__open_concept"]})
    return spellings
