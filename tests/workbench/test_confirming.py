import pytest
from playwright.sync_api import expect

from annotate.corpus.models import Item
from annotate.labels.models import Annotation, Assignment
from annotate.labels.policy import decide
from annotate.quality.people.gold import hidden_checks, set_gold
from annotate.workbench import batches
from annotate.workbench.queue import next_assignment
from tests.factories import CONCEPTS, concept, make_item, make_member, make_project, make_suggestion
from tests.workbench.desk import press, suggest_concepts

pytestmark = pytest.mark.django_db


def worker_with(confidences, **settings):
    """Each argument's text is the confidence with which Dignidad is suggested for it."""
    project = make_project(**settings)
    for confidence in confidences:
        suggest_concepts(make_item(project, str(confidence)), confidence=confidence)
    return make_member(project)


def take(member, least=0.8):
    return batches.take_batch(member, str(concept(member.project, "Dignidad")["concept"]), least)


@pytest.mark.django_db(transaction=True)
def test_a_batch_is_confirmed_by_keys_and_what_was_unticked_comes_by_itself(page_as):
    member = worker_with([0.85, 0.95, 0.9, 0.4], guidelines="Elige uno.")
    page = page_as(member)
    page.goto(f"/projects/{member.project.slug}/work/confirm/")
    page.get_by_role("link", name="Dignidad").click()
    page.wait_for_load_state()
    expect(page.locator("#batch .text")).to_have_text(["0.95", "0.9", "0.85"])
    expect(page.locator("[name=ticked]").first).to_be_focused()

    press(page, "*")
    expect(page.get_by_text("Elige uno.")).to_be_visible()
    press(page, "Enter", "ArrowDown", "Space")  # This Enter only closes the guidelines.
    page.reload()
    expect(page.locator("[data-count]")).to_have_text("2")
    press(page, "Enter")

    expect(page.get_by_text("2 arguments confirmed.")).to_be_visible()
    found = Annotation.objects.order_by("item").values_list("item__text", "assignment__method")
    assert list(found) == [("0.85", "batch"), ("0.95", "batch")]
    alone = next_assignment(member)
    assert (alone.item.text, alone.method) == ("0.9", "single")


def test_only_confident_suggestions_that_may_be_shown_are_offered():
    member = worker_with([0.9, 0.85, 0.6])
    suggest_concepts(make_item(member.project, is_blind=True), confidence=0.99)
    suggest_concepts(make_item(member.project), CONCEPTS[1:], confidence=0.99)
    groups = batches.groups_for(member, 0.8)
    assert [(group.name, group.count) for group in groups] == [("Dignidad", 2), ("Justicia", 1)]

    member.standing = "candidate"
    assert (batches.groups_for(member, 0.8), take(member)) == ([], [])


def test_every_task_of_an_argument_in_a_batch_is_confident():
    member = worker_with([0.9, 0.95], tasks=["concept", "mode"])
    for item, confidence in zip(Item.objects.order_by("pk"), [0.9, 0.5], strict=True):
        make_suggestion(item, "mode", {"mode": "fact"}, confidence)
    assert [assignment.item.text for assignment in take(member)] == ["0.9"]


@pytest.mark.both_databases
def test_a_batch_is_held_for_one_person_and_stored_once_as_it_was_shown():
    member = worker_with([0.9, 0.95])
    listed = [assignment.pk for assignment in take(member)]
    other = make_member(member.project)
    assert take(other) == []
    assert batches.confirm(other, listed, listed) == 0
    for item in Item.objects.all():
        suggest_concepts(item, CONCEPTS[1:])

    assert [batches.confirm(member, listed, listed) for _ in range(2)] == [2, 0]
    assert [a.answer for a in Annotation.objects.all()] == [concept(member.project, "Dignidad")] * 2


@pytest.mark.both_databases
def test_a_batch_hides_checks_that_look_like_its_other_rows():
    member = worker_with([0.95, 0.9, 0.85, 0.82], gold_share=1)
    project, manager = member.project, make_member(member.project, "manager")
    for text, suggested in [("ticked", CONCEPTS), ("unticked", CONCEPTS), ("other", CONCEPTS[1:])]:
        item = make_item(project, text)
        decide(item, "concept", concept(project, "Respeto"), origin="import", by=None)
        set_gold(item, True, by=manager.person)
        suggest_concepts(item, suggested, confidence=0.3)
    assert {each.purpose for each in take(manager)} == {"work"}
    batches.put_back(manager)

    rows = {each.item.text: each for each in take(member)}
    assert rows.keys() == {"0.95", "0.9", "ticked", "unticked"}
    assert [batches.confidence_of(each) for each in rows.values()] == [0.95, 0.95, 0.9, 0.9]
    listed = {each.pk for each in rows.values()}
    batches.confirm(member, listed, listed - {rows["unticked"].pk})

    checks = hidden_checks(project)[member.person_id]
    assert (checks.count, checks.score) == (1, 0)
    assert [each.item.text for each in take(member)] == ["0.85", "0.82"]
    set_gold(item, False, by=manager.person)
    batches.put_back(member)
    alone = next_assignment(member)
    assert (alone.item.text, alone.method) == ("unticked", "single")


def test_leaving_a_batch_returns_it_to_the_pool(client_as):
    member = worker_with([0.9, 0.95])
    take(member)
    client_as(member).get(f"/projects/{member.project.slug}/work/confirm/")
    assert not Assignment.objects.filter(state="open").exists()
    assert len(take(make_member(member.project))) == 2


def test_with_normalisation_the_page_does_not_promise_that_retraining_helps(client_as):
    for tasks, would_help in [(["concept"], True), (["concept", "normalisation"], False)]:
        member = worker_with([0.4], tasks=tasks)
        page = client_as(member).get(f"/projects/{member.project.slug}/work/confirm/").text
        assert ("as it is retrained" in page) == would_help
        assert ("hold only non-answers" in page) != would_help


def test_a_row_that_is_refused_is_told_and_the_rest_are_confirmed(client_as):
    member = worker_with([0.9, 0.95])
    listed = [assignment.pk for assignment in take(member)]
    gone = {"concept": {"answer": {"concept": 999999}, "confidence": 1}}
    Assignment.objects.filter(pk=min(listed)).update(shown=gone)
    address = f"/projects/{member.project.slug}/work/confirm/none/"
    page = client_as(member).post(address, {"listed": listed, "ticked": listed}, follow=True).text
    assert "1 argument confirmed." in page
    assert "1 argument of your batch was not stored as you marked it." in page


def test_the_list_names_a_question_that_keeps_it_empty(client_as):
    member = worker_with([0.95], tasks=["concept", "mode"])
    url = f"/projects/{member.project.slug}/work/confirm/"
    assert "“Mode” has no suggestions yet" in client_as(member).get(url).text
    make_suggestion(Item.objects.get(), "mode", {"mode": "fact"}, confidence=0.1)
    assert "no suggestions yet" not in client_as(member).get(url).text


def test_a_batch_is_not_named_for_one_topic_of_several_nor_none_fits_for_blanks():
    project = worker_with([0.95]).project
    dignity = str(concept(project, "Dignidad")["concept"])
    assert batches.group_named(project, dignity).topic
    project.topics.create(name="Otro", codebook=project.concepts.get(pk=dignity).topic)
    assert batches.group_named(project, dignity).topic == ""
    assert batches.group_named(project, "none").name == "No concept fits"
