"""`logging`. A record that only reaches the terminal or a file is dropped, once its text has been made.

A record that a handler, filter or formatter of the program's would see is left to a real run.
"""

from __future__ import annotations

import io
import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import FunctionType, NoneType
from typing import Any

from svm.languages.python.host.isolation import is_standard_stream
from svm.languages.python.runtime.calls import call
from svm.languages.python.runtime.foreign import sample
from svm.languages.python.runtime.own_attributes import own_attribute
from svm.languages.python.runtime.protocols import index
from svm.languages.python.runtime.registry import ValueOrCall, interpreted, model
from svm.languages.python.runtime.routines import Closure
from svm.languages.python.sequences.lists import fixed_items
from svm.languages.python.strings import text
from svm.languages.python.tables.access import table_of
from svm.languages.python.values.base import ADOPTED, MISSING, SCALARS, force, is_a, is_plain, type_of
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.host_attributes import lookup, writes_to
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Lazy
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_
from svm.terms.references import Ref
from svm.terms.term import Value

_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40, "exception": 40, "critical": 50}
_DECIDING = {name: vars(logging.Logger)[name] for name in ("isEnabledFor", "getEffectiveLevel")}
_KEYWORDS = frozenset({"exc_info", "extra", "stack_info", "stacklevel"})
_RESERVED = ("message", "asctime", *vars(logging.makeLogRecord({})))
_WRITERS = {
    "logging": ("StreamHandler", "FileHandler", "_StderrHandler"),
    "logging.handlers": ("RotatingFileHandler", "TimedRotatingFileHandler", "WatchedFileHandler"),
}
"""By module: the handlers that write a record's text, and catch whatever goes wrong in that."""
_ASSUMED_OF_WRITING = (
    "a log can be opened, and writing a record runs no code of the program's"
    " but what makes the text of its message, its arguments and its exception, without the notes"
)
_CONFIGURED: SlotFamily[str, bool] = SlotFamily("loggers that were given a handler", False, is_memo=True)
_CLEARINGS: SlotFamily[str, int] = SlotFamily("clearings of the loggers' caches", 0, is_memo=True)
_LIMITS: SlotFamily[tuple[Value, int], tuple[Value, Value] | None] = SlotFamily(
    "levels of loggers", None, is_memo=True
)
"""By a logger and a count of clearings: the least level and the disabled one, when it was first asked."""


def _setting(svm: SVM, owner: Value, name: str) -> Value:
    value = own_attribute(svm, owner, name)
    if value is MISSING:
        svm.hand_over(f"a {type_of(owner).__name__} with no `{name}` is not modelled")
    return force(svm, value)


def _listed(svm: SVM, owner: Value, name: str) -> Sequence[Value]:
    """The handlers or filters. A list that the path has not touched is read as it is, with no copy."""
    held = own_attribute(svm, owner, name)
    if type(held) is list and svm.get(ADOPTED[id(held)]) is None:
        return held
    items = fixed_items(svm, _setting(svm, owner, name))
    if items is None:
        svm.hand_over(f"a logger with unknown {name} is not modelled")
    return [force(svm, item) for item in items]


def _is_enabled(svm: SVM, logger: Value, level: Value) -> Value:
    is_own = any(own_attribute(svm, logger, name) is not MISSING for name in _DECIDING)
    if is_own or any(lookup(svm, type_of(logger), name) is not real for name, real in _DECIDING.items()):
        svm.hand_over("a logger that works out its own level is not modelled")
    if not svm.decide(integers.eq(index(svm, _setting(svm, logger, "disabled")), 0)):
        return False
    asked = logger
    while svm.decide(integers.eq(least := index(svm, _setting(svm, logger, "level")), 0)):
        if (logger := _setting(svm, logger, "parent")) is None:
            break
    disabled_up_to = index(svm, _setting(svm, logging.Logger.manager, "_disable"))
    _check_cache(svm, asked, least, disabled_up_to)
    return and_(integers.gt(level, disabled_up_to), integers.ge(level, least))


def _check_cache(svm: SVM, logger: Value, least: Value, disabled_up_to: Value) -> None:
    """A logger remembers its answers, which go stale if a level is assigned without `setLevel`."""
    is_host = type(logger) is not Ref
    is_managed = is_host and logger in (logging.root, logging.Logger.manager.loggerDict.get(logger.name))
    clearings = svm.get(_CLEARINGS["all"]) if is_managed else 0
    limits = (least, disabled_up_to)
    earlier = svm.get(_LIMITS[logger, clearings])
    if earlier is None:
        svm.set(_LIMITS[logger, clearings], limits)
        cached = logger._cache if is_host and not clearings else {}
        holds = [
            and_(integers.gt(level, disabled_up_to), integers.ge(level, least)) is answer
            for level, answer in cached.items()
        ]
    else:
        holds = [integers.eq(old, new) is True for old, new in zip(earlier, limits, strict=True)]
    if not all(holds):
        svm.mark("a logger may remember the answers of an earlier level")


@model(vars(logging.Manager)["_clear_cache"])
def _clear_caches(svm: SVM, manager: Value) -> None:
    if manager is not logging.Logger.manager:
        svm.hand_over("a second manager of loggers is not modelled")
    svm.set(_CLEARINGS["all"], svm.get(_CLEARINGS["all"]) + 1)


def _handlers(svm: SVM, logger: Value) -> Iterator[Value]:
    while logger is not None:
        yield from _listed(svm, logger, "handlers")
        if logger is logging.root and svm.get(_CONFIGURED["root"]):
            yield None
        logger = _setting(svm, logger, "parent") if _setting(svm, logger, "propagate") else None


def _is_patched(svm: SVM, owner: Value) -> bool:
    """Whether an object has filters, or a method of its class has been replaced."""
    methods = ("_log", "makeRecord", "handle", "emit", "format")
    is_patched = any(own_attribute(svm, owner, name) is not MISSING for name in methods)
    return is_patched or bool(_listed(svm, owner, "filters") or writes_to(svm, type_of(owner)))


def _only_writes(svm: SVM, handler: Value) -> bool:
    """Whether the program cannot tell that this handler took a record, except by the making of its text."""
    cls = type_of(handler)
    if cls.__module__ == "_pytest.logging":  # These are there only while symdb runs inside pytest.
        return True
    if cls.__name__ not in _WRITERS.get(cls.__module__, ()) or _is_patched(svm, handler):
        return False
    stream = own_attribute(svm, handler, "stream")
    is_outside = stream in (None, MISSING) or type(stream) is io.TextIOWrapper or is_standard_stream(stream)
    return is_outside and type_of(_setting(svm, handler, "formatter")) in (NoneType, logging.Formatter)


def _times_written(svm: SVM, logger: Value, level: Value) -> int:
    is_standard = type_of(logger) in (logging.Logger, logging.RootLogger) and not writes_to(svm, logging)
    if not is_standard or _is_patched(svm, logger) or logging.getLogRecordFactory() is not logging.LogRecord:
        svm.hand_over("a logger with filters, or with code of the program's, is not modelled")
    count = 0
    for handler in list(_handlers(svm, logger)) or [logging.lastResort]:
        if handler is None:
            count += 1
        elif type_of(handler) is not logging.NullHandler and svm.decide(
            integers.ge(level, index(svm, _setting(svm, handler, "level")))
        ):
            if not _only_writes(svm, handler):
                svm.hand_over(f"logging to this {type_of(handler).__name__} is not modelled")
            count += 1
    return count


def _check_keywords(svm: SVM, keywords: dict[str, Value]) -> None:
    """Whether a faulty call raises depends on the level, so CPython is left to tell."""
    if not keywords.keys() <= _KEYWORDS or not is_a(force(svm, keywords.get("stacklevel", 1)), int):
        svm.hand_over("a logging call with these arguments is not modelled")
    for name in ("exc_info", "stack_info"):
        if not is_a(force(svm, keywords.get(name)), (NoneType, int, BaseException, tuple)):
            svm.hand_over(f"a logging call with this `{name}` is not modelled")
    extra = force(svm, keywords.get("extra"))
    if extra is not None and (
        not is_a(extra, dict) or any(svm.decide(table_of(svm, extra).holds(svm, key)) for key in _RESERVED)
    ):
        svm.hand_over("a logging call's `extra` may overwrite an attribute of its record")


def _check_record(svm: SVM, args: tuple[Value, ...], exc_info: Value) -> None:
    """Making a record tests the truth of these, even if no handler takes it."""
    lone = [arg for arg in args if len(args) == 1 and not _is_scalar(arg) and is_a(force(svm, arg), Mapping)]
    for tested in (*lone, exc_info):
        methods = (lookup(svm, type_of(force(svm, tested)), name) for name in ("__bool__", "__len__"))
        if any(type(method) in (FunctionType, Closure) for method in methods):
            svm.hand_over("a log record whose making runs code of the program's is not modelled")


def _is_scalar(value: Value) -> bool:
    classes = value.shape.classes if type(value) is Lazy else (type_of(value),)
    return bool(classes) and all(cls in SCALARS for cls in classes)


def _log(
    svm: SVM, logger: Value, /, level: Value, msg: Value, *args: Value, **keywords: Value
) -> ValueOrCall:
    logger, level = force(svm, logger), force(svm, level)
    if not is_a(level, int):
        svm.hand_over("a logging call whose level is no int is not modelled")
    _check_keywords(svm, keywords)
    if not svm.decide(_is_enabled(svm, logger, index(svm, level))):
        return None
    _check_record(svm, args, keywords.get("exc_info"))
    count, exc_info = _times_written(svm, logger, index(svm, level)), keywords.get("exc_info")
    if count:
        python_of(svm).types.notes[_ASSUMED_OF_WRITING] = None
    if not count or (exc_info is None and all(map(_is_scalar, (msg, *args)))):
        return None
    return call(svm, _make_text, (count, msg, args, exc_info))


@interpreted
def _make_text(count: int, msg: Any, args: Any, exc_info: Any) -> None:
    """Does what `count` handlers would, since that runs the `__str__` and `__repr__` of the program."""
    if len(args) == 1 and isinstance(args[0], Mapping) and args[0]:
        args = args[0]
    for _ in range(count):
        try:
            str(msg) % args if args else str(msg)
            if exc_info:
                _show_exception(exc_info)
                exc_info = None
        except RecursionError:
            raise
        except Exception:
            _show_exception(True)  # The report of the failure includes any exception that is being handled.
            try:
                f"{msg!r}{args}"
            except RecursionError:
                raise
            except Exception:
                pass


@interpreted
def _show_exception(exc_info: Any) -> None:
    error = exc_info[1] if isinstance(exc_info, tuple) else exc_info
    if not isinstance(error, BaseException):
        error = sys.exception()
    shown: list[BaseException] = []
    while error is not None and not any(error is other for other in shown):
        shown.append(error)
        try:  # noqa: SIM105 (`suppress` would show frames of its own)
            str(error)
        except BaseException:
            pass
        has_cause = error.__cause__ is not None or error.__suppress_context__
        error = error.__cause__ if has_cause else error.__context__


def _log_at(
    name: str, svm: SVM, logger: Value, /, msg: Value, *args: Value, **keywords: Value
) -> ValueOrCall:
    if name == "exception":
        keywords = {"exc_info": True, **keywords}
    return _log(svm, logger, _LEVELS[name], msg, *args, **keywords)


def _root(svm: SVM) -> Value:
    """The root logger, which the module's functions give a handler if it has none."""
    if not _listed(svm, logging.root, "handlers"):
        svm.set(_CONFIGURED["root"], True)
    return logging.root


def _log_to_root_at(name: str, svm: SVM, /, msg: Value, *args: Value, **keywords: Value) -> ValueOrCall:
    return _log_at(name, svm, _root(svm), msg, *args, **keywords)


@model(logging.log, forced=0)
def _log_to_root(svm: SVM, /, level: Value, msg: Value, *args: Value, **keywords: Value) -> ValueOrCall:
    return _log(svm, _root(svm), level, msg, *args, **keywords)


model(logging.Logger.log, forced=0)(_log)
for _name in _LEVELS:
    model(getattr(logging.Logger, _name), forced=0)(partial(_log_at, _name))
    model(getattr(logging, _name), forced=0)(partial(_log_to_root_at, _name))


@model(logging.getLogger)
def _logger(svm: SVM, name: Value = None) -> Value:
    reason = "a logger's name was fixed to one value"
    name = text.settle(svm, name, reason) if is_a(name, str) else sample(svm, name, reason)
    if not is_plain(name):
        svm.hand_over("a logger with such a name is not modelled")
    return host_call(svm, logging.getLogger, name)


@model(logging.Logger.isEnabledFor)
def _is_enabled_for(svm: SVM, logger: Ref, level: Value) -> Value:
    if not is_a(level, int):
        svm.hand_over("a level that is no int is not modelled")
    return _is_enabled(svm, logger, index(svm, level))
