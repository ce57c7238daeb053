"""Which statements have code to run when a generator that is suspended inside them is closed."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Container
from types import ModuleType
from typing import Any


def runs_on_close(node: ast.stmt, scope: dict[str, Any], variables: Container[str]) -> bool:
    """Whether the statement may. `scope` holds the function's globals, and `variables` its own names."""
    if not isinstance(node, ast.Try):
        return isinstance(node, ast.With | ast.AsyncWith)
    caught = [_named(clause.type, scope, variables) for clause in node.handlers]
    return bool(node.finalbody) or not all(map(_lets_exit_pass, caught))


def _named(node: ast.expr | None, scope: dict[str, Any], variables: Container[str]) -> Any:
    """What the expression of an `except` clause stands for, or `None` if only running it would tell."""
    match node:
        case ast.Tuple(parts):
            return tuple(_named(part, scope, variables) for part in parts)
        case ast.Name(name) if name not in variables:
            return scope.get(name, vars(builtins).get(name))
        case ast.Attribute(owner, name):
            holder = _named(owner, scope, variables)
            return vars(holder).get(name) if issubclass(type(holder), ModuleType | type) else None
    return None


def _lets_exit_pass(caught: Any) -> bool:
    if type(caught) is tuple:
        return all(map(_lets_exit_pass, caught))
    return issubclass(type(caught), type) and not any(caught is cls for cls in GeneratorExit.__mro__)
