from typing import Any

from django.dispatch import receiver

from annotate.labelling.reserving import drop_spent
from annotate.labels.models import Assignment
from annotate.labels.signals import assignment_skipped, assignment_submitted


@receiver([assignment_submitted, assignment_skipped])
def end_reservation(assignment: Assignment, **_: Any) -> None:
    if assignment.item.is_reserved:
        drop_spent(assignment.item.reservations.all())
