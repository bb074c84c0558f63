from django.db import models
from django.db.models import Q

from annotate.corpus.models import Project


class ModelVersion(models.Model):
    """A suggester for one task of a project. Its record outlives its weights."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_versions")
    task = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    recipe = models.CharField(max_length=100)
    is_current = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "task", "number"], name="one_version"),
            models.UniqueConstraint(
                fields=["project", "task"], condition=Q(is_current=True), name="one_current_model"
            ),
        ]
