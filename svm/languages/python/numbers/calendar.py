"""Dates, datetimes, fixed time zones and durations as integers."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any

from svm.languages.python.values.base import Symbolic
from svm.languages.python.values.views import View
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms.integers import add, eq, floordiv, from_bool, ge, gt, le, mod, ne, sub, weighted_sum
from svm.terms.logic import and_, ite, or_
from svm.terms.term import INT, Term, Value, clamp
from svm.terms.theories import opaque

SECOND = 10**6
DAY = 86_400 * SECOND
LAST_DAY = date.max.toordinal()
DATE_LIMITS = {"year": (1, 9999), "month": (1, 12), "day": (1, 31)}
CLOCK_UNITS = {
    "hour": (3600 * SECOND, 24),
    "minute": (60 * SECOND, 60),
    "second": (SECOND, 60),
    "microsecond": (1, SECOND),
}
"""For each field of a time of day: its microseconds, and how many values it has."""
_DAYS_BEFORE = [date(1, month, 1).toordinal() - 1 for month in range(1, 13)]

Fields = tuple[Value, ...]
_FIELDS_OF_DAY: SlotFamily[Value, Fields | None] = SlotFamily("calendar fields", None)
"""The year, month and day that the path has defined for a day number."""


def _field_of_ordinal(name: str) -> Callable[..., Value]:
    def evaluate(days: int) -> Any:
        return getattr(date.fromordinal(clamp(days, 1, LAST_DAY)), name)

    return opaque(f"{name}_of_ordinal", evaluate, INT, *DATE_LIMITS[name])


_FIELDS_OF_ORDINAL = [_field_of_ordinal(name) for name in DATE_LIMITS]


def _is_leap(year: Value) -> Value:
    return and_(eq(mod(year, 4), 0), or_(ne(mod(year, 100), 0), eq(mod(year, 400), 0)))


def days_in_month(year: Value, month: Value) -> Value:
    is_short = or_(*[eq(month, short) for short in (4, 6, 9, 11)])
    return ite(eq(month, 2), ite(_is_leap(year), 29, 28), ite(is_short, 30, 31))


def ordinal_of(year: Value, month: Value, day: Value) -> Value:
    past = sub(year, 1)
    before: Value = 0
    for number, days in enumerate(_DAYS_BEFORE, 1):
        before = ite(ge(month, number), days, before)
    leap_day = from_bool(and_(gt(month, 2), _is_leap(year)))
    leaps = [(1, floordiv(past, 4)), (-1, floordiv(past, 100)), (1, floordiv(past, 400))]
    return weighted_sum([(365, past), *leaps, (1, before), (1, leap_day), (1, day)])


class Duration(Symbolic):
    """A `timedelta`. Days and the microseconds within a day are apart, so whole days stay simple."""

    type = timedelta

    def __init__(self, days: Value, rest: Value) -> None:
        self.days, self.rest = days, rest

    @property
    def total(self) -> Value:
        return weighted_sum([(DAY, self.days), (1, self.rest)])

    def concrete(self, view: View, cls: Any) -> timedelta:
        return timedelta(view.evaluate(self.days), 0, view.evaluate(self.rest))

    def describe(self, view: View, cls: Any) -> str:
        rest = "" if self.rest == 0 else f", microseconds={view.describe(self.rest)}"
        return f"timedelta(days={view.describe(self.days)}{rest})"


class Zone(Symbolic):
    """A `timezone` with no name. Its offset is never zero, since that one is `timezone.utc` itself."""

    type = timezone

    def __init__(self, offset: Value) -> None:
        self.offset = offset

    def concrete(self, view: View, cls: Any) -> timezone:
        return timezone(timedelta(seconds=view.evaluate(self.offset)))

    def describe(self, view: View, cls: Any) -> str:
        return f"timezone(timedelta(seconds={view.describe(self.offset)}))"


def zone_at(svm: SVM, offset: Value) -> Value:
    """The time zone that is so many seconds ahead of UTC."""
    return UTC if svm.decide(eq(offset, 0)) else Zone(offset)


def offset_of(zone: Value) -> Value:
    """The seconds that a fixed zone is ahead of UTC; `None` for any other value."""
    if type(zone) is timezone and not zone.utcoffset(None).microseconds:
        return zone.utcoffset(None) // timedelta(seconds=1)
    return zone.offset if type(zone) is Zone else None


class Moment(Symbolic):
    """A `date` or a `datetime`: an ordinal day and the microseconds into it, as its own clock shows them."""

    zone: Value = None
    """The `tzinfo`, which may be an input that is not made yet."""
    offset: Value = 0

    def __init__(
        self, cls: Any, days: Value, rest: Value, fields: Fields | None = None, clock: Fields | None = None
    ) -> None:
        self.type, self.days, self.rest = cls, days, rest
        self.fields = fields
        """Year, month and day, where the value was made from them."""
        self.clock = clock or tuple(mod(floordiv(rest, size), count) for size, count in CLOCK_UNITS.values())

    @staticmethod
    def of(cls: Any, fields: Fields, clock: Fields = (0, 0, 0, 0)) -> Moment:
        rest = weighted_sum((size, part) for (size, _), part in zip(CLOCK_UNITS.values(), clock, strict=True))
        return Moment(cls, ordinal_of(*fields), rest, fields, clock)

    def in_zone(self, zone: Value, offset: Value) -> Moment:
        """The same reading of the clock, with another `tzinfo`."""
        moment = Moment(self.type, self.days, self.rest, self.fields, self.clock)
        moment.zone, moment.offset = zone, 0 if zone is None else offset
        return moment

    @property
    def instant(self) -> Value:
        """The microseconds since the start of day 0 in UTC."""
        return weighted_sum([(DAY, self.days), (1, self.rest), (-SECOND, self.offset)])

    def calendar_fields(self, svm: SVM) -> Fields:
        """The year, month and day. After arithmetic, the solver knows them only by their ordinal."""
        days = svm.known(self.days)
        if type(days) is not Term:
            return date.fromordinal(days).timetuple()[:3]
        fields = self.fields or svm.get(_FIELDS_OF_DAY[days])
        if fields is None:
            fields = tuple(field_of(days) for field_of in _FIELDS_OF_ORDINAL)
            svm.assume(
                and_(le(fields[2], days_in_month(*fields[:2])), eq(ordinal_of(*fields), days)), "check"
            )
            svm.set(_FIELDS_OF_DAY[days], fields)
        return fields

    def concrete(self, view: View, cls: Any) -> Any:
        moment = self.type.fromordinal(view.evaluate(self.days))
        moment += timedelta(microseconds=view.evaluate(self.rest))
        return moment if self.zone is None else moment.replace(tzinfo=view.concrete(self.zone))

    def describe(self, view: View, cls: Any) -> str:
        naive = self._describe_naive(view, cls)
        if self.zone is None:
            return naive
        zone = view.describe(self.zone if type(self.zone) is timezone else Zone(self.offset))
        return f"{naive[:-1]}, tzinfo={zone})" if self.fields else f"({naive}).replace(tzinfo={zone})"

    def _describe_naive(self, view: View, cls: Any) -> str:
        clock = self.clock if self.type is datetime else ()
        if self.fields is None:
            rest = (
                f" + timedelta(microseconds={view.describe(self.rest)})" if clock and self.rest != 0 else ""
            )
            return f"{cls.__name__}.fromordinal({view.describe(self.days)}){rest}"
        return f"{cls.__name__}({', '.join(map(view.describe, (*self.fields, *clock)))})"


def as_duration(value: Value) -> Duration | None:
    if type(value) is timedelta:
        return Duration(value.days, value.seconds * SECOND + value.microseconds)
    return value if type(value) is Duration else None


def as_moment(value: Value) -> Moment | None:
    if type(value) is date:
        return Moment.of(date, (value.year, value.month, value.day))
    if type(value) is datetime and not value.fold:
        clock = tuple(getattr(value, name) for name in CLOCK_UNITS)
        return with_zone(Moment.of(datetime, (value.year, value.month, value.day), clock), value.tzinfo)
    return value if type(value) is Moment else None


def with_zone(moment: Moment, zone: Value) -> Moment | None:
    """The same reading of the clock with a forced `tzinfo`; `None` unless that is absent or fixed."""
    offset = offset_of(zone)
    return moment.in_zone(zone, offset) if zone is None or offset is not None else None


def is_between(value: Value, lo: Value, hi: Value) -> Value:
    return and_(ge(value, lo), le(value, hi))


def carried(days: Value, microseconds: Value) -> tuple[Value, Value]:
    """Days, and the microseconds left within one."""
    return add(days, floordiv(microseconds, DAY)), mod(microseconds, DAY)
