"""Counting requests against the day's budgets: the project's, and the operator's for them all."""

from datetime import datetime, time, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.learning.language_model.faults import Fault
from annotate.learning.models import LanguageModelDay, LanguageModelUse

ALL_PROJECTS = 0


def _today(scope: int) -> QuerySet[LanguageModelDay]:
    return LanguageModelDay.objects.filter(scope=scope, day=timezone.localdate())


def spent_today(scope: int) -> LanguageModelDay:
    return _today(scope).first() or LanguageModelDay()


@transaction.atomic
def take_request(use: LanguageModelUse) -> None:
    """Before it is sent, so that one that fails counts too. The update is conditional, so two
    workers can't both take the last."""
    day = timezone.localdate()
    for scope, most, code in (
        (ALL_PROJECTS, settings.LLM_DAILY_REQUESTS, "total_budget"),
        (use.project_id, use.daily_requests, "budget"),
    ):
        row, _is_new = LanguageModelDay.objects.get_or_create(scope=scope, day=day)
        within = LanguageModelDay.objects.filter(pk=row.pk, requests__lt=most)
        if not within.update(requests=F("requests") + 1):
            midnight = timezone.make_aware(datetime.combine(day + timedelta(days=1), time()))
            raise Fault(code, seconds_to_wait=(midnight - timezone.now()).total_seconds())


def count_tokens(use: LanguageModelUse, tokens: int) -> None:
    _today(use.project_id).update(tokens=F("tokens") + tokens)
