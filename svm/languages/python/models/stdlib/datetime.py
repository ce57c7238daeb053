"""`date`, naive `datetime` and `timedelta`. Time zones and most formats go to the host with fixed values."""

from __future__ import annotations

import calendar
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from typing import Any, NoReturn

from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.models.stdlib.random_time import draw
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.calendar import (
    CLOCK_UNITS,
    DATE_LIMITS,
    DAY,
    LAST_DAY,
    SECOND,
    Duration,
    Moment,
    as_duration,
    as_moment,
    carried,
    days_in_month,
)
from svm.languages.python.runtime.calls import call, call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, methods, model
from svm.languages.python.strings.messages import worded_by_host
from svm.languages.python.values import ints
from svm.languages.python.values.base import SCALARS, as_int, type_of
from svm.languages.python.values.draws import DRAWS
from svm.languages.python.values.exceptions import throw, throw_object
from svm.languages.python.values.shapes import Entries, Place, Shape, shape_of
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.integers import add, ge, le, neg, weighted_sum
from svm.terms.logic import and_, iff, not_
from svm.terms.term import BOOL, INT, Role, Term, Value

_MOMENTS = (date, datetime)
_PRESENT_YEARS = (2000, 2200)
_MAX_DAYS = timedelta.max.days
_LIMITS = {**DATE_LIMITS, **{name: (0, count - 1) for name, (_, count) in CLOCK_UNITS.items()}}
_UNITS = {
    "days": DAY,
    "seconds": SECOND,
    "microseconds": 1,
    "milliseconds": 1000,
    "minutes": 60 * SECOND,
    "hours": 3600 * SECOND,
    "weeks": 7 * DAY,
}


def _within(value: Value, lo: Value, hi: Value) -> Value:
    return and_(ge(value, lo), le(value, hi))


def _numbers(names: Any, args: tuple[Value, ...], kwargs: dict[str, Value]) -> dict[str, Value] | None:
    """The arguments by name, if they bind and are all integers."""
    given = dict(zip(names, args, strict=False)) | kwargs
    numbers = {name: as_int(value) for name, value in given.items() if name in names}
    is_whole = len(numbers) == len(args) + len(kwargs) and all(
        value is not None for value in numbers.values()
    )
    return numbers if is_whole else None


def _refuse(svm: SVM, cls: type, parts: dict[str, Value], caption: str) -> NoReturn:
    """Raises the constructor's ValueError, in the words of the real one."""

    def word(*numbers: int) -> str:
        try:
            cls(**dict(zip(parts, numbers, strict=True)))
        except ValueError as error:
            return str(error)
        return caption

    message = worded_by_host(word, tuple(parts.values()), caption)
    throw_object(svm, svm.create_object(ValueError, {"args": (message,)}))


def _built(svm: SVM, cls: type, parts: dict[str, Value]) -> Value:
    if not svm.decide(and_(*[_within(value, -(2**31), 2**31 - 1) for value in parts.values()]), "check"):
        throw(svm, OverflowError, "signed integer is out of range")
    for name, value in parts.items():
        lo, hi = _LIMITS[name]
        if not svm.decide(_within(value, lo, hi), "check"):
            _refuse(svm, cls, parts, f"{name} must be in {lo}..{hi}")
    fields = tuple(svm.known(parts[name]) for name in DATE_LIMITS)
    if not svm.decide(le(fields[2], days_in_month(*fields[:2])), "check"):
        _refuse(svm, cls, parts, "day is out of range for month")
    return Moment.of(cls, fields, tuple(parts.get(name, 0) for name in CLOCK_UNITS))


def _names(cls: type) -> list[str]:
    return list(_LIMITS if cls is datetime else DATE_LIMITS)


def _constructor(cls: type) -> Callable[..., Value]:
    def construct(svm: SVM, *args: Value, **kwargs: Value) -> Value:
        parts = _numbers(_names(cls), args, kwargs)
        return _built(svm, cls, parts) if parts and parts.keys() >= DATE_LIMITS.keys() else None

    return construct


for _cls in _MOMENTS:
    model_or_host(_cls)(_constructor(_cls))


def _parts(svm: SVM, moment: Moment) -> dict[str, Value]:
    return dict(zip(_names(moment.type), (*moment.calendar_fields(svm), *moment.clock), strict=False))


@model_or_host(methods(_MOMENTS, "replace"))
def _replace(svm: SVM, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    moment = as_moment(self)
    changes = _numbers(_names(moment.type), args, kwargs) if moment else None
    return (
        None if moment is None or changes is None else _built(svm, moment.type, _parts(svm, moment) | changes)
    )


def _duration(svm: SVM, days: Value, microseconds: Value) -> Duration:
    days, rest = carried(days, microseconds)
    if not svm.decide(_within(days, -_MAX_DAYS, _MAX_DAYS), "check"):
        throw(svm, OverflowError, f"days must have magnitude <= {_MAX_DAYS}")
    return Duration(days, rest)


@model_or_host(timedelta)
def _new_duration(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    parts = _numbers(list(_UNITS), args, kwargs)
    return parts and _duration(svm, 0, weighted_sum((_UNITS[name], value) for name, value in parts.items()))


def _moved(svm: SVM, moment: Moment, duration: Duration, sign: int) -> Moment:
    days = add(moment.days, integers.mul(duration.days, sign))
    rest = 0 if moment.type is date else add(moment.rest, integers.mul(duration.rest, sign))
    days, rest = carried(days, rest)
    if not svm.decide(_within(days, 1, LAST_DAY), "check"):
        throw(svm, OverflowError, "date value out of range")
    return Moment(moment.type, days, rest)


def _note_order(svm: SVM, one: Moment | Duration, other: Moment | Duration) -> None:
    """Tells the solver that two dates' fields and ordinals are in the same order, which it is slow to see."""
    if isinstance(one, Moment) and isinstance(other, Moment) and one.fields and other.fields:
        ours, theirs = _day_rank(one.fields), _day_rank(other.fields)
        facts = [iff(holds(ours, theirs), holds(one.days, other.days)) for holds in (le, ge)]
        svm.assume(and_(*facts), "check")


def _day_rank(fields: tuple[Value, ...]) -> Value:
    return weighted_sum(zip((10_000, 100, 1), fields, strict=True))


def _shifting(sign: int) -> Callable[..., Value]:
    def shift(svm: SVM, self: Value, other: Value, /) -> Value:
        moment, span, step = as_moment(self), as_duration(self), as_duration(other)
        if moment and step:
            return _moved(svm, moment, step, sign)
        ours, theirs = (span, step) if span else (moment, as_moment(other) if sign < 0 else None)
        if ours and theirs and ours.type is theirs.type:
            _note_order(svm, ours, theirs)
            days, rest = (
                weighted_sum([(1, a), (sign, b)])
                for a, b in ((ours.days, theirs.days), (ours.rest, theirs.rest))
            )
            return _duration(svm, days, rest)
        return NotImplemented if span and not issubclass(type_of(other), timedelta) else None

    return shift


model_or_host(methods((*_MOMENTS, timedelta), "__add__", "__radd__"))(_shifting(1))
model_or_host(methods((*_MOMENTS, timedelta), "__sub__"))(_shifting(-1))


def _rank(one: Moment | Duration, other: Moment | Duration) -> Value:
    """A number that orders the value as its kind does, in the simplest terms that both values share."""
    days = one.days
    if isinstance(one, Moment) and isinstance(other, Moment) and one.fields and other.fields:
        days = _day_rank(one.fields)
    return days if one.rest == 0 and other.rest == 0 else weighted_sum([(DAY, days), (1, one.rest)])


def _comparison(name: str) -> Callable[..., Value]:
    def compare(svm: SVM, self: Value, other: Value, /) -> Value:
        ours, theirs = (as_moment(value) or as_duration(value) for value in (self, other))
        if ours and theirs and ours.type is theirs.type:
            return ints.COMPARISONS[name](_rank(ours, theirs), _rank(theirs, ours))
        return NotImplemented if type_of(other) in SCALARS else None

    return compare


for _name in ints.COMPARISONS:
    model_or_host(methods((*_MOMENTS, timedelta), f"__{_name}__"))(_comparison(_name))


def _reading(hosts: list[Any], read: Callable[[SVM, Any], Value]) -> None:
    model_or_host(hosts)(lambda svm, self, *args, **kwargs: None if args or kwargs else read(svm, self))


def _field(position: int) -> Callable[[SVM, Moment], Value]:
    return lambda svm, self: self.calendar_fields(svm)[position] if position < 3 else self.clock[position - 3]


def _date_text(svm: SVM, self: Moment) -> ValueOrCall:
    return call(svm, _spell_date, self.calendar_fields(svm)) if self.type is date else None


@interpreted
def _spell_date(year: int, month: int, day: int) -> str:
    return f"{year:04d}-{month:02d}-{day:02d}"


for _position, _name in enumerate(_LIMITS):
    _reading(methods(_MOMENTS, _name), _field(_position))
_reading(methods(date, "toordinal"), lambda svm, self: self.days)
_reading(methods(date, "weekday"), lambda svm, self: integers.mod(add(self.days, 6), 7))
_reading(methods(date, "isoweekday"), lambda svm, self: add(integers.mod(add(self.days, 6), 7), 1))
_reading(methods(date, "isoformat", "__str__"), _date_text)
_reading(methods(datetime, "date"), lambda svm, self: Moment(date, self.days, 0, self.fields))
_reading(methods(datetime, "fold"), lambda svm, self: 0)
_reading(methods(timedelta, "days"), lambda svm, self: self.days)
_reading(methods(timedelta, "seconds"), lambda svm, self: integers.floordiv(self.rest, SECOND))
_reading(methods(timedelta, "microseconds"), lambda svm, self: integers.mod(self.rest, SECOND))
_reading(
    methods(timedelta, "total_seconds"), lambda svm, self: operations.divide_ints(svm, self.total, SECOND)
)
_reading(methods(timedelta, "__bool__"), lambda svm, self: not_(integers.eq(self.total, 0)))
_reading(methods(timedelta, "__neg__"), lambda svm, self: _duration(svm, neg(self.days), neg(self.rest)))
_reading(methods(timedelta, "__abs__"), lambda svm, self: _duration(svm, 0, integers.absolute(self.total)))


def _zone_part(host: Any) -> Callable[[SVM, Value], Value]:
    read = getattr(host, "__get__" if hasattr(host, "__set__") else "__call__")

    def part(svm: SVM, self: Value) -> Value:
        if type(self) is _Aware and host is datetime.tzinfo:
            return self.zone
        return None if type(self) is Moment else call_on_host(svm, read, (self,), {})

    return part


for _host in methods(datetime, "tzinfo", "utcoffset", "dst", "tzname"):
    model(_host)(_zone_part(_host))


model_text(methods((*_MOMENTS, timedelta), "__repr__", "__format__"))
model_text(methods((datetime, timedelta), "__str__"))


@model_or_host(methods(timedelta, "__mul__", "__rmul__"))
def _scale(svm: SVM, self: Value, factor: Value, /) -> Value:
    span, times = as_duration(self), as_int(factor)
    return (
        None
        if span is None or times is None
        else _duration(svm, integers.mul(span.days, times), integers.mul(span.rest, times))
    )


def _dividing(name: str) -> Callable[..., Value]:
    def divide(svm: SVM, self: Value, other: Value, /) -> Value:
        span, step = as_duration(self), as_duration(other)
        if span is None or (step is None and (name != "floordiv" or as_int(other) is None)):
            return None
        operation = operations.divide_ints if name == "truediv" else ints.OPERATORS[name]
        result = operation(svm, span.total, step.total if step else as_int(other))
        return _duration(svm, 0, result) if name == "mod" or step is None else result

    return divide


for _name in ("floordiv", "truediv", "mod"):
    model_or_host(methods(timedelta, f"__{_name}__"))(_dividing(_name))


@model(methods(date, "fromordinal"))
def _from_ordinal(svm: SVM, cls: Any, days: Value, /) -> ValueOrCall:
    if (
        cls not in _MOMENTS
        or type(as_int(days)) is not Term
        or not svm.decide(_within(as_int(days), 1, LAST_DAY), "check")
    ):
        return call_on_host(svm, cls.fromordinal, (days,), {})
    return Moment(cls, as_int(days), 0)


class _MomentShape(Shape):
    """A `date` and no subclass, or a naive `datetime`."""

    def __init__(self, cls: type) -> None:
        self.name, self.classes = cls.__name__, (cls,)

    def _atoms(self, place: Place) -> list[Term]:
        first = {"year": 2000}
        return [
            place.field(name).atom(INT, *_LIMITS[name], default=first.get(name))
            for name in _names(self.classes[0])
        ]

    def create(self, svm: SVM, place: Place) -> Value:
        year, month, day, *clock = self._atoms(place)
        svm.assume(le(day, days_in_month(year, month)), "input")
        return Moment.of(self.classes[0], (year, month, day), tuple(clock) or (0, 0, 0, 0))

    def example(self, view: View, place: Place) -> Any:
        year, month, day, *clock = map(view.evaluate, self._atoms(place))
        return self.classes[0](year, month, min(day, calendar.monthrange(year, month)[1]), *clock)

    def entries(self, place: Place, host: Any) -> Entries:
        return zip(self._atoms(place), [getattr(host, name) for name in _names(self.classes[0])], strict=True)


class _ZoneShape(Shape):
    """The time zone of the datetime at a place. A path that looks into it tries one fixed offset."""

    name, classes = "timezone", (timezone,)

    def _offset(self, place: Place) -> Term:
        return place.within("$.utcoffset().total_seconds()").atom(INT, -86_399, 86_399, default=0)

    def create(self, svm: SVM, place: Place) -> Value:
        reason = f"{place.name} was tried with one time zone only; a proof needs {place.name}.tzinfo is None"
        svm.mark(reason)
        return timezone(timedelta(seconds=svm.settle(self._offset(place), reason)))

    def example(self, view: View, place: Place) -> Any:
        return timezone(timedelta(seconds=view.evaluate(self._offset(place))))

    def entries(self, place: Place, host: Any) -> Entries:
        yield self._offset(place), int(host.utcoffset().total_seconds())


_ZONE = _ZoneShape()


class _Aware(Moment):
    """An input with a time zone. Its fields can be read; anything else goes to the host."""

    def __init__(self, naive: Moment, zone: Value) -> None:
        super().__init__(datetime, naive.days, naive.rest, naive.fields, naive.clock)
        self.zone = zone

    def concrete(self, view: View, cls: Any) -> Any:
        return super().concrete(view, cls).replace(tzinfo=view.concrete(self.zone))

    def describe(self, view: View, cls: Any) -> str:
        return f"{super().describe(view, cls).removesuffix(')')}, tzinfo=…)"


class _AwareShape(_MomentShape):
    def create(self, svm: SVM, place: Place) -> Value:
        return _Aware(super().create(svm, place), _ZONE.value(place))

    def example(self, view: View, place: Place) -> Any:
        return super().example(view, place).replace(tzinfo=view.input(_ZONE, place))

    def entries(self, place: Place, host: Any) -> Entries:
        yield from super().entries(place, host)
        yield from _ZONE.entries(place, host)


class _Widened(Shape):
    """The usual kind of date or datetime, or if a flag is set, a rarer one that has the same fields."""

    def __init__(self, usual: Shape, rare: Shape, flag: str, is_rare: Callable[[Any], bool]) -> None:
        self.name, self.classes = usual.name, tuple(dict.fromkeys(usual.classes + rare.classes))
        self._usual, self._rare, self._flag, self._is_rare = usual, rare, flag, is_rare

    def _atom(self, place: Place) -> Term:
        return place.within(self._flag).atom(BOOL, role=Role.SHAPE)

    def create(self, svm: SVM, place: Place) -> Value:
        return (self._rare if svm.decide(self._atom(place), "input") else self._usual).create(svm, place)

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
    _FIELDS = (("days", -_MAX_DAYS, _MAX_DAYS), ("seconds", 0, 86_399), ("microseconds", 0, SECOND - 1))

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


def _present(name: str) -> Callable[..., Value]:
    def read(svm: SVM, cls: Any, tz: Value = None) -> Value:
        if cls not in _MOMENTS or tz is not None:
            svm.hand_over(f"{cls.__name__}.{name} is modelled only without a time zone")
        source = f"datetime.{cls.__name__}.{name}"
        count = sum(drawn == source for drawn, _ in svm.get(DRAWS))
        now = _MomentShape(cls).create(svm, Place(f"{cls.__name__}.{name}()#{count + 1}"))
        svm.assume(_within(now.fields[0], *_PRESENT_YEARS), "input")
        return draw(svm, source, now)

    return read if name == "now" else lambda svm, cls, /: read(svm, cls)


for _name in ("now", "utcnow", "today"):
    model(methods(_MOMENTS, _name))(_present(_name))
shape_of(timedelta)(lambda cls: _DurationShape())
