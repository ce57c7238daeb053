"""`%` and `str.format`, with a concrete template."""

from __future__ import annotations

import importlib
import operator
import re
from typing import Any

from svm.languages.python.models.builtins.operands import (
    leave_if_overridden,
    takes_keys,
    to_c_int,
    to_machine_int,
)
from svm.languages.python.numbers import operations
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, primitive
from svm.languages.python.sequences.lists import content
from svm.languages.python.sequences.seq import Seq
from svm.languages.python.sequences.slices import refuse_index_method
from svm.languages.python.strings import text
from svm.languages.python.strings.padding import check_code
from svm.languages.python.values.base import as_int, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call, throw, type_name
from svm.machine.svm import SVM
from svm.terms.integers import eq
from svm.terms.term import Value

_string: Any = importlib.import_module("_string")
_FIELD = re.compile(
    r"%(?:\(([^()]*)\))?([-+ #0]*)(\*|[0-9]{0,9})(?:\.(\*|[0-9]{0,9}))?[hlL]?([diuoxXeEfFgGcrsab%])|%"
)
_TEMPLATE = "a format template is approximated"


@primitive
def _at_once(svm: SVM, template: Value, values: Value) -> Value:
    return host_call(svm, type(template).__mod__, template, values) if is_plain((template, values)) else None


@primitive
def _percent_fields(svm: SVM, template: Value) -> Value:
    """Each field with the text before it, and the text after the last. Bytes are read as Latin-1."""
    settled = text.settle(svm, template, _TEMPLATE, "%")
    source = settled if type(settled) is str else settled.decode("latin-1")
    fields, position = [], 0
    for found in _FIELD.finditer(source):
        style = found[5]
        if style is None or (style == "%" and found[0] != "%%") or (style == "b" and source is settled):
            svm.hand_over("a malformed % template is not modelled")
        fields.append((source[position : found.start()], *found.groups()))
        position = found.end()
    return tuple(fields), source[position:]


@primitive
def _percent_character(svm: SVM, value: Value) -> Value:
    if text.kind_of(value) is str and svm.decide(eq(text.length(svm, value), 1), "check"):
        return text.plain(svm, value)
    if (code := as_int(value)) is None:
        refuse_index_method(svm, value)
        throw(svm, TypeError, "%c requires int or char")
    check_code(svm, code, OverflowError, "%c arg not in range(0x110000)")
    return text.text_of(str, Seq.of([code]))


@primitive
def _number_operand(svm: SVM, value: Value, style: str) -> Value:
    """The value to convert. C reads a number of the wanted class as it is, whatever its subclass defines."""
    if is_a(value, int if style in "diuoxX" else float):
        return operations.number(value)
    accepted = ["__index__"]
    if style not in "oxX":
        accepted.append("__int__" if style in "diu" else "__float__")
    if not any(hasattr(type_of(value), name) for name in accepted):
        if style not in "diuoxX":
            throw(svm, TypeError, f"must be real number, not {type_name(value)}")
        wanted = "an integer" if style in "oxX" else "a real number"
        throw(svm, TypeError, f"%{style} format: {wanted} is required, not {type_name(value)}")
    return value


@primitive
def _bytes_operand(svm: SVM, value: Value, style: str) -> Value:
    if style == "c" or text.kind_of(value) is not bytes:
        svm.hand_over(f"%{style} in bytes is not modelled for a {type_name(value)}")
    leave_if_overridden(svm, value, bytes, "__bytes__")
    return value


@interpreted
def _converted(value: Any, style: str) -> str:
    return str(value) if style == "s" else repr(value) if style == "r" else ascii(value)


@interpreted
def _padded(shown: str, width: int, flags: str) -> str:
    if width == 0 or (type(shown) is not str and str.__len__(shown) >= width):
        return shown
    # The text may be of a subclass, whose own methods C never calls.
    return str.ljust(shown, width) if "-" in flags else str.rjust(shown, width)


@interpreted
def _percent_field(value: Any, flags: str, width: int, precision: int | None, style: str) -> str:
    if style in "srac":
        shown = _percent_character(value) if style == "c" else _converted(value, style)
        if precision is not None and style != "c":
            shown = str.__format__(shown, f".{precision}")
        return _padded(shown, width, flags)
    return _percent_number(value, flags, width, precision, style)


@interpreted
def _percent_number(value: Any, flags: str, width: int, precision: int | None, style: str) -> str:
    value = _number_operand(value, style)
    sign = "+" if "+" in flags else " " if " " in flags else ""
    options = sign + ("#" if "#" in flags else "")
    if style not in "diuoxX":
        number, ending = float(value), f".{6 if precision is None else precision}{style}"
    else:
        number, ending = (int(value), "d") if style in "diu" else (operator.index(value), style)
        if precision:
            lead = (1 if sign or number < 0 else 0) + (2 if "#" in flags and ending != "d" else 0)
            if "0" not in flags or "-" in flags or precision + lead >= width:
                return _padded(format(number, f"{options}0{precision + lead}{ending}"), width, flags)
    if "0" in flags and "-" not in flags and width:
        return format(number, f"{options}0{width}{ending}")
    return _padded(format(number, options + ending), width, flags)


@interpreted
def _take(pending: list[Any]) -> Any:
    if not pending:
        raise TypeError("not enough arguments for format string")
    return pending.pop(0)


@interpreted
def _take_size(pending: list[Any]) -> Any:
    size = _take(pending)
    if not isinstance(size, int):
        raise TypeError("* wants int")
    return to_machine_int(size)


@interpreted
def _next_field(pending: list[Any], binary: bool, flags: str, width: Any, precision: Any, style: str) -> str:
    """The text of one field, which takes its value, and any size given as `*`, from the pending values."""
    width = _take_size(pending) if width == "*" else int(width or 0)
    if width < 0:
        width, flags = -width, flags + "-"
    if precision is not None:
        precision = max(to_c_int(_take_size(pending)), 0) if precision == "*" else int(precision or 0)
    value = _take(pending)
    if binary and style in "sbc":
        value, style = bytes(_bytes_operand(value, style)).decode("latin-1"), "s"
    return _percent_field(value, flags, width, precision, "a" if binary and style == "r" else style)


@primitive
def _is_mapping(svm: SVM, values: Value, binary: bool) -> bool:
    return takes_keys(svm, values) and not is_a(
        values, (tuple, str, bytes, bytearray) if binary else (tuple, str)
    )


@primitive
def _note_kept_class(svm: SVM, template: Value, parts: Value) -> None:
    """A text that makes up the whole result may be given back as it is, whatever its class."""
    pieces = content(svm, parts).items(svm)
    if len(pieces) == 1:
        pieces = [template]
    has_plain_text = any(type(piece) is str and piece for piece in pieces)
    if not has_plain_text and any(type_of(piece) is not str for piece in pieces):
        svm.mark("a filled template was taken to be a plain str")


@interpreted_model(methods((str, bytes), "__mod__"))
def _percent(template: Any, values: Any, /) -> Any:
    result = _at_once(template, values)
    if result is not None:
        return result
    binary = isinstance(template, bytes)
    fields, ending = _percent_fields(template)
    pending = list(tuple.__iter__(values)) if isinstance(values, tuple) else [values]
    is_mapping = _is_mapping(values, binary)
    parts = []
    for before, key, flags, width, precision, style in fields:
        parts.append(before)
        if style == "%":
            parts.append("%")
            continue
        if key is not None:
            if not is_mapping:
                raise TypeError("format requires a mapping")
            pending = [values[key.encode("latin-1") if binary else key]]
        parts.append(_next_field(pending, binary, flags, width, precision, style))
    if pending and not is_mapping:
        raise TypeError(f"not all arguments converted during {'bytes' if binary else 'string'} formatting")
    parts.append(ending)
    if binary:
        return "".join(parts).encode("latin-1")
    _note_kept_class(template, parts)
    return "".join(parts)


@primitive
def _brace_fields(svm: SVM, template: Value) -> Value:
    """Each field as its text before, first name, further names, specification and conversion."""
    fields = []
    try:
        for before, name, spec, conversion in _string.formatter_parser(
            text.settle(svm, template, _TEMPLATE, "{}")
        ):
            first, rest = (None, ()) if name is None else _string.formatter_field_name_split(name)
            fields.append((before, first, tuple(rest), spec, conversion))
    except ValueError:
        svm.hand_over("a malformed format template is not modelled")
    if any(conversion not in (None, "r", "s", "a") for *_, conversion in fields):
        svm.hand_over("a malformed format template is not modelled")
    return tuple(fields)


@interpreted
def _fill(template: Any, args: Any, names: Any, numbering: list[Any], depth: int) -> str:
    """Fills in a template. `numbering` holds the next automatic number, or `None` after an explicit one."""
    if depth > 1:
        raise ValueError("Max string recursion exceeded")
    parts = []
    for before, first, rest, spec, conversion in _brace_fields(template):
        parts.append(before)
        if first is None:
            continue
        value = names[first] if isinstance(first, str) and first else _positional(args, first, numbering)
        for is_attribute, name in rest:
            value = getattr(value, name) if is_attribute else value[name]
        if conversion is not None:
            value = _converted(value, conversion)
        parts.append(format(value, _fill(spec, args, names, numbering, depth + 1) if "{" in spec else spec))
    _note_kept_class(template, parts)
    return "".join(parts)


@interpreted
def _positional(args: Any, number: Any, numbering: list[Any]) -> Any:
    if number != "":
        if numbering[0]:
            raise ValueError("cannot switch from automatic field numbering to manual field specification")
        numbering[0] = None
    elif numbering[0] is None:
        raise ValueError("cannot switch from manual field specification to automatic field numbering")
    else:
        number = numbering[0]
        numbering[0] += 1
    if args is None:
        raise ValueError("Format string contains positional fields")
    if number >= len(args):
        raise IndexError(f"Replacement index {number} out of range for positional args tuple")
    return args[number]


@interpreted_model(methods(str, "format"))
def _format(template: Any, /, *args: Any, **names: Any) -> str:
    return _fill(template, args, names, [0], 0)


@interpreted_model(methods(str, "format_map"))
def _format_map(template: Any, names: Any, /) -> str:
    return _fill(template, None, names, [0], 0)
