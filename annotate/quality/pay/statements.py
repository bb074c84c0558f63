"""Pay for correct work, in exact decimals.

A person is paid for an item once, for their first assignment on it that is correct. That earns the
rate that was in force when it was finished, in the first period to close after it became correct.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import reduce
from hashlib import sha256
from itertools import zip_longest
from operator import or_

from django.db import transaction
from django.db.models import Case, Count, DecimalField, F, Min, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Membership, Project
from annotate.errors import Refusal
from annotate.jobs.models import Job
from annotate.jobs.pacing import in_short_transactions
from annotate.jobs.services import enqueue
from annotate.labels.locks import take_turn
from annotate.labels.models import Assignment
from annotate.quality.models import PaidWork, PayPeriod, PayRate, StatementLine
from annotate.quality.models.pay import DIGITS, PLACES
from annotate.quality.pay.payable import at_a_rate, lacking_a_rate, payable, unpaid

CENT = Decimal("0.01")
# A period with more work than this has its statement written by a worker.
CLOSED_AT_ONCE = 3000
# A date in any other is a slip.
YEARS = range(2000, 3000)


class RatesChanged(Refusal):
    """They are no longer those that the manager saw."""


def money(amount: Decimal) -> Decimal:
    """The same amount with two decimal places, or more where it has them. Never rounded."""
    cents = amount.quantize(CENT)
    return cents if cents == amount else amount.normalize()


@dataclass(frozen=True)
class Statement:
    """A period's lines. `period` is None for the open one, whose lines may still change."""

    period: PayPeriod | None
    currency: str
    lines: list[StatementLine]

    @property
    def total(self) -> Decimal:
        return money(sum((line.amount for line in self.lines), Decimal()))

    @property
    def correct(self) -> int:
        return sum(line.correct for line in self.lines)


@dataclass(frozen=True)
class Earnings:
    currency: str
    rate: Decimal
    total: Decimal
    correct: int


def closed_until(project: Project) -> datetime:
    """Where the open period starts."""
    latest = project.pay_periods.last()
    return latest.ends_at if latest else project.created_at


@transaction.atomic
def set_rate(
    project: Project, amount: Decimal, currency: str, *, by: User, starts_at: datetime | None = None
) -> PayRate:
    """Without `starts_at`, the first rate covers all work so far and a later one starts now."""
    take_turn(project.pk)
    currency = currency.strip().upper()
    if not re.fullmatch("[A-Z]{3}", currency):
        raise Refusal(_("Give the currency as three letters, such as USD or CLP."))
    in_range = amount.is_finite() and 0 <= amount < 10 ** (DIGITS - PLACES)
    if not in_range or amount != round(amount, PLACES):
        raise Refusal(
            _("A rate is zero or more, with up to %(places)d decimal places.") % {"places": PLACES}
        )
    first = project.pay_rates.first()
    if first and first.currency != currency:
        raise Refusal(_("This project pays in %(currency)s.") % {"currency": first.currency})
    starts_at = starts_at or (timezone.now() if first else project.created_at)
    starts_at = max(starts_at, project.created_at)
    _refuse_if_closed(project, starts_at)
    fields = {"amount": amount, "currency": currency, "set_by": by}
    return PayRate.objects.update_or_create(fields, project=project, starts_at=starts_at)[0]


@transaction.atomic
def remove_rate(rate: PayRate) -> None:
    take_turn(rate.project.pk)
    _refuse_if_closed(rate.project, rate.starts_at)
    rate.delete()


def _refuse_if_closed(project: Project, moment: datetime) -> None:
    if project.pay_periods.filter(ends_at__gt=moment).exists():
        until = date_format(timezone.localtime(closed_until(project)), "DATETIME_FORMAT")
        raise Refusal(
            _("Pay is closed until %(until)s, so the rates before then can't change.")
            % {"until": until}
        )


def work_paid(
    project: Project, period_id: int | None, rate: Decimal | None = None
) -> QuerySet[Assignment]:
    """The work behind a closed period's statement, or with None the open one's."""
    work = Assignment.objects.filter(project=project)
    work = work.filter(payment__period=period_id) if period_id else payable(work)
    if rate is None:
        return work
    times = (time for amount, time in _times_of_rates(project) if amount == rate)
    return work.filter(reduce(or_, times, Q(pk__in=[])))


def work_repriced(project: Project, amount: Decimal, starts_at: datetime) -> int:
    """How much finished work a rate from this moment would give another price."""
    _refuse_if_closed(project, starts_at)
    work = Assignment.objects.filter(project=project, finished_at__gte=starts_at)
    later = project.pay_rates.filter(starts_at__gt=max(starts_at, project.created_at))
    if following := later.first():
        work = work.filter(finished_at__lt=following.starts_at)
    times = (time for other, time in _times_of_rates(project) if other != amount)
    work = at_a_rate(unpaid(work)).filter(reduce(or_, times, Q(pk__in=[])))
    return work.values("item", "person").distinct().count()


def rate_replaced(project: Project, starts_at: datetime) -> PayRate | None:
    """The one whose place a rate from this moment would take."""
    return project.pay_rates.filter(starts_at=max(starts_at, project.created_at)).first()


def work_without_rate(project: Project) -> int:
    work = Assignment.objects.filter(project=project)
    if first := project.pay_rates.first():
        work = work.filter(finished_at__lt=first.starts_at)
    return lacking_a_rate(work).values("item", "person").distinct().count()


def rates_version(project: Project) -> str:
    """Changes whenever a rate is set, replaced or removed."""
    rates = project.pay_rates.values_list("starts_at", "amount", "currency")
    return sha256(repr(list(rates)).encode()).hexdigest()


def _times_of_rates(project: Project) -> Iterator[tuple[Decimal, Q]]:
    """Each rate, with the condition on assignments that it applies to."""
    rates = list(project.pay_rates.all())
    for rate, following in zip_longest(rates, rates[1:]):
        until = Q(finished_at__lt=following.starts_at) if following else Q()
        yield rate.amount, Q(finished_at__gte=rate.starts_at) & until


def _with_rate(project: Project, work: QuerySet[Assignment]) -> QuerySet:
    """Adds `rate`, the amount in force when it was finished."""
    cases = (When(time, then=Value(amount)) for amount, time in _times_of_rates(project))
    amount = DecimalField(max_digits=DIGITS, decimal_places=PLACES)
    return work.annotate(rate=Case(*cases, output_field=amount))


def _in_order(lines: Iterable[StatementLine]) -> list[StatementLine]:
    return sorted(lines, key=lambda line: (str(line.person).casefold(), line.person_id))


def open_statement(
    project: Project, person: int | None = None, *, until: datetime | None = None
) -> Statement:
    first = project.pay_rates.first()
    if first is None:
        return Statement(None, "", [])
    work = Assignment.objects.filter(project=project)
    if until:
        work = work.filter(finished_at__lt=until)
    priced: QuerySet = _with_rate(project, payable(work.filter(person=person) if person else work))
    groups = priced.values_list("person", "rate").annotate(count=Count("pk"))
    counts = groups.alias(since=Min("finished_at")).order_by("since")
    people = User.objects.in_bulk({author for author, _rate, _count in counts})
    lines = (
        StatementLine(person=people[author], rate=rate, correct=count)
        for author, rate, count in counts
    )
    return Statement(None, first.currency, _in_order(lines))


def closed_statements(project: Project, person: int | None = None) -> list[Statement]:
    """Newest first."""
    return [
        Statement(
            period,
            period.currency,
            _in_order(line for line in period.lines.all() if person in (None, line.person_id)),
        )
        for period in project.pay_periods.reverse().prefetch_related("lines__person")
    ]


def statements_of(project: Project, person: int | None = None) -> list[Statement]:
    """The open one, then the closed ones."""
    closed = closed_statements(project, person)  # First, so that a closing counts nothing twice.
    return [open_statement(project, person), *closed]


def _start_of_period(project: Project, ends_at: datetime) -> tuple[datetime, str]:
    """With its currency. Refuses a period that can't be closed."""
    first, starts_at = project.pay_rates.first(), closed_until(project)
    if not first:
        raise Refusal(_("Set a rate first."))
    if is_closing(project):
        raise Refusal(_("The last period is still being closed."))
    if not starts_at < ends_at <= timezone.now():
        raise Refusal(_("A period must end after the last one, and not in the future."))
    return starts_at, first.currency


def statement_to_close(project: Project, ends_at: datetime) -> Statement:
    """What `close_period` would write now."""
    _start_of_period(project, ends_at)
    statement = open_statement(project, until=ends_at)
    if not statement.lines:
        raise Refusal(_("There is no correct work to pay for in this period."))
    return statement


def close_period(
    project: Project, *, by: User, ends_at: datetime | None = None, rates_seen: str | None = None
) -> PayPeriod:
    """Write the statement for the unpaid correct work that was finished before `ends_at`.

    `rates_seen` is the `rates_version` under which the total was confirmed.
    """
    ends_at = ends_at or timezone.now()
    due = list(_due(project, ends_at)[: CLOSED_AT_ONCE + 1])
    with transaction.atomic():
        take_turn(project.pk)
        starts_at, currency = _start_of_period(project, ends_at)
        if rates_seen not in (None, rates_version(project)):
            raise RatesChanged(_("The rates have changed since you saw the total."))
        period = project.pay_periods.create(
            starts_at=starts_at, ends_at=ends_at, currency=currency, closed_by=by
        )
        if len(due) > CLOSED_AT_ONCE:
            arguments = {"period_id": period.pk}
            enqueue("close_period", arguments, project_id=project.pk, requested_by=by)
        elif not _pay(period, due):
            raise Refusal(_("There is no correct work to pay for in this period."))
    return period


def is_closing(project: Project) -> bool:
    jobs = Job.objects.filter(project_id=project.pk, kind="close_period", state__in=Job.ACTIVE)
    return jobs.exists()


def finish_closing(period: PayPeriod, progress: Callable[[float], None]) -> None:
    """Work moves from the open statement to this one bit by bit, and is always on one of them."""
    due = list(_due(period.project, period.ends_at).order_by("person", "finished_at"))
    in_short_transactions(due, lambda some: _pay(period, some), progress)


def _due(project: Project, ends_at: datetime) -> QuerySet[Assignment, int]:
    work = Assignment.objects.filter(project=project, finished_at__lt=ends_at)
    return payable(work).values_list("pk", flat=True)


def _pay(period: PayPeriod, assignment_ids: Sequence[int]) -> int:
    """Mark the work as paid and add it to the period's lines, unless it was paid meanwhile."""
    take_turn(period.project.pk)
    work = at_a_rate(unpaid(Assignment.objects.filter(pk__in=assignment_ids)))
    rated = _with_rate(period.project, work).order_by("finished_at")
    rows = list(rated.values_list("pk", "person", "rate"))
    PaidWork.objects.bulk_create(PaidWork(assignment_id=row[0], period=period) for row in rows)
    counts = Counter((person, rate) for _pk, person, rate in rows)
    lines = period.lines.filter(person__in={person for person, _rate in counts})
    for line in lines:
        if more := counts.pop((line.person_id, line.rate), 0):
            lines.filter(pk=line.pk).update(correct=F("correct") + more)
    StatementLine.objects.bulk_create(
        StatementLine(period=period, person_id=person, rate=rate, correct=count)
        for (person, rate), count in counts.items()
    )
    return len(rows)


def earnings_of(membership: Membership) -> Earnings | None:
    """None where the project does not pay."""
    project, person = membership.project, membership.person_id
    rate = project.pay_rates.filter(starts_at__lte=timezone.now()).last()
    if rate is None:
        return None
    statements = statements_of(project, person)
    total = sum((statement.total for statement in statements), Decimal())
    correct = sum(statement.correct for statement in statements)
    return Earnings(rate.currency, money(rate.amount), money(total), correct)
