"""The batch view: many confident suggestions for one concept, to confirm together."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from annotate.corpus.access import member_view
from annotate.corpus.models import Membership, Project
from annotate.errors import Refusal
from annotate.labels.models import Assignment, Suggestion
from annotate.labels.tasks import tasks_of
from annotate.learning.training.backing import are_hard_cases
from annotate.scheme.concept_sets import labels_in
from annotate.workbench import batches
from annotate.workbench.forms import read_ids
from annotate.workbench.guidelines import as_html
from annotate.workbench.receipts import acknowledge, from_its_sender

# The least confidence on offer, in per cent.
LEVELS = ("95", "90", "80", "70", "50")
USUAL_LEVEL = "80"


@member_view
@never_cache
@require_GET
def groups(request: HttpRequest, membership: Membership) -> HttpResponse:
    batches.put_back(membership)
    level = _level(request)
    found = batches.groups_for(membership, int(level) / 100)
    written = batches.written_task(membership.project)
    unbacked = batches.unbacked_task(membership.project)
    context = {
        "groups": found,
        "level": level,
        "levels": LEVELS,
        "written_task": written,
        "unbacked": unbacked,
        "has_hard_cases": unbacked and are_hard_cases(membership.project, unbacked.name),
        "unsuggested": None if found else batches.unsuggested_task(membership.project),
    }
    return render(request, "workbench/groups.html", context)


@from_its_sender
@member_view
@never_cache
@require_http_methods(["GET", "POST"])
def batch(request: HttpRequest, membership: Membership, category: str) -> HttpResponse:
    project, level = membership.project, _level(request)
    if request.method == "POST":
        return _confirm(request, membership, level)
    group = batches.group_named(project, category)
    all_groups = f"{reverse('labelling:groups', args=[project.slug])}?least={level}"
    if group is None:
        # A concept that was merged or retired meanwhile has no batch any more.
        if {*labels_in(category)} <= {*map(str, project.concepts.values_list("pk", flat=True))}:
            return redirect(all_groups)
        raise Http404
    held = batches.take_batch(membership, category, int(level) / 100)
    if not held:
        messages.info(request, _("No more are waiting under “%(name)s”.") % {"name": group.name})
        return redirect(all_groups)
    names_topics = {each.item.topic.name for each in held if each.item.topic} != {group.topic}
    context = {
        "group": group,
        "rows": [_row(assignment, project, names_topics) for assignment in held],
        "level": level,
        "guidelines": as_html(project.guidelines),
        "source": Suggestion.Kind(held[0].shown[held[0].tasks[0]]["kind"]).label,
    }
    return render(request, "workbench/confirm.html", context)


def _confirm(request: HttpRequest, membership: Membership, level: str) -> HttpResponse:
    listed, reason = read_ids(request.POST, "listed"), ""
    ticked = read_ids(request.POST, "ticked") & listed
    try:
        batches.confirm(membership, listed, ticked)
    except Refusal as refusal:
        reason = str(refusal)
    tally = batches.tally(membership, listed, ticked)
    if count := tally.confirmed:
        done = ngettext("%(count)d argument confirmed.", "%(count)d arguments confirmed.", count)
        messages.success(request, done % {"count": count})
    return acknowledge(request, f"{request.path}?least={level}", _notice(tally, reason))


def _notice(tally: batches.Tally, reason: str) -> str:
    surplus = ngettext(
        "%(count)d argument of your batch was answered in the meantime, so your answer is kept "
        "as surplus. It does not change the argument's label.",
        "%(count)d arguments of your batch were answered in the meantime, so your answers are "
        "kept as surplus. They do not change the arguments' labels.",
        tally.surplus,
    )
    otherwise = ngettext(
        "%(count)d argument of your batch was not stored as you marked it.",
        "%(count)d arguments of your batch were not stored as you marked them.",
        tally.otherwise,
    )
    said = [surplus % {"count": tally.surplus}] if tally.surplus else []
    if tally.otherwise:
        cause = reason or _("Work in another tab, or a removal, came first.")
        said += [otherwise % {"count": tally.otherwise}, cause]
    return " ".join(said)


def _level(request: HttpRequest) -> str:
    level = request.GET.get("least", "")
    return level if level in LEVELS else USUAL_LEVEL


def _row(assignment: Assignment, project: Project, names_topics: bool) -> dict[str, Any]:
    others = {task: assignment.shown[task]["answer"] for task in assignment.tasks[1:]}
    item = assignment.item
    item.project = project
    # Answers to several questions meet in a batch where those share their concepts.
    question = [item.topic.name] if item.topic and names_topics else []
    return {
        "assignment": assignment,
        "context": [*question, *(f"{name}: {value}" for name, value in item.shown_columns.items())],
        # Gold items have neighbouring ids, which would give a hidden check away.
        "mark": salted_hmac("batch row", str(item.pk)).hexdigest()[:16],
        "percent": round(100 * batches.confidence_of(assignment)),
        "is_backed": batches.is_backed(assignment),
        "also": [tasks_of(project)[task].describe(answer, {}) for task, answer in others.items()],
    }
