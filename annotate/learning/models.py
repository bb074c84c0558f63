from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Concept, Item, Project, Topic
from annotate.labels.models import Assignment


class ModelVersion(models.Model):
    """A suggester for one task of a project. Its record outlives its weights."""

    class Origin(models.TextChoices):
        # Version 0. Its weights, if it has any, are made again whenever they are out of date.
        NO_LABELS = "no_labels", _("Needs no labels")
        TRAINED = "trained", _("Trained here")
        IMPORTED = "imported", _("Imported")
        # It has no weights here, and is never current.
        PROMPTED = "prompted", _("Language model")

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_versions")
    task = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=10, choices=Origin.choices, default=Origin.NO_LABELS)
    recipe = models.CharField(max_length=100)
    options = models.JSONField(default=dict)
    is_current = models.BooleanField(default=False)
    # A language model whose suggestions replace the current model's at the head of the queue.
    is_leading = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    promoted_at = models.DateTimeField(null=True)

    # How many final labels it learned from, and a digest of all that the run was given.
    labels = models.PositiveIntegerField(default=0)
    fingerprint = models.CharField(max_length=64, blank=True)
    # [id, topic, name] of each concept as it was then. An imported model has no ids.
    known_concepts = models.JSONField(default=list)
    encoder = models.TextField(blank=True)
    device = models.CharField(max_length=200, blank=True)
    seconds = models.FloatField(null=True)
    # F_micro on dev after each epoch, for essays.
    history = models.JSONField(default=list)
    notes = models.JSONField(default=list)

    # The measure that promotion goes by, for this model and its rival on the same labels.
    score = models.FloatField(null=True)
    rival_score = models.FloatField(null=True)
    rival = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # Every measure, under "dev", "unaided" and "test".
    scores = models.JSONField(default=dict)
    # The edits that its suggestions cost, against a blank page: see `Scoring.effort`.
    effort = models.JSONField(default=dict)
    # `Figure`s of how often the first suggestion was right: "own", "rival", and the "gain".
    hit_rates = models.JSONField(default=dict)
    # Whether this project's labels back its scores. Otherwise they only rank.
    is_calibrated = models.BooleanField(default=False)
    links_are_calibrated = models.BooleanField(default=False)

    # The archive's name in the default storage; empty once it is pruned.
    file = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField(default=0)
    is_damaged = models.BooleanField(default=False)
    # Its weights may have come from an item that has since been erased.
    holds_erased_text = models.BooleanField(default=False)

    # What its suggestions depend on besides the weights. When that changes, those with ids up to
    # `stale_up_to` are made again.
    context = models.CharField(max_length=64, blank=True)
    stale_up_to = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "task", "number"], name="one_version"),
            models.UniqueConstraint(
                fields=["project", "task"], condition=Q(is_current=True), name="one_current_model"
            ),
        ]

    @property
    def title(self) -> str:
        if self.number:
            return gettext("Version %(number)d") % {"number": self.number}
        return gettext("Before training")

    @property
    def needs_no_labels(self) -> bool:
        return self.origin == self.Origin.NO_LABELS

    @property
    def is_withdrawn(self) -> bool:
        """Whether its suggestions cost more than they save, and so are not shown."""
        return bool(self.effort.get("edits", 0) > self.effort.get("from_nothing", 0))

    @property
    def has_weights(self) -> bool:
        """Whether it can still suggest."""
        return self.needs_no_labels or bool(self.file)


class TrainingPlan(models.Model):
    """How and when a task is retrained. A task with no plan gets `default`, as labels grow."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="training_plans")
    task = models.CharField(max_length=20)
    recipe = models.CharField(_("recipe"), max_length=100, default="default")
    options = models.JSONField(default=dict)
    recipe_changed_at = models.DateTimeField(null=True)
    as_labels_grow = models.BooleanField(_("retrain by itself as labels grow"), default=True)
    every_hours = models.PositiveIntegerField(
        _("retrain every so many hours"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 365)],
    )
    after_labels = models.PositiveIntegerField(
        _("retrain after so many new final labels"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**9)],
    )
    last_run_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "task"], name="one_plan")]


class ProposedConcept(models.Model):
    """Left-over open concepts that seem to mean the same, for a manager to add to the list."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposed_concepts")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    name = models.CharField(_("name"), max_length=300)
    # A manager named, merged or split it, so grouping again leaves it alone.
    is_edited = models.BooleanField(default=False)


class ProposedMember(models.Model):
    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    proposal = models.ForeignKey(ProposedConcept, models.CASCADE, related_name="members")


class DraftConcept(models.Model):
    """A concept proposed from the answers' texts. Its members are never labels."""

    class State(models.TextChoices):
        OPEN = "open"
        DROPPED = "dropped"
        ACCEPTED = "accepted"

    project = models.ForeignKey(Project, models.CASCADE, related_name="draft_concepts")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    name = models.CharField(_("name"), max_length=300)
    words = models.JSONField(default=list)
    # Items' ids. As lists, a topic's proposals are replaced in one short transaction at any size.
    members = models.JSONField(default=list)
    typical = models.JSONField(default=list)
    # Below 0 for broader proposals, above it for finer ones.
    detail = models.SmallIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    concept = models.ForeignKey(Concept, models.CASCADE, null=True, related_name="+")
    # A manager named, merged, split or restored it, so proposing again leaves it alone.
    is_edited = models.BooleanField(default=False)
    is_named = models.BooleanField(default=False)
    is_model_named = models.BooleanField(default=False)

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def definition(self) -> str:
        """It quotes no answer, since annotators read it beside every item."""
        return ", ".join(self.words)

    def name_by_words(self) -> None:
        """In place of a name that may hold words of a text that is gone."""
        self.name = ", ".join(self.words[:2]).capitalize() or gettext("Unnamed")
        self.is_named = self.is_model_named = False


class ConceptRequest(models.Model):
    """A concept that an annotator missed while coding an item."""

    class State(models.TextChoices):
        OPEN = "open", _("Waiting")
        ACCEPTED = "accepted", _("Added to the codebook")
        MAPPED = "mapped", _("Covered by another concept")
        DECLINED = "declined", _("Declined")

    project = models.ForeignKey(Project, models.CASCADE, related_name="concept_requests")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    name = models.CharField(_("name"), max_length=300)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    concept = models.ForeignKey(Concept, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "name"], name="one_concept_request")
        ]


class LanguageModelUse(models.Model):
    """A manager's consent to send a project's texts to the language model. Without it, none go."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    # A digest of the address and the model that were agreed to.
    server = models.CharField(max_length=64)
    # The names of tasks, and `gate.NAMING`.
    purposes = models.JSONField()
    look_ahead = models.PositiveSmallIntegerField()
    daily_requests = models.PositiveIntegerField()
    agreed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    agreed_at = models.DateTimeField()

    # The last one, as a key of `faults.REASONS`.
    fault = models.CharField(max_length=20, blank=True)
    fault_detail = models.CharField(max_length=100, blank=True)
    fault_at = models.DateTimeField(null=True)
    faults_in_a_row = models.PositiveIntegerField(default=0)
    paused_until = models.DateTimeField(null=True)

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()


class LanguageModelDay(models.Model):
    """What was spent in a day. It outlives the consent, so turning that off resets nothing."""

    # A project's id, or 0 for them all.
    scope = models.BigIntegerField()
    day = models.DateField()
    requests = models.PositiveIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "day"], name="one_day_spent")]


class LanguageModelReply(models.Model):
    """It is kept so that no item is paid for twice, and has no words but its own item's."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    task = models.CharField(max_length=20)
    # A digest of the model, the guidelines and the definitions that it was asked with.
    setup = models.CharField(max_length=64)
    # A `Proposal`, or null where it gave no valid one.
    proposal = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "task"], name="one_reply")]
