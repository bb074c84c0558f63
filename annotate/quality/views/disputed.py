from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotate.corpus.access import manager_view
from annotate.corpus.models import Membership
from annotate.quality import disputes
from annotate.quality.answers import Column, final_answers
from annotate.quality.models import Dispute
from annotate.quality.views.reading import number_in, page_of


@manager_view
def queue(request: HttpRequest, membership: Membership) -> HttpResponse:
    project = membership.project
    if request.method == "POST":
        disputes.request_search(project, by=membership.person)
        return redirect("quality:disputes", project.slug)
    page = page_of(request, disputes.open_disputes(project).select_related("item"), 1)
    context = {"page": page, "search": disputes.latest_search(project)}
    for dispute in page:
        task = dispute.task
        final = Column(_("Final label"), {task: final_answers(dispute.item)[task]})
        context["dispute"] = dispute
        context["columns"] = [final, Column(_("The model's answer"), {task: dispute.answer})]
    return render(request, "quality/disputes.html", context)


@manager_view
@require_POST
def resolve(request: HttpRequest, membership: Membership, dispute_id: int) -> HttpResponse:
    project = membership.project
    dispute = get_object_or_404(Dispute, item__project=project, pk=dispute_id)
    disputes.resolve(dispute, take_models_answer="take" in request.POST, by=membership)
    page = number_in(request.POST, "page") or 1
    return redirect(f"{reverse('quality:disputes', args=[project.slug])}?page={page}")
