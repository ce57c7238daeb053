"""Time zones with a fixed offset, and the conversions between them and timestamps."""

from __future__ import annotations

from datetime import date, datetime, timezone
from typing import Any

from svm.languages.python.models.stdlib.datetime import moved
from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.numbers import operations
from svm.languages.python.numbers.calendar import (
    DAY,
    LAST_DAY,
    SECOND,
    Duration,
    Moment,
    Zone,
    as_duration,
    as_moment,
    carried,
    is_between,
    offset_of,
    zone_at,
)
from svm.languages.python.numbers.quotients import as_quotient
from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.sequences.segments import same
from svm.languages.python.values import ints
from svm.languages.python.values.base import force, type_of
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms import floats
from svm.terms.integers import absolute, add, eq, floordiv, lt, mod, mul, neg, sub
from svm.terms.logic import ite
from svm.terms.term import FLOAT, Term, Value, sort_of

_EPOCH = date(1970, 1, 1).toordinal()
_FINE_SECONDS = 2**33
"""Below this, a float is within half a microsecond of the number that it was rounded from."""
_FAR_SECONDS = 2.0**40


def _span(seconds: Value) -> Duration:
    return Duration(*carried(0, mul(seconds, SECOND)))


@model_or_host(timezone)
def _new_zone(svm: SVM, *args: Value, **kwargs: Value) -> Value:
    span = as_duration(args[0]) if len(args) == 1 and not kwargs else None
    if span is None:
        return None
    if not svm.decide(lt(absolute(span.total), DAY), "check"):
        throw(svm, ValueError, "offset must be a timedelta strictly between -24 and 24 hours")
    return zone_at(svm, floordiv(span.total, SECOND)) if svm.decide(eq(mod(span.rest, SECOND), 0)) else None


@model_or_host(methods(timezone, "utcoffset"))
def _zone_offset(svm: SVM, self: Value, moment: Value, /) -> Value:
    offset = offset_of(self) if moment is None or type_of(moment) is datetime else None
    return None if offset is None else _span(offset)


def _model_equality(name: str) -> None:
    @model_or_host(methods(timezone, f"__{name}__"))
    def compare(svm: SVM, self: Value, other: Value, /) -> Value:
        if type_of(other) is not timezone:
            return NotImplemented
        ours, theirs = offset_of(self), offset_of(other)
        return None if ours is None or theirs is None else svm.known(ints.COMPARISONS[name](ours, theirs))


_model_equality("eq")
_model_equality("ne")
model_text(methods(timezone, "__repr__", "__str__"))


@model(methods(datetime, "tzinfo"))
def _zone(svm: SVM, self: Value) -> ValueOrCall:
    if type(self) is Moment:
        return self.zone
    return call_on_host(svm, vars(datetime)["tzinfo"].__get__, (self,), {})


@model(methods(datetime, "utcoffset"))
def _offset(svm: SVM, self: Value, /) -> ValueOrCall:
    if type(self) is Moment:
        return None if self.zone is None else _span(self.offset)
    return call_on_host(svm, datetime.utcoffset, (self,), {})


@model(methods(datetime, "dst"))
def _daylight_saving(svm: SVM, self: Value, /) -> ValueOrCall:
    return None if type(self) is Moment else call_on_host(svm, datetime.dst, (self,), {})


@model(methods(datetime, "tzname"))
def _zone_name(svm: SVM, self: Value, /) -> ValueOrCall:
    if type(self) is not Moment:
        return call_on_host(svm, datetime.tzname, (self,), {})
    return None if self.zone is None else call_on_host(svm, timezone.tzname, (self.zone, None), {})


def _ahead(svm: SVM, moment: Moment, seconds: Value) -> Moment:
    seconds = svm.known(seconds)
    return moment if same(seconds, 0) else moved(svm, moment, Duration(0, mul(seconds, SECOND)), 1)


@model(methods(datetime, "astimezone"))
def _convert(svm: SVM, self: Value, /, tz: Value = None) -> ValueOrCall:
    moment, offset = as_moment(self), offset_of(tz)
    if moment is None or moment.zone is None or offset is None:
        return call_on_host(svm, datetime.astimezone, (self, tz), {})
    if (type(tz) is Zone and force(svm, moment.zone) is tz) or moment.zone is tz:
        return self
    # CPython goes by way of UTC, which may overflow though the result would not.
    _ahead(svm, moment, neg(moment.offset))
    return _ahead(svm, moment, sub(offset, moment.offset)).in_zone(tz, offset)


@model(methods(datetime, "timestamp"))
def _timestamp(svm: SVM, self: Value, /) -> ValueOrCall:
    moment = as_moment(self)
    if moment is None or moment.zone is None:
        return call_on_host(svm, datetime.timestamp, (self,), {})
    return operations.divide_ints(svm, sub(moment.instant, _EPOCH * DAY), SECOND)


def _microseconds(svm: SVM, seconds: Value) -> Value:
    """A timestamp as CPython rounds it; `None` for a float that is far beyond every date, or nan."""
    if sort_of(seconds) is not FLOAT:
        return mul(seconds, SECOND)
    quotient = as_quotient(seconds)
    if quotient and type(quotient.denominator) is int and quotient.denominator > 0:
        count, unit = quotient
        if SECOND % unit == 0 and svm.decide(lt(absolute(count), _FINE_SECONDS * unit)):
            return mul(count, SECOND // unit)
    if not svm.decide(operations.compare(svm, "<", floats.absolute(seconds), _FAR_SECONDS), "check"):
        return None
    whole = ite(floats.lt(seconds, 0.0), floats.ceil(seconds), floats.floor(seconds))
    part = floats.nearest(floats.mul(floats.sub(seconds, whole), float(SECOND)))
    return add(mul(floats.to_int(seconds), SECOND), floats.to_int(part))


def _in_utc(svm: SVM, timestamp: Value) -> Moment | None:
    """The naive time in UTC; `None` where the error that CPython raises depends on the C library."""
    seconds = operations.number(timestamp)
    total = None if seconds is None else _microseconds(svm, seconds)
    if total is None:
        return None
    days, rest = carried(_EPOCH, total)
    return Moment(datetime, days, rest) if svm.decide(is_between(days, 1, LAST_DAY), "check") else None


@model(methods(datetime, "fromtimestamp"))
def _from_timestamp(svm: SVM, cls: Any, /, timestamp: Value, tz: Value = None) -> ValueOrCall:
    offset = offset_of(tz)
    moment = _in_utc(svm, timestamp) if cls is datetime and offset is not None else None
    if moment is None:
        return call_on_host(svm, cls.fromtimestamp, (timestamp, tz), {})
    return _ahead(svm, moment, offset).in_zone(tz, offset)


@model(methods(datetime, "utcfromtimestamp"))
def _from_timestamp_in_utc(svm: SVM, cls: Any, timestamp: Value, /) -> ValueOrCall:
    moment = _in_utc(svm, timestamp) if cls is datetime and type(timestamp) is Term else None
    return moment or call_on_host(svm, cls.utcfromtimestamp, (timestamp,), {})
