"""A manager's choices, and which of the language model's versions lead."""

from collections.abc import Collection, Sequence
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.labels.locks import take_turn
from annotate.labels.models import Suggestion
from annotate.learning.language_model.gate import server_mark, use_for
from annotate.learning.language_model.replies import replies_in
from annotate.learning.models import LanguageModelUse, ModelVersion
from annotate.learning.project_jobs import request_suggestions
from annotate.learning.versions.records import add_version, version_zero

RECIPE = "language-model"


def prompted_versions(project: Project) -> QuerySet[ModelVersion]:
    """The newest first. A fingerprint names the model that it was compared with, if any yet."""
    return project.model_versions.filter(origin=ModelVersion.Origin.PROMPTED).order_by("-number")


def consent_mark(use: LanguageModelUse | None) -> str:
    return use.agreed_at.isoformat() if use else ""


@transaction.atomic
def turn_on(
    project: Project,
    server: str,
    purposes: Sequence[str],
    *,
    by: User,
    consent: str = "",
    **limits: int,
) -> None:
    """`server` and `consent` are the marks of the page on which the manager agreed. One that came
    with the box ticked must not bring back what another manager has since stopped."""
    if not server or server != server_mark():
        raise Refusal(_("The operator has changed the language model. Read this page again."))
    take_turn(project.pk)
    before = LanguageModelUse.objects.filter(project=project, server=server).first()
    if consent and consent != consent_mark(before):
        raise Refusal(
            _("A manager has changed this or turned it off meanwhile. Load the page again.")
        )
    _stand_down(project, but=set(purposes) & set(before.purposes if before else ()))
    fields = {"server": server, "purposes": list(purposes), "agreed_by": by, **limits}
    LanguageModelUse.objects.update_or_create(
        {**fields, "agreed_at": timezone.now(), "paused_until": None, "faults_in_a_row": 0},
        project=project,
    )


@transaction.atomic
def turn_off(project: Project) -> None:
    take_turn(project.pk)
    LanguageModelUse.objects.filter(project=project).delete()
    _stand_down(project)


@transaction.atomic
def end_lapsed(project: Project) -> None:
    """The manager agreed to another address or model than the operator now names."""
    take_turn(project.pk)
    if LanguageModelUse.objects.filter(project=project).exclude(server=server_mark()).exists():
        _stand_down(project)


def _stand_down(project: Project, but: Collection[str] = ()) -> None:
    """Other tasks go back to their current models, and must be won again."""
    versions = prompted_versions(project).exclude(task__in=but)
    replies_in(project).exclude(task__in=but).delete()
    if versions.filter(is_leading=True).exists():
        request_suggestions(project)
    versions.update(is_leading=False, fingerprint="")


@transaction.atomic
def try_again(project: Project) -> None:
    """End a pause, and ask again for the texts that got no valid reply."""
    LanguageModelUse.objects.filter(project=project).update(paused_until=None, faults_in_a_row=0)
    replies_in(project).filter(proposal__isnull=True).delete()


def _hold(project: Project, task: str) -> QuerySet[ModelVersion]:
    take_turn(project.pk)
    if not use_for(project, task):
        raise Refusal(_("The language model is turned off for this."))
    return prompted_versions(project).filter(task=task)


@transaction.atomic
def want_comparison(project: Project, task: str) -> None:
    """It is asked afresh, since it may have better examples by now."""
    _hold(project, task).update(fingerprint="")
    replies_in(project).filter(task=task, item__final_labels__task=task).delete()


@transaction.atomic
def use_anyway(project: Project, task: str) -> None:
    """Until the next comparison."""
    last = _hold(project, task).first()
    if last and last.is_leading:
        return
    if last and last.fingerprint:
        last.is_leading, last.promoted_at = True, timezone.now()
        last.save(update_fields=["is_leading", "promoted_at"])
    else:
        record(project, task, leads=True, notes=[_("A manager chose it before any comparison.")])


@transaction.atomic
def record(project: Project, task: str, *, leads: bool, **fields: Any) -> ModelVersion:
    former = _hold(project, task).filter(is_leading=True).first()
    version_zero(project, task)
    prompted_versions(project).filter(task=task).update(is_leading=False)
    version = add_version(
        project,
        task,
        replacing=None,
        origin=ModelVersion.Origin.PROMPTED,
        recipe=RECIPE,
        options={"model": settings.LLM_MODEL},
        **fields,
    )
    if leads:
        version.is_leading, version.promoted_at = True, timezone.now()
        version.save(update_fields=["is_leading", "promoted_at"])
    if former and leads:
        Suggestion.objects.filter(model_version=former).update(model_version=version)
    elif former:
        request_suggestions(project)
    return version
