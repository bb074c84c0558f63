from decimal import Decimal

import pytest
from django.utils.html import strip_tags

from annotate.labelling.questions import ask
from annotate.quality.feedback import answer_question
from annotate.quality.inspection import give_verdict
from annotate.quality.pay import set_rate
from tests.factories import concept, label_next, make_member, make_project
from tests.labelling.desk import argument_worker

pytestmark = pytest.mark.django_db


def home_text(client_as, member):
    page = client_as(member).get(f"/projects/{member.project.slug}/work/")
    return " ".join(strip_tags(page.text.replace("<", " <")).split())


def test_the_home_page_shows_ones_own_queue_progress_accuracy_feedback_and_earnings(client_as):
    member = argument_worker(items=5)
    project = member.project
    manager = make_member(project, "manager")
    set_rate(project, Decimal("0.25"), "EUR", by=manager.person)
    right, wrong = (label_next(member, concept=concept(project, "Respeto")) for _ in range(2))
    give_verdict(right, "approved", by=manager)
    correction = {"concept": concept(project, "Justicia")}
    give_verdict(wrong, "corrected", by=manager, answers=correction, reason="Habla de jueces.")
    answer_question(ask(right, "¿Vale?"), "Sí, vale.", by=manager.person)

    text = home_text(client_as, member)
    for shown in (
        "3 items are waiting for you",
        "2 of 5 done",
        "Done today 2",
        "Accuracy 50.0% of 2 checked answers",
        "Earnings 0.25 EUR",
        "Respeto → Justicia",
        "Habla de jueces.",
        "Sí, vale.",
    ):
        assert shown in text
    others = home_text(client_as, make_member(project))
    assert "Done today 0" in others
    assert "jueces" not in others
    assert "Vale" not in others


def test_an_empty_project_tells_each_role_what_comes_next(client_as):
    project = make_project()
    assert "A manager has yet to import" in home_text(client_as, make_member(project))
    assert "Import some texts" in home_text(client_as, make_member(project, "manager"))
