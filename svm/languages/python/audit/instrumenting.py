"""Compiles a copy of a function that reports each statement that begins, and each expression's value."""

from __future__ import annotations
import __future__

import ast
import functools
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from svm.ir.source import Span
from svm.languages.python.audit.comparisons import is_left_alone
from svm.languages.python.host.definitions import Definition
from svm.languages.python.runtime.routines import span_of

NOTE = "__symdb_note__"
"""The built-in that the copy calls with a footprint and a value. It must give the value back."""

_RESULTS = (ast.Call, ast.Attribute, ast.Subscript, ast.BinOp)
_TAKING_OPERANDS = (
    ast.Compare,
    ast.BinOp,
    ast.Subscript,
    ast.Call,
    ast.keyword,
    ast.Assign,
    ast.AugAssign,
    ast.Return,
)
_NO_VALUES = (ast.Constant, ast.Starred, ast.Slice, ast.Tuple, ast.Lambda)
"""These are fixed, or are no expressions of their own, or CPython compiles them with their parent."""
_NOT_RUN = ("annotation", "returns", "pattern", "type_params")


class Instrumented(NamedTuple):
    code: CodeType
    expressions: set[Span]


@functools.lru_cache(maxsize=1024)
def instrumented(definition: Definition, original: CodeType) -> Instrumented | None:
    """`None` if the copy could not take the place of the original code."""
    rewriter = _Rewriter(definition.file)
    try:
        function = rewriter.copy(definition.node)
        function.decorator_list, function.type_params = [], []
        module = ast.Module([_within_scopes(function, original)], [])
        flags = original.co_flags & __future__.annotations.compiler_flag
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(module, original.co_filename, "exec", flags, dont_inherit=True, optimize=0)
    except (SyntaxError, RecursionError):
        return None
    for inner in _codes_in(code):
        if (inner.co_qualname, inner.co_freevars) == (original.co_qualname, original.co_freevars):
            return Instrumented(inner.replace(co_flags=original.co_flags), rewriter.expressions)
    return None


def _within_scopes(function: Any, original: CodeType) -> ast.stmt:
    """Puts a function inside empty namesakes of its classes and functions, which give it its free names."""
    statement = ast.copy_location(ast.Expr(function), function) if type(function) is ast.Lambda else function
    free = ", ".join(name for name in original.co_freevars if name != "__class__")
    scopes = original.co_qualname.split(".")[:-1]
    while scopes:
        name = scopes.pop()
        is_function = name == "<locals>"
        outer: Any = ast.parse(f"def _({free}): pass" if is_function else "class _: pass").body[0]
        outer.name, outer.body = scopes.pop() if is_function else name, [statement]
        statement = outer
    return statement


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield constant
            yield from _codes_in(constant)


class _Rewriter:
    """It leaves the tree that it is given as it is, since the VM shares that."""

    def __init__(self, file: str) -> None:
        self._file = file
        self.expressions: set[Span] = set()

    def copy(self, node: Any) -> Any:
        if is_left_alone(node):
            return _shallow_copy(node)
        copied = _shallow_copy(node)
        for field, value in ast.iter_fields(node):
            if field in _NOT_RUN:
                continue
            if isinstance(value, list):
                setattr(copied, field, [part for each in value for part in self._parts(each, node, field)])
            else:
                setattr(copied, field, self._parts(value, node, field)[0])
        return copied

    def _parts(self, node: Any, parent: ast.AST, field: str) -> list[Any]:
        if not isinstance(node, ast.AST):
            return [node]
        if isinstance(node, ast.stmt) and _does_something(node):
            note = self._note(Span(self._file, node.lineno), ast.copy_location(ast.Constant(None), node))
            return [ast.copy_location(ast.Expr(note), node), self.copy(node)]
        if isinstance(node, ast.expr) and field != "func" and _is_worth_noting(node, parent):
            self.expressions.add(span := span_of(self._file, node))
            return [self._note(span, self.copy(node))]
        return [self.copy(node)]

    def _note(self, span: Span, value: ast.expr) -> ast.expr:
        footprint: Any = tuple(span)
        name, key = (
            ast.copy_location(each, value) for each in (ast.Name(NOTE, ast.Load()), ast.Constant(footprint))
        )
        return ast.copy_location(ast.Call(name, [key, value], []), value)


def _shallow_copy(node: Any) -> Any:
    return type(node)(**vars(node))


def _does_something(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_docstring and not isinstance(node, ast.Global | ast.Nonlocal)


def _is_worth_noting(node: ast.expr, parent: ast.AST) -> bool:
    """A condition such as `a and b` is left whole, since taking its value would test `a` once more."""
    if isinstance(node, _NO_VALUES) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    if isinstance(node, ast.ListComp) and isinstance(parent, ast.Call):
        return False  # For a call such as `sum`, the VM may take a set's members in an order of its own.
    is_one_comparison = isinstance(node, ast.Compare) and len(node.ops) == 1
    return is_one_comparison or isinstance(node, _RESULTS) or isinstance(parent, _TAKING_OPERANDS)
