from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership
from annotate.learning.language_model import scheduling, standing
from annotate.learning.language_model.forms import ConsentForm
from annotate.learning.language_model.overview import Overview


@manager_view
def page(request: HttpRequest, membership: Membership) -> HttpResponse:
    project, overview = membership.project, Overview(membership.project)
    is_consent = request.method == "POST" and "action" not in request.POST
    form = ConsentForm(request.POST if is_consent else None, project, overview.use, overview.server)
    if request.method != "POST" or (is_consent and not form.is_valid()):
        return render(request, "learning/language_model.html", {"llm": overview, "form": form})
    with transaction.atomic():
        if is_consent:
            values = {name: value for name, value in form.cleaned_data.items() if name != "agrees"}
            standing.turn_on(project, by=membership.person, **values)
            messages.success(request, _("Saved."))
        else:
            _act(request, membership)
        scheduling.follow_projects(membership.person, project=project.pk)
    return redirect("learning:language_model", project.slug)


def _act(request: HttpRequest, membership: Membership) -> None:
    action, _colon, task = request.POST["action"].partition(":")
    if action == "off":
        standing.turn_off(membership.project)
        messages.success(request, _("The language model is off. No more text will be sent."))
    elif action == "retry":
        standing.try_again(membership.project)
    elif action == "compare":
        standing.want_comparison(membership.project, task)
    elif action == "use":
        standing.use_anyway(membership.project, task)
