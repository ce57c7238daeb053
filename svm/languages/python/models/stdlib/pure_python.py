"""The pure-Python twins that the standard library keeps of its C modules."""

from __future__ import annotations

import builtins
import importlib
import linecache
from types import FunctionType
from typing import Any

from svm.languages.python.host.files import read_source
from svm.languages.python.runtime.registry import interpreted_model


def twin_of(name: str) -> dict[str, Any]:
    """The globals of a module as it is where `_name` cannot be imported. Its frames are hidden."""
    source, file = read_source(importlib.import_module(name).__file__ or ""), f"<{name} in Python>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)

    def without_accelerator(wanted: str, *args: Any) -> Any:
        if wanted == f"_{name}":
            raise ImportError(wanted)
        return builtins.__import__(wanted, *args)

    scope: dict[str, Any] = {
        "__name__": name,
        "__builtins__": {**vars(builtins), "__import__": without_accelerator},
    }
    exec(compile(source, file, "exec"), scope)
    scope["__builtins__"] = vars(builtins)
    return scope


def model_by_twin(name: str, *skipped: str) -> dict[str, Any]:
    """Has the VM run the twin of each C function of a module."""
    twin = twin_of(name)
    for attribute, host in vars(importlib.import_module(name)).items():
        is_native = callable(host) and type(host) is not FunctionType and not isinstance(host, type)
        if is_native and type(twin.get(attribute)) is FunctionType and attribute not in skipped:
            interpreted_model(host)(twin[attribute])
    return twin
