"""Finds one address for each page of an installation. It runs inside `arguendo shell`."""

import html
import json
import re
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin, urlsplit

from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client
from django.urls import resolve, reverse

from annotate.accounts.models import User
from annotate.accounts.services import issue_setup_path, password_reset_path
from annotate.corpus.members import add_member, invite
from annotate.corpus.models import Item, Project
from annotate.corpus.projects import create_project, project_named
from annotate.exchange.imports import uploaded_files
from annotate.jobs.models import Job
from annotate.labels.submissions import submit
from annotate.learning.codebook.proposing import request_all_proposals
from annotate.learning.suggestions.predictions import request_prediction
from annotate.quality.pay.statements import set_rate
from annotate.quality.people.feedback import answer_question
from annotate.quality.review.inspection import give_verdict
from annotate.quality.validation.samples import start_validation
from annotate.scheme.presets import STRUCTURE
from annotate.workbench.flags import ask
from annotate.workbench.queue import next_assignment
from tests.access.routes import ANYONE, MEMBERS, RULE_OF, every_route

PARAMETERS = {route: set(names) for route, names in every_route()}
TEXT = "Buses should run later, because many people finish work after the last one has gone."


def use_every_part() -> None:
    """Do what the samples leave undone, so that no page is out of reach."""
    boss, person = (User.objects.create(username=name) for name in ("manager", "annotator"))
    for project in Project.objects.all():
        manager, annotator = (add_member(project, each, each.username) for each in (boss, person))
        set_rate(project, Decimal("0.05"), "USD", by=boss)
        work = next_assignment(annotator)
        if work and set(work.tasks) <= set(work.shown):
            submit(work, {task: work.shown[task]["answer"] for task in work.tasks}, by=annotator)
            give_verdict(work, "approved", by=manager, reason="Right: go by what it asks for.")
            answer_question(ask(work, "Two answers fit. Which one?"), "The main one.", by=boss)
        start_validation(project, 3, by=boss, is_open_to_annotators=True)
        request_prediction(project, [{"text": TEXT}])
        file = ContentFile(f'id,text\nnew,"{TEXT}"\n'.encode(), "more.csv")
        uploaded_files.request_preview(uploaded_files.upload(project, [file], by=boss))
        if project.has_essays:  # Training would take many minutes.
            Job.objects.filter(project_id=project.pk, kind="retrain").delete()
            project.training_plans.update_or_create(
                task=STRUCTURE.name, defaults={"as_labels_grow": False}
            )
    _add_uncoded_project(boss, person)


def _add_uncoded_project(boss: User, person: User) -> None:
    """It shows the proposed concepts, and what the other pages say while they are empty."""
    project = create_project("uncoded", "arguments", language="en", manager=boss)
    add_member(project, person, "annotator")
    answers = Item.objects.of(project_named("sample-consultation")).values("text")[:200]
    with TemporaryDirectory() as folder:
        file = Path(folder, "answers.jsonl")
        file.write_text("\n".join(map(json.dumps, answers)))
        call_command("import_data", project.slug, file)
    request_all_proposals(project, by=boss)


def client_of(username: str | None) -> Client:
    client = Client(SERVER_NAME="localhost", headers={"Accept": "text/html"})
    if username:
        person = User.objects.get(username=username)
        client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    return client


def pages_from(client: Client, starts: list[str], within: str) -> Iterator[tuple[str, str]]:
    """Each page's route and address, following the first link that is found to each route."""
    waiting, tried, found = deque(starts), set(), set()
    while waiting:
        address = waiting.popleft()
        route = resolve(urlsplit(address).path).view_name
        if route in tried:
            continue
        tried.add(route)
        response = client.get(address, follow=True)
        route = response.resolver_match.view_name
        is_page = response.status_code == 200 and b"<main" in response.getvalue()
        if is_page and route not in found:
            found.add(route)
            if route != "accounts:reset":  # It redirects to an address that needs this session.
                address = response.wsgi_request.get_full_path()
            yield route, address
            links = re.findall(r'<a [^>]*href="([^"#]+)', response.text)
            targets = (urljoin(address, html.unescape(link)) for link in links)
            waiting.extend(target for target in targets if within and target.startswith(within))


def print_pages() -> None:
    """A line for each: the word "page", a name for its picture, a login or "-", and its address."""
    plain = [route for route in RULE_OF if PARAMETERS[route] <= {"slug"}]
    outside = [route for route in plain if not PARAMETERS[route]]
    boss, first = User.objects.get(username="manager"), Project.objects.earliest("pk")
    public = [reverse(route) for route in outside if RULE_OF[route] == ANYONE]
    public += [reverse("projects:join", args=[invite(first, "annotator", by=boss)[1]])]
    # Logging in would spoil the link, so it is someone else's.
    forgetful, _is_new = User.objects.get_or_create(username="forgetful")
    tours = [
        ("outside", None, [*public, password_reset_path(forgetful), issue_setup_path()], ""),
        ("outside", "manager", [reverse(each) for each in outside if RULE_OF[each] != ANYONE], ""),
    ]
    inside = [route for route in plain if PARAMETERS[route] and not route.startswith("api:")]
    for slug in Project.objects.values_list("slug", flat=True):
        starts = {route: reverse(route, args=[slug]) for route in inside}
        theirs = [address for route, address in starts.items() if RULE_OF[route] == MEMBERS]
        mistakes = reverse("quality:mistakes_of", args=[slug, boss.pk])
        tours += [
            (f"{slug}/annotator", "annotator", theirs, starts["projects:enter"]),
            (f"{slug}/manager", "manager", [*starts.values(), mistakes], starts["projects:enter"]),
        ]
    for folder, username, addresses, within in tours:
        client = client_of(username)
        login = client.cookies["sessionid"].value if username else "-"
        for route, address in pages_from(client, addresses, within):
            print("page", f"{folder}/{route.replace(':', '-')}", login, address)
