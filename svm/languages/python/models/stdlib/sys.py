"""`sys.intern`, which `pathlib` applies to each part of a path."""

from __future__ import annotations

import sys

from svm.languages.python.runtime.calls import call_on_host
from svm.languages.python.runtime.registry import ValueOrCall, model
from svm.languages.python.strings.text import Text
from svm.machine.svm import SVM
from svm.terms.term import Value


@model(sys.intern)
def _intern(svm: SVM, string: Value, /) -> ValueOrCall:
    """Only `is` could tell the result from the argument, and that marks the path."""
    if isinstance(string, Text) and string.type is str:
        return string
    return call_on_host(svm, sys.intern, (string,), {})
