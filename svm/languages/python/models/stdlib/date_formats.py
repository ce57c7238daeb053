"""`strftime`, for formats whose fields are numbers that no locale changes."""

from __future__ import annotations

import re
from datetime import date

from svm.languages.python.models.stdlib.fallbacks import model_or_host
from svm.languages.python.numbers.calendar import Moment
from svm.languages.python.runtime.registry import methods
from svm.languages.python.strings import padding, text
from svm.machine.svm import SVM
from svm.terms.integers import mod
from svm.terms.term import Term, Value

_SPECS = {"m": "02", "d": "02", "H": "02", "M": "02", "S": "02", "f": "06", "y": "02"}
# Whether a year before 1000 gets zeros depends on the C library and on the version of Python.
_SPECS["Y"] = f"0{len(date.min.strftime('%Y'))}"
_PLAIN = re.compile(r"(?:[ -$&-~]|%[YmdHMSfy%])*")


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
