import secrets

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from annotate.scheme.presets import CONCEPT, CONCEPT_SET, PERSUASIVE_ESSAYS, QUESTIONS
from annotate.scheme.questions import Question, questions_from_json
from annotate.scheme.schemes import Scheme

SHARE = [MinValueValidator(0), MaxValueValidator(1)]


class Project(models.Model):
    class Kind(models.TextChoices):
        ESSAYS = "essays", _("Essays")
        ARGUMENTS = "arguments", _("Arguments")

    class Resolution(models.TextChoices):
        ADJUDICATION = "adjudication", _("A third person decides")
        MAJORITY = "majority", _("Majority vote")
        DAWID_SKENE = "dawid_skene", _("Dawid-Skene")

    class Order(models.TextChoices):
        IMPORTED = "imported", _("As imported")
        RANDOM = "random", _("Random")
        UNCERTAIN = "uncertain", _("Most uncertain first, spread over topics")

    slug = models.SlugField(_("short name"), unique=True)
    name = models.CharField(_("name"), max_length=200)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind.choices)
    language = models.CharField(
        _("language of the texts"),
        max_length=12,
        validators=[RegexValidator(r"^[a-z]{2,3}\Z", _("Give a language code, such as en or es."))],
    )
    guidelines = models.TextField(_("guidelines"), blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Turns a personal id into the same code in every import. No page or export shows it.
    code_key = models.CharField(max_length=64, default=secrets.token_hex, editable=False)
    # Begun from files that are not imported yet. No list shows it, and it goes if it is left.
    is_provisional = models.BooleanField(default=False)
    # The steps of the checklist that were skipped, or done without leaving another trace.
    passed_steps = models.JSONField(default=list, blank=True)

    # A `Scheme` as JSON; null for the preset.
    own_scheme = models.JSONField(null=True, blank=True)
    # Whether an import adds the types that it brings to the scheme.
    scheme_from_data = models.BooleanField(default=False)
    # `Question`s as JSON, which follow the presets of its kind.
    own_questions = models.JSONField(default=list, blank=True)
    # The names of the tasks that annotators are asked.
    tasks = models.JSONField(_("tasks"), default=list)
    asks_stances = models.BooleanField(_("ask for each claim's stance"), default=True)
    asks_relations = models.BooleanField(_("ask for relations"), default=True)
    several_concepts = models.BooleanField(_("an answer may have several concepts"), default=False)
    placeholders = models.JSONField(_("phrases that are no answer"), default=list, blank=True)
    # The kept columns that annotators see beside an argument.
    shown_columns = models.JSONField(_("columns that annotators see"), default=list, blank=True)
    codes_identical_once = models.BooleanField(_("code identical answers once"), default=False)
    # With a list, an unknown topic or concept in an import is an error.
    has_concept_list = models.BooleanField(default=False)
    # Whether any item has a `drawn_place`. It spares other projects' queues a query.
    has_drawn_items = models.BooleanField(default=False)

    annotators_per_item = models.PositiveSmallIntegerField(
        _("annotators per item"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(50)],
    )
    resolution = models.CharField(
        _("when answers differ"),
        max_length=20,
        choices=Resolution.choices,
        default=Resolution.ADJUDICATION,
    )
    inspection_share = models.FloatField(_("share of work inspected"), default=0, validators=SHARE)
    requires_qualification = models.BooleanField(_("candidates must qualify"), default=False)
    qualification_items = models.PositiveSmallIntegerField(
        _("gold items in the qualification"), default=50, validators=[MinValueValidator(1)]
    )
    qualification_pass_share = models.FloatField(
        _("share needed to pass"), default=0.8, validators=SHARE
    )
    gold_share = models.FloatField(_("share of hidden gold items"), default=0.05, validators=SHARE)
    requires_supervision = models.BooleanField(_("new annotators are supervised"), default=False)
    supervision_days = models.PositiveSmallIntegerField(_("working days supervised"), default=5)
    blind_share = models.FloatField(
        _("share of items shown without suggestions"), default=0.1, validators=SHARE
    )
    queue_order = models.CharField(
        _("order of the queue"), max_length=10, choices=Order.choices, default=Order.IMPORTED
    )
    lease_minutes = models.PositiveIntegerField(
        _("minutes until an abandoned item returns to the pool"),
        default=60,
        validators=[MinValueValidator(1), MaxValueValidator(60 * 24 * 365)],
    )

    def __str__(self) -> str:
        return self.name

    @property
    def scheme(self) -> Scheme:
        return Scheme.from_json(self.own_scheme) if self.own_scheme else PERSUASIVE_ESSAYS

    @scheme.setter
    def scheme(self, scheme: Scheme) -> None:
        self.own_scheme = None if scheme == PERSUASIVE_ESSAYS else scheme.as_json()

    @property
    def questions(self) -> tuple[Question, ...]:
        """All that it can ask. `tasks` names those that it does."""
        own = questions_from_json(self.own_questions) if self.own_questions else ()
        presets = QUESTIONS[self.kind]
        if self.several_concepts:
            presets = tuple(CONCEPT_SET if each is CONCEPT else each for each in presets)
        return (*presets, *own)

    @property
    def has_essays(self) -> bool:
        return self.kind == self.Kind.ESSAYS

    @property
    def asks_typed_concepts(self) -> bool:
        return any(q.type == "open_concept" and q.name in self.tasks for q in self.questions)

    @property
    def lacks_types(self) -> bool:
        """Nothing can be labelled until an import or a manager gives its scheme a type."""
        return self.has_essays and not self.scheme.components
