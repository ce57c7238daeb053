"""`unicodedata`: a character's property forks once for each value that it can have."""

from __future__ import annotations

import itertools
import sys
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from svm.languages.python.runtime.calls import call_on_host, give_up
from svm.languages.python.runtime.registry import ValueOrCall, interpreted_model, model, primitive
from svm.languages.python.strings import text
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value


@cache
def _classes(function: Callable[[str], Any]) -> dict[Any, RangeSet]:
    edges: dict[Any, list[int]] = {function("a"): []}
    start = 0
    for value, run in itertools.groupby(map(function, map(chr, range(sys.maxunicode + 1)))):
        end = start + len(list(run))
        edges.setdefault(value, []).extend((start, end))
        start = end
    label = f"unicodedata.{function.__name__}(chr({{0}})) == "
    return {value: RangeSet(tuple(ends), label + repr(value)) for value, ends in edges.items()}


def _property(function: Callable[[str], Any]) -> Callable[[SVM, Value], Value]:
    def run(svm: SVM, character: Value, /) -> ValueOrCall:
        if text.kind_of(character) is not str:
            return call_on_host(svm, function, (character,), {})
        codes = text.codes(svm, character)
        if not svm.decide(integers.eq(codes.length, 1), "check"):
            return call_on_host(svm, function, ("",), {})
        code = codes.get(svm, 0)
        return next(
            value
            for value, members in _classes(function).items()
            if svm.decide(integers.member(code, members))
        )

    return run


for _name in ("category", "bidirectional", "combining", "east_asian_width", "mirrored"):
    model(getattr(unicodedata, _name), pure=True)(_property(getattr(unicodedata, _name)))

_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_on_host = primitive(lambda svm, form, value: call_on_host(svm, unicodedata.normalize, (form, value), {}))


@interpreted_model(unicodedata.normalize)
def _normalize(form: Any, value: Any, /) -> Any:
    if type(value) is not str and isinstance(value, str):
        give_up("normalizing an instance of a subclass of str")
    is_unchanged = type(form) is str and form in _FORMS and type(value) is str and value.isascii()
    return value if is_unchanged else _on_host(form, value)
