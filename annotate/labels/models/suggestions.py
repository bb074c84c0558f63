from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotate.corpus.models import Item


class Suggestion(models.Model):
    """A model's present proposal for an item and task. It never counts as a label."""

    class Kind(models.TextChoices):
        RULES = "rules", _("Suggested by rules, with no labels")
        NAMES = "names", _("Suggested by likeness to the concepts' names")
        LEARNED = "learned", _("Suggested by a model trained on final labels")
        PROMPTED = "prompted", _("Suggested by a language model")

    item = models.ForeignKey(Item, models.CASCADE, related_name="suggestions", db_index=False)
    task = models.CharField(max_length=20)
    model_version = models.ForeignKey(
        "learning.ModelVersion", models.CASCADE, related_name="suggestions"
    )
    kind = models.CharField(max_length=10, choices=Kind.choices)
    # In the task's form. Spans and relations also carry a "score".
    answer = models.JSONField()
    # `Task.category` of the answer.
    category = models.TextField(blank=True)
    confidence = models.FloatField()
    # The choices, best first: {"concept": id, "score", "words"} or {"mode", "score"}.
    ranking = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "task"], name="one_suggestion")]

    def as_shown(self, *, calibrated: bool) -> dict[str, Any]:
        """A copy that was made before `calibrated` existed lacks it, and counts as not."""
        return {
            "model_version": self.model_version_id,
            "kind": self.kind,
            "answer": self.answer,
            "confidence": self.confidence,
            "ranking": self.ranking,
            "calibrated": calibrated,
        }
