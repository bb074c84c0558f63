"""The labelling page. Its script asks for the same views, and gets only the item's part."""

import json
import zlib
from contextlib import nullcontext
from typing import Any

from django.db import connection, transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotate.corpus.access import View, member_view
from annotate.corpus.masks import texts_of
from annotate.corpus.models import Item, Membership
from annotate.editor.configuration import editor_context
from annotate.errors import Refusal
from annotate.labels import assignments
from annotate.labels.models import Annotation, Assignment, Suggestion
from annotate.labels.submissions import parts_not_asked, why_locked
from annotate.labels.tasks import tasks_of
from annotate.learning.suggestions.absence import why_none_will_come
from annotate.personal_data.masks import MASK
from annotate.quality.answers import concept_names
from annotate.quality.people.passage_reports import report_passage
from annotate.quality.people.qualification import qualification_of
from annotate.scheme.concept_sets import concepts_in
from annotate.workbench import batches, concept_requests, drafts, flags, history
from annotate.workbench.forms import read_edit, read_ids
from annotate.workbench.guidelines import as_html
from annotate.workbench.queue import next_assignment
from annotate.workbench.receipts import acknowledge, from_its_sender, with_receipt

# How much of an item's text names it in a notice.
EXCERPT = 70


def _page(view: View) -> View:
    return from_its_sender(member_view(never_cache(require_GET(view))))


def _action(view: View) -> View:
    return from_its_sender(member_view(require_POST(view)))


@_page
def label(request: HttpRequest, membership: Membership) -> HttpResponse:
    batches.put_back(membership)
    return _show(request, membership, next_assignment(membership))


@_page
def revisit(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    assignment = _own(membership, pk)
    assignments.add_late_suggestions(assignment)
    return _show(request, membership, assignment)


@_page
def earlier(request: HttpRequest, membership: Membership, pk: int | None = None) -> HttpResponse:
    found = history.before(membership, _own(membership, pk) if pk else None)
    if found is None:
        raise Refusal(_("There is no earlier item."))
    return _show(request, membership, found)


@_page
def later(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    found = history.after(membership, _own(membership, pk))
    return _show(request, membership, found or next_assignment(membership))


@_action
def submit(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    assignment, edit = _own(membership, pk), read_edit(request.POST)
    try:
        # One flush to disk for both. On PostgreSQL, holding two items at once could deadlock.
        with transaction.atomic() if connection.vendor == "sqlite" else nullcontext():
            stored = drafts.hand_in(assignment, edit, by=membership)
            following = next_assignment(membership) if "HX-Request" in request.headers else None
    except drafts.Conflict as conflict:
        return _conflict(conflict)
    annotations = stored.answers_given
    notice = _surplus_notice() if any(each.is_surplus for each in annotations) else ""
    if "HX-Request" not in request.headers:
        return acknowledge(request, _desk_of(membership), notice)
    summary = _summary_if_merged(membership, annotations, edit.answers)
    return with_receipt(_show(request, membership, following), notice, summary=summary)


@_action
def draft(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    if "discard" in request.GET:
        drafts.discard_change(_own(membership, pk), read_edit(request.POST))
        return with_receipt(HttpResponse(status=204))
    try:
        revision = drafts.save_draft(_own(membership, pk), read_edit(request.POST))
    except drafts.Conflict as conflict:
        return _conflict(conflict)
    return with_receipt(JsonResponse({"revision": revision}))


@_action
def skip(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    assignment, reason = _own(membership, pk), request.POST.get("reason", "")
    if not reason.strip():
        raise Refusal(_("Say why you skip this item."))
    if assignment.state == Assignment.State.DONE:
        raise Refusal(_("You have answered this item already."))
    assignments.skip(assignment, reason)
    if "HX-Request" not in request.headers:
        return acknowledge(request, _desk_of(membership))
    return with_receipt(_show(request, membership, next_assignment(membership)))


@_action
def ask(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    assignment = _own(membership, pk)
    seen = max(read_ids(request.POST, "seen"), default=None)
    flags.ask(assignment, request.POST.get("question", ""), seen=seen)
    if "HX-Request" not in request.headers:
        address = reverse("labelling:revisit", args=[membership.project.slug, pk])
        return acknowledge(request, address)
    asked = {"questions": assignment.questions_asked}
    return with_receipt(render(request, "workbench/questions.html", asked))


@_action
def missing_concept(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    """A manager's is in the codebook at once, and an annotator's waits for a manager."""
    assignment, name = _own(membership, pk), request.POST.get("name", "")
    if not membership.is_manager:
        concept_requests.propose_concept(assignment, name)
        return with_receipt(HttpResponse(status=204))
    concept = concept_requests.create_concept(assignment, name)
    made = {"id": concept.pk, "name": concept.name, "description": concept.description}
    return with_receipt(HttpResponse(status=204), concept=made)


@_action
def report(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    assignment = _own(membership, pk)
    report_passage(assignment, request.POST.get("passage", ""))
    if "HX-Request" not in request.headers:
        address = reverse("labelling:revisit", args=[membership.project.slug, pk])
        return acknowledge(request, address)
    asked = {"questions": assignment.questions_asked, "has_reported": True}
    return with_receipt(render(request, "workbench/questions.html", asked))


@_page
def wording(request: HttpRequest, membership: Membership, pk: int) -> HttpResponse:
    """An open page asks now and then, since a passage may have been masked or suggestions made."""
    assignment = _own(membership, pk)
    has_more = bool(assignments.late_suggestions(assignment))
    return JsonResponse({"wording": _wording_of(assignment.item), "suggested": has_more})


def _wording_of(item: Item) -> str:
    return str(sum(text.count(MASK) for text in texts_of(item)))


def _own(membership: Membership, pk: int) -> Assignment:
    for assignment in history.own_assignments(membership).filter(pk=pk):
        assignment.project = assignment.item.project = membership.project
        return assignment
    raise Http404


def _conflict(conflict: drafts.Conflict) -> JsonResponse:
    return JsonResponse({"answers": conflict.answers, "revision": conflict.revision}, status=409)


def _desk_of(membership: Membership) -> str:
    return reverse("labelling:label", args=[membership.project.slug])


def _summary_if_merged(
    membership: Membership, annotations: list[Annotation], sent: dict[str, Any]
) -> list[str] | None:
    """What was stored, where that is another concept than the page knows of."""
    stored = ((pk, each.task) for each in annotations for pk in concepts_in(each.answer))
    if all(pk in concepts_in(sent.get(task, {})) for pk, task in stored):
        return None
    names, tasks = concept_names(membership.project), tasks_of(membership.project)
    chosen = [each for each in annotations if tasks[each.task].is_categorical]
    return [str(tasks[each.task].describe(each.answer, names)) for each in chosen]


def _surplus_notice() -> str:
    return _(
        "This item was answered in the meantime, so your answer is kept as surplus. "
        "It does not change the item's label."
    )


def _show(
    request: HttpRequest, membership: Membership, assignment: Assignment | None
) -> HttpResponse:
    owner = f"{membership.project.slug}:{membership.person_id}:"
    context = {"owner": owner, **(_item_context(assignment, owner) if assignment else {})}
    if assignment and assignment.is_qualifying:
        context["qualification"] = qualification_of(membership)
    if "HX-Request" in request.headers:
        return render(request, "workbench/desk.html", context)
    context["has_new_scheme"] = "new-scheme" in request.GET
    context["guidelines"] = as_html(membership.project.guidelines)
    return render(request, "workbench/label.html", context)


def _item_context(assignment: Assignment, owner: str) -> dict[str, Any]:
    item, is_done = assignment.item, assignment.state == Assignment.State.DONE
    locked = why_locked(assignment) if is_done else ""
    answers = drafts.locked_answers(assignment) if locked else drafts.present_answers(assignment)
    is_changed = is_done and assignment.draft and not locked
    return {
        **editor_context(
            item, assignment.tasks, answers, assignment.shown, parts_not_asked(assignment)
        ),
        "assignment": assignment,
        "name": "answers",
        # With the text's checksum, a copy from an earlier installation is never taken for this.
        "backup": f"{owner}{assignment.pk}:{zlib.crc32(item.text.encode())}",
        "wording": _wording_of(item),
        "draft": assignment.draft or {"tab": "", "seconds": 0},
        "is_withheld": _is_withheld(assignment),
        "why_unaided": "" if assignment.shown else why_none_will_come(item.project),
        "about": Truncator(item.text[: EXCERPT + 1] or item.open_concept).chars(EXCERPT),
        "locked": locked,
        "submitted": json.dumps(drafts.submitted_answers(assignment)) if is_changed else "",
        "surplus": _surplus_notice() if is_done and drafts.is_surplus(assignment) else "",
        "questions": assignment.questions_asked,
    }


def _is_withheld(assignment: Assignment) -> bool:
    """Whether there are no suggestions on purpose. A hidden gold item passes for a blind one."""
    if assignment.shown or assignment.purpose == Assignment.Purpose.WORK:
        return assignment.item.is_blind
    return Suggestion.objects.filter(item=assignment.item_id).exists()
