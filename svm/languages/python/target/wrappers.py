"""Whether a decorator of the project's takes calls that the written function's parameters do not give."""

from __future__ import annotations

import ast
from types import FunctionType
from typing import Any

from svm.languages.python.host.definitions import FunctionNode, find_definition
from svm.languages.python.host.importer import Loaded
from svm.languages.python.values.base import host_cell_value

_MOST_WRAPPERS = 50
_ANY_TYPE = ("Any", "typing.Any", "t.Any", "object")


def untried_calls(loaded: Loaded, stored: Any, function: FunctionType) -> str | None:
    """The harness passes each argument, with the type and the default that the written function has."""
    written = _node_of(loaded, function)
    wrappers = [_node_of(loaded, each) for each in _wrappers_of(stored, function)]
    if written is None or not wrappers:
        return None
    if any(each is not None and _declares_otherwise(each, written) for each in wrappers):
        return "its decorator declares other types or defaults, which were not tried"
    has_defaults = function.__defaults__ or function.__kwdefaults__
    if has_defaults and any(each is not None and _looks_into_arguments(each) for each in wrappers):
        return "its decorator looks at its arguments, and none of those with a default was left out"
    return None


def _node_of(loaded: Loaded, function: FunctionType) -> FunctionNode | None:
    is_own = function.__globals__.get("__name__") in loaded.world.modules
    definition = find_definition(function, loaded.world.text_of) if is_own else None
    return None if definition is None else definition.node


def _wrappers_of(stored: Any, function: FunctionType) -> list[FunctionType]:
    """The functions through which a call may get to the written one, outermost first."""
    found = [stored]
    for held in found:
        if held is not function and len(found) < _MOST_WRAPPERS:
            cells = held.__closure__ if isinstance(held, FunctionType) else None
            parts = [host_cell_value(None, cell) for cell in cells or ()]
            parts += [getattr(held, "__dict__", {}).get("__wrapped__"), vars(type(held)).get("__call__")]
            found += [
                part
                for part in parts
                if callable(part) and not isinstance(part, type) and all(part is not each for each in found)
            ]
    return [each for each in found if isinstance(each, FunctionType) and each is not function]


def _declared(function: FunctionNode) -> dict[str | int, tuple[str | None, str | None]]:
    """The annotation and the default of each parameter but `self`, by its name and by any position."""
    given = function.args
    named = [each for each in (*given.posonlyargs, *given.args) if each.arg != "self"]
    defaults = [None] * (len(named) - len(given.defaults)) + [*given.defaults]
    found: dict[str | int, tuple[str | None, str | None]] = {}
    for position, (each, default) in enumerate(zip(named, defaults, strict=False)):
        found[position] = found[each.arg] = _text(each.annotation), _text(default)
    for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        found[each.arg] = _text(each.annotation), _text(default)
    return found


def _declares_otherwise(wrapper: FunctionNode, written: FunctionNode) -> bool:
    theirs, ours = _declared(wrapper), _declared(written)
    for key in theirs.keys() & ours.keys():
        (annotation, default), (our_annotation, our_default) = theirs[key], ours[key]
        if annotation not in (None, *_ANY_TYPE, our_annotation) or default not in (None, our_default):
            return True
    return False


def _text(node: ast.expr | None) -> str | None:
    return None if node is None else ast.unparse(node)


def _looks_into_arguments(wrapper: FunctionNode) -> bool:
    """Whether it does more with `*args` or `**kwargs` than pass them on or show them."""
    starred = {each.arg for each in (wrapper.args.vararg, wrapper.args.kwarg) if each is not None}
    harmless = {
        id(node.value)
        for node in ast.walk(wrapper)
        if isinstance(node, ast.Starred | ast.FormattedValue)
        or (isinstance(node, ast.keyword) and node.arg is None)
    }
    return any(
        isinstance(node, ast.Name) and node.id in starred and id(node) not in harmless
        for node in ast.walk(wrapper)
    )
