from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Abs
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models.concepts import Topic
from annotate.corpus.models.projects import Project

# By `Project.Order`. Given the bare id, PostgreSQL would walk the primary key instead of the pool's
# index, through every item that is done.
POOL_ORDERS: dict[str, list[F | Abs]] = {
    "imported": [Abs("id")],
    "random": [F("lottery"), F("id")],
    "uncertain": [F("certainty_rank"), F("id")],
}


class Import(models.Model):
    """One reading of files. Its items are staged unseen, and appear when it is published."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Not imported yet")
        STAGING = "staging", _("Importing")
        # Accepted: it can no longer fail, and if it is interrupted, a later job finishes it.
        APPLYING = "applying", _("Finishing")
        PUBLISHED = "published", _("Imported")
        FAILED = "failed", _("Failed")
        UNDONE = "undone", _("Undone")

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.TextField()
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    files = models.JSONField(default=list)
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)


class ItemQuerySet(models.QuerySet["Item"]):
    def of(self, project: Project | int) -> "ItemQuerySet":
        """The items that people see: published, and not erased."""
        return self.filter(visible(project))

    def in_pool(self) -> "ItemQuerySet":
        return self.filter(open_seats__gt=0)

    def glimpse(self, count: int = 300) -> "ItemQuerySet":
        """The first and the last few, to judge what a page offers at a cost that never grows."""
        first, last = (self.order_by(order).values("pk")[:count] for order in ("pk", "-pk"))
        return Item.objects.filter(Q(pk__in=first) | Q(pk__in=last))


def hidden_imports(project: Project | int) -> models.QuerySet[Import]:
    # Naming the few hidden imports, rather than joining, keeps the planner on the items' indexes.
    return Import.objects.filter(project=project).exclude(state=Import.State.PUBLISHED)


def visible(project: Project | int, path: str = "") -> Q:
    """The condition behind `Item.objects.of`, for a model that reaches its item by `path`."""
    return Q(**{f"{path}project": project, f"{path}erased_at": None}) & ~Q(
        **{f"{path}source__in": hidden_imports(project)}
    )


class Item(models.Model):
    """An essay or an argument. Its text never changes, unless it is erased or masked."""

    class Split(models.TextChoices):
        TRAIN = "train", _("Train")
        DEV = "dev", _("Dev")
        TEST = "test", _("Test")

    # What pages call them.
    SPLITS_EXPLAINED = {
        "train": _("Train: models learn from it"),
        "dev": _("Dev: it chooses between models"),
        "test": _("Test: it scores the chosen model"),
    }

    class Status(models.TextChoices):
        OPEN = "open", _("To label")
        INSPECTING = "inspecting", _("Awaiting inspection")
        DISPUTED = "disputed", _("Answers differ")
        MACHINE = "machine", _("Labelled by the model")
        DONE = "done", _("Done")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    source = models.ForeignKey(Import, models.CASCADE, related_name="items")
    # The id that users see, in files and pages.
    key = models.CharField(max_length=255)
    text = models.TextField(blank=True)
    split = models.CharField(max_length=5, choices=Split.choices)
    # Columns that the import did not use, by their headers.
    extra = models.JSONField(default=dict)

    # Essays. The title is part of the text; paragraphs are [start, end] in code points.
    title = models.TextField(blank=True)
    paragraphs = models.JSONField(default=list)
    # Arguments.
    topic = models.ForeignKey(Topic, models.RESTRICT, null=True, related_name="+", db_index=False)
    open_concept = models.TextField(blank=True)
    # Who gave the answer, as the file names them. Empty where it does not.
    respondent = models.CharField(max_length=255, blank=True, default="")
    # The identical answer that people code for this one. See `labels.repeats`.
    same_as = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="repeats", db_index=False
    )

    is_gold = models.BooleanField(default=False)
    is_blind = models.BooleanField(default=False)
    # Once it is drawn at random, its place at the front of the queue. See `labels.front`.
    drawn_place = models.PositiveIntegerField(null=True)
    erased_at = models.DateTimeField(null=True)

    # The queue. `labels.policy.settle` derives the first two from the item's work.
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.OPEN)
    open_seats = models.PositiveSmallIntegerField(default=0)
    # Whether a task of it may have a `MachineLabel` that stands. It spares the others a query.
    has_machine_labels = models.BooleanField(default=False)
    # Given to named people, and so out of the common pool.
    is_reserved = models.BooleanField(default=False)
    # A stable random number below 2**31.
    lottery = models.IntegerField(default=0)
    # From 0, the most uncertain of its topic, to 1.
    certainty_rank = models.FloatField(default=1)

    objects = ItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_item_key")]
        indexes = [
            models.Index(fields=["project", "id"], name="item_in_order"),
            models.Index(fields=["project", "id"], condition=Q(is_gold=True), name="item_gold"),
            *(
                models.Index("project", *keys, condition=Q(open_seats__gt=0), name=f"pool_{name}")
                for name, keys in POOL_ORDERS.items()
            ),
            models.Index(
                fields=["project", "drawn_place"],
                condition=Q(open_seats__gt=0, drawn_place__isnull=False),
                name="pool_drawn",
            ),
            models.Index(fields=["project", "status"], name="item_by_status"),
            models.Index(fields=["same_as"], condition=Q(same_as__isnull=False), name="repeats"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def shown_columns(self) -> dict[str, str]:
        """Those of its kept columns that annotators see."""
        return {name: self.extra[name] for name in self.project.shown_columns if name in self.extra}


class Masking(models.Model):
    """A manager masked a passage in this item. It holds none of the words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="maskings")
    masked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    masked_at = models.DateTimeField(default=timezone.now)
    # See `corpus/masks.py`.
    word_marks = models.JSONField(default=list)


class MaskedPassage(models.Model):
    """Later imports mask it too. It holds a `Print` of the passage, and none of the words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="masked_passages")
    opening = models.CharField(max_length=2)
    pieces = models.PositiveIntegerField()
    digest = models.CharField(max_length=32)
    match_case = models.BooleanField()
    masked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "digest", "match_case"], name="one_masked_passage"
            )
        ]
