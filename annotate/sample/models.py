from django.db import models


class SampleProject(models.Model):
    """A sample project that was loaded once. The row outlives the project, so it stays deleted."""

    slug = models.SlugField(primary_key=True)
    is_complete = models.BooleanField(default=False)
