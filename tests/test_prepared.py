from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import Exists, F, OuterRef

from annotate.corpus.models import Item
from annotate.labels.models import Assignment
from annotate.prepared import prepared, prepared_update, save
from tests.factories import concept, label_next, make_item, make_member, make_project

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.both_databases]


def items(project_id, topic_id, *, order="pk"):
    return Item.objects.of(project_id).filter(topic=topic_id).order_by(order)


def answers(slug, person_id):
    by_them = Assignment.objects.filter(item=OuterRef("pk"), person=person_id)
    found = Item.objects.filter(Exists(by_them), project__slug=slug)
    return found.values_list("key", "annotations__answer", "annotations__saved_at", "is_gold")


def with_projects(item_id):
    return Item.objects.filter(pk=item_id).select_related("project")


def state(row):
    return {name: value for name, value in vars(row).items() if name != "_state"}


def test_rows_are_those_of_the_orm_for_any_arguments():
    quick_items, quick_answers = prepared(items), prepared(answers)
    for project in (make_project(), make_project()):
        topic = project.topics.get()
        for each in (topic, topic, None):
            make_item(project, topic=each, extra={"zona": "%s"})
        member = make_member(project)
        label_next(member, concept=concept(project, "Justicia"))

        assert quick_items(project.pk, 2**64) == []
        for topic_id in (topic.pk, None):
            for order in ("pk", "-pk"):
                expected = items(project.pk, topic_id, order=order)
                found = quick_items(project.pk, topic_id, order=order)
                assert list(map(state, found)) == list(map(state, expected))
        assert quick_answers(project.slug, member.person_id) == [
            answers(project.slug, member.person_id).get()
        ]


def test_a_query_is_built_once_and_shared_between_threads():
    built = []

    @prepared
    def find(item_id):
        built.append(item_id)
        return with_projects(item_id)

    def project_of(item):
        try:
            return find(item.pk)[0].project
        finally:
            connection.close()

    made = [make_item(make_project()) for _ in range(4)]
    find(0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(project_of, made)) == [item.project for item in made]
    assert len(built) == 1


def test_constants_and_updates_mean_what_they_do_to_the_orm():
    awkward = "100% 'sure' %s ?"
    project = make_project()
    item, other = make_item(project, awkward), make_item(project)

    @prepared
    def find(project_id):
        return Item.objects.filter(project=project_id, text=awkward, text__contains="%")

    @prepared_update
    def advance(item_id):
        return Item.objects.filter(pk=item_id, round__lt=2), {"round": F("round") + 1}

    assert find(project.pk) == [item]
    assert [advance(item.pk), advance(item.pk)] == [1, 0]
    assert dict(Item.objects.values_list("pk", "round")) == {item.pk: 2, other.pk: 1}


def test_a_row_is_saved_as_the_orm_would_save_it():
    project = make_project()
    fields = {"project": project, "item": make_item(project), "person": make_member(project).person}
    row = Assignment(**fields, shown={"a": ["%s", None]}, seconds=1.5)
    save(row)
    assert state(Assignment.objects.get(draft__isnull=True)) == state(row)

    row.draft, row.seconds = {"b": 1}, 2.5
    save(row, "draft")
    assert Assignment.objects.values_list("draft", "seconds").get() == ({"b": 1}, 1.5)
    Assignment.objects.all().delete()
    with pytest.raises(Assignment.DoesNotExist):
        save(row)
