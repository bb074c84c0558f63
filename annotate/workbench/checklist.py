"""What a person should do next in a project, from its present state. No query counts rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from annotate.corpus.models import Item, Membership, Project
from annotate.estimates.questions import asked_in
from annotate.learning.models import DraftConcept
from annotate.quality.people.feedback import questions_in
from annotate.quality.people.standing import MAY_WORK
from annotate.scheme.presets import CONCEPT

Status = Item.Status
# With fewer items to label, a sample would save little.
WORTH_A_SAMPLE = 500
SKIPPABLE = ("sample", "report")


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    why: str
    # Empty while it waits for an earlier step.
    url: str
    is_done: bool = False

    @property
    def can_skip(self) -> bool:
        return self.name in SKIPPABLE and bool(self.url)


def checklist_of(membership: Membership, progress: dict[str, int]) -> list[Step]:
    """Empty once every step is done. `progress` is what `progress_of` gives."""
    found = _for_manager if membership.is_manager else _for_annotator
    passed = membership.project.passed_steps
    steps = [step for step in found(membership, progress) if step.name not in passed]
    return [] if all(step.is_done for step in steps) else steps


def _url(project: Project, route: str, is_ready: bool = True) -> str:
    return reverse(route, args=[project.slug]) if is_ready else ""


def _for_manager(membership: Membership, progress: dict[str, int]) -> Iterator[Step]:
    project, has_texts = membership.project, progress["project_items"] > 0
    why = _("Import a spreadsheet, documents or annotated work.")
    yield Step("texts", _("Add the texts"), why, _url(project, "exchange:imports"), has_texts)
    categories = _categories(project, has_texts)
    if categories:
        yield categories
    if project.annotators_per_item > 1:
        yield from _team(project)
    can_label = has_texts and (categories is None or categories.is_done)
    yield from _labelling(project, progress, can_label)
    yield from _reviewing(project)
    why = _("The figures and their charts, as a document to pass on.")
    has_labels = progress["project_done"] > 0
    yield Step("report", _("Write the report"), why, _url(project, "reports:report", has_labels))


def _categories(project: Project, has_texts: bool) -> Step | None:
    if project.lacks_types:
        why = _("The scheme has no types yet. Import annotated essays, or add the types.")
        return Step("scheme", _("Choose what to mark"), why, _url(project, "projects:scheme"))
    if CONCEPT.name not in project.tasks:
        return None
    is_done = project.concepts.active().exists()
    if not has_texts:
        why, route = _("List the concepts, or have them proposed later."), "projects:concepts"
    elif not is_done and project.draft_concepts.filter(state=DraftConcept.State.OPEN).exists():
        why, route = _("Proposed concepts wait for you to accept them."), "learning:proposals"
    else:
        why, route = _("Have concepts proposed from the answers."), "learning:proposals"
    return Step("codebook", _("Make a codebook"), why, _url(project, route), is_done)


def _team(project: Project) -> Iterator[Step]:
    people = project.memberships.filter(is_active=True, person__is_imported=False)
    is_done = people[project.annotators_per_item - 1 :].exists()
    why = _("Each item is to be labelled by %(n)d people.") % {"n": project.annotators_per_item}
    yield Step("team", _("Invite your team"), why, _url(project, "projects:members"), is_done)


def _labelling(project: Project, progress: dict[str, int], can_label: bool) -> Iterator[Step]:
    items, url = Item.objects.of(project), _url(project, "labelling:label", can_label)
    left = progress["project_items"] - progress["project_done"]
    has_sample = project.has_drawn_items and project.samples.exists()
    if has_sample or (left > WORTH_A_SAMPLE and asked_in(project)):
        why = _("A few hundred labels then give estimates for all the texts.")
        draw = _url(project, "reports:sample", can_label)
        yield Step("sample", _("Draw a random sample"), why, draw, has_sample)
    if has_sample:
        is_done = not items.in_pool().filter(drawn_place__isnull=False).exists()
        yield Step("label", _("Label the sample"), _("Its items come first."), url, is_done)
    else:
        is_open = items.filter(status=Status.OPEN, is_gold=False).exists()
        why = _("Suggestions improve as the labels grow.")
        is_done = progress["project_items"] > 0 and not is_open
        yield Step("label", _("Label the texts"), why, url, is_done)


def _reviewing(project: Project) -> Iterator[Step]:
    """These come and go, so they are listed only while something waits."""
    items = Item.objects.of(project)
    if questions_in(project).filter(answered_at=None).exists():
        why, url = _("Somebody waits for a reply."), _url(project, "quality:questions")
        yield Step("questions", _("Answer the annotators"), why, url)
    if items.filter(status=Status.INSPECTING).exists():
        why, url = _("Some work counts only after your verdict."), _url(project, "quality:review")
        yield Step("inspect", _("Inspect the work"), why, url)
    if items.filter(status=Status.DISPUTED).exists():
        why = _("Where people disagree, an item has no final label yet.")
        url = _url(project, "quality:differences")
        yield Step("differences", _("Settle the differences"), why, url)


def _for_annotator(membership: Membership, progress: dict[str, int]) -> Iterator[Step]:
    """Only for a newcomer. From then on, their page has a button for whatever waits."""
    project, is_candidate = membership.project, membership.standing == Membership.Standing.CANDIDATE
    may_start = is_candidate or (membership.standing in MAY_WORK and progress["waiting"])
    if progress["done"] or project.lacks_types or not may_start:
        return
    if project.guidelines or project.has_essays:
        why = _("They stay one key away while you label.")
        yield Step("guidelines", _("Read the guidelines"), why, "#how-to-label")
    if CONCEPT.name in project.tasks and project.concepts.active().exists():
        why, url = _("It has the concepts to choose from."), _url(project, "projects:concepts")
        yield Step("concepts", _("Look through the codebook"), why, url)
    if is_candidate:
        why, url = _("Your answers are compared with known ones."), _url(project, "labelling:label")
        yield Step("qualify", _("Pass the qualification"), why, url)
    url = _url(project, "labelling:label", not is_candidate)
    yield Step("first", _("Label your first item"), _("Your work is saved as you go."), url)
