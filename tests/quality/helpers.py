from annotate.labels.models import FinalLabel
from annotate.labels.policy import decide
from tests.factories import concept, label_next, make_item


def make_final(project, name="Dignidad", **fields):
    """An item that came with its concept."""
    item = make_item(project, **fields)
    decide(item, "concept", concept(project, name), origin="import", by=None)
    item.refresh_from_db()
    return item


def make_gold(project, count=1, name="Dignidad"):
    return [make_final(project, name, is_gold=True) for _ in range(count)]


def say(member, name):
    """Label the next item with this concept."""
    return label_next(member, concept=concept(member.project, name))


def final_concept(item):
    """The name and origin of the item's final concept, or None."""
    label = FinalLabel.objects.filter(item=item, task="concept").first()
    return label and (item.project.concepts.get(pk=label.answer["concept"]).name, label.origin)


def status(item):
    item.refresh_from_db()
    return item.status
