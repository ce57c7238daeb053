"""Making and throwing exceptions. One is a heap record with `args`, and a note of where it began."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from types import MemberDescriptorType, TracebackType
from typing import Any, NamedTuple, NoReturn

from svm.ir.source import Span
from svm.languages.python.values.base import Symbolic, fields_of, set_field, set_fields, type_of
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.set_order import note_exception
from svm.machine.memory import Slot, slot
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import TooLargeError, Value

ORIGIN = "<origin>"
WORDED = "<worded>"
"""The `args` of an error whose message a model wrote, and so may not be CPython's to the letter."""
_CARRY_VALUES = (KeyError, StopIteration, SystemExit)
HANDLING: Slot[Ref | None] = slot("handling", None)
"""The exception whose handler is running."""


class _Traceback(Symbolic):
    __slots__ = ()
    type = TracebackType


TRACEBACK = _Traceback()
"""The traceback of every raised exception. It has no frames, so reading an attribute hands the path over."""


class Origin(NamedTuple):
    span: Span
    """The innermost line of the target's package."""
    meant: bool
    """Whether a `raise` statement of that package started it, or the outside world."""


def throw(svm: SVM, cls: type[BaseException], *args: Value) -> NoReturn:
    """Raise `cls(*args)` as an operation or a built-in would."""
    throw_object(svm, svm.create_object(cls, with_wording_noted(cls, {"args": args})))


def with_wording_noted(cls: type, fields: dict[str, Value]) -> dict[str, Value]:
    """The fields of an error that a model made."""
    args = fields["args"]
    if type(args) is not tuple or ORIGIN in fields or issubclass(cls, _CARRY_VALUES):
        return fields
    return {**fields, WORDED: args} if len(args) == 1 and type_of(args[0]) is str else fields


def throw_object(svm: SVM, error: Ref, statement: bool = False, is_usual: bool = False) -> NoReturn:
    """`is_usual` says that it is one of the outside world's own exceptions, and so no failure."""
    handling = svm.get(HANDLING)
    if handling is not None and handling != error:
        set_field(svm, error, "__context__", handling)
        _break_cycle(svm, handling, error)
    throw_unchained(svm, error, statement, is_usual)


def throw_unchained(svm: SVM, error: Ref, statement: bool = False, is_usual: bool = False) -> NoReturn:
    """Leaves the error's context as it is, whatever is being handled."""
    fields = dict(fields_of(svm.memory, error))
    fields.pop("__traceback__", None)
    note_exception(svm)
    if ORIGIN not in fields:
        origin = origin_here(svm, statement)
        fields[ORIGIN] = origin._replace(meant=True) if is_usual else origin
    set_fields(svm, error, fields)
    raise Throw(error)


def _break_cycle(svm: SVM, link: Value, error: Ref) -> None:
    """Takes the error out of the chain of contexts that it is about to head."""
    seen = set()
    while type(link) is Ref and link not in seen:
        seen.add(link)
        following = fields_of(svm.memory, link).get("__context__")
        if type(following) is Ref and following == error:
            set_field(svm, link, "__context__", None)
            return
        link = following


def origin_here(svm: SVM, statement: bool = False) -> Origin:
    owns = python_of(svm).loaded.owns
    if not svm.function.hidden and owns(svm.span.file):
        return Origin(svm.span, statement)
    callers = svm.caller.visible() if svm.caller else ()
    return Origin(next((frame.span for frame in callers if owns(frame.span.file)), svm.span), False)


def host_error_fields(error: BaseException) -> dict[str, Value]:
    """The attributes of a real exception, without the chain of those that led to it."""
    known = {
        name: getattr(error, name, None)
        for cls in type(error).__mro__
        for name, member in vars(cls).items()
        if type(member) is MemberDescriptorType and not name.startswith("__") and name != "obj"
    }
    return {**known, **vars(error), "args": error.args}


def host_call(svm: SVM, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Value:
    """Call a pure host function on host values; what it raises is thrown in the VM."""
    try:
        if python_of(svm).loaded.world.fatal_warnings:
            return _heeding_warnings(svm, partial(function, *args, **kwargs))
        return function(*args, **kwargs)
    except (TooLargeError, MemoryError):
        raise
    except RecursionError:
        svm.cut("a value is nested too deeply", "limit")
    except Exception as error:
        thrown = svm.create_object(type(error), host_error_fields(error))
    throw_object(svm, thrown)


def _heeding_warnings(svm: SVM, call: Callable[[], Value]) -> Value:
    with warnings.catch_warnings(record=True, action="always") as warned:
        result = call()
    if any(issubclass(each.category, tuple(python_of(svm).loaded.world.fatal_warnings)) for each in warned):
        svm.mark("a warning that the program may turn into an error is not modelled")
    return result


def type_name(value: Value) -> str:
    """The class of a forced value, as CPython's messages name it."""
    return str(type_of(value).__name__)
