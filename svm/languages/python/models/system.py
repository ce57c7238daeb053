"""Paths, imports by name and JSON: calls that the host can answer for the VM."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Callable
from typing import Any

from svm.languages.python import text
from svm.languages.python.foreign import call_on_host
from svm.languages.python.lowering.runtime import import_module
from svm.languages.python.protocols import has_special, special
from svm.languages.python.registry import model, prelude
from svm.machine.svm import SVM
from svm.terms.term import Value


@prelude(os.fspath)
def _path_text(path: Any) -> Any:
    result = special(path, "__fspath__") if has_special(path, "__fspath__") else path
    if not isinstance(result, (str, bytes)):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(result).__name__}")
    return result


@model(importlib.import_module)
def _import_by_name(svm: SVM, name: Value, package: Value = None) -> Value:
    if type(name) is not str or isinstance(package, text.Text):
        svm.hand_over("importing a module whose name is unknown is not modelled")
    return import_module(svm, name, package)


def _on_host(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda svm, *args, **kwargs: call_on_host(svm, function, args, kwargs)


for _function in (json.dumps, json.loads):
    model(_function)(_on_host(_function))
