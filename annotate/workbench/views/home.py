from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotate.corpus.access import manager_view, member_view
from annotate.corpus.models import Membership
from annotate.corpus.projects import pass_step
from annotate.errors import Refusal
from annotate.labels.models import Annotation
from annotate.quality.correctness import accuracy_of
from annotate.quality.pay.statements import earnings_of
from annotate.quality.people.feedback import feedback_for
from annotate.quality.people.qualification import qualification_of
from annotate.workbench import flags, history
from annotate.workbench.batches import may_confirm
from annotate.workbench.checklist import SKIPPABLE, checklist_of
from annotate.workbench.guidelines import as_html
from annotate.workbench.progress import progress_of

LISTED = 8
QUESTIONS_A_PAGE = 20


@member_view
def home(request: HttpRequest, membership: Membership) -> HttpResponse:
    asked = flags.asked_by(membership).select_related("assignment__item")
    surplus = Annotation.objects.filter(assignment=OuterRef("pk"), is_surplus=True)
    progress = progress_of(membership)
    context = {
        "progress": progress,
        "checklist": checklist_of(membership, progress),
        "accuracy": accuracy_of(membership),
        "earnings": earnings_of(membership),
        "qualification": qualification_of(membership),
        "feedback": feedback_for(membership, limit=LISTED),
        "questions": Paginator(asked, QUESTIONS_A_PAGE).get_page(request.GET.get("page")),
        "unfinished": history.left_unfinished(membership),
        "recent": history.finished(membership).annotate(is_surplus=Exists(surplus))[:LISTED],
        "may_confirm": may_confirm(membership),
        "guidelines": as_html(membership.project.guidelines),
    }
    return render(request, "workbench/home.html", context)


@manager_view
@require_POST
def skip_step(request: HttpRequest, membership: Membership) -> HttpResponse:
    if (step := request.POST.get("step", "")) not in SKIPPABLE:
        raise Refusal(_("This step cannot be skipped."))
    pass_step(membership.project, step)
    return redirect("labelling:home", membership.project.slug)
