"""`json` as it runs without its C module."""

from __future__ import annotations

import importlib
from functools import partial
from typing import Any

from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.languages.python.strings.reprs import escaped, literal
from svm.languages.python.values.exceptions import throw, type_name
from svm.machine.svm import SVM
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value

_native, _decoder, _encoder, _scanner = (
    vars(importlib.import_module(name)) for name in ("_json", "json.decoder", "json.encoder", "json.scanner")
)

interpreted_model(_native["scanstring"])(_decoder["py_scanstring"])
interpreted_model(_native["make_scanner"])(_scanner["py_make_scanner"])


def _quote(host: Any, kept: RangeSet, svm: SVM, value: Value, /) -> Value:
    if text.kind_of(value) is not str:
        throw(svm, TypeError, f"first argument must be a string, not {type_name(value)}")
    value = text.shallow(svm, value)
    if not isinstance(value, text.Text):
        return host(value)
    named = {ord(char): host(char)[1:-1] for char in '"\\\b\f\n\r\t'}

    def compute(svm: SVM) -> Seq:
        inside = escaped(svm, text.codes(svm, value), kept & ~RangeSet.of(named), named, wide=True)
        return literal('"').concat(inside).concat(literal('"'))

    return text.Later(str, compute, host, (value,), "json.dumps({})", filled=True)


for _name, _kept in (
    ("encode_basestring", RangeSet((32,))),
    ("encode_basestring_ascii", RangeSet((32, 127))),
):
    model(_native[_name])(partial(_quote, _native[_name], _kept))


@interpreted
class _Context:
    """The settings of a scanner that was made while importing."""

    parse_object = staticmethod(_decoder["JSONObject"])
    parse_array = staticmethod(_decoder["JSONArray"])
    parse_string = staticmethod(_decoder["py_scanstring"])

    def __init__(self, scanner: Any) -> None:
        self.memo: dict[str, str] = {}
        for name in (
            "strict",
            "object_hook",
            "object_pairs_hook",
            "parse_float",
            "parse_int",
            "parse_constant",
        ):
            setattr(self, name, getattr(scanner, name))
        self.array_hook = getattr(scanner, "array_hook", None)  # It is new in Python 3.15.


@interpreted_model(methods(_native["make_scanner"], "__call__"))
def _scan(scanner: Any, string: str, idx: int) -> Any:
    return _scanner["py_make_scanner"](_Context(scanner))(string, idx)


@interpreted_model(_native["make_encoder"])
def _make_encoder(markers: Any, default: Any, encoder: Any, indent: Any, *settings: Any) -> Any:
    def spell_float(number: float) -> str:
        if number - number == 0:
            return float.__repr__(number)
        if not settings[-1]:
            raise ValueError("Out of range float values are not JSON compliant")
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"

    return _encoder["_make_iterencode"](markers, default, encoder, indent, spell_float, *settings[:-1], True)
