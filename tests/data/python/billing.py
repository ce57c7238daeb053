"""Subscription billing in integer cents."""

from dataclasses import dataclass


@dataclass
class Plan:
    price_cents: int
    period_days: int
    trial_days: int


def bug_prorated_refund(plan: Plan, used_days: int, paused_days: int) -> int:
    if plan.price_cents <= 0 or not 28 <= plan.period_days <= 366:
        return 0
    if not 0 <= plan.trial_days <= 14 or not 0 <= paused_days <= 21:
        return 0
    if not 0 < used_days <= plan.period_days:
        return 0
    billable = plan.period_days - plan.trial_days - paused_days
    remaining = max(billable - used_days, 0)
    return plan.price_cents * remaining // billable


def safe_split_bill(total_cents: int, people: int) -> list[int]:
    if not 1 <= people <= 6:
        return []
    share, extra = divmod(total_cents, people)
    shares = [share + 1 if i < extra else share for i in range(people)]
    assert sum(shares) == total_cents
    assert shares[0] - shares[-1] <= 1
    return shares
