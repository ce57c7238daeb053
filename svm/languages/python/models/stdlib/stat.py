"""`stat`: the tests of a file's type, and the two parts of its mode."""

from __future__ import annotations

import stat
import sys
from collections.abc import Callable
from functools import partial

from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, model
from svm.languages.python.values.base import as_int
from svm.machine.svm import SVM
from svm.terms import integers, logic
from svm.terms.term import Value

_LARGEST_MODE = 0xFFFF if sys.platform == "darwin" else 0xFFFF_FFFF
_LARGEST_UNSIGNED_LONG = 2 * sys.maxsize + 1
# The low twelve bits of a mode are its permissions, and the next four are its file type.
_PERMISSION_COUNT = 1 << 12
_TYPE_COUNT = 1 << 4
_TYPE_TESTS = (
    stat.S_ISBLK,
    stat.S_ISCHR,
    stat.S_ISDIR,
    stat.S_ISDOOR,
    stat.S_ISFIFO,
    stat.S_ISLNK,
    stat.S_ISPORT,
    stat.S_ISREG,
    stat.S_ISSOCK,
    stat.S_ISWHT,
)


def _model_on_modes(function: Callable[[int], int], result_of: Callable[[Value], Value]) -> None:
    """Model `function` by `result_of`, which is given only modes that fit C's `mode_t`."""

    @model(function, pure=True)
    def run(svm: SVM, value: Value, /) -> ValueOrCall:
        mode = as_int(value)
        if mode is None:
            return call_on_host(svm, function, (value,), {})
        # Each range has one message, so any concrete member gives the real error and marks no path.
        if svm.decide(integers.lt(mode, 0), "check"):
            return call_on_host(svm, function, (-1,), {})
        if svm.decide(integers.gt(mode, _LARGEST_UNSIGNED_LONG), "check"):
            return call_on_host(svm, function, (_LARGEST_UNSIGNED_LONG + 1,), {})
        if svm.decide(integers.gt(mode, _LARGEST_MODE), "check"):
            return call_on_host(svm, function, (_LARGEST_MODE + 1,), {})
        return result_of(mode)


def _permissions(mode: Value) -> Value:
    return integers.mod(mode, _PERMISSION_COUNT)


def _type_number(mode: Value) -> Value:
    return integers.mod(integers.floordiv(mode, _PERMISSION_COUNT), _TYPE_COUNT)


def _type_bits(mode: Value) -> Value:
    return integers.mul(_type_number(mode), _PERMISSION_COUNT)


def _has_type(test: Callable[[int], bool], mode: Value) -> Value:
    # The real test says which types it accepts, since some, such as doors, exist only on some systems.
    accepted = [number for number in range(_TYPE_COUNT) if test(number * _PERMISSION_COUNT)]
    return logic.or_(*(integers.eq(_type_number(mode), number) for number in accepted))


_model_on_modes(stat.S_IMODE, _permissions)
_model_on_modes(stat.S_IFMT, _type_bits)
for _test in _TYPE_TESTS:
    _model_on_modes(_test, partial(_has_type, _test))
