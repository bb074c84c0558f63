from django.db import models


class Queue(models.TextChoices):
    """Kept apart so that an hour of training never holds up an import or a suggestion."""

    GENERAL = "general"
    SUGGESTIONS = "suggestions"
    TRAINING = "training"
