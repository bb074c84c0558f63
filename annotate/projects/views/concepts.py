from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotate.corpus.access import manager_view
from annotate.corpus.concepts import add_concept, change_concept
from annotate.corpus.models import Concept, Membership
from annotate.errors import Refusal
from annotate.labels.merging import merge_concepts
from annotate.labels.models import FinalLabel
from annotate.projects.forms import ConceptForm, MergeForm, NewConceptForm


@manager_view
def listing(request: HttpRequest, membership: Membership) -> HttpResponse:
    project = membership.project
    form = NewConceptForm(request.POST or None)
    if form.is_valid():
        try:
            add_concept(project, **form.cleaned_data)
            return redirect("projects:concepts", project.slug)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
    labels = dict(FinalLabel.objects.of(project).values_list("category").annotate(Count("pk")))
    concepts = project.concepts.select_related("topic", "merged_into").order_by("topic", "name")
    rows = [(concept, labels.get(str(concept.pk), 0)) for concept in concepts]
    return render(request, "projects/concepts.html", {"form": form, "rows": rows})


@manager_view
def edit(request: HttpRequest, membership: Membership, concept_id: int) -> HttpResponse:
    concept = get_object_or_404(Concept, project=membership.project, pk=concept_id)
    merging = "into" in request.POST
    form = ConceptForm(None if merging else request.POST or None, initial=vars(concept).copy())
    merge_form = MergeForm(request.POST if merging else None, concept=concept)
    sent = merge_form if merging else form
    if sent.is_valid():
        try:
            if merging:
                merge_concepts(concept, by=membership.person, **sent.cleaned_data)
            else:
                change_concept(concept, **sent.cleaned_data)
            messages.success(request, _("The concept is saved."))
            return redirect("projects:concepts", membership.project.slug)
        except Refusal as refusal:
            sent.add_error(None, str(refusal))
    context = {"concept": concept, "form": form, "merge_form": merge_form}
    return render(request, "projects/concept.html", context)
