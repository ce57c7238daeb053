"""`json` as it runs without its C module."""

from __future__ import annotations

import importlib
import re
from collections import OrderedDict
from functools import partial
from json import JSONDecodeError
from types import FunctionType, NoneType
from typing import Any

from svm.languages.python.models.builtins.operands import leave_if_overridden, to_machine_int
from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import text
from svm.languages.python.strings.reprs import escaped, literal
from svm.languages.python.tables.table import Table
from svm.languages.python.values.base import is_a, is_plain
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.machine.memory import Memory
from svm.machine.svm import SVM
from svm.terms.rangeset import RangeSet
from svm.terms.references import Ref
from svm.terms.term import Value

_native, _decoder, _encoder, _scanner = (
    vars(importlib.import_module(name)) for name in ("_json", "json.decoder", "json.encoder", "json.scanner")
)


def _with_globals(function: Any, **replaced: Any) -> Any:
    """A twin with the helpers replaced that accept more than the C code does."""
    # Some versions bind a built-in as the default of a parameter, for speed.
    defaults = [replaced.get(getattr(value, "__name__", ""), value) for value in function.__defaults__ or ()]
    return FunctionType(function.__code__, {**function.__globals__, **replaced}, None, tuple(defaults))


@interpreted
def _four_hex_digits(string: str, position: int) -> int:
    digits = string[position + 1 : position + 5]
    if len(digits) < 4 or not all(digit in "0123456789abcdefABCDEF" for digit in digits):
        raise JSONDecodeError("Invalid \\uXXXX escape", string, position)
    return int(digits, 16)


_scan_in_python = _with_globals(_decoder["py_scanstring"], _decode_uXXXX=_four_hex_digits)
_make_scanner_in_python = _with_globals(
    _scanner["py_make_scanner"], NUMBER_RE=re.compile(_scanner["NUMBER_RE"].pattern, re.ASCII)
)


def _check_text(svm: SVM, value: Value) -> None:
    if text.kind_of(value) is not str:
        throw(svm, TypeError, f"first argument must be a string, not {type_name(value)}")


@primitive
def _plain_text(svm: SVM, value: Value) -> Value:
    _check_text(svm, value)
    return text.plain(svm, value)


@interpreted_model(_native["make_scanner"])
def _make_scanner(context: Any) -> Any:
    bool(context.strict)  # The C scanner asks at once.
    scan_once = _make_scanner_in_python(context)

    def scan(string: str, idx: int) -> Any:
        if type(string) is not str:
            string = _plain_text(string)
        if to_machine_int(idx) < 0:
            raise ValueError("idx cannot be negative")
        return scan_once(string, idx)

    return scan


@model(_native["scanstring"])
def _scan_string(svm: SVM, /, *args: Value) -> ValueOrCall:
    return host_call(svm, _native["scanstring"], *args) if is_plain(args) else call(svm, _scan_unknown, args)


@interpreted
def _scan_unknown(string: str, end: int, strict: bool = True) -> Any:
    string = _plain_text(string)
    if not 0 <= end <= len(string):
        raise ValueError("end is out of bounds")
    try:
        return _scan_in_python(string, end, strict)
    except JSONDecodeError:
        _note_other_words()
        raise


@primitive
def _note_other_words(svm: SVM) -> None:
    svm.mark("json's C code words and places an error inside a string differently")


def _quote(host: Any, kept: RangeSet, svm: SVM, value: Value, /) -> Value:
    _check_text(svm, value)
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
    parse_string = staticmethod(_native["scanstring"])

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
    return _make_scanner(_Context(scanner))(string, idx)


@primitive
def _is_instance(svm: SVM, value: Value, classes: Value) -> ValueOrCall:
    """The twin's first look at each value.

    Unlike C, the twin believes `__class__`, asks for a container's truth, and takes any pairs from `items`.
    """
    leave_if_overridden(svm, value, object, "__class__")
    leave_if_overridden(svm, value, OrderedDict if is_a(value, OrderedDict) else dict, "items")
    for container in (list, tuple, dict):
        leave_if_overridden(svm, value, container, "__bool__", "__len__")
    return call(svm, isinstance, (value, classes))


@primitive
def _marker(svm: SVM, value: Value) -> Value:
    """The encoder's `id`. It only finds cycles with it, so the number itself cannot matter."""
    return -value.address if type(value) is Ref else id(value)


@primitive
def _memory(svm: SVM) -> Memory:
    return svm.memory


@primitive
def _mark_changes_since(svm: SVM, before: Memory) -> None:
    """Some versions of the C code copy a dict's items before they encode any, and the twin never does."""
    if any(isinstance(svm.memory.at(address), Table) for address in svm.memory.changed_since(before)):
        svm.mark("a dict that changes while `json` encodes is not modelled")


_make_iterencode = _with_globals(_encoder["_make_iterencode"], isinstance=_is_instance, id=_marker)


@interpreted_model(_native["make_encoder"])
def _make_encoder(markers: Any, default: Any, encoder: Any, indent: Any, *settings: Any) -> Any:
    if not (isinstance(settings[0], str) and isinstance(settings[1], str)):
        raise TypeError("make_encoder() separators must be str")
    if any(type(flag) not in (bool, int, NoneType) for flag in settings[2:]):
        give_up("an option of `json` that is no bool")

    def spell_float(number: float) -> str:
        if number - number == 0:
            return float.__repr__(number)
        if not settings[-1]:
            raise ValueError("Out of range float values are not JSON compliant")
        return "NaN" if number != number else "Infinity" if number > 0 else "-Infinity"

    def replacement(value: Any) -> Any:
        before = _memory()
        try:
            replaced = default(value)
        except StopIteration:
            # The twin is a generator, which would turn this into a RuntimeError.
            give_up("a StopIteration from the `default` of a JSON encoder")
        _mark_changes_since(before)
        return replaced

    return _make_iterencode(markers, replacement, encoder, indent, spell_float, *settings[:-1], True)
