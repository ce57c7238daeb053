"""The intrinsics and interpreted functions that lowered code is made of."""

from __future__ import annotations

import builtins
import functools
import operator as host_operators
import sys
from types import CellType, FunctionType
from typing import Any

from svm.ir.function import UNSET
from svm.ir.instructions import Intrinsic, Shortcut
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.attributes import Super, bind_member
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.iteration import appended
from svm.languages.python.runtime.length_hints import listed
from svm.languages.python.runtime.outside_reads import note_global
from svm.languages.python.runtime.registry import ValueOrCall, interpreted
from svm.languages.python.runtime.routines import Closure, Routine
from svm.languages.python.sequences.lists import new_list
from svm.languages.python.values import ints
from svm.languages.python.values.base import (
    MISSING,
    fields_of,
    force,
    is_a,
    set_field,
    set_fields,
    type_of,
)
from svm.languages.python.values.exceptions import (
    HANDLING,
    throw,
    throw_object,
    with_wording_noted,
)
from svm.languages.python.values.host_attributes import WRITTEN, lookup, write, writes_to
from svm.languages.python.values.summarising import AT_LOOP_HEAD, is_summarising
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_BUILTINS = vars(builtins)
_ON_FLOATS = {
    name: getattr(host_operators, name) for name in ("add", "sub", "mul", "truediv", "lt", "le", "gt", "ge")
}
"""What concrete floats need no dispatch for."""
_WITH_FLOAT = ({float}, {int, float})


@functools.cache
def operator(name: str, in_place: bool = False) -> Intrinsic:
    on_host = _ON_FLOATS.get(name)

    def run(svm: SVM, left: Value, right: Value) -> ValueOrCall:
        if on_host is not None and {type(left), type(right)} in _WITH_FLOAT:
            try:
                return on_host(left, right)
            except ArithmeticError:
                pass  # The model, below, throws it in the program.
        if name in ints.COMPARISONS:
            return protocols.compare(svm, name, left, right)
        return protocols.binary(svm, name, left, right, in_place)

    shortcuts = [ints.SHORTCUTS[name]] if name in ints.SHORTCUTS else []
    if name in ("eq", "ne"):
        shortcuts.append(Shortcut((str, str), shortcuts[0].value))
    return Intrinsic(run, tuple(shortcuts), may_fail=name in ("truediv", "floordiv", "mod"))


# Variables


def bound(svm: SVM, value: Value, name: str) -> Value:
    """The value of a local variable, which must have been assigned."""
    if value is UNSET:
        message = f"cannot access local variable {name!r} where it is not associated with a value"
        throw(svm, UnboundLocalError, message)
    return value


def bound_outside(svm: SVM, value: Value, name: str) -> Value:
    """The value of an outer function's variable, which must have been assigned."""
    if value is UNSET:
        message = (
            f"cannot access free variable {name!r} where it is not associated with a value in enclosing scope"
        )
        throw(svm, NameError, message)
    return value


def new_cell(svm: SVM, value: Value) -> Ref:
    return svm.allocate(CellType, value)


def read_cell(svm: SVM, cell: Value, name: str, is_own: bool) -> Value:
    value = svm.load(force(svm, cell))
    return bound(svm, value, name) if is_own else bound_outside(svm, value, name)


def write_cell(svm: SVM, cell: Value, value: Value) -> None:
    svm.store(force(svm, cell), value)


class Global:
    """A global name that one function reads. It keeps no value, since an import or a path may change that."""

    __slots__ = ("is_ordinary", "name", "scope")

    def __init__(self, scope: dict[str, Any], name: str) -> None:
        self.scope = scope
        self.name = name
        self.is_ordinary = False
        """Whether it is known not to come from outside the program, so that a read marks no path."""


def read_global(svm: SVM, variable: Global) -> Value:
    scope, name = variable.scope, variable.name
    value = scope.get(name, MISSING)
    if not variable.is_ordinary:
        variable.is_ordinary = not note_global(svm, scope, name)
    if svm.get(WRITTEN):
        value = writes_to(svm, scope).get(name, value)
    if value is MISSING:
        value = _BUILTINS.get(name, MISSING)
        if svm.get(WRITTEN):
            value = writes_to(svm, _BUILTINS).get(name, value)
        if value is MISSING:
            throw(svm, NameError, f"name {name!r} is not defined")
    return value


def delete_global(svm: SVM, scope: dict[str, Any], name: str) -> None:
    if writes_to(svm, scope).get(name, scope.get(name, MISSING)) is MISSING:
        throw(svm, NameError, f"name {name!r} is not defined")
    write(svm, scope, name, MISSING)


def write_global(svm: SVM, scope: dict[str, Any], name: str, value: Value) -> None:
    write(svm, scope, name, MISSING if value is UNSET else value)


# Functions, classes and calls


def call_positional(svm: SVM, function: Value, *args: Value) -> ValueOrCall:
    return call(svm, function, args)


def call_with_keywords(
    svm: SVM, function: Value, args: tuple[Value, ...], pairs: tuple[Any, ...]
) -> ValueOrCall:
    keywords: dict[str, Value] = {}
    for name, value in pairs:
        if type(name := force(svm, name)) is not str:
            if is_a(name, str):
                svm.hand_over("a keyword argument's name is symbolic")
            if type_of(force(svm, function)) is not FunctionType:
                svm.hand_over("a keyword that is no string is not modelled, since some C code takes one")
            throw(svm, TypeError, "keywords must be strings")
        if name in keywords:
            throw(svm, TypeError, f"got multiple values for keyword argument {name!r}")
        keywords[name] = value
    return call(svm, function, args, keywords)


@interpreted
def keyword_pairs(mapping: Any) -> Any:
    if not hasattr(mapping, "keys"):
        raise TypeError(f"argument after ** must be a mapping, not {type(mapping).__name__}")
    pairs: Any = ()
    # As `dict` does, a call skips the methods of a subclass of dict that has no `__iter__` of its own.
    if isinstance(mapping, dict) and type(mapping).__iter__ is dict.__iter__:
        for pair in dict.items(mapping):
            pairs = appended(pairs, pair)
    else:
        for name in listed(mapping.keys()):
            pairs = appended(pairs, (name, mapping[name]))
    return pairs


def make_function(
    svm: SVM, routine: Routine, defaults: Any, keywords: Any, annotations: Any, *cells: Value
) -> Closure:
    return Closure(routine, defaults, dict(keywords), cells, dict(annotations))


def make_super(svm: SVM, after: Value, receiver: Value) -> Super:
    receiver = force(svm, receiver)
    is_subclass = issubclass(type(receiver), type) and after in receiver.__mro__
    if not is_subclass and after not in type_of(receiver).__mro__:
        svm.hand_over("super() for an object of another class is not modelled")
    return Super(after, receiver)


def summarising_flag(svm: SVM) -> str:
    """Whether loops are being summarised. It is text, since a bool in a register would be made an unknown."""
    return "summarising" if is_summarising(svm) else ""


def summarise(svm: SVM, flag: str, walk: Value) -> None:
    if flag:
        at_head = svm.get(AT_LOOP_HEAD)
        assert at_head is not None
        at_head(svm, walk)


def unsupported(svm: SVM, what: str) -> None:
    svm.hand_over(f"{what} is not modelled")


def make_list(svm: SVM, *items: Value) -> Value:
    return new_list(svm, items)


def set_item(svm: SVM, container: Value, key: Value, value: Value) -> ValueOrCall:
    if type(container) is Ref and container.type is list and type(key) is int:
        items = svm.load(container)
        if items.run is not None and 0 <= key < items.run.length:
            svm.store(container, items.set(svm, key, value))
            return None
    if type(container) is Ref and container.type is dict and type(key) in (int, str):
        svm.store(container, svm.load(container).put(svm, key, value))
        return None
    lacking = "'{}' object does not support item assignment"
    return protocols.call_special(svm, container, "__setitem__", key, value, lacking=lacking)


def delete_item(svm: SVM, container: Value, key: Value) -> ValueOrCall:
    lacking = "'{}' object doesn't support item deletion"
    return protocols.call_special(svm, container, "__delitem__", key, lacking=lacking)


def unary(svm: SVM, name: str, sign: str, value: Value) -> ValueOrCall:
    return protocols.call_special(svm, value, name, lacking=f"bad operand type for unary {sign}: '{{}}'")


def make_slice(svm: SVM, *parts: Value) -> slice:
    return slice(*[force(svm, part) for part in parts])


# Exceptions


def raise_(svm: SVM, error: Value, cause: Value) -> None:
    error = _thrown(svm, error, "exceptions")
    if svm.function.hidden and error.type.__module__ in sys.stdlib_module_names:
        set_fields(svm, error, with_wording_noted(error.type, fields_of(svm.memory, error)))
    if cause is not MISSING:
        cause = force(svm, cause)
        set_field(svm, error, "__cause__", None if cause is None else _thrown(svm, cause, "exception causes"))
        set_field(svm, error, "__suppress_context__", True)
    throw_object(svm, error, statement=True)


def _thrown(svm: SVM, error: Value, what: str) -> Ref:
    forced: Ref = force(svm, error)
    if not is_a(forced, BaseException):
        throw(svm, TypeError, f"{what} must derive from BaseException")
    return forced


def instantiate(svm: SVM, error: Value) -> ValueOrCall:
    """The exception to raise, given that `raise ValueError` means `raise ValueError()`."""
    error = force(svm, error)
    is_class = issubclass(type(error), type) and issubclass(error, BaseException)
    return call(svm, error, ()) if is_class else error


def raise_again(svm: SVM) -> None:
    if svm.get(HANDLING) is None:
        throw(svm, RuntimeError, "No active exception to reraise")
    raise Throw(svm.get(HANDLING))


def handled(svm: SVM) -> Value:
    return svm.get(HANDLING)


def handle(svm: SVM, error: Ref | None) -> Value:
    """Makes `error` the exception being handled, and gives the one that was."""
    outer = svm.get(HANDLING)
    svm.set(HANDLING, error)
    return outer


def catches(svm: SVM, error: Ref, classes: Value) -> bool:
    classes = force(svm, classes)
    if type(classes) is not tuple and is_a(classes, tuple):
        svm.hand_over("catching a tuple of unknown length is not modelled")
    options = [force(svm, cls) for cls in (classes if type(classes) is tuple else (classes,))]
    if not all(issubclass(type(cls), type) and issubclass(cls, BaseException) for cls in options):
        throw(svm, TypeError, "catching classes that do not inherit from BaseException is not allowed")
    return any(cls is base for cls in options for base in error.type.__mro__)


def context_method(svm: SVM, manager: Value, name: str) -> ValueOrCall:
    manager = force(svm, manager)
    if (method := lookup(svm, type_of(manager), name)) is MISSING:
        throw(
            svm,
            TypeError,
            f"{type_of(manager).__name__!r} object does not support the context manager protocol",
        )
    return bind_member(svm, method, manager, type_of(manager))
