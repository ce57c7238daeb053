"""Dates, times and durations as inputs, and the present as an unknown."""

from __future__ import annotations

import calendar
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any

from svm.languages.python.models.stdlib.datetime import LIMITS, MAX_DAYS, MOMENTS, field_names
from svm.languages.python.models.stdlib.random_time import draw
from svm.languages.python.numbers.calendar import (
    SECOND,
    Duration,
    Moment,
    days_in_month,
    is_between,
    offset_of,
    zone_at,
)
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.values.base import type_of
from svm.languages.python.values.doubts import doubt
from svm.languages.python.values.draws import DRAWS, note_clock
from svm.languages.python.values.shapes import NEWER_SHAPES, Entries, Place, Shape, shape_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.options import FIRST_EDITION
from svm.terms.integers import le, weighted_sum
from svm.terms.term import BOOL, INT, Role, Term, Value

_PRESENT_YEARS = (2000, 2200)


class _MomentShape(Shape):
    """A `date` and no subclass, or a naive `datetime`."""

    def __init__(self, cls: type) -> None:
        self.name, self.classes = cls.__name__, (cls,)

    def _atoms(self, place: Place) -> list[Term]:
        first = {"year": 2000}
        return [
            place.field(name).atom(INT, *LIMITS[name], default=first.get(name))
            for name in field_names(self.classes[0])
        ]

    def create(self, svm: SVM, place: Place) -> Value:
        year, month, day, *clock = self._atoms(place)
        svm.assume(le(day, days_in_month(year, month)), "input")
        return Moment.of(self.classes[0], (year, month, day), tuple(clock) or (0, 0, 0, 0))

    def example(self, view: View, place: Place) -> Any:
        year, month, day, *clock = map(view.evaluate, self._atoms(place))
        return self.classes[0](year, month, min(day, calendar.monthrange(year, month)[1]), *clock)

    def entries(self, place: Place, host: Any) -> Entries:
        return zip(
            self._atoms(place), [getattr(host, name) for name in field_names(self.classes[0])], strict=True
        )


class _ZoneShape(Shape):
    """A fixed time zone. `seconds` names its offset, with `$` for the place."""

    name, classes = "timezone", (timezone,)
    assumed = ("a timezone input is a nameless offset of whole seconds",)

    def __init__(self, seconds: str) -> None:
        self._seconds = seconds

    def offset(self, place: Place) -> Term:
        return place.within(self._seconds).atom(INT, -86_399, 86_399, default=0)

    def create(self, svm: SVM, place: Place) -> Value:
        return zone_at(svm, self.offset(place))

    def example(self, view: View, place: Place) -> Any:
        return timezone(timedelta(seconds=view.evaluate(self.offset(place))))

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, timezone):
            yield self.offset(place), int(host.utcoffset(None).total_seconds())


_ZONE = _ZoneShape("$.utcoffset().total_seconds()")
"""The zone of the datetime at a place."""
NEWER_SHAPES[timezone] = _ZoneShape("$.utcoffset(None).total_seconds()")


class _AwareShape(_MomentShape):
    def create(self, svm: SVM, place: Place) -> Value:
        return super().create(svm, place).in_zone(_ZONE.value(place), _ZONE.offset(place))

    def example(self, view: View, place: Place) -> Any:
        return super().example(view, place).replace(tzinfo=view.input(_ZONE, place))

    def entries(self, place: Place, host: Any) -> Entries:
        yield from super().entries(place, host)
        yield from _ZONE.entries(place, timezone(host.utcoffset()))


class _UtcShape(_MomentShape):
    def create(self, svm: SVM, place: Place) -> Value:
        return super().create(svm, place).in_zone(UTC, 0)

    def example(self, view: View, place: Place) -> Any:
        return super().example(view, place).replace(tzinfo=UTC)


STORED_MOMENTS: dict[tuple[type, bool], Shape] = {
    (date, False): _MomentShape(date),
    (datetime, False): _MomentShape(datetime),
    (datetime, True): _UtcShape(datetime),
}
"""What a database's column holds, by its class and whether it has a time zone."""


class _Widened(Shape):
    """The usual kind of date or datetime, or if a flag is set, a rarer one that has the same fields."""

    def __init__(self, usual: Shape, rare: Shape, flag: str, is_rare: Callable[[Any], bool]) -> None:
        self.name, self.classes = usual.name, tuple(dict.fromkeys(usual.classes + rare.classes))
        self._usual, self._rare, self._flag, self._is_rare = usual, rare, flag, is_rare

    def _atom(self, place: Place) -> Term:
        return place.within(self._flag).atom(BOOL, role=Role.SHAPE)

    def create(self, svm: SVM, place: Place) -> Value:
        is_rare = svm.decide(self._atom(place), "input")
        if is_rare and self._rare.classes != self._usual.classes:
            doubt(
                svm, "it needs a datetime where a date is declared, which callers may never give", "TypeError"
            )
        return (self._rare if is_rare else self._usual).create(svm, place)

    def example(self, view: View, place: Place) -> Any:
        return (self._rare if view.evaluate(self._atom(place)) else self._usual).example(view, place)

    def entries(self, place: Place, host: Any) -> Entries:
        if isinstance(host, self.classes):
            yield self._atom(place), self._is_rare(host)
            yield from (self._rare if self._is_rare(host) else self._usual).entries(place, host)


@shape_of(date)
def _date_shape(cls: type) -> Shape:
    flag = "isinstance($, datetime)"
    return _Widened(_MomentShape(date), _MomentShape(datetime), flag, lambda host: isinstance(host, datetime))


@shape_of(datetime)
def _datetime_shape(cls: type) -> Shape:
    flag = "($.tzinfo is not None)"
    return _Widened(_MomentShape(cls), _AwareShape(cls), flag, lambda host: host.utcoffset() is not None)


class _DurationShape(Shape):
    name, classes = "timedelta", (timedelta,)
    _FIELDS = (("days", -MAX_DAYS, MAX_DAYS), ("seconds", 0, 86_399), ("microseconds", 0, SECOND - 1))

    def _atoms(self, place: Place) -> list[Term]:
        return [place.field(name).atom(INT, lo, hi) for name, lo, hi in self._FIELDS]

    def value(self, place: Place) -> Value:
        days, seconds, microseconds = self._atoms(place)
        return Duration(days, weighted_sum([(SECOND, seconds), (1, microseconds)]))

    def create(self, svm: SVM, place: Place) -> Value:
        return self.value(place)

    def example(self, view: View, place: Place) -> Any:
        return timedelta(*map(view.evaluate, self._atoms(place)))

    def entries(self, place: Place, host: Any) -> Entries:
        return zip(self._atoms(place), (host.days, host.seconds, host.microseconds), strict=True)


def _has_known_rules(zone: Value) -> bool:
    return offset_of(zone) is not None or type_of(zone).__module__ == "zoneinfo"


def _place_of_present(cls: type, name: str, is_aware: bool, turn: int) -> Place:
    return Place(f"{cls.__name__}.{name}({'UTC' if is_aware else ''})#{turn}")


def entries_of_present(source: str, turn: int, seconds: float) -> Entries:
    """The unknowns that make one reading of the calendar give a time, in whichever zone it was asked for."""
    _, owner, name = source.split(".")
    cls = next(each for each in MOMENTS if each.__name__ == owner)
    for is_aware in (False, True):
        moment = datetime.fromtimestamp(seconds, UTC if is_aware or name == "utcnow" else None)
        now = moment.replace(tzinfo=None) if cls is datetime else moment.date()
        yield from _MomentShape(cls).entries(_place_of_present(cls, name, is_aware, turn), now)


def _present(name: str) -> Callable[..., ValueOrCall]:
    def read(svm: SVM, cls: Any, tz: Value = None) -> ValueOrCall:
        if cls not in MOMENTS:
            svm.hand_over(f"{cls.__name__}.{name} is not modelled")
        if tz is not None and (svm.program.options.edition == FIRST_EDITION or not _has_known_rules(tz)):
            svm.hand_over(f"{cls.__name__}.{name} is not modelled in this time zone")
        note_clock(svm)
        source = f"datetime.{cls.__name__}.{name}"
        count = sum(drawn == source for drawn, _ in svm.get(DRAWS))
        place = _place_of_present(cls, name, tz is not None, count + 1)
        now = _MomentShape(cls).create(svm, place)
        svm.assume(is_between(now.fields[0], *_PRESENT_YEARS), "input")
        if tz is None:
            return draw(svm, source, now)
        return call(svm, datetime.astimezone, (draw(svm, source, now.in_zone(UTC, 0)), tz))

    return read if name == "now" else lambda svm, cls, /: read(svm, cls)


for _name in ("now", "utcnow", "today"):
    model(methods(MOMENTS, _name))(_present(_name))
shape_of(timedelta)(lambda cls: _DurationShape())
