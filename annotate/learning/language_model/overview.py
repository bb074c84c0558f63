"""What managers are told of the language model."""

from functools import cached_property
from urllib.parse import urlsplit

from django.conf import settings

from annotate.corpus.models import Project
from annotate.labels.tasks import Task, tasks_of
from annotate.learning.language_model import budget, scheduling
from annotate.learning.language_model.comparing import MOST_COMPARED
from annotate.learning.language_model.faults import explain
from annotate.learning.language_model.gate import server_mark
from annotate.learning.language_model.standing import prompted_versions
from annotate.learning.models import LanguageModelDay, LanguageModelUse
from annotate.learning.scoring import scoring_of
from annotate.learning.selectors import VersionRow, version_rows

_VERSIONS_LISTED = 5


class TaskStanding:
    def __init__(self, project: Project, task: Task) -> None:
        self.task, self._scoring = task, scoring_of(project, task)
        self._versions = list(prompted_versions(project).filter(task=task.name)[:_VERSIONS_LISTED])
        self.version = next(iter(self._versions), None)
        self.labels = scheduling.count_labels(project, task.name)
        self.labels_needed = self._scoring.enough_to_compare
        self.can_compare = self.labels >= self.labels_needed
        self.last_comparison = scheduling.last_job(project, "llm_compare", task.name)

    @cached_property
    def rows(self) -> list[VersionRow]:
        return version_rows(self._scoring, self._versions)


class Overview:
    def __init__(self, project: Project) -> None:
        self.project, self.server = project, server_mark()
        agreed = LanguageModelUse.objects.filter(project=project).first()
        self.use = agreed if agreed and agreed.server == self.server else None
        self.has_lapsed = bool(agreed and not self.use)
        # Without the path, in which some services put a secret.
        address = urlsplit(settings.LLM_URL)
        self.address, self.model = f"{address.scheme}://{address.netloc}", settings.LLM_MODEL
        self.most_compared = MOST_COMPARED[project.kind]
        first_task = next(iter(tasks_of(project).values()))
        self.least_compared = scoring_of(project, first_task).enough_to_compare

    @property
    def fault(self) -> str:
        return explain(self.use.fault, self.use.fault_detail) if self.use and self.use.fault else ""

    @cached_property
    def spent(self) -> LanguageModelDay:
        return budget.spent_today(self.project.pk)

    @cached_property
    def tasks(self) -> list[TaskStanding]:
        project, purposes = self.project, self.use.purposes if self.use else ()
        names = (name for name in project.tasks if name in purposes)
        return [TaskStanding(project, tasks_of(project)[name]) for name in names]

    @cached_property
    def failure(self) -> str:
        """Of the last job that made suggestions."""
        last = scheduling.last_job(self.project, "llm_suggest")
        return last.error if last else ""
