"""`logging`. It catches whatever goes wrong in a handler, so a well-formed call changes no outcome."""

from __future__ import annotations

import logging

from svm.languages.python.runtime.registry import methods, model
from svm.languages.python.tables.access import table_of
from svm.languages.python.values.base import force, is_a
from svm.languages.python.values.exceptions import host_call, throw
from svm.machine.svm import SVM
from svm.terms.term import Value

_LEVELS = ("debug", "info", "warning", "error", "exception", "critical")
_KEYWORDS = frozenset({"msg", "exc_info", "extra", "stack_info", "stacklevel"})
_RESERVED = ("message", "asctime", *vars(logging.makeLogRecord({})))


@model([getattr(logging, level) for level in _LEVELS], forced=0)
def _log(svm: SVM, *args: Value, **keywords: Value) -> None:
    """Checks a call. Whether a faulty one raises depends on the level, so CPython is left to tell."""
    if not keywords.keys() <= _KEYWORDS or bool(args) == ("msg" in keywords):
        svm.hand_over("a logging call with these arguments is not modelled")
    extra = force(svm, keywords.get("extra"))
    if extra is not None and (
        not is_a(extra, dict) or any(svm.decide(table_of(svm, extra).holds(svm, key)) for key in _RESERVED)
    ):
        svm.hand_over("a logging call's `extra` may overwrite an attribute of its record")


@model(logging.log, forced=1)
def _log_at(svm: SVM, level: Value, *args: Value, **keywords: Value) -> None:
    if not is_a(force(svm, level), int):
        throw(svm, TypeError, "level must be an integer")
    _log(svm, *args, **keywords)


@model(methods(logging.Logger, *_LEVELS), forced=0)
def _log_to(svm: SVM, logger: Value, *args: Value, **keywords: Value) -> None:
    _log(svm, *args, **keywords)


@model(logging.Logger.log, forced=0)
def _log_to_at(svm: SVM, logger: Value, level: Value, *args: Value, **keywords: Value) -> None:
    _log_at(svm, level, *args, **keywords)


@model(logging.getLogger)
def _logger(svm: SVM, name: Value = None) -> Value:
    return host_call(svm, logging.getLogger, name if type(name) is str else None)


@model(logging.Logger.isEnabledFor)
def _is_enabled(svm: SVM, logger: logging.Logger, level: Value) -> Value:
    return host_call(svm, logger.isEnabledFor, svm.pin(level))
