"""Choosing the items that everyone labels without suggestions."""

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When

from annotate.corpus.models import Item, Project
from annotate.labels.models import Assignment

# The lottery's low digits, so that blindness has nothing to do with a place in the random order.
DRAW = F("lottery") % 65_521


def draw_blind(project: Project, items: QuerySet[Item]) -> None:
    """Top up the blind share, from those of `items` that nobody has opened.

    Dev and test items go first: labels made without suggestions are the fairest to score on.
    """
    opened = Exists(
        Assignment.objects.filter(item=OuterRef("pk")).exclude(method=Assignment.Method.IMPORT)
    )
    for_people = Item.objects.filter(Q(open_seats__gt=0) | opened, project=project, is_gold=False)
    wanted = round(project.blind_share * for_people.count())
    missing = wanted - for_people.filter(is_blind=True).count()
    unopened = items.filter(~opened, open_seats__gt=0)
    train_last = Case(When(split=Item.Split.TRAIN, then=1), default=0)
    if missing > 0:
        drawn = unopened.filter(is_blind=False).order_by(train_last, DRAW)[:missing]
        Item.objects.filter(pk__in=drawn.values("pk")).update(is_blind=True)
    elif missing < 0:
        drawn = unopened.filter(is_blind=True).order_by(-train_last, -DRAW)[:-missing]
        Item.objects.filter(pk__in=drawn.values("pk")).update(is_blind=False)
