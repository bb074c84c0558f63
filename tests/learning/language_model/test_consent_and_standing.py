"""Who turns it on, and when its suggestions are used."""

import json
import re

import lxml.html
import pytest

from annotate.corpus.models import Project
from annotate.errors import Refusal
from annotate.learning.language_model import chat
from annotate.learning.language_model.gate import server_mark, use_for
from annotate.learning.language_model.standing import prompted_versions
from annotate.workbench.queue import next_assignment
from tests.factories import concept, label_next, make_member, make_project
from tests.learning.language_model.stand_in import KEY, by_cues, prompted, turn_on, work
from tests.learning.scenes import (
    CUES,
    add,
    arguments,
    command,
    in_use,
    labelled_project,
    scores,
    suggested_by,
    suggestions,
)


@pytest.fixture
def manage(client_as):
    """Posts to a project's page, or with no fields reads it."""

    def send(project, **fields):
        client = client_as(make_member(project, "manager"))
        url = f"/projects/{project.slug}/models/language-model/"
        return (client.post(url, fields, follow=True) if fields else client.get(url)).text

    return send


def consent(**fields):
    limits = {"look_ahead": 3, "daily_requests": 100}
    return {"purposes": "concept", "agrees": "on", "server": server_mark(), **limits, **fields}


def test_with_no_address_it_cannot_be_turned_on(manage):
    project = make_project()
    assert "This installation has none" in manage(project)
    assert "Requests today" not in manage(project, **consent(server="guessed"))


@pytest.mark.both_databases
def test_nothing_is_sent_until_a_manager_agrees_and_then_it_wins_and_stays_just_ahead(
    server, manage, client_as, tmp_path
):
    project = labelled_project()
    page = manage(project)
    assert server.url.removesuffix("/v1") in page
    assert "What leaves this server" in page and KEY not in page
    assert "This field is required" in manage(project, **consent(agrees=""))
    assert "less than or equal to 2000" in manage(project, **consent(daily_requests=2001))
    work()
    assert server.requests == []

    manage(project, **consent())
    work()

    assert "It scored 100.0" in (page := manage(project))
    assert "Requests today: 38 of 100. Tokens, as its server counts them: 380." in page
    assert server.keys == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert suggested_by(project) == [1, 1, 1, 0, 0, 0, 0]
    command("suggest")
    ana = make_member(project)
    shown = next_assignment(ana).shown["concept"]
    assert (shown["answer"], shown["calibrated"]) == (concept(project, "Dignidad"), False)
    label_next(ana, concept=shown["answer"])
    work()
    assert suggested_by(project) == [1, 1, 1, 1, 0, 0, 0]
    assert scores(project)["concept"]["version"] == 0
    assert len(server.requests) == 35 + 4
    with pytest.raises(Refusal, match="is a language model"):
        command("use_model", project.slug, 1)

    models = client_as(make_member(project, "manager")).get(f"/projects/{project.slug}/models/")
    assert "The language model suggests for the next items" in models.text

    manage(project, action="off")
    work()
    assert suggested_by(project)[1:] == [0] * 6
    assert len(server.requests) == 35 + 4
    command("report", project.slug, "--out", tmp_path / "report.html")
    rows = lxml.html.parse(tmp_path / "report.html").iter("tr")
    assert ["Concept", "stand-in", "1", "100.0%"] in [[cell.text for cell in row] for row in rows]


def test_it_must_beat_each_new_model_and_pays_for_no_item_twice(server, manage):
    project = labelled_project()
    turn_on(project)
    work()
    asked = len(server.requests)

    assert "Promoted version 2" in command("retrain")
    work()

    last = prompted_versions(project).first()
    assert (last.score, last.rival_score, last.is_leading) == (1, 1, False)
    assert (in_use(project), suggested_by(project)) == (2, [2] * 7)
    assert "Nothing new to learn" in command("retrain")
    manage(project, action="use:concept")
    work()
    assert suggested_by(project) == [3, 3, 3, 2, 2, 2, 2]
    assert len(server.requests) == asked


def test_with_no_labels_it_waits_unless_chosen_and_is_judged_when_they_come(server, manage):
    project = make_project()
    add(project, arguments(1, "train", labelled=False))
    turn_on(project)
    work()
    assert "when there are 30 final labels to compare on. So far: 0." in manage(project)
    assert server.requests == []

    manage(project, action="use:concept")
    work()
    assert len(prompted(project)) == 3

    server.answer = lambda asked: {"concept": None}
    add(project, arguments(5, "train"))
    command("retrain")
    work()

    assert prompted(project) == []
    last = prompted_versions(project).first()
    assert (last.scores["dev"]["items"], last.is_leading) == (30, False)
    assert "others were held out for this run (30)" in last.notes[0]
    for content in server.contents[3:]:
        assert content["now"]["text"] not in json.dumps(content["examples"])
    server.answer = by_cues
    manage(project, action="compare:concept")
    work()
    assert prompted_versions(project).first().score == 1


def test_consent_lapses_when_the_operator_names_another_model(server, settings, manage):
    project = make_project()
    add(project, arguments(1, "train", labelled=False))
    turn_on(project, anyway=True)
    work()
    agreed = consent()

    settings.LLM_MODEL = "another"
    work()

    assert "off until a manager agrees again" in manage(project)
    assert "Read this page again" in manage(project, **agreed)
    assert [each.kind for each in suggestions(project)] == ["names"] * len(CUES)
    assert len(server.requests) == 3


def test_a_page_that_was_open_does_not_undo_another_managers_stop(server, manage):
    project = make_project()

    def as_on_the_page():
        return consent(consent=re.search(r'name="consent" value="(.+?)"', manage(project))[1])

    turn_on(project)
    assert "Saved." in manage(project, **as_on_the_page())
    stale = as_on_the_page()
    manage(project, action="off")
    assert "turned it off meanwhile" in manage(project, **stale)
    assert use_for(project, "concept") is None


def test_it_stops_paying_for_replies_to_guidelines_that_have_changed(server, monkeypatch):
    project = make_project(guidelines="Antes")
    add(project, arguments(1, "train", labelled=False))

    def complete_and_rewrite(prompt, complete=chat.complete):
        Project.objects.update(guidelines="Ahora")
        return complete(prompt)

    monkeypatch.setattr(chat, "complete", complete_and_rewrite)
    turn_on(project, anyway=True)
    work()
    assert ["Antes" in str(each) for each in server.requests] == [True, False, False, False]
    assert len(prompted(project)) == 3
