"""Adds to a module's code the statements by which its functions report their calls.

Tracing would make every call slow for the whole run, and would displace a coverage tool or a debugger.
These statements cost one look into a set once a function has been seen enough.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from types import CodeType
from typing import Any

SEEN_ENOUGH, ON_CALL, ON_RETURN = "__symdb_seen_enough__", "__symdb_on_call__", "__symdb_on_return__"
"""The names that the added statements expect among the built-ins."""
_READS_BYTECODE = re.compile(r"jit\b|vectorize|script|kernel|cfunc|compile")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def marked_code(source: bytes, file: str, label: str, only: Container[str] | None = None) -> CodeType:
    """Each function reports under `label::` and its qualified name. `only` picks some by that name."""
    tree = ast.parse(source, file)
    for name, function in _functions(tree, ""):
        is_compiled = any(_READS_BYTECODE.search(ast.unparse(each)) for each in function.decorator_list)
        if (only is None or name in only) and not is_compiled and function.name != "__del__":
            _mark(function, f"{label}::{name}")
    code: CodeType = compile(tree, file, "exec", dont_inherit=True)
    return code


def _blocks(node: ast.AST) -> Iterator[list[Any]]:
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        if block := getattr(node, name, None):
            yield block


def _functions(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """Those that can be targets, and so none that is nested in another."""
    for child in (child for block in _blocks(node) for child in block):
        if isinstance(child, _DEFINITIONS):
            yield prefix + child.name, child
        else:
            yield from _functions(
                child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix
            )


def _made(kind: Any, *fields: Any) -> Any:
    """A node on no line, so that no tracer or traceback shows it."""
    return kind(*fields, lineno=-1, col_offset=-1, end_lineno=-1, end_col_offset=-1)


def _name(name: str) -> Any:
    return _made(ast.Name, name, ast.Load())


def _is_wanted(key: str) -> Any:
    return _made(ast.Compare, _made(ast.Constant, key), [ast.NotIn()], [_name(SEEN_ENOUGH)])


def _report(hook: str, key: str, *args: ast.expr) -> Any:
    return _made(ast.Call, _name(hook), [_made(ast.Constant, key), *args], [])


def _report_if_wanted(hook: str, key: str, *args: ast.expr) -> Any:
    return _made(ast.If, _is_wanted(key), [_made(ast.Expr, _report(hook, key, *args))], [])


def _mark(function: ast.FunctionDef | ast.AsyncFunctionDef, key: str) -> None:
    _mark_returns(function, key)
    given = function.args
    names = [
        each.arg
        for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        if each
    ]
    start = 0 if ast.get_docstring(function, clean=False) is None else 1
    call = _report_if_wanted(ON_CALL, key, _made(ast.Constant, " ".join(names)), *map(_name, names))
    function.body.insert(start, call)
    function.body.append(_report_if_wanted(ON_RETURN, key))


def _mark_returns(node: ast.AST, key: str) -> None:
    for block in _blocks(node):
        for position, child in reversed(list(enumerate(block))):
            if isinstance(child, ast.Return) and child.value is None:
                block.insert(position, _report_if_wanted(ON_RETURN, key))
            elif isinstance(child, ast.Return):
                assert child.value is not None
                reported = _report(ON_RETURN, key, child.value)
                child.value = _made(ast.IfExp, _is_wanted(key), reported, child.value)
            elif not isinstance(child, (*_DEFINITIONS, ast.ClassDef)):
                _mark_returns(child, key)
