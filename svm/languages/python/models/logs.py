"""`logging`. It catches whatever goes wrong in a handler, so a call to it changes no outcome."""

from __future__ import annotations

import logging

from svm.languages.python.exceptions import host_call
from svm.languages.python.registry import methods, model
from svm.machine.svm import SVM
from svm.terms.term import Value

_LEVELS = ("debug", "info", "warning", "error", "exception", "critical", "log")


@model(methods(logging.Logger, *_LEVELS), [getattr(logging, level) for level in _LEVELS], forced=0)
def _log(svm: SVM, *args: Value, **keywords: Value) -> None:
    return None


@model(logging.getLogger)
def _logger(svm: SVM, name: Value = None) -> Value:
    return host_call(svm, logging.getLogger, name if type(name) is str else None)


@model(logging.Logger.isEnabledFor)
def _is_enabled(svm: SVM, logger: logging.Logger, level: Value) -> Value:
    return host_call(svm, logger.isEnabledFor, svm.pin(level))
