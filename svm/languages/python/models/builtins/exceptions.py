"""The methods of exceptions."""

from __future__ import annotations

import builtins
import functools
import sys
from typing import Any

from svm.languages.python.models.builtins.operands import check_inherits
from svm.languages.python.runtime import exception_fields
from svm.languages.python.runtime.calls import give_up, is_plain_exception
from svm.languages.python.runtime.cores import apparent_class
from svm.languages.python.runtime.registry import interpreted, interpreted_model, methods, model, primitive
from svm.languages.python.strings.messages import worded_by_host
from svm.languages.python.values.base import adopts, type_of
from svm.languages.python.values.exceptions import HANDLING, TRACEBACK, host_error_fields, throw
from svm.machine.memory import Record
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

_CLASSES = [cls for cls in vars(builtins).values() if isinstance(cls, type) and is_plain_exception(cls)]
_KEYWORDS = {ImportError: ("name", "path"), AttributeError: ("name", "obj"), NameError: ("name",)}


@adopts(BaseException)
def _adopt(svm: SVM, error: BaseException) -> Record:
    fields = host_error_fields(error)
    for name in ("__cause__", "__context__", "__suppress_context__"):
        if (value := getattr(error, name)) is not None and value is not False:
            fields[name] = value
    if error.__traceback__ is not None:
        fields["__traceback__"] = TRACEBACK
    return Record(type(error), fields)


def _new(owner: type, svm: SVM, cls: type, /, *args: Value, **keywords: Value) -> Value:
    if not (isinstance(cls, type) and issubclass(cls, owner) and is_plain_exception(cls)):
        svm.hand_over("an exception's __new__ is not modelled for this class")
    return exception_fields.new_exception(svm, cls, args)


def _initialize(owner: type, svm: SVM, error: Ref, /, *args: Value, **keywords: Value) -> None:
    allowed = next((names for cls, names in _KEYWORDS.items() if issubclass(owner, cls)), ())
    if keywords and not allowed:
        throw(svm, TypeError, f"{error.type.__name__}() takes no keyword arguments")
    if not keywords.keys() <= set(allowed):
        svm.hand_over(f"{error.type.__name__} is not modelled with these keywords")
    exception_fields.initialize(svm, owner, error, args, dict.fromkeys(allowed) | keywords)


for _class in _CLASSES:
    model(methods(_class, "__new__"), forced=1)(functools.partial(_new, _class))
    model(methods(_class, "__init__"), forced=1)(functools.partial(_initialize, _class))


@interpreted
def _args(error: Any) -> Any:
    """C reads an exception's fields directly, whatever a subclass has put under their names."""
    check_inherits(error, BaseException, "args")
    return error.args


@interpreted_model(methods(_CLASSES, "__str__"))
def _str(error: Any, /) -> str:
    args = _args(error)
    return str(args[0]) if len(args) == 1 else str(args) if args else ""


@interpreted_model(methods(KeyError, "__str__"))
def _key_error_str(error: Any, /) -> str:
    return repr(error.args[0]) if len(_args(error)) == 1 else _str(error)


@interpreted_model(methods(ImportError, "__str__"))
def _import_error_str(error: Any, /) -> str:
    check_inherits(error, ImportError, "msg")
    return error.msg if type(error.msg) is str else _str(error)


@interpreted_model(methods(OSError, "__str__"))
def _os_error_str(error: Any, /) -> str:
    check_inherits(error, OSError, "errno", "strerror", "filename", "filename2")
    if error.filename is not None:
        second = "" if error.filename2 is None else f" -> {error.filename2!r}"
        return f"[Errno {error.errno}] {error.strerror}: {error.filename!r}{second}"
    if error.errno is None or error.strerror is None:
        # C tells a field that was never set from one that holds `None`.
        if len(error.args) > 1:
            give_up("the text of an OSError that has two arguments, but no number or no message,")
        return _str(error)
    return f"[Errno {error.errno}] {error.strerror}"


@interpreted_model(methods(SyntaxError, "__str__"))
def _syntax_error_str(error: Any, /) -> str:
    check_inherits(error, SyntaxError, "msg", "filename", "lineno")
    if error.filename is not None or error.lineno is not None:
        give_up("the text of a SyntaxError that has a place")
    return str(error.msg)


@interpreted_model(methods((UnicodeDecodeError, UnicodeEncodeError), "__str__"))
def _unicode_error_str(error: Any, /) -> Any:
    cls = UnicodeDecodeError if isinstance(error, UnicodeDecodeError) else UnicodeEncodeError
    check_inherits(error, cls, "encoding", "object", "start", "end", "reason")
    return _unicode_message(cls, error.encoding, error.object, error.start, error.end, error.reason)


@primitive
def _unicode_message(svm: SVM, cls: type, *parts: Value) -> Value:
    if list(map(type_of, parts)) != [str, bytes if cls is UnicodeDecodeError else str, int, int, str]:
        svm.hand_over(f"the text of a {cls.__name__} with such attributes is not modelled")
    return worded_by_host(lambda *given: str(cls(*given)), parts, f"str({cls.__name__}(…))")


@interpreted_model(BaseException.__repr__)
def _repr(error: Any, /) -> str:
    args = _args(error)
    return f"{type(error).__name__}({args[0]!r})" if len(args) == 1 else f"{type(error).__name__}{args!r}"


@interpreted_model(BaseException.with_traceback)
def _with_traceback(error: Any, traceback: Any, /) -> Any:
    error.__traceback__ = traceback
    return error


@interpreted_model(BaseException.add_note)
def _add_note(error: Any, note: Any, /) -> None:
    if not isinstance(note, str):
        raise TypeError(f"note must be a str, not {type(note).__name__!r}")
    if not hasattr(error, "__notes__"):
        error.__notes__ = []
    if not isinstance(error.__notes__, list):
        raise TypeError("Cannot add note: __notes__ is not a list")
    list.append(error.__notes__, note)


@model(sys.exception)
def _current(svm: SVM) -> Value:
    return svm.get(HANDLING)


_class_of = primitive(apparent_class)


@interpreted_model(sys.exc_info)
def _info() -> Any:
    error = sys.exception()
    return (None, None, None) if error is None else (_class_of(error), error, error.__traceback__)


@interpreted_model(sys.exit)
def _exit(status: Any = None, /) -> None:
    if isinstance(status, SystemExit):
        raise status
    if isinstance(status, tuple):
        raise SystemExit(*tuple.__iter__(status))
    raise SystemExit() if status is None else SystemExit(status)
