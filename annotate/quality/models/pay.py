from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotate.corpus.models import Project
from annotate.labels.models import Assignment

DIGITS, PLACES = 12, 4


class PayRate(models.Model):
    """What a correct annotation earns, if it was finished from `starts_at` until the next rate."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pay_rates")
    amount = models.DecimalField(max_digits=DIGITS, decimal_places=PLACES)
    currency = models.CharField(max_length=3)
    starts_at = models.DateTimeField()
    set_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["starts_at"]
        constraints = [models.UniqueConstraint(fields=["project", "starts_at"], name="one_rate")]


class PayPeriod(models.Model):
    """A closed period. Its lines are written once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pay_periods")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    currency = models.CharField(max_length=3)
    closed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    closed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["ends_at"]
        constraints = [models.UniqueConstraint(fields=["project", "starts_at"], name="one_period")]


class StatementLine(models.Model):
    """What one person earned at one rate. Unsaved, it is a line of the open period."""

    period = models.ForeignKey(PayPeriod, models.CASCADE, related_name="lines")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    rate = models.DecimalField(max_digits=DIGITS, decimal_places=PLACES)
    correct = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]

    @property
    def amount(self) -> Decimal:
        return self.rate * self.correct


class PaidWork(models.Model):
    """Keeps an assignment from being paid twice."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="payment"
    )
    period = models.ForeignKey(PayPeriod, models.CASCADE, related_name="paid_work")
