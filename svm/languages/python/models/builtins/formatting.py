"""`str`, `repr`, `format` and their kin."""

from __future__ import annotations

from functools import partial
from typing import Any

from svm.languages.python.models.builtins.operands import leave_if_overridden
from svm.languages.python.numbers import float_text
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.protocols import special
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    interpreted_model,
    methods,
    model,
    primitive,
)
from svm.languages.python.sequences.lists import content
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.strings import padding, reprs, text
from svm.languages.python.strings.text import Text, kind_of
from svm.languages.python.values.base import MISSING, SCALARS, as_int, force, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.languages.python.values.unicode import ASCII
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import BOOL, FLOAT, Term, Value

_MAX_DEPTH = 4
_FLOAT_STYLES = "eEfFgG%"
_SIMPLE = (int, bool, float, str, bytes, type(None))
_BEING_PRINTED: Slot[tuple[Value, ...]] = slot("containers being printed", ())


def _snapshot(svm: SVM, value: Value, depth: int = 0) -> Value:
    """An immutable copy that `reprs.spell` takes, or `MISSING` if the `repr` has code to run."""
    if type(value) in SCALARS or type(value) is Term or isinstance(value, Text):
        return text.shallow(svm, value) if isinstance(value, Text) else value
    is_list = type(value) is Ref and value.type is list
    if depth > _MAX_DEPTH or not (is_list or type(value) is tuple):
        return MISSING
    seq = content(svm, value)
    items = seq.at_hand()
    if items is None:
        return seq if seq.holds_only(*_SIMPLE) else MISSING
    copies = [_snapshot(svm, item, depth + 1) for item in items]
    if any(copy is MISSING for copy in copies):
        return MISSING
    return Seq.of(copies) if is_list else tuple(copies)


def _is_known(snapshot: Value) -> bool:
    items = snapshot.at_hand() if isinstance(snapshot, Seq) else snapshot
    return all(map(_is_known, items)) if isinstance(items, list | tuple) else is_plain(snapshot)


def _repr_of(svm: SVM, snapshot: Value) -> Value:
    if _is_known(snapshot):
        return host_call(svm, repr, text.example(snapshot, svm.path.model))
    is_float = type(snapshot) is Term and snapshot.sort is FLOAT
    return float_text.repr_later(snapshot) if is_float else reprs.repr_later(snapshot)


@interpreted
def _checked(value: Any, method: str, *args: Any) -> Any:
    result = special(value, method, *args)
    if not isinstance(result, str):
        found = type(result).__name__
        raise TypeError(
            f"__format__ must return a str, not {found}"
            if args
            else f"{method} returned non-string (type {found})"
        )
    return result


@model(repr, methods(object, "__str__"))
def repr_(svm: SVM, value: Value, /) -> ValueOrCall:
    snapshot = _snapshot(svm, value)
    return call(svm, _checked, (value, "__repr__")) if snapshot is MISSING else _repr_of(svm, snapshot)


@model(str)
def str_(
    svm: SVM, object: Value = MISSING, encoding: Value = MISSING, errors: Value = MISSING
) -> ValueOrCall:
    if object is MISSING:
        if encoding is not MISSING or errors is not MISSING:
            svm.hand_over("str() of an encoding alone is not modelled")
        return ""
    cls = type_of(object)
    if encoding is not MISSING or errors is not MISSING:
        if kind_of(object) is not bytes:
            detail = "decoding str is not supported" if kind_of(object) else ""
            throw(
                svm, TypeError, detail or f"decoding to str: need a bytes-like object, {cls.__name__} found"
            )
        names = ("utf-8" if encoding is MISSING else encoding, "strict" if errors is MISSING else errors)
        return call(svm, bytes.decode, (text.plain(svm, object), *names))
    if cls is str:
        return object
    return repr_(svm, object) if cls in (*_SIMPLE, list, tuple) else call(svm, _checked, (object, "__str__"))


@model(methods((str, bytes), "__repr__"), methods(bytes, "__str__"))
def _text_repr(svm: SVM, value: Value) -> Value:
    return _repr_of(svm, text.shallow(svm, value))


@model(methods(int, "__repr__"))
def _int_repr(svm: SVM, value: Value) -> Value:
    return _repr_of(svm, as_int(value))


@model(methods((bool, float), "__repr__"))
def _number_repr(svm: SVM, value: Value) -> Value:
    return _repr_of(svm, float.__float__(value) if isinstance(value, float) else value)


@interpreted_model(methods(range, "__repr__"))
def _range_repr(value: range) -> str:
    return f"range({value.start}, {value.stop}" + (")" if value.step == 1 else f", {value.step})")


@primitive
def begin_repr(svm: SVM, container: Value) -> bool:
    """Notes that a container's `repr` is being made. False if it already was, so that it holds itself."""
    active = svm.get(_BEING_PRINTED)
    if any(_is_one(container, other) for other in active):
        return False
    if type(container) is tuple and any(_have_one_content(container, other) for other in active):
        svm.mark("whether a tuple holds itself or a copy of itself is not modelled")
    svm.set(_BEING_PRINTED, (*active, container))
    return True


def _is_one(left: Value, right: Value) -> bool:
    return left is right or (type(left) is Ref and type(right) is Ref and left == right)


def _have_one_content(items: tuple[Value, ...], other: Value) -> bool:
    return type(other) is tuple and len(items) == len(other) and all(map(_is_one, items, other))


@primitive
def end_repr(svm: SVM) -> None:
    svm.set(_BEING_PRINTED, svm.get(_BEING_PRINTED)[:-1])


@interpreted_model(methods(list, "__repr__"))
def _list_repr(items: Any) -> str:
    if not begin_repr(items):
        return "[...]"
    try:
        return "[" + ", ".join([repr(item) for item in list.__iter__(items)]) + "]"
    finally:
        end_repr()


@interpreted_model(methods(tuple, "__repr__"))
def _tuple_repr(items: Any) -> str:
    if not begin_repr(items):
        return "(...)"
    try:
        parts = [repr(item) for item in tuple.__getitem__(items, slice(None))]
    finally:
        end_repr()
    return "(" + ", ".join(parts) + (",)" if len(parts) == 1 else ")")


@primitive
def _escape_to_ascii(svm: SVM, value: Value) -> Value:
    def host(shown: str) -> str:
        return shown.encode("ascii", "backslashreplace").decode()

    if type_of(value) is not str:
        svm.mark("the result of ascii() was taken to be a plain str")
    shown = text.shallow(svm, value)
    if not isinstance(shown, Text):
        return host(shown)
    return text.Later(
        str, lambda svm: reprs.escaped(svm, text.codes(svm, shown), ASCII, {}), host, (shown,), "ascii({})"
    )


@interpreted_model(ascii)
def _ascii(value: Any, /) -> Any:
    return _escape_to_ascii(repr(value))


def _in_base(host: Any, style: str, svm: SVM, value: Value, /) -> Value:
    number = protocols.index(svm, value)
    if type(number) is not Term:
        return host(number)
    compute = partial(reprs.signed, number=number, style=style, prefix=f"0{style}")
    return text.Later(str, compute, host, (number,), f"{host.__name__}({{}})", filled=True)


for _host, _style in ((bin, "b"), (oct, "o"), (hex, "x")):
    model(_host)(partial(_in_base, _host, _style))


def _specification(svm: SVM, spec: Value, position: str) -> str:
    if kind_of(spec) is not str:
        throw(svm, TypeError, f"{position} must be str, not {type_name(spec)}")
    pinned: str = text.pin(svm, spec)
    return pinned


@model(format, pure=True)
def _format(svm: SVM, value: Value, spec: Value = "", /) -> ValueOrCall:
    if kind_of(spec) is not str:
        _specification(svm, spec, "format() argument 2")
    if type_of(value) in (str, int, bool, float):
        return _format_builtin(svm, value, spec)
    return call(svm, _checked, (value, "__format__", spec))


@model(methods((str, int, float), "__format__"), pure=True)
def _format_builtin(svm: SVM, value: Value, spec: Value, /) -> ValueOrCall:
    spec = _specification(svm, spec, "__format__() argument")
    if not spec:
        return str_(svm, value)
    if is_a(value, int) and type_of(value) is not bool:
        if spec[-1] in _FLOAT_STYLES:
            leave_if_overridden(svm, value, int, "__float__")
        value = as_int(value)
    if type(value) is Term:
        if value.sort is FLOAT:
            return float_text.formatted(svm, value, spec)
        if value.sort is BOOL:
            return host_call(svm, format, svm.decide(value), spec)
        if spec[-1] not in _FLOAT_STYLES:
            return padding.format_int(svm, value, spec)
        host_call(svm, format, 0, spec)
        padding.check_fits_float(svm, value)
        return float_text.formatted(svm, value, spec)
    if kind_of(value) is str:
        # C gives the very object back, whatever its class, if it has nothing to add or cut.
        if type_of(value) is not str and svm.decide(padding.fits_already(svm, value, spec)):
            return value
        value = text.shallow(svm, value)
        return (
            padding.format_text(svm, value, spec)
            if isinstance(value, Text)
            else host_call(svm, format, value, spec)
        )
    return host_call(svm, int.__format__ if is_a(value, int) else float.__format__, value, spec)


@model(methods(object, "__format__"))
def _format_object(svm: SVM, value: Value, spec: Value, /) -> ValueOrCall:
    if kind_of(spec) is not str:
        _specification(svm, spec, "__format__() argument")
    if svm.decide(text.truth(svm, spec), "check"):
        throw(svm, TypeError, f"unsupported format string passed to {type_name(value)}.__format__")
    return str_(svm, force(svm, value))
