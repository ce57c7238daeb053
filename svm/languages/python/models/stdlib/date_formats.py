"""`strftime` for fields that no locale changes, and `fromisoformat` for the forms that `isoformat` writes."""

from __future__ import annotations

import re
from datetime import date, datetime
from typing import Any

from svm.languages.python.models.stdlib.datetime import MOMENTS, checked_moment
from svm.languages.python.models.stdlib.fallbacks import model_or_host
from svm.languages.python.numbers.calendar import Moment, zone_at
from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import padding, text
from svm.languages.python.strings.reprs import repr_later
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms.integers import eq, ge, lt, member, mod, mul, neg, sub, weighted_sum
from svm.terms.logic import and_, ite
from svm.terms.rangeset import RangeSet
from svm.terms.term import Term, Value

_SPECS = {"m": "02", "d": "02", "H": "02", "M": "02", "S": "02", "f": "06", "y": "02"}
# Whether a year before 1000 gets zeros depends on the C library and on the version of Python.
_SPECS["Y"] = f"0{len(date.min.strftime('%Y'))}"
_PLAIN = re.compile(r"(?:[ -$&-~]|%[YmdHMSfy%])*")

# In a form, a small letter stands for a digit of a field, and the keys of `_ALLOWED` for their characters.
_FIELDS = {
    "y": "year",
    "m": "month",
    "d": "day",
    "h": "hour",
    "n": "minute",
    "s": "second",
    "f": "microsecond",
}
_ALLOWED = {"T": "T ", "+": "+-", **dict.fromkeys([*_FIELDS, "o", "p"], "0123456789")}
_DAY_FORM = "yyyy-mm-dd"
_TIME_FORMS = [
    f"{_DAY_FORM}T{time}{zone}"
    for time in ("hh:nn:ss", "hh:nn", "hh:nn:ss.ffffff", "hh:nn:ss.fff")
    for zone in ("", "Z", "+oo:pp")
]
_SHORTEST = "yyyyWww"


@model_or_host(methods(date, "strftime"))
def _strftime(svm: SVM, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    if type(self) is not Moment or kwargs or len(args) != 1:
        return None
    template = args[0]
    if type(template) is not str or not _PLAIN.fullmatch(template):
        return None
    numbers = dict(zip("YmdHMSf", (*self.calendar_fields(svm), *self.clock), strict=True))
    numbers["y"] = mod(numbers["Y"], 100)

    def spelled(letter: str) -> Value:
        if letter == "%":
            return letter
        number, spec = numbers[letter], _SPECS[letter]
        return padding.format_int(svm, number, spec) if type(number) is Term else format(number, spec)

    parts = re.split("%(.)", template)
    parts[1::2] = map(spelled, parts[1::2])
    return text.concat(svm, str, parts)


def _starts_as(svm: SVM, seq: Seq, form: str) -> Value:
    """The condition that a text which is long enough starts with the form."""
    allowed = [RangeSet.of(map(ord, _ALLOWED.get(letter, letter))) for letter in form]
    return and_(*[member(seq.get(svm, position), codes) for position, codes in enumerate(allowed)])


def _number_in(svm: SVM, seq: Seq, form: str, letter: str) -> Value:
    digits = [
        sub(seq.get(svm, position), ord("0")) for position in range(len(form)) if form[position] == letter
    ]
    return weighted_sum((10**place, digit) for place, digit in enumerate(reversed(digits)))


def _read(svm: SVM, cls: type, seq: Seq, form: str) -> Moment | None:
    """The value of a text in this form; `None` for an hour or an offset on which versions disagree."""
    parts = {name: _number_in(svm, seq, form, letter) for letter, name in _FIELDS.items() if letter in form}
    if "f" in form:
        parts["microsecond"] = mul(parts["microsecond"], 10 ** (6 - form.count("f")))
    hours, minutes = (_number_in(svm, seq, form, letter) for letter in "op")
    if not svm.decide(and_(lt(parts.get("hour", 0), 24), lt(hours, 24), lt(minutes, 60)), "check"):
        return None
    moment = checked_moment(svm, cls, parts)
    if "Z" not in form and "+" not in form:
        return moment
    offset = weighted_sum([(3600, hours), (60, minutes)])
    if "+" in form:
        offset = ite(eq(seq.get(svm, form.index("+")), ord("-")), neg(offset), offset)
    return moment.in_zone(zone_at(svm, offset), offset)


@model(methods(MOMENTS, "fromisoformat"))
def _from_iso_format(svm: SVM, cls: Any, string: Value, /) -> ValueOrCall:
    if cls in MOMENTS and isinstance(string, text.Text) and string.type is str:
        seq = text.codes(svm, string)
        for form in [_DAY_FORM, *_TIME_FORMS] if cls is datetime else [_DAY_FORM]:
            if svm.decide(eq(seq.length, len(form))) and svm.decide(_starts_as(svm, seq, form)):
                return _read(svm, cls, seq, form) or call_on_host(svm, cls.fromisoformat, (string,), {})
        if not (svm.decide(ge(seq.length, len(_SHORTEST))) and svm.decide(_starts_as(svm, seq, "yyyy"))):
            message = text.concat(svm, str, ("Invalid isoformat string: ", repr_later(string)))
            throw(svm, ValueError, message)
    return call_on_host(svm, cls.fromisoformat, (string,), {})
