"""`date`, `datetime` and `timedelta`. A zone that is no fixed offset goes to the host with fixed values."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any, NoReturn

from svm.languages.python.models.builtins.operands import leave_if_overridden
from svm.languages.python.models.stdlib.fallbacks import for_any_value, model_or_host, model_text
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
    is_between,
    offset_of,
    with_zone,
)
from svm.languages.python.runtime.calls import call, call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, methods, model
from svm.languages.python.sequences.segments import same
from svm.languages.python.strings.messages import worded_by_host
from svm.languages.python.values import ints
from svm.languages.python.values.base import SCALARS, as_int, type_of
from svm.languages.python.values.exceptions import throw, throw_object
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.integers import add, ge, le, neg, weighted_sum
from svm.terms.logic import and_, iff, not_
from svm.terms.term import Term, Value

MOMENTS = (date, datetime)
_DATE_DECLINES = date.min.__eq__(datetime.min) is NotImplemented
"""Before Python 3.13, a date's own methods compared it with the day of a datetime."""
MAX_DAYS = timedelta.max.days
LIMITS = {**DATE_LIMITS, **{name: (0, count - 1) for name, (_, count) in CLOCK_UNITS.items()}}
_UNITS = {
    "days": DAY,
    "seconds": SECOND,
    "microseconds": 1,
    "milliseconds": 1000,
    "minutes": 60 * SECOND,
    "hours": 3600 * SECOND,
    "weeks": 7 * DAY,
}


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


def checked_moment(svm: SVM, cls: type, parts: dict[str, Value]) -> Moment:
    """The naive value with these fields. It raises what the constructor does."""
    if not svm.decide(and_(*[is_between(value, -(2**31), 2**31 - 1) for value in parts.values()]), "check"):
        throw(svm, OverflowError, "signed integer is out of range")
    for name, value in parts.items():
        lo, hi = LIMITS[name]
        if not svm.decide(is_between(value, lo, hi), "check"):
            _refuse(svm, cls, parts, f"{name} must be in {lo}..{hi}")
    fields = tuple(svm.known(parts[name]) for name in DATE_LIMITS)
    if not svm.decide(le(fields[2], days_in_month(*fields[:2])), "check"):
        _refuse(svm, cls, parts, "day is out of range for month")
    return Moment.of(cls, fields, tuple(parts.get(name, 0) for name in CLOCK_UNITS))


def field_names(cls: type) -> list[str]:
    return list(LIMITS if cls is datetime else DATE_LIMITS)


def _is_fixed(zone: Value) -> bool:
    return zone is None or offset_of(zone) is not None


def _constructor(cls: type) -> Callable[..., Value]:
    def construct(svm: SVM, *args: Value, **kwargs: Value) -> Value:
        if cls is datetime and len(args) == len(LIMITS) + 1 and "tzinfo" not in kwargs:
            args, kwargs = args[:-1], {**kwargs, "tzinfo": args[-1]}
        zone = kwargs.pop("tzinfo", None) if cls is datetime else None
        parts = _numbers(field_names(cls), args, kwargs)
        if not parts or not parts.keys() >= DATE_LIMITS.keys() or not _is_fixed(zone):
            return None
        return with_zone(checked_moment(svm, cls, parts), zone)

    return construct


for _cls in MOMENTS:
    model_or_host(_cls)(_constructor(_cls))


def _parts(svm: SVM, moment: Moment) -> dict[str, Value]:
    return dict(zip(field_names(moment.type), (*moment.calendar_fields(svm), *moment.clock), strict=False))


@model_or_host(methods(MOMENTS, "replace"))
def _replace(svm: SVM, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    moment = as_moment(self)
    if moment is None:
        return None
    if moment.type is datetime and "tzinfo" in kwargs:
        moment = with_zone(moment, kwargs.pop("tzinfo"))
    changes = _numbers(field_names(moment.type), args, kwargs) if moment else None
    if moment is None or changes is None:
        return None
    if not changes:
        return moment.in_zone(moment.zone, moment.offset)  # It is a new object.
    if not changes.keys() & DATE_LIMITS.keys():
        # The day stays as it is, so the solver need not work out its year and month.
        clock = dict(zip(CLOCK_UNITS, moment.clock, strict=True)) | changes
        time = checked_moment(svm, datetime, dict.fromkeys(DATE_LIMITS, 1) | clock)
        naive = Moment(datetime, moment.days, time.rest, moment.fields, time.clock)
    else:
        naive = checked_moment(svm, moment.type, _parts(svm, moment) | changes)
    return naive.in_zone(moment.zone, moment.offset)


def _duration(svm: SVM, days: Value, microseconds: Value) -> Duration:
    days, rest = carried(days, microseconds)
    if not svm.decide(is_between(days, -MAX_DAYS, MAX_DAYS), "check"):
        throw(svm, OverflowError, f"days must have magnitude <= {MAX_DAYS}")
    return Duration(days, rest)


def _check_factors(svm: SVM, *factors: Value) -> None:
    """C code scales a duration with Python's operators, which a subclass of int may have changed."""
    for factor in factors:
        leave_if_overridden(svm, factor, int, "__mul__", "__rmul__", "__rfloordiv__")


@model_or_host(timedelta)
def _new_duration(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    _check_factors(svm, *args, *kwargs.values())
    parts = _numbers(list(_UNITS), args, kwargs)
    return parts and _duration(svm, 0, weighted_sum((_UNITS[name], value) for name, value in parts.items()))


def moved(svm: SVM, moment: Moment, duration: Duration, sign: int) -> Moment:
    days = add(moment.days, integers.mul(duration.days, sign))
    rest = 0 if moment.type is date else add(moment.rest, integers.mul(duration.rest, sign))
    days, rest = carried(days, rest)
    if not svm.decide(is_between(days, 1, LAST_DAY), "check"):
        throw(svm, OverflowError, "date value out of range")
    return Moment(moment.type, days, rest).in_zone(moment.zone, moment.offset)


def _note_order(svm: SVM, one: Moment | Duration, other: Moment | Duration) -> None:
    """Tells the solver that two dates' fields and ordinals are in the same order, which it is slow to see."""
    if isinstance(one, Moment) and isinstance(other, Moment) and one.fields and other.fields:
        ours, theirs = _day_rank(one.fields), _day_rank(other.fields)
        facts = [iff(holds(ours, theirs), holds(one.days, other.days)) for holds in (le, ge)]
        svm.assume(and_(*facts), "check")


def _day_rank(fields: tuple[Value, ...]) -> Value:
    return weighted_sum(zip((10_000, 100, 1), fields, strict=True))


def _are_unlike(one: Moment | Duration, other: Moment | Duration) -> bool:
    """Whether one is a date and the other a datetime, or one is naive and the other aware."""
    if not (isinstance(one, Moment) and isinstance(other, Moment)):
        return False
    return one.type is not other.type or (one.zone is None) != (other.zone is None)


def _lag(one: Moment | Duration, other: Moment | Duration) -> Value:
    """The microseconds by which the first value's clock is behind the other's."""
    if isinstance(one, Moment) and isinstance(other, Moment):
        return weighted_sum([(SECOND, other.offset), (-SECOND, one.offset)])
    return 0


def _shifting(sign: int) -> Callable[..., Value]:
    def shift(svm: SVM, self: Value, other: Value, /) -> Value:
        moment, span, step = as_moment(self), as_duration(self), as_duration(other)
        if moment and step:
            return moved(svm, moment, step, sign)
        ours, theirs = (span, step) if span else (moment, as_moment(other) if sign < 0 else None)
        if ours and theirs and _are_unlike(ours, theirs):
            return for_any_value(svm, ours.type.__sub__, self, other)
        if ours and theirs and ours.type is theirs.type:
            _note_order(svm, ours, theirs)
            days, rest = (
                weighted_sum([(1, a), (sign, b)])
                for a, b in ((ours.days, theirs.days), (ours.rest, theirs.rest))
            )
            return _duration(svm, days, add(rest, _lag(ours, theirs)))
        is_foreign = not issubclass(type_of(other), timedelta if span or sign > 0 else (timedelta, date))
        return NotImplemented if is_foreign else None

    return shift


model_or_host(methods((*MOMENTS, timedelta), "__add__", "__radd__"))(_shifting(1))
model_or_host(methods((*MOMENTS, timedelta), "__sub__"))(_shifting(-1))


@model_or_host(methods((*MOMENTS, timedelta), "__rsub__"))
def _subtract_from(svm: SVM, self: Value, other: Value, /) -> Value:
    if type_of(self) in MOMENTS and type_of(other) in MOMENTS:
        return _shifting(-1)(svm, other, self)
    return None if issubclass(type_of(other), date | timedelta) else NotImplemented


def _rank(one: Moment | Duration, other: Moment | Duration) -> Value:
    """A number that orders the value as its kind does, in the simplest terms that both values share."""
    if isinstance(one, Moment) and not same(_lag(one, other), 0):
        return one.instant
    days = one.days
    if isinstance(one, Moment) and isinstance(other, Moment) and one.fields and other.fields:
        days = _day_rank(one.fields)
    return days if one.rest == 0 and other.rest == 0 else weighted_sum([(DAY, days), (1, one.rest)])


def _comparison(name: str) -> Callable[..., Value]:
    def compare(svm: SVM, self: Value, other: Value, /) -> Value:
        ours, theirs = (as_moment(value) or as_duration(value) for value in (self, other))
        if ours and theirs and _are_unlike(ours, theirs) and (ours.type is datetime or _DATE_DECLINES):
            return for_any_value(svm, getattr(ours.type, f"__{name}__"), self, other)
        if ours and theirs and ours.type is theirs.type:
            return ints.COMPARISONS[name](_rank(ours, theirs), _rank(theirs, ours))
        return NotImplemented if type_of(other) in SCALARS else None

    return compare


for _name in ints.COMPARISONS:
    model_or_host(methods((*MOMENTS, timedelta), f"__{_name}__"))(_comparison(_name))


def _reading(hosts: list[Any], read: Callable[[SVM, Any], Value]) -> None:
    model_or_host(hosts)(lambda svm, self, *args, **kwargs: None if args or kwargs else read(svm, self))


def _field(position: int) -> Callable[[SVM, Moment], Value]:
    return lambda svm, self: self.calendar_fields(svm)[position] if position < 3 else self.clock[position - 3]


def _date_text(svm: SVM, self: Moment) -> ValueOrCall:
    return call(svm, _spell_date, self.calendar_fields(svm)) if self.type is date else None


@interpreted
def _spell_date(year: int, month: int, day: int) -> str:
    return f"{year:04d}-{month:02d}-{day:02d}"


for _position, _name in enumerate(LIMITS):
    _reading(methods(MOMENTS, _name), _field(_position))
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


model_text(methods((*MOMENTS, timedelta), "__repr__", "__format__"))
model_text(methods(timedelta, "__str__"))


@model_or_host(methods(timedelta, "__mul__", "__rmul__"))
def _scale(svm: SVM, self: Value, factor: Value, /) -> Value:
    _check_factors(svm, factor)
    span, times = as_duration(self), as_int(factor)
    return (
        None
        if span is None or times is None
        else _duration(svm, integers.mul(span.days, times), integers.mul(span.rest, times))
    )


def _dividing(name: str) -> Callable[..., Value]:
    def divide(svm: SVM, self: Value, other: Value, /) -> Value:
        _check_factors(svm, other)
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
        cls not in MOMENTS
        or type(as_int(days)) is not Term
        or not svm.decide(is_between(as_int(days), 1, LAST_DAY), "check")
    ):
        return call_on_host(svm, cls.fromordinal, (days,), {})
    return Moment(cls, as_int(days), 0)
