"""Finds the syntax tree of a host function."""

from __future__ import annotations

import ast
import functools
import os
import warnings
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from svm.errors import InputError

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
OWN_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
"""The folder of the whole Python language package. The VM hides the frames of its functions."""


class Definition(NamedTuple):
    node: FunctionNode
    file: str
    class_name: str | None
    """The innermost enclosing class, which mangles private names."""


UNWRITTEN: WeakKeyDictionary[FunctionType, Definition] = WeakKeyDictionary()
"""The functions that symdb has made from parts of a file's text, such as a condition in a docstring."""


def file_of(function: FunctionType) -> str:
    file = function.__code__.co_filename
    if file.startswith("<frozen "):
        return function.__globals__.get("__file__") or file
    return file


@functools.lru_cache(maxsize=256)
def syntax_tree(file: str, text: str) -> ast.Module:
    """It is shared, so never change it."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text, file)


@functools.lru_cache(maxsize=256)
def definitions_in(file: str, text: str) -> dict[tuple[int, str], list[Definition]]:
    """A file's functions, by the first line and the name of their code."""
    found: dict[tuple[int, str], list[Definition]] = {}
    pending: list[tuple[ast.AST, str | None]] = [(syntax_tree(file, text), None)]
    wants_lambdas = "lambda" in text
    while pending:
        node, class_name = pending.pop()
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(Definition(node, file, class_name))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            line = min(part.lineno for part in (node, *node.decorator_list))
            found.setdefault((line, node.name), []).append(Definition(node, file, class_name))
        inner = node.name if isinstance(node, ast.ClassDef) else class_name
        children = ast.iter_child_nodes(node)
        pending += [(child, inner) for child in children if wants_lambdas or not isinstance(child, ast.expr)]
    return found


def find_definition(function: FunctionType, text_of: Callable[[str], str]) -> Definition | None:
    """A function's syntax tree, if it has one. `text_of(file)` gives the text that it was imported from."""
    if function in UNWRITTEN:
        return UNWRITTEN[function]
    code, file = function.__code__, file_of(function)
    try:
        found = definitions_in(file, text_of(file)).get((code.co_firstlineno, code.co_name), [])
    except (OSError, SyntaxError, InputError, RecursionError):
        return None
    found = [definition for definition in found if _same_parameters(definition.node, code)]
    if len(found) > 1:
        found = [definition for definition in found if _covers(definition.node, code)]
    return max(found, key=lambda definition: definition.node.col_offset, default=None)


def parameter_names(arguments: ast.arguments) -> list[str]:
    """The names of the parameters, in the order of a code object's variables."""
    named = (
        *arguments.posonlyargs,
        *arguments.args,
        *arguments.kwonlyargs,
        arguments.vararg,
        arguments.kwarg,
    )
    return [parameter.arg for parameter in named if parameter is not None]


def _same_parameters(node: FunctionNode, code: CodeType) -> bool:
    names = parameter_names(node.args)
    return len(names) <= len(code.co_varnames) and all(map(str.endswith, code.co_varnames, names))


def _covers(node: FunctionNode, code: CodeType) -> bool:
    """Whether the code's instructions lie in this lambda's body; several can share a line."""
    body = node.body if isinstance(node, ast.Lambda) else node
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    for line, end_line, column, end_column in code.co_positions():
        if (
            line
            and end_line
            and end_column
            and not start <= (line, column or 0) <= (end_line, end_column) <= end
        ):
            return False
    return True
