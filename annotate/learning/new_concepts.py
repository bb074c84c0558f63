"""Proposed new concepts: grouping the left-over open concepts, and a manager's edits to them."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

import classifiers
from annotate.accounts.models import User
from annotate.corpus.concepts import LONGEST_NAME, add_concept
from annotate.corpus.models import Concept, Item, Project
from annotate.corpus.names import fold
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.running import Run
from annotate.jobs.services import enqueue
from annotate.labels import policy
from annotate.labels.models import FinalLabel, Suggestion
from annotate.learning import encoders
from annotate.learning.engines.base import refusing
from annotate.learning.models import ProposedConcept, ProposedMember
from annotate.learning.suggesters import Suggesters

TASK = "open_concept"
# An unlabelled open concept is left over unless its suggestion maps it with this confidence.
_CONFIDENT = 0.5


def _unmapped(project: Project) -> QuerySet[Item]:
    resolved = FinalLabel.objects.filter(item=OuterRef("pk"), task=TASK).exclude(category="new")
    return (
        Item.objects.of(project).filter(~Exists(resolved), is_gold=False).exclude(open_concept="")
    )


def left_over(project: Project) -> QuerySet[Item]:
    """Open concepts labelled as new, and unlabelled ones that seem to fit no listed concept."""
    labelled = FinalLabel.objects.filter(item=OuterRef("pk"), task=TASK)
    settled = Suggestion.objects.filter(item=OuterRef("pk"), task=TASK, confidence__gte=_CONFIDENT)
    return _unmapped(project).filter(Exists(labelled) | ~Exists(settled.exclude(category="new")))


def members_of(project: Project) -> QuerySet[ProposedMember]:
    """Those that nobody has mapped since they were grouped."""
    return ProposedMember.objects.filter(item__in=_unmapped(project))


def request_grouping(project: Project, *, by: User | None = None) -> Job:
    arguments, key = {"project_id": project.pk}, f"group:{project.pk}"
    return enqueue("group_concepts", arguments, project_id=project.pk, key=key, requested_by=by)


def group(run: Run, project: Project) -> int:
    """Group afresh all that no manager has edited, and return the number of new groups."""
    edited = ProposedMember.objects.filter(proposal__project=project, proposal__is_edited=True)
    items = left_over(project).exclude(pk__in=edited.values("item")).order_by("pk")
    rows = list(items.values_list("pk", "topic", "open_concept"))
    suggesters = Suggesters(project)
    encoder = suggesters.wanted_encoder
    if encoders.is_none(encoder) or not suggesters.can_load(encoder):
        encoder = encoders.NONE
    else:
        encoders.import_transformers()
    with refusing():
        groups = classifiers.group_open_concepts(
            [classifiers.Argument("", str(topic_id), typed) for _pk, topic_id, typed in rows],
            language=project.language,
            options={"encoder": encoder},
            progress=run.progress,
        )
    with transaction.atomic():
        run.check()
        project.proposed_concepts.filter(is_edited=False).delete()
        # A manager may have edited, mapped or erased some meanwhile.
        free = set(items.values_list("pk", flat=True))
        kept = [(g, ids) for g in groups if (ids := free & {rows[row][0] for row in g.members})]
        proposals = ProposedConcept.objects.bulk_create(
            ProposedConcept(project=project, topic_id=rows[g.members[0]][1], name=_as_name(g.name))
            for g, _ids in kept
        )
        ProposedMember.objects.bulk_create(
            (
                ProposedMember(item_id=item_id, proposal=proposal)
                for proposal, (_group, ids) in zip(proposals, kept, strict=True)
                for item_id in ids
            ),
            batch_size=2000,
        )
    return len(proposals)


def _as_name(typed: str) -> str:
    name = " ".join(typed.split())
    return (name[:1].upper() + name[1:])[:LONGEST_NAME]


def rename(proposal: ProposedConcept, name: str) -> None:
    name = " ".join(name.replace("\0", "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(_("A name needs from 1 to %(most)d characters.") % {"most": LONGEST_NAME})
    proposal.name, proposal.is_edited = name, True
    ProposedConcept.objects.filter(pk=proposal.pk).update(name=name, is_edited=True)


@transaction.atomic
def merge(project: Project, ids: Collection[int]) -> ProposedConcept:
    """Into the largest, which keeps its name."""
    chosen = project.proposed_concepts.filter(pk__in=ids).annotate(size=Count("members"))
    proposals = list(chosen.order_by("-size", "pk"))
    if len(proposals) < 2 or len({proposal.topic_id for proposal in proposals}) > 1:
        raise Refusal(_("Choose two or more proposals of the same topic."))
    largest, *others = proposals
    ProposedMember.objects.filter(proposal__in=others).update(proposal=largest)
    ProposedConcept.objects.filter(pk__in=[other.pk for other in others]).delete()
    rename(largest, largest.name)
    return largest


@transaction.atomic
def split(proposal: ProposedConcept, item_ids: Collection[int]) -> ProposedConcept:
    """Move these items, and the others with their spellings, to a proposal of their own."""
    spellings = proposal.members.filter(item__in=item_ids).values("item__open_concept")
    moving = proposal.members.filter(item__open_concept__in=spellings)
    if not 0 < moving.count() < proposal.members.count():
        raise Refusal(_("Choose the spellings to split off, and leave at least one."))
    new = ProposedConcept.objects.create(
        project=proposal.project, topic=proposal.topic, name=_commonest(moving), is_edited=True
    )
    ProposedMember.objects.filter(pk__in=list(moving.values_list("pk", flat=True))).update(
        proposal=new
    )
    took_the_name = fold(new.name) == fold(proposal.name)
    rename(proposal, _commonest(proposal.members.all()) if took_the_name else proposal.name)
    return new


def _commonest(members: QuerySet[ProposedMember]) -> str:
    counted = members.values("item__open_concept").annotate(count=Count("pk"))
    return _as_name(counted.order_by("-count", "item__open_concept")[0]["item__open_concept"])


def add_to_list(proposal: ProposedConcept, *, by: User | None) -> tuple[Concept, int]:
    """Make it a concept, or find the one with its name, and map its items to that.

    Each item has a transaction of its own, so annotators are not held up. If it is cut short,
    doing it again finishes it.
    """
    project = proposal.project
    listed = project.concepts.active().filter(topic=proposal.topic)
    concept = next((c for c in listed if fold(c.name) == fold(proposal.name)), None)
    topic = proposal.topic.name if proposal.topic else ""
    concept = concept or add_concept(project, proposal.name, topic=topic)
    answer = {"resolution": "mapped", "concept": concept.pk}
    members = list(members_of(project).filter(proposal=proposal).select_related("item"))
    for member in members:
        member.item.project = project
        policy.decide(member.item, TASK, answer, origin=FinalLabel.Origin.MANAGER, by=by)
    proposal.delete()
    return concept, len(members)


def forget_item(item: Item) -> None:
    """An erased item's words must not live on as a proposal's name."""
    member = ProposedMember.objects.filter(item=item).select_related("proposal").first()
    if member is None:
        return
    proposal = member.proposal
    member.delete()
    if not proposal.members.exists():
        proposal.delete()
    elif fold(proposal.name) == fold(_as_name(item.open_concept)):
        proposal.name = _commonest(proposal.members.all())
        proposal.save(update_fields=["name"])
