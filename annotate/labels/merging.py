"""Merging one concept into another. Its labels move, each leaving a revision."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Concept, Item
from annotate.corpus.signals import concepts_changed
from annotate.errors import Refusal
from annotate.labels import finals, submitting
from annotate.labels.models import (
    Annotation,
    AnnotationRevision,
    FinalLabel,
    FinalLabelRevision,
    Suggestion,
)
from annotate.labels.policy import settle_each


@transaction.atomic
def merge_concepts(concept: Concept, *, into: Concept, by: User | None) -> None:
    project = concept.project
    both = project.concepts.select_for_update(no_key=True).filter(pk__in=[concept.pk, into.pk])
    mergeable = both.filter(topic=concept.topic, merged_into=None).order_by("pk")
    if len(mergeable) != 2 or into.is_retired:
        raise Refusal(_("A concept can be merged only into another in use in the same topic."))

    annotations = Annotation.objects.filter(item__project=project, category=concept.pk)
    labels = FinalLabel.objects.filter(item__project=project, category=concept.pk)
    # Answers that differed only in these two concepts now agree.
    unsettled = annotations.filter(item__status=Item.Status.DISPUTED)
    item_ids = sorted(set(unsettled.values_list("item", flat=True)))

    AnnotationRevision.objects.bulk_create(
        (submitting.as_revision(annotation, replaced_by=by) for annotation in annotations), 1000
    )
    FinalLabelRevision.objects.bulk_create(map(finals.as_revision, labels), 1000)
    annotations.update(revision=F("revision") + 1)
    _move(annotations, into)
    _move(labels, into)
    Suggestion.objects.filter(item__project=project, category=concept.pk).delete()

    project.concepts.filter(merged_into=concept).update(merged_into=into)
    concept.merged_into, concept.is_retired = into, True
    concept.save()
    settle_each(project, item_ids)
    concepts_changed.send(Concept, project=project)


def _move(rows: QuerySet[Annotation] | QuerySet[FinalLabel], into: Concept) -> None:
    answers = {
        "concept": {"concept": into.pk},
        "open_concept": {"resolution": "mapped", "concept": into.pk, "name": ""},
    }
    for task, answer in answers.items():
        rows.filter(task=task).update(answer=answer, category=str(into.pk))
