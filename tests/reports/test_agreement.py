import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from pytest import approx

from annotate.corpus.concepts import add_concept
from annotate.corpus.models import Item
from annotate.errors import Refusal
from annotate.reports.agreement import agreement_report, agreement_summary
from annotate.reports.scope import Scope
from tests.factories import make_item, make_member
from tests.reports.scenes import answer, downloaded, team, twice_labelled, twice_marked, url, words

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]

UNDEFINED = dict.fromkeys(["percent", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha"])


def test_the_command_prints_each_tasks_figures_with_null_for_the_undefined(capsys):
    project, *_ = twice_labelled()
    call_command("agreement", project.slug, "--json")
    assert json.loads(capsys.readouterr().out) == {
        "concept": {
            "items": 6,
            "percent": approx(2 / 3),
            "cohen_kappa": approx(1 / 3),
            "fleiss_kappa": approx(1 / 3),
            "krippendorff_alpha": approx(7 / 18),
        },
        "open_concept": {"items": 0, **UNDEFINED},
    }
    call_command("agreement", project.slug)
    printed = capsys.readouterr().out
    assert "0.333  (95%" in printed
    assert "undefined. No item was finished by two people." in printed
    with pytest.raises(Refusal, match="no project called “nowhere”"):
        call_command("agreement", "nowhere", "--json")


def test_essays_are_compared_on_spans_and_relations():
    project, *_ = twice_marked()
    found = agreement_summary(project)["structure"]
    assert 0 < found.pop("unitizing_alpha") < 1
    assert found == {"items": 3, "span_f1": approx(7 / 9), "relations_f1": approx(1 / 3)}


def test_only_independent_work_on_visible_items_counts():
    project, manager, _ana, _ = twice_labelled()
    alone = Item.objects.get(key="alone")
    answer(manager, alone, concept="Igualdad", purpose="validation")
    answer(manager, Item.objects.get(key="a4"), concept="Justicia", purpose="adjudication")
    Item.objects.filter(key="a5").update(erased_at=timezone.now())
    found = agreement_summary(project)["concept"]
    assert (found["items"], found["percent"]) == (5, approx(0.8))


def test_filters_narrow_by_person_topic_and_date():
    project, _, ana, _ = twice_labelled()
    eva, topic = make_member(project), add_concept(project, "Salud", topic="Derechos").topic
    item = make_item(project, topic=topic)
    for member in ana, eva:
        answer(member, item, concept="Salud")

    def items(**scope):
        return agreement_summary(project, Scope(**scope))["concept"]["items"]

    yesterday = timezone.localdate() - timedelta(days=1)
    assert items() == items(person=ana.person_id) == 7
    assert items(person=eva.person_id) == items(topic=topic.pk) == 1
    assert (items(since=yesterday), items(until=yesterday)) == (5, 4)
    assert items(since=yesterday, until=yesterday) == 2
    assert [row["alpha"].items for row in agreement_report(project)["concept"]["topics"]] == [6, 1]


def test_the_page_gives_each_figure_with_its_reading(client_as):
    project, manager, *_ = twice_labelled()
    text = words(client_as(manager).get(url(project, "agreement")))
    assert "6 items were finished by two or more annotators" in text
    assert "Cohen’s kappa 0.33" in text
    assert "Fair agreement beyond chance." in text
    assert "Dignidad Justicia 2" in text


def test_an_undefined_kappa_is_shown_with_its_reason_and_never_as_a_number(client_as):
    project, manager, ana, ben = team()
    item = make_item(project)
    for member in ana, ben:
        answer(member, item, concept="Justicia")
    client, address = client_as(manager), url(project, "agreement")
    assert "Cohen’s kappa No figure Only one label was used" in words(client.get(address))
    rows = downloaded(client.get(address, {"csv": "concept-summary"}))
    assert [row["Value"] for row in rows] == ["1.0", "undefined", "undefined", "undefined"]


def test_normalised_sentences_agree_whatever_their_case():
    project, _, ana, ben = team(tasks=["normalisation"])
    for wording in "la paz", "el orden":
        item = make_item(project)
        answer(ana, item, normalisation={"nominal": "La Paz."})
        answer(ben, item, normalisation={"nominal": wording})
    assert agreement_report(project)["normalisation"]["figures"]["percent"].value == 0.5
