"""Pay for correct work, in exact decimals.

The unit is one person's answers to one item, all of them correct. It earns the rate that was in
force when it was finished, once, in the first period to close after it became correct.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import User
from annotate.corpus.models import Membership, Project
from annotate.errors import Refusal
from annotate.labels.models import Assignment
from annotate.quality.correctness import wholly_correct
from annotate.quality.models import PaidWork, PayPeriod, PayRate, StatementLine
from annotate.quality.models.pay import DIGITS, PLACES

CENT = Decimal("0.01")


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
    closed: Decimal
    open: Decimal
    correct: int

    @property
    def total(self) -> Decimal:
        return money(self.closed + self.open)


def closed_until(project: Project) -> datetime:
    """Where the open period starts."""
    latest = project.pay_periods.last()
    return latest.ends_at if latest else project.created_at


def _take_turn(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


@transaction.atomic
def set_rate(
    project: Project, amount: Decimal, currency: str, *, by: User, starts_at: datetime | None = None
) -> PayRate:
    """Without `starts_at`, the first rate covers all work so far and a later one starts now."""
    _take_turn(project)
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
    _take_turn(rate.project)
    _refuse_if_closed(rate.project, rate.starts_at)
    rate.delete()


def _refuse_if_closed(project: Project, moment: datetime) -> None:
    if project.pay_periods.filter(ends_at__gt=moment).exists():
        until = f"{timezone.localtime(closed_until(project)):%Y-%m-%d %H:%M}"
        raise Refusal(
            _("Pay is closed until %(until)s, so the rates before then can't change.")
            % {"until": until}
        )


def payable(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Hidden gold items are paid, since nobody can tell them from work. Qualifying is not."""
    unpaid = assignments.filter(payment=None, is_qualifying=False)
    return wholly_correct(unpaid.exclude(method=Assignment.Method.IMPORT))


def work_paid(project: Project, period_id: int | None) -> QuerySet[Assignment]:
    """The work behind a closed period's statement, or with None the open one's."""
    work = Assignment.objects.filter(project=project)
    if period_id:
        return work.filter(payment__period=period_id)
    first = project.pay_rates.first()
    return payable(work.filter(finished_at__gte=first.starts_at)) if first else work.none()


def _by_rate(
    rates: list[PayRate], work: QuerySet[Assignment]
) -> Iterator[tuple[Decimal, QuerySet[Assignment]]]:
    for rate, following in zip(rates, [*rates[1:], None], strict=False):
        at_rate = work.filter(finished_at__gte=rate.starts_at)
        if following:
            at_rate = at_rate.filter(finished_at__lt=following.starts_at)
        yield rate.amount, at_rate


def _lines(counts: Counter[tuple[int, Decimal]]) -> list[StatementLine]:
    people = User.objects.in_bulk({person for person, _rate in counts})
    lines = [
        StatementLine(person=people[person], rate=rate, correct=count)
        for (person, rate), count in counts.items()
    ]
    return sorted(lines, key=lambda line: (str(line.person).casefold(), line.person_id))


def open_statement(project: Project, person: int | None = None) -> Statement:
    rates = list(project.pay_rates.all())
    work = Assignment.objects.filter(project=project)
    counts: Counter[tuple[int, Decimal]] = Counter()
    for rate, at_rate in _by_rate(rates, payable(work.filter(person=person) if person else work)):
        for author, count in at_rate.values_list("person").annotate(Count("pk")):
            counts[author, rate] += count
    return Statement(None, rates[0].currency if rates else "", _lines(counts))


def closed_statements(project: Project, person: int | None = None) -> list[Statement]:
    """Newest first."""
    return [
        Statement(
            period,
            period.currency,
            [line for line in period.lines.all() if person in (None, line.person_id)],
        )
        for period in project.pay_periods.reverse().prefetch_related("lines__person")
    ]


def close_period(project: Project, *, by: User, ends_at: datetime | None = None) -> PayPeriod:
    """Write the statement for the unpaid correct work that was finished before `ends_at`."""
    ends_at = ends_at or timezone.now()
    with transaction.atomic():
        _take_turn(project)
        rates, starts_at = list(project.pay_rates.all()), closed_until(project)
        if not rates:
            raise Refusal(_("Set a rate first."))
        if not starts_at < ends_at <= timezone.now():
            raise Refusal(_("A period must end after the last one, and not in the future."))
        period = PayPeriod.objects.create(
            project=project,
            starts_at=starts_at,
            ends_at=ends_at,
            currency=rates[0].currency,
            closed_by=by,
        )
        work = payable(Assignment.objects.filter(project=project, finished_at__lt=ends_at))
        counts: Counter[tuple[int, Decimal]] = Counter()
        for rate, at_rate in _by_rate(rates, work):
            # Read once, so that the lines and the marks agree even if a verdict comes meanwhile.
            rows = list(at_rate.values_list("pk", "person"))
            counts.update((person, rate) for _pk, person in rows)
            paid = (PaidWork(assignment_id=pk, period_id=period.pk) for pk, _person in rows)
            PaidWork.objects.bulk_create(paid, 5000)
        if not counts:
            raise Refusal(_("There is no correct work to pay for in this period."))
        for line in _lines(counts):
            line.period = period
            line.save()
    return period


def earnings_of(membership: Membership) -> Earnings | None:
    """None where the project does not pay."""
    project, person = membership.project, membership.person_id
    rate = project.pay_rates.filter(starts_at__lte=timezone.now()).last()
    if rate is None:
        return None
    closed, running = closed_statements(project, person), open_statement(project, person)
    return Earnings(
        rate.currency,
        money(rate.amount),
        closed=money(sum((statement.total for statement in closed), Decimal())),
        open=running.total,
        correct=sum(statement.correct for statement in [*closed, running]),
    )
