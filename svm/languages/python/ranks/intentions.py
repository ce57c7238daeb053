"""What the code's own text says of a failure: that it is meant, or that callers are to prevent it."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from svm.errors import InputError
from svm.languages.python.target.callee import Callee
from svm.machine.program import ConcreteRun

_DENIAL = re.compile(
    r"(?i)\b(never|not|no|without|instead of|rather than|avoids?|prevents?)\s+(\w+\s+){0,2}`*$"
)
_EXPECTED_OF = {
    **dict.fromkeys(("__getitem__", "__setitem__", "__delitem__"), ("IndexError", "KeyError")),
    **dict.fromkeys(("__getattr__", "__delattr__"), ("AttributeError",)),
    "__next__": ("StopIteration",),
}
"""Python's protocols have these methods raise these exceptions."""


class _Statement(NamedTuple):
    node: ast.stmt
    parameters: frozenset[str]
    assigned: frozenset[str]
    """The names that the function around it binds."""

    def names(self, part: ast.AST) -> set[str]:
        return {each.id for each in ast.walk(part) if isinstance(each, ast.Name)}


def meant(callee: Callee, failure: ConcreteRun) -> Iterator[str]:
    """Why a maintainer would not call this failure a bug, whoever calls the function."""
    kind, name = failure.kind or "", callee.function.__name__
    if kind and _is_documented(callee, kind):
        yield f"its docstring names {kind}, so callers are told to expect it"
    if callee.owner is not None and kind in _EXPECTED_OF.get(name, ()):
        yield f"callers of {name} expect {kind}"
    statement = _statement_at(callee, failure)
    if statement is not None and isinstance(statement.node, ast.Assert) and kind == "AssertionError":
        test = statement.node.test
        is_of_globals = statement.names(test).isdisjoint(statement.parameters | statement.assigned)
        parts = {type(each) for each in ast.walk(test)}
        if is_of_globals and ast.Attribute in parts and ast.Call not in parts:
            yield "the assertion is about the project's settings, and no input bears on it"


def callers_duty(callee: Callee, failure: ConcreteRun) -> str | None:
    """Why it takes a caller that does cause this failure to make it matter, if the function is a helper."""
    statement = _statement_at(callee, failure)
    if failure.is_from_a_library:
        return "a library rejects a value that symdb made up"
    if statement is None:
        return None
    if isinstance(statement.node, ast.Assert) and failure.kind == "AssertionError":
        is_of_inputs = statement.names(statement.node.test).isdisjoint(statement.assigned)
        return "the assertion states what callers must give" if is_of_inputs else None
    for part in ast.walk(statement.node) if failure.kind == "KeyError" else ():
        match part:
            case ast.Subscript(ast.Name(table), ast.Name(key)) if (
                table.isupper() and key in statement.parameters
            ):
                return f"{key} is meant to be one of the keys of {table}"
            case ast.Subscript(ast.Name(table), ast.Constant(str(key))) if (
                table in statement.parameters and failure.message == repr(key)
            ):
                return f"{table} is meant to have the key {key!r}"
    return None


def _is_documented(callee: Callee, kind: str) -> bool:
    """A sentence such as "never raises KeyError" does not count."""
    is_constructor = callee.owner is not None and callee.function.__name__ == "__init__"
    docstrings = [callee.function.__doc__, *([vars(callee.owner).get("__doc__")] if is_constructor else [])]
    sentences = [
        part for each in docstrings if type(each) is str for part in re.split(r"[.;]\s|\n\s*\n", each)
    ]
    mentions = (re.search(rf"(.*)\b{re.escape(kind)}\b", each, re.DOTALL) for each in sentences)
    return any(found and not _DENIAL.search(found[1]) for found in mentions)


def _statement_at(callee: Callee, failure: ConcreteRun) -> _Statement | None:
    try:
        return _find_statement(callee.types.loaded.world.text_of(failure.file), failure.line)
    except (InputError, SyntaxError, ValueError, RecursionError):
        return None


@functools.lru_cache(maxsize=256)
def _find_statement(text: str, line: int) -> _Statement | None:
    """The innermost statement at a line, if that is in a function."""
    around = [
        node
        for node in ast.walk(_parsed(text))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    functions = [node for node in around if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    if not functions:
        return None
    parts = list(ast.walk(functions[0]))
    parameters = frozenset(each.arg for each in parts if isinstance(each, ast.arg))
    assigned = frozenset(
        each.id for each in parts if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    )
    return _Statement(around[-1], parameters, assigned)


@functools.lru_cache(maxsize=8)
def _parsed(text: str) -> ast.Module:
    return ast.parse(text)
