"""What the commands share."""

from typing import Any

from annotate.corpus.models import Project
from annotate.corpus.projects import project_named
from annotate.jobs.services import AlreadyRunning, run_now
from annotate.jobs.terminal import progress_bar
from annotate.learning.project_jobs import job_key, request_suggestions


def projects_named(slug: str | None) -> list[Project]:
    every = Project.objects.filter(is_provisional=False).order_by("slug")
    return [project_named(slug)] if slug else list(every)


def run_here(title: str, project: Project, kind: str, **arguments: Any) -> Any:
    """Run one of the project's jobs in this process, with a progress bar."""
    arguments["project_id"], key = project.pk, job_key(project, kind, arguments.get("task", ""))
    with progress_bar(title) as progress:
        return run_now(kind, arguments, project_id=project.pk, key=key, on_progress=progress)


def suggest_now(project: Project) -> str:
    """Bring the suggestions up to date in this process, and say how it went."""
    try:
        result = run_here(f"Suggesting for {project.slug}", project, "suggest", to_the_end=True)
    except AlreadyRunning:
        request_suggestions(project)
        return f"{project.slug}: A worker is making the suggestions."
    return f"{project.slug}: Suggestions made: {result['suggestions']}."
