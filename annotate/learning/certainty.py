"""The order behind "most uncertain first"."""

from collections import defaultdict

from django.db.models import Min

from annotate.corpus.models import Item, Project
from annotate.labels.models import Suggestion
from annotate.learning.engines import ENGINES

# Ranks are rounded to this many levels, so that a few statements set any number of them.
_LEVELS = 1000
_ROWS_A_STATEMENT = 2000


def rank_by_certainty(project: Project) -> None:
    """Rank each open item within its topic, so that every topic's most doubtful items come first.

    An item is as doubtful as its least confident suggestion.
    """
    with_probabilities = [task for task in project.tasks if ENGINES[task].recipes()]
    rows = (
        Suggestion.objects.filter(
            item__project=project, item__status=Item.Status.OPEN, task__in=with_probabilities
        )
        .values_list("item", "item__topic", "item__certainty_rank")
        .annotate(least=Min("confidence"))
        .order_by("least", "item")
    )
    by_topic = defaultdict(list)
    for item_id, topic_id, rank, _confidence in rows.iterator(5000):
        by_topic[topic_id].append((item_id, rank))
    moved = defaultdict(list)
    for items in by_topic.values():
        for place, (item_id, old_rank) in enumerate(items):
            if (rank := place * _LEVELS // len(items) / _LEVELS) != old_rank:
                moved[rank].append(item_id)
    for rank, ids in sorted(moved.items()):
        for start in range(0, len(ids), _ROWS_A_STATEMENT):
            chunk = ids[start : start + _ROWS_A_STATEMENT]
            Item.objects.filter(pk__in=chunk).update(certainty_rank=rank)
