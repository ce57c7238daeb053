"""Imports by name."""

from __future__ import annotations

import importlib

from svm.languages.python.lowering.imports import import_module
from svm.languages.python.runtime.registry import model
from svm.languages.python.strings import text
from svm.machine.svm import SVM
from svm.terms.term import Value


@model(importlib.import_module)
def _import_by_name(svm: SVM, name: Value, package: Value = None) -> Value:
    if type(name) is not str or isinstance(package, text.Text):
        svm.hand_over("importing a module whose name is unknown is not modelled")
    if name.startswith(".") and not (type(package) is str and package):
        svm.hand_over("a relative import with no package's name is not modelled")
    return import_module(svm, name, package)


@model(__import__)
def _import_top_level(svm: SVM, name: Value, /) -> Value:
    if type(name) is not str or not name.isidentifier():
        svm.hand_over("this use of __import__ is not modelled")
    return import_module(svm, name, None)
