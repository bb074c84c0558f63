"""The page of proposed concepts. It is one form, so any button also saves the names typed."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotate.corpus.access import manager_view
from annotate.corpus.models import Item, Membership, Project, Topic
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.learning.codebook import edits, proposing
from annotate.learning.codebook.overview import typical_answers
from annotate.learning.codebook.scope import answer_counts, drafts_in, owner_of
from annotate.learning.language_model.gate import NAMING, use_for
from annotate.learning.language_model.scheduling import request_names
from annotate.learning.models import DraftConcept

State = DraftConcept.State
PER_PAGE, ANSWERS_A_PAGE = 60, 100


@manager_view
def proposals(request: HttpRequest, membership: Membership) -> HttpResponse:
    project = membership.project
    if project.has_essays:
        raise Http404
    counts = answer_counts(project)
    topic = _chosen(request, project, counts)
    context = {}
    if request.method == "POST":
        try:
            with transaction.atomic():
                return _act(request, membership, topic)
        except Refusal as refusal:
            context["refusal"] = refusal
    context |= _context(request, project, topic, counts)
    return render(request, "codebook/proposals.html", context)


@manager_view
def answers(request: HttpRequest, membership: Membership, draft_id: int) -> HttpResponse:
    project = membership.project
    draft = get_object_or_404(DraftConcept, project=project, pk=draft_id)
    ids = list(dict.fromkeys([*draft.typical, *draft.members]))
    page = Paginator(ids, ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    found = Item.objects.of(project).only("key", "text").in_bulk(list(page))
    context = {"draft": draft, "page": page, "items": [found[pk] for pk in page if pk in found]}
    return render(request, "codebook/answers.html", context)


def _ids(values: Iterable[str]) -> list[int]:
    return [int(each) for each in values if each.isdecimal() and len(each) < 19]


def _chosen(request: HttpRequest, project: Project, counts: Iterable[Topic | None]) -> Topic | None:
    """0 stands for the answers that have no topic."""
    asked = _ids(request.GET.getlist("topic"))
    if asked == [0]:
        return None
    topic = project.topics.filter(pk__in=asked).first()
    return owner_of(topic) or next(iter(counts), None)


def _typed_names(request: HttpRequest) -> dict[int, str]:
    """A name left as the page showed it does not undo what another manager has saved since."""
    sent = request.POST
    ids = _ids(key.removeprefix("name-") for key in sent if key.startswith("name-"))
    return {pk: sent[f"name-{pk}"] for pk in ids if sent[f"name-{pk}"] != sent.get(f"was-{pk}")}


def _act(request: HttpRequest, membership: Membership, topic: Topic | None) -> HttpResponse:
    project, by = membership.project, membership.person
    for pk, name in _typed_names(request).items():
        edits.rename(project, pk, name)
    action, _colon, value = request.POST.get("action", "").partition(":")
    ids = _ids(value.split(",") if value else request.POST.getlist("ticked"))
    if action in ("accept", "drop", "split", "restore") and not ids:
        raise Refusal(_("Tick some proposals first."))
    if action == "accept":
        count = len(edits.accept(project, ids))
        said = ngettext(
            "%(count)d concept is in the codebook, and will now be suggested.",
            "%(count)d concepts are in the codebook, and will now be suggested.",
            count,
        )
        messages.success(request, said % {"count": count})
        waiting = project.draft_concepts.filter(state=State.OPEN).order_by("pk").first()
        if waiting is None:
            return redirect("projects:concepts", project.slug)
        if not drafts_in(project, topic).filter(state=State.OPEN).exists():
            return redirect(f"{request.path}?topic={waiting.topic_id or 0}")
    elif action == "merge":
        name = edits.merge(project, ids).name
        messages.success(request, _("Merged into “%(name)s”.") % {"name": name})
    elif action == "drop":
        edits.drop(project, ids)
    elif action == "restore":
        edits.restore(project, ids)
    elif action == "split":
        for draft in edits.held(project, ids):
            proposing.request_split(draft, by=by)
    elif action == "name":
        request_names(project, topic, by=by)
    elif action == "propose" and value in _DETAILS:
        proposing.request_proposals(project, [topic], detail=int(value), by=by)
    elif action == "propose":
        proposing.request_all_proposals(project, by=by)
    else:
        messages.success(request, _("Saved."))
    return redirect(request.get_full_path())


_DETAILS = set(map(str, range(-proposing.MOST_DETAIL, proposing.MOST_DETAIL + 1)))


def _context(
    request: HttpRequest, project: Project, topic: Topic | None, counts: dict[Topic | None, int]
) -> dict[str, Any]:
    drafts = list(drafts_in(project, topic).order_by("pk"))
    detail = drafts[-1].detail if drafts else 0
    drafts.sort(key=lambda draft: -draft.size)
    waiting = [draft for draft in drafts if draft.state == State.OPEN]
    page = Paginator(waiting, PER_PAGE).get_page(request.GET.get("page"))
    typical, typed = typical_answers(project, page), _typed_names(request)
    ticked, total = _ids(request.POST.getlist("ticked")), counts.get(topic, 0)
    open_drafts = project.draft_concepts.filter(state=State.OPEN)
    by_owner = Counter(a or b or 0 for a, b in open_drafts.values_list("topic__codebook", "topic"))
    jobs = Job.objects.filter(project_id=project.pk, kind__in=proposing.KINDS).order_by("-pk")
    return {
        "topic": topic,
        "may_ask_for_names": bool(use_for(project, NAMING)),
        "topics": [(each, by_owner[each.pk if each else 0]) for each in counts],
        "total": total,
        "page": page,
        "rows": [
            {
                "draft": draft,
                "name": typed.get(draft.pk, draft.name),
                "is_ticked": draft.pk in ticked,
                "percent": 100 * draft.size / max(total, draft.size),
                "typical": typical[draft.pk],
            }
            for draft in page
        ],
        "all_ids": ",".join(str(draft.pk) for draft in waiting),
        "every_id": ",".join(map(str, open_drafts.values_list("pk", flat=True))),
        "largest": waiting[0].size if waiting else 0,
        "grouped": sum(draft.size for draft in waiting),
        "dropped": [draft for draft in drafts if draft.state == State.DROPPED],
        "listed": project.concepts.active().for_topic(topic.pk if topic else None).count(),
        "detail": detail,
        "broader": str(detail - 1) if detail > -proposing.MOST_DETAIL else "",
        "finer": str(detail + 1) if detail < proposing.MOST_DETAIL else "",
        "last_job": (last := jobs.first()),
        "found_nothing": last and last.result == {"proposals": 0},
    }
