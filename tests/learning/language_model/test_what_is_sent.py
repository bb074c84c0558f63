"""What a prompt holds, and what neither a prompt nor a kept reply may."""

import json

import pytest

from annotate.corpus.concepts import add_concept
from annotate.corpus.models import Item
from annotate.labels.models import SampledTask, Suggestion
from annotate.labels.tasks import tasks_of
from annotate.learning.language_model import chat
from annotate.learning.language_model.replies import Replies
from annotate.learning.models import LanguageModelReply, LanguageModelUse
from annotate.personal_data.passages import Passage
from annotate.quality.people.gold import assign_hidden_check
from annotate.setup.masking.service import mask_passage
from annotate.setup.removal.erasure import erase_item
from tests.factories import make_item, make_member, make_project
from tests.learning.language_model.stand_in import prompted, turn_on, work
from tests.learning.scenes import add, arguments


def labelled(text, split="train"):
    return {"id": text, "topic": "Valores", "text": text, "concept": "Respeto", "split": split}


def test_it_has_guidelines_definitions_and_only_examples_that_may_train(server):
    project = make_project(guidelines="Lee dos veces.")
    add_concept(project, "Paz", topic="Valores", description="Vivir sin violencia")
    rows = [labelled(f"El vecino {word}") for word in ("dorado", "sorteado", "borrado", "Zoraida")]
    rows += [labelled("El vecino apartado", "dev"), labelled("El vecino final", "test")]
    add(project, [*rows, labelled("El vecino ruidoso"), *arguments(2, "train")])
    item = make_item(project, "Mi vecino es ruidoso", respondent="r-77", extra={"edad": "noventa"})
    turn_on(project)
    replies = Replies(project, tasks_of(project)["concept"])
    replies.to(make_item(project, "Un robo").pk)  # The examples are indexed before they change.
    Item.objects.filter(key="El vecino dorado").update(is_gold=True)
    SampledTask.objects.create(item=Item.objects.get(key="El vecino sorteado"), task="concept")
    erase_item(Item.objects.get(key="El vecino borrado"), by=make_member(project).person)
    mask_passage(project, Passage("Zoraida"), by=None)

    replies.to(item.pk)

    sent = json.dumps(server.requests[-1], ensure_ascii=False)
    assert "Lee dos veces." in sent and "Vivir sin violencia" in sent
    nearest = server.contents[-1]["examples"][-1]
    assert nearest == {"text": "El vecino ruidoso", "answer": {"concept": "Respeto"}}
    secrets = ["dorado", "sorteado", "borrado", "Zoraida", "apartado", "vecino final"]
    assert [word for word in (*secrets, "r-77", "noventa", item.key) if word in sent] == []


def test_blind_items_and_placeholders_stay_here_and_gold_looks_like_the_rest(server):
    project = make_project(gold_share=0.1)
    make_item(project, "Un robo a ciegas", is_blind=True)
    make_item(project, "sin fundamento")
    make_item(project, "Un robo")
    add(project, [labelled(f"Un voto de oro {number}") for number in range(3)], labels="gold")
    turn_on(project, anyway=True)
    work()
    work()
    assert server.texts == ["Un robo", "Un voto de oro 0"]
    checks = [assign_hidden_check(make_member(project)) for _person in range(4)]
    assert {each.shown["concept"]["kind"] for each in checks} == {"prompted"}
    make_item(project, "Otro robo")
    make_item(project, "Otro hogar")
    LanguageModelUse.objects.update(look_ahead=9)
    work()
    work()
    assert server.texts[-1] == "Un voto de oro 2" and "Un voto de oro 1" not in server.texts


def test_a_prompt_keeps_to_its_size_and_to_the_likeliest_of_many_concepts(server, settings):
    settings.LLM_PROMPT_CHARACTERS, settings.LLM_OPTIONS = 6000, {"temperature": None, "seed": 1}
    project = make_project(guidelines="Lee. " * 2000)
    for number in range(150):
        add_concept(project, f"Concepto {number}", topic="Valores", description="Algo más. " * 9)
    add_concept(project, "Agua potable", topic="Valores")
    add(project, arguments(2, "train"))
    make_item(project, "Queremos agua potable. " * 500)
    server.answer = lambda asked: {"concept": "Agua potable"}
    turn_on(project, anyway=True)
    work()
    (request,) = server.requests
    assert sum(len(message["content"]) for message in request["messages"]) <= 6000
    assert request["seed"] == 1 and "temperature" not in request
    assert len(prompted(project)) == 1


@pytest.mark.parametrize("meanwhile", [False, True])
def test_no_reply_keeps_a_masked_or_erased_word(server, monkeypatch, meanwhile):
    project = make_project(tasks=["normalisation"])
    make_item(project, "Zoraida pide agua")
    erased = make_item(project, "Anacleto pide pan")
    server.answer = lambda asked: {"subject": asked["text"].split()[0], "verbal": "pide"}

    def remove():
        mask_passage(project, Passage("Zoraida"), by=None)
        erase_item(erased, by=make_member(project).person)

    def complete_and_remove(prompt, complete=chat.complete):
        monkeypatch.setattr(chat, "complete", complete)
        completion = complete(prompt)
        remove()
        return completion

    def kept():
        return str([*LanguageModelReply.objects.values(), *Suggestion.objects.values()])

    turn_on(project, "normalisation", anyway=True)
    if meanwhile:
        monkeypatch.setattr(chat, "complete", complete_and_remove)
    else:
        work()
        assert "Zoraida" in kept() and "Anacleto" in kept()
        remove()
    work()

    assert len(prompted(project, "normalisation")) == 1
    assert "Zoraida" not in kept() and "Anacleto" not in kept()
    assert len(server.texts) == (2 if meanwhile else 3) and "Zoraida" not in server.texts[-1]
