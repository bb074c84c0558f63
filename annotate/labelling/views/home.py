from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.corpus.access import member_view
from annotate.corpus.models import Membership
from annotate.labelling import history, questions
from annotate.labelling.confirming import may_confirm
from annotate.labelling.guidelines import as_html
from annotate.labelling.progress import progress_of
from annotate.quality.correctness import accuracy_of
from annotate.quality.feedback import feedback_for
from annotate.quality.pay import earnings_of
from annotate.quality.qualification import qualification_of

LISTED = 8


@member_view
def home(request: HttpRequest, membership: Membership) -> HttpResponse:
    context = {
        "progress": progress_of(membership),
        "accuracy": accuracy_of(membership),
        "earnings": earnings_of(membership),
        "qualification": qualification_of(membership),
        "feedback": feedback_for(membership, limit=LISTED),
        "questions": questions.asked_by(membership).select_related("assignment__item")[:LISTED],
        "unfinished": history.left_unfinished(membership)[:LISTED],
        "recent": history.finished(membership)[:LISTED],
        "may_confirm": may_confirm(membership),
        "guidelines": as_html(membership.project.guidelines),
    }
    return render(request, "labelling/home.html", context)
