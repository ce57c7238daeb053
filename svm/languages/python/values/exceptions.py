"""Making and throwing exceptions. One is a heap record with `args`, and a note of where it began."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from svm.ir.source import Span
from svm.languages.python.values.base import fields_of, set_fields, type_of
from svm.languages.python.values.running_program import python_of
from svm.machine.memory import Slot, slot
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import TooLargeError, Value

ORIGIN = "<origin>"
HANDLING: Slot[Ref | None] = slot("handling", None)
"""The exception whose handler is running."""
_HOST_FIELDS = ("errno", "strerror", "filename", "encoding", "object", "start", "end", "reason", "name")


class Origin(NamedTuple):
    span: Span
    """The innermost line of the target's package."""
    meant: bool
    """Whether a `raise` statement of that package started it."""


def throw(svm: SVM, cls: type[BaseException], *args: Value) -> NoReturn:
    """Raise `cls(*args)` as an operation or a built-in would."""
    throw_object(svm, svm.create_object(cls, {"args": args}))


def throw_object(svm: SVM, error: Ref, statement: bool = False) -> NoReturn:
    fields = dict(fields_of(svm.memory, error))
    handling = svm.get(HANDLING)
    if handling is not None and handling != error:
        fields["__context__"] = handling
    if ORIGIN not in fields:
        fields[ORIGIN] = _origin(svm, statement)
    set_fields(svm, error, fields)
    raise Throw(error)


def _origin(svm: SVM, statement: bool) -> Origin:
    owns = python_of(svm).loaded.owns
    if not svm.function.hidden and owns(svm.span.file):
        return Origin(svm.span, statement)
    callers = svm.caller.visible() if svm.caller else ()
    return Origin(next((frame.span for frame in callers if owns(frame.span.file)), svm.span), False)


def host_error_fields(error: BaseException) -> dict[str, Value]:
    known = {name: getattr(error, name) for name in _HOST_FIELDS if hasattr(type(error), name)}
    return {**known, **vars(error), "args": error.args}


def host_call(svm: SVM, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Value:
    """Call a pure host function on host values; what it raises is thrown in the VM."""
    try:
        return function(*args, **kwargs)
    except (TooLargeError, MemoryError):
        raise
    except RecursionError:
        svm.cut("a value is nested too deeply", "limit")
    except Exception as error:
        thrown = svm.create_object(type(error), host_error_fields(error))
    throw_object(svm, thrown)


def type_name(value: Value) -> str:
    """The class of a forced value, as CPython's messages name it."""
    return str(type_of(value).__name__)
