"""Dates and times to and from text, in ISO's common forms and in formats that no locale changes."""

from __future__ import annotations

import re
from datetime import date, datetime
from typing import Any

from svm.languages.python.models.stdlib.datetime import LIMITS, MOMENTS, checked_moment
from svm.languages.python.models.stdlib.fallbacks import model_or_host, model_text
from svm.languages.python.numbers.calendar import Moment, is_between, zone_at
from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, methods, model
from svm.languages.python.sequences.seq import EMPTY, Seq
from svm.languages.python.strings import padding, text
from svm.languages.python.strings.digits import last_digits, number_behind
from svm.languages.python.strings.reprs import literal, repr_later
from svm.languages.python.values.exceptions import throw
from svm.machine.svm import SVM
from svm.terms.integers import eq, floordiv, ge, lt, member, mod, mul, neg, sub, weighted_sum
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
_ALLOWED = {"_": "T ", "+": "+-", **dict.fromkeys([*_FIELDS, "o", "p"], "0123456789")}
_DAY_FORM = "yyyy-mm-dd"
_TIME_FORMS = [
    f"{_DAY_FORM}_{time}{zone}"
    for time in ("hh:nn:ss", "hh:nn", "hh:nn:ss.ffffff", "hh:nn:ss.fff")
    for zone in ("", "Z", "+oo:pp")
]
_DIRECTIVES = {"%Y": "yyyy", "%m": "mm", "%d": "dd", "%H": "hh", "%M": "nn", "%S": "ss"}
_READABLE = re.compile(r"(?:%[YmdHMS]|[-/:.,T ])*")
_SHORTEST = "yyyyWww"


def _padded(svm: SVM, number: Value, spec: str) -> Value:
    return padding.format_int(svm, number, spec) if type(number) is Term else format(number, spec)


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
        return _padded(svm, numbers[letter], _SPECS[letter])

    parts = re.split("%(.)", template)
    parts[1::2] = map(spelled, parts[1::2])
    return text.concat(svm, str, parts)


def _iso_text(svm: SVM, self: Moment, separator: str = "T", *precision: Value) -> Value:
    if precision:
        return None
    *numbers, microsecond = (*self.calendar_fields(svm), *self.clock)
    pieces = list(zip(("", "-", "-", separator, ":", ":"), numbers, (4, 2, 2, 2, 2, 2), strict=True))
    if not svm.decide(eq(microsecond, 0)):
        pieces.append((".", microsecond, 6))
    if self.zone is not None:
        is_behind = svm.decide(lt(self.offset, 0))
        size = neg(self.offset) if is_behind else self.offset
        pieces += [
            ("-" if is_behind else "+", floordiv(size, 3600), 2),
            (":", mod(floordiv(size, 60), 60), 2),
        ]
        if not svm.decide(eq(mod(size, 60), 0)):
            pieces.append((":", mod(size, 60), 2))
    seq = EMPTY
    for mark, number, width in pieces:
        seq = seq.concat(literal(mark)).concat(last_digits(number, width))
    return text.text_of(str, seq)


model_text(methods(datetime, "isoformat"), _iso_text)
model_text(methods(datetime, "__str__"), lambda svm, self: _iso_text(svm, self, " "))


def _starts_as(svm: SVM, seq: Seq, form: str) -> Value:
    """The condition that a text which is long enough starts with the form."""
    allowed = [RangeSet.of(map(ord, _ALLOWED.get(letter, letter))) for letter in form]
    return and_(*[member(seq.get(svm, position), codes) for position, codes in enumerate(allowed)])


def _number_in(svm: SVM, seq: Seq, form: str, letter: str) -> Value:
    codes = [seq.get(svm, position) for position in range(len(form)) if form[position] == letter]
    if (number := number_behind(svm, codes)) is not None:
        return number
    digits = [sub(code, ord("0")) for code in codes]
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


@model(methods(datetime, "strptime"))
def _parse(svm: SVM, cls: Any, string: Value, template: Value, /) -> ValueOrCall:
    """Reads a text in which each field has all its digits, and is in its range."""
    form = _form_of(template)
    if cls is datetime and form and isinstance(string, text.Text) and string.type is str:
        seq = text.codes(svm, string)
        if svm.decide(eq(seq.length, len(form))) and svm.decide(_starts_as(svm, seq, form)):
            parts = {name: _number_in(svm, seq, form, key) for key, name in _FIELDS.items() if key in form}
            if svm.decide(and_(*[is_between(part, *LIMITS[name]) for name, part in parts.items()]), "check"):
                return checked_moment(svm, cls, parts)
    return call_on_host(svm, cls.strptime, (string, template), {})


def _form_of(template: Value) -> str | None:
    """The form of a format that has a whole date, and no field twice."""
    if type(template) is not str or not _READABLE.fullmatch(template):
        return None
    used = re.findall("%.", template)
    if len(set(used)) < len(used) or not {"%Y", "%m", "%d"} <= set(used):
        return None
    return re.sub("%.", lambda found: _DIRECTIVES[found[0]], template)
