"""The names that a piece of code binds in its own scope, and those that a class works out."""

from __future__ import annotations

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DISPLAYS = (ast.List, ast.Dict, ast.Set)
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod", "setter", "abstractmethod", "cached_property")


def worked_out_members(node: ast.ClassDef) -> set[str]:
    """The members of a class that could be otherwise for another value from outside."""
    found: set[str] = set()
    fixed: set[str] = set()
    containers: set[str] = set()
    for statement in node.body:
        names = set(_names_in_class(node, statement))
        if _is_as_written(statement, fixed - containers):
            fixed |= names
            value = getattr(statement, "value", None)
            if value is not None and any(isinstance(part, _DISPLAYS) for part in ast.walk(value)):
                containers |= names
        else:
            found |= names | (containers & _names_used(statement))
            fixed -= found
    return found


def _is_as_written(member: ast.stmt, fixed: set[str]) -> bool:
    if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
        return all(
            ast.unparse(each).rpartition(".")[2] in _PLAIN_DECORATORS for each in member.decorator_list
        )
    if isinstance(member, ast.Assign | ast.AnnAssign):
        targets = member.targets if isinstance(member, ast.Assign) else [member.target]
        is_plain = all(isinstance(each, ast.Name) for each in targets)
        return is_plain and (member.value is None or _names_used(member.value) <= fixed)
    return False


def _names_used(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _names_in_class(node: ast.ClassDef, statement: ast.stmt) -> Iterator[str]:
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
        case ast.alias(name, other_name):
            return other_name or name.partition(".")[0]
    return None
