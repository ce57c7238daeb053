"""Looking through decorators for the function that was written, and for how it is called."""

from __future__ import annotations

import inspect
from types import FunctionType
from typing import Any

from svm.languages.python.host.signatures import signature_of
from svm.languages.python.values.base import host_cell_value

_MAX_VISITED = 50
_STARRED = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def written_function(stored: Any, name: str) -> Any:
    """The function of this name inside its decorators.

    A wrapper that does not use `functools.wraps` still holds the function, in a cell or an attribute.
    """
    found = [stored]
    for held in found:
        unwrapped = inspect.unwrap(held)
        if isinstance(unwrapped, FunctionType) and unwrapped.__code__.co_name == name:
            return unwrapped
        if isinstance(unwrapped, FunctionType):
            parts = [host_cell_value(None, cell) for cell in unwrapped.__closure__ or ()]
        else:
            parts = list(getattr(unwrapped, "__dict__", {}).values())
        if len(found) < _MAX_VISITED:
            found += [part for part in parts if callable(part) and not isinstance(part, type)]
    return inspect.unwrap(stored)


def parameters_of(stored: Any, function: FunctionType) -> list[inspect.Parameter]:
    """The parameters of the written function, unless its wrapper spells out fewer or more."""
    written = signature_of(function).parameters
    if stored is function or not isinstance(stored, FunctionType):
        return list(written.values())
    outer = signature_of(stored, follow_wrapped=False).parameters.values()
    if len(outer) == len(written) or any(parameter.kind in _STARRED for parameter in outer):
        return list(written.values())
    return [
        parameter.replace(annotation=written[parameter.name].annotation)
        if parameter.name in written
        else parameter
        for parameter in outer
    ]
