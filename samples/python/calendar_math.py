"""Date arithmetic without `datetime`. `same_day_next_year` fails one day in four years."""

from typing import NamedTuple

DAYS_IN_MONTH = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


class Day(NamedTuple):
    year: int
    month: int
    day: int


def is_leap(year: int) -> bool:
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def is_valid(date: Day) -> bool:
    if date.year < 1 or not 1 <= date.month <= 12:
        return False
    extra = 1 if date.month == 2 and is_leap(date.year) else 0
    return 1 <= date.day <= DAYS_IN_MONTH[date.month - 1] + extra


def tomorrow(date: Day) -> Day:
    if not is_valid(date):
        raise ValueError("no such date")
    following = date._replace(day=date.day + 1)
    if not is_valid(following):
        following = Day(date.year + 1, 1, 1) if date.month == 12 else Day(date.year, date.month + 1, 1)
    assert is_valid(following) and following > date
    return following


def same_day_next_year(date: Day) -> Day:
    if not is_valid(date):
        raise ValueError("no such date")
    renewal = date._replace(year=date.year + 1)
    assert is_valid(renewal)
    return renewal
