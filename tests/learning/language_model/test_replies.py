"""Reading the reply to each type of question."""

from hypothesis import given
from hypothesis import strategies as st

from annotate.labels.tasks import tasks_of
from annotate.learning.codebook import edits
from annotate.learning.examples import Text
from annotate.learning.language_model.essays import parts_of
from annotate.learning.language_model.gate import NAMING
from annotate.learning.language_model.quotations import find_quotations
from annotate.learning.language_model.replies import Replies
from annotate.learning.models import LanguageModelUse
from annotate.scheme.questions import Question, questions_as_json
from annotate.scheme.schemes import Attribute, ComponentType, LinkType, Scheme
from annotate.scheme.terms import Term
from annotate.setup.removal.erasure import erase_item
from tests.factories import ESSAY, concept_set, make_item, make_member, make_project, run_jobs
from tests.learning.language_model.stand_in import prompted, turn_on, work
from tests.learning.scenes import add


def read(server, project, task, reply, text="Pedimos agua limpia", **fields):
    """The proposal that this reply makes, or else the fault."""
    server.answer = lambda asked: reply
    turn_on(project, task)
    proposal = Replies(project, tasks_of(project)[task]).to(make_item(project, text, **fields).pk)
    return proposal or LanguageModelUse.objects.get(project=project).fault


def test_several_concepts_and_a_typed_one(server):
    project = make_project(several_concepts=True)
    ids = dict(project.concepts.values_list("name", "pk"))
    reply = {"concepts": ["respeto", "Dignidad"], "runners_up": ["Respeto", 7, "Paz", "Justicia"]}
    found = read(server, project, "concept", reply)
    assert found.answer == concept_set(project, "Dignidad", "Respeto")
    ranked = [each["concept"] for each in found.ranking]
    assert ranked == [ids["Respeto"], ids["Dignidad"], ids["Justicia"]]
    assert read(server, project, "concept", {"concepts": []}).answer == {"concept": None}
    assert read(server, project, "concept", {"concepts": ["Respeto", "Paz"]}) == "nonsense"

    def typed(**reply):
        return read(server, project, "open_concept", reply, open_concept="Agua  pura")

    assert typed(resolution="mapped", concept="Dignidad").answer["concept"] == ids["Dignidad"]
    assert typed(resolution="new").answer["name"] == "Agua pura"
    assert typed(resolution="mapped") == typed(resolution="maybe") == "nonsense"


def test_a_mode_and_an_own_question(server):
    options = (Term("calm", definition="No fear in it"), Term("angry"), Term("sad", retired=True))
    project = make_project(own_questions=questions_as_json([Question("tone", options=options)]))
    assert read(server, project, "mode", {"option": "Policy"}).answer == {"mode": "policy"}
    assert read(server, project, "tone", {"option": "calm"}).answer == {"tone": "calm"}
    assert "No fear in it" in server.requests[-1]["messages"][0]["content"]
    assert read(server, project, "tone", {"option": "sad"}) == "nonsense"


def test_a_sentence_may_add_what_annotators_add_but_no_word_of_another_writer(server):
    project = make_project(tasks=["normalisation"])
    label = {"subject": "El Estado", "verbal": "debe ayudar", "nominal": "a Zoraida"}
    add(project, [{"text": "Ayudar a Zoraida", "normalisation": label, "split": "train"}])
    good = {"subject": "El Estado", "verbal": "debe dar", "nominal": "agua limpia"}
    assert read(server, project, "normalisation", good).answer == {**good, "prepositional": ""}
    assert read(server, project, "normalisation", {**good, "nominal": "Zoraida"}) == "borrowed"
    for bad in ({}, {"subject": "a\0"}, {"subject": 3}):
        assert read(server, project, "normalisation", bad) == "nonsense"


def test_an_essay_under_its_own_scheme_keeps_what_the_text_and_the_scheme_have(server):
    scheme = Scheme(
        components=(ComponentType("View", takes_stance=True), ComponentType("Reason")),
        stances=(Term("yes"), Term("no")),
        links=(LinkType("backs", sources=("Reason",)),),
        attributes=(Attribute("force", values=(Term("weak"), Term("strong")), types=("Reason",)),),
    )
    project = make_project("essays", scheme=scheme)
    extras = {"stance": "yes", "attributes": {"force": "Strong", "colour": "red"}}
    quotes = [
        ("View", "cities should plant more trees"),
        ("Reason", "Trees  keep streets cool"),
        ("Reason", "keep streets"),
        ("Reason", "trees are pretty"),
        ("Rebuttal", "Their shade"),
        ("View", "Should cities plant"),
    ]
    reply = {
        "components": [
            {"id": number, "type": label, "quote": quote, **extras}
            for number, (label, quote) in enumerate(quotes, 1)
        ],
        "links": [{"source": s, "target": t, "type": "backs"} for s, t in [(2, 1), (1, 2), (4, 1)]],
    }
    server.answer = lambda asked: reply
    make_item(project)
    turn_on(project, "structure", anyway=True)
    work()

    (found,) = prompted(project, "structure")
    assert [
        (ESSAY[s["start"] : s["end"]], s["label"], s["stance"], s.get("attributes"))
        for s in found.answer["spans"]
    ] == [
        ("cities should plant more trees", "View", "yes", None),
        ("trees keep streets cool", "Reason", None, {"force": "strong"}),
    ]
    assert [(r["source"], r["target"]) for r in found.answer["relations"]] == [("T2", "T1")]
    invented = {"components": reply["components"][3:4]}
    assert read(server, project, "structure", invented, ESSAY) == "misquoted"


def test_a_repeated_quotation_takes_the_next_place_and_never_half_a_word():
    text = "It's art, a start. 🌳 It’s art. 我们要种树"
    quotes = ["start", "it's ART", "It's art", "tar", "种树", "..."]
    found = find_quotations(text, [(0, len(text))], quotes)
    assert found == [(12, 17), (21, 29), (0, 8), None, (34, 36), None]


@given(st.lists(st.text("ab .", min_size=1, max_size=40), max_size=5), st.integers(1, 200))
def test_an_essay_is_sent_whole_in_parts_that_fit(lines, times):
    text, paragraphs = "", []
    for line in lines:
        paragraphs.append((len(text), len(text) + len(line) * times))
        text += line * times + "\n"
    parts = parts_of(Text(text, paragraphs=tuple(paragraphs)))
    assert all(part[-1][1] - part[0][0] <= 3000 for part in parts)
    assert "".join(text[a:b] for part in parts for a, b in part) == text.replace("\n", "")


def test_it_names_proposals_but_not_over_a_manager_and_an_erasure_takes_the_name_back(
    server, client_as
):
    project = make_project()
    manager = make_member(project, "manager")
    items = [make_item(project, text) for text in ("agua limpia", "pan barato", "luz", "techo")]
    drafts = [
        project.draft_concepts.create(
            topic=item.topic,
            name=item.text,
            words=["vida"],
            typical=[item.pk],
            members=[item.pk, items[3].pk],
        )
        for item in items[:3]
    ]
    edits.rename(project, drafts[1].pk, "Comida")
    server.answer = lambda asked: {"name": "Acceso al agua." if "agua" in str(asked) else "\0"}
    client, url = client_as(manager), f"/projects/{project.slug}/settings/concepts/proposed/"
    assert "turned off" in client.post(url, {"action": "name"}).text
    turn_on(project, NAMING)

    client.post(url, {"action": "name"})
    run_jobs()

    names = project.draft_concepts.order_by("pk").values_list("name", flat=True)
    assert list(names) == ["Acceso al agua", "Comida", "luz"]
    page = client.get(url).text
    assert page.count("Named by the language model") == 1 and "not a valid answer" in page
    erase_item(items[0], by=manager.person)
    assert names.all()[0] == "Vida"
