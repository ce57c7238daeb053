"""The names that a piece of code binds in its own scope."""

from __future__ import annotations

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def names_in_class(node: ast.ClassDef, statement: ast.stmt) -> Iterator[str]:
    """The members that a statement in a class's body defines, as the class spells them."""
    pending: list[ast.AST] = [statement]
    while pending:
        part = pending.pop()
        is_assigned = isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load)
        if name := getattr(part, "id", None) if is_assigned else defined_name(part):
            is_private = name.startswith("__") and not name.endswith("__")
            yield f"_{node.name.lstrip('_')}{name}" if is_private else name
        if not isinstance(part, (*FUNCTIONS, ast.ClassDef, ast.comprehension)):
            pending += ast.iter_child_nodes(part)


def defined_name(node: ast.AST) -> str | None:
    """The name that a definition, a handler or a pattern binds."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.MatchAs(name=bound) | ast.MatchStar(bound) | ast.MatchMapping(rest=bound):
            return bound
        case ast.ExceptHandler(name=bound):
            return bound
    return None
