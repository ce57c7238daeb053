"""The methods of exceptions."""

from __future__ import annotations

import builtins
import sys
from typing import Any

from svm.languages.python.runtime.calls import is_plain_exception
from svm.languages.python.runtime.registry import interpreted_model, methods, model
from svm.languages.python.values.base import adopts, fields_of, is_a, set_fields
from svm.languages.python.values.exceptions import HANDLING, host_error_fields, throw
from svm.machine.memory import Record
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_CLASSES = [cls for cls in vars(builtins).values() if isinstance(cls, type) and is_plain_exception(cls)]


@adopts(BaseException)
def _adopt(svm: SVM, error: BaseException) -> Record:
    return Record(type(error), host_error_fields(error))


@model(methods(_CLASSES, "__new__"), forced=1)
def _new(svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> Value:
    return svm.create_object(cls, {"args": args})


@model(methods(_CLASSES, "__init__"), forced=1)
def _initialize(svm: SVM, error: Ref, /, *args: Value, **keywords: Value) -> None:
    if keywords and not is_a(error, (ImportError, AttributeError, NameError)):
        throw(svm, TypeError, f"{error.type.__name__}() takes no keyword arguments")
    set_fields(svm, error, {**fields_of(svm.memory, error), "args": args, **keywords})


def _argument(svm: SVM, error: Ref, name: str, position: int, at_least: int = 1) -> Value:
    """An attribute that stands for `args[position]`, unless it was set or there are too few arguments."""
    fields = fields_of(svm.memory, error)
    if name in fields:
        return fields[name]
    return fields["args"][position] if len(fields["args"]) >= at_least else None


for _cls, _name, _position, _count in (
    (StopIteration, "value", 0, 1),
    (SystemExit, "code", 0, 1),
    (ImportError, "msg", 0, 1),
    (OSError, "errno", 0, 2),
    (OSError, "strerror", 1, 2),
    (SyntaxError, "msg", 0, 1),
):
    model(methods(_cls, _name))(
        lambda svm, error, _at=(_name, _position, _count): _argument(svm, error, *_at)
    )


@interpreted_model(methods(_CLASSES, "__str__"), methods((UnicodeDecodeError, UnicodeEncodeError), "__str__"))
def _str(error: Any, /) -> str:
    args = error.args
    if len(args) == 1:
        return repr(args[0]) if isinstance(error, KeyError) else str(args[0])
    if len(args) == 2 and isinstance(error, OSError):
        return f"[Errno {args[0]}] {args[1]}"
    return str(args) if args else ""


@interpreted_model(BaseException.__repr__)
def _repr(error: Any, /) -> str:
    args = error.args
    return f"{type(error).__name__}({args[0]!r})" if len(args) == 1 else f"{type(error).__name__}{args!r}"


@interpreted_model(BaseException.with_traceback)
def _with_traceback(error: Any, traceback: Any, /) -> Any:
    return error


@interpreted_model(BaseException.add_note)
def _add_note(error: Any, note: Any, /) -> None:
    error.__notes__ = [*getattr(error, "__notes__", ()), note]


@model(sys.exception)
def _current(svm: SVM) -> Value:
    return svm.get(HANDLING)


@interpreted_model(sys.exc_info)
def _info() -> Any:
    error = sys.exception()
    return (None if error is None else type(error)), error, None


@interpreted_model(sys.exit)
def _exit(status: Any = None, /) -> None:
    raise SystemExit() if status is None else SystemExit(status)
