from functools import partial
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from annotate.corpus import signals
from annotate.corpus.models import Import, Item, Project
from annotate.learning import erasure
from annotate.learning.codebook import forgetting
from annotate.learning.language_model.forgetting import forget_replies
from annotate.learning.new_concepts import proposals
from annotate.learning.project_jobs import request_job, request_suggestions
from annotate.learning.versions import store
from annotate.personal_data.passages import Passage
from annotate.scheme.presets import CONCEPT

_AFFECT_SUGGESTIONS = {
    *("tasks", "language", "queue_order"),
    *("asks_stances", "asks_relations", "several_concepts"),
}


@receiver([signals.items_added, signals.concepts_changed, signals.scheme_changed])
def suggest_again(project: Project, **_: Any) -> None:
    request_suggestions(project)


@receiver(signals.items_added)
def gather_arguments(project: Project, **_: Any) -> None:
    if project.proposed_concepts.exists():
        request_job(project, "gather_arguments")


@receiver(signals.settings_changed)
def follow_settings(project: Project, changed: set[str], **_: Any) -> None:
    if "several_concepts" in changed:
        # The chance of one concept says nothing of a whole set's, nor the other way round.
        project.model_versions.filter(task=CONCEPT.name).update(is_calibrated=False, hit_rates={})
    if changed & _AFFECT_SUGGESTIONS:
        request_suggestions(project)


@receiver(signals.item_erased)
def forget_item(item: Item, **_: Any) -> None:
    forget_replies(item.project, [item])
    proposals.forget_item(item)
    forgetting.forget_item(item)
    erasure.forget_item(item)


@receiver(signals.items_masked)
def forget_masked(project: Project, items: list[Item], passage: Passage, **_: Any) -> None:
    forget_replies(project, items)
    forgetting.forget_masked(project, items, passage)
    erasure.forget_in_models(project, items)


@receiver(signals.passage_masked)
def forget_passage(project: Project, passage: Passage, **_: Any) -> None:
    proposals.mask_names(project, passage)
    forgetting.forget_passage(project, passage)
    erasure.forget_requests(project, passage.is_in)
    request_suggestions(project)


@receiver(signals.import_undone)
def forget_import(source: Import, **_: Any) -> None:
    forgetting.forget_import(source)


@receiver(signals.project_deleting)
def delete_models(project: Project, **_: Any) -> None:
    project.model_versions.update(file="")
    transaction.on_commit(partial(store.forget_project, project.pk))
