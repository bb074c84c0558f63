from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.corpus.access import member_view
from annotate.corpus.models import Membership


@member_view
def home(request: HttpRequest, membership: Membership) -> HttpResponse:
    return render(request, "labelling/home.html", {})
