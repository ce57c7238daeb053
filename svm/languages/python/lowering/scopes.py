"""Which names a function binds, and which of them its inner functions capture."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import UnionType
from typing import Any

from svm.languages.python.host.definitions import FunctionNode, parameter_names
from svm.languages.python.runtime.routines import mangle

SOURCE = ".0"
"""The parameter through which a generator expression gets its first iterable."""


class Scope:
    """The mangled names that one function binds, uses and deletes, and that its inner functions capture."""

    def __init__(self, node: FunctionNode, class_name: str | None) -> None:
        self.class_name = class_name
        self.bound = {mangle(name, class_name) for name in parameter_names(node.args)}
        self.used: set[str] = set()
        self.captured: set[str] = set()
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.deleted: set[str] = set()
        self.assigned_inline: set[str] = set()
        """Targets of `:=`, which can change in the middle of an expression."""
        self.yields = False
        self._scan([node.body] if isinstance(node, ast.Lambda) else node.body)
        self.bound -= self.globals | self.nonlocals

    @property
    def free(self) -> set[str]:
        """Names that it may take from an enclosing function."""
        return (self.used | self.captured | self.nonlocals) - self.bound - self.globals

    def _scan(self, roots: list[Any]) -> None:
        pending = list(roots)
        while pending:
            pending += self._visit(pending.pop())

    def _note(self, names: set[str], *found: str | None) -> None:
        names.update(mangle(name, self.class_name) for name in found if name)

    def _visit(self, node: ast.AST) -> list[Any]:
        """Notes one node, and gives its parts that belong to this scope."""
        # This is a flat table of the kinds of node that bear on names; splitting it would only hide them.
        match node:
            case ast.Name(name, ast.Load()):
                self._note(self.used, name, "__class__" if name == "super" else None)
            case ast.Name(name, context):
                self._note(self.bound, name)
                self._note(self.deleted, name if isinstance(context, ast.Del) else None)
            case ast.Global(names) | ast.Nonlocal(names):
                self._note(self.globals if isinstance(node, ast.Global) else self.nonlocals, *names)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._note(self.bound, getattr(node, "name", None))
                self.captured |= Scope(node, self.class_name).free
                defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
                annotations = [annotation for _, annotation in annotations_of(node)]
                return [*getattr(node, "decorator_list", ()), *defaults, *annotations]
            case ast.ClassDef(name):
                self._note(self.bound, name)
                body = scope_of_class(node)
                self.captured |= body.used | body.captured | body.nonlocals
                return [*node.decorator_list, *node.bases, *node.keywords]
            case ast.GeneratorExp():
                inner = Scope(generator_function(node), self.class_name)
                self.captured |= inner.free
                self.bound |= inner.nonlocals
                return [node.generators[0].iter]
            case ast.comprehension(target, source, conditions):
                names = [part.id for part in ast.walk(target) if isinstance(part, ast.Name)]
                self._note(self.used, *names)
                return [source, *conditions]
            case ast.NamedExpr(ast.Name(name)):
                self._note(self.assigned_inline, name)
            case ast.ExceptHandler(name=caught):
                self._note(self.bound, caught)
                self._note(self.deleted, caught)
            case ast.MatchAs(name=capture) | ast.MatchStar(name=capture) | ast.MatchMapping(rest=capture):
                self._note(self.bound, capture)
            case ast.alias(name, alias):
                self._note(self.bound, alias or name.partition(".")[0])
            case ast.AnnAssign(ast.Name(), annotation, None, 0):
                return [annotation]  # A name in brackets is not bound by its annotation.
            case ast.Yield() | ast.YieldFrom():
                self.yields = True
        return list(ast.iter_child_nodes(node))


def scope_of_class(node: ast.ClassDef) -> Scope:
    """The body of a class binds its names as that of a function does."""
    function: Any = ast.parse("def _(): pass").body[0]
    function.body = node.body
    return Scope(function, node.name)


def annotations_of(node: FunctionNode) -> list[tuple[str, ast.expr]]:
    """The annotated parameters, and then the result, with their annotations."""
    given = node.args
    parameters = (*given.args, *given.posonlyargs, given.vararg, *given.kwonlyargs, given.kwarg)
    found = [(part.arg, part.annotation) for part in parameters if part and part.annotation]
    result = getattr(node, "returns", None)
    return found if result is None else [*found, ("return", result)]


def generator_function(node: ast.GeneratorExp) -> ast.FunctionDef | ast.AsyncFunctionDef:
    """A generator expression as the function that it stands for."""

    def placed(part: Any, at: ast.AST = node) -> Any:
        return ast.copy_location(part, at)

    body: ast.stmt = placed(ast.Expr(placed(ast.Yield(node.elt), node.elt)), node.elt)
    for clause in reversed(node.generators):
        for condition in reversed(clause.ifs):
            body = placed(ast.If(condition, [body], []), condition)
        source = placed(ast.Name(SOURCE, ast.Load())) if clause is node.generators[0] else clause.iter
        body = placed((ast.AsyncFor if clause.is_async else ast.For)(clause.target, source, [body], []))
    outer = [part.target.id for part in _parts_of(node, ast.Lambda) if isinstance(part, ast.NamedExpr)]
    is_async = any(map(_awaits, _parts_of(body, ast.Lambda | ast.GeneratorExp)))
    function = ast.parse("async def _(_): pass" if is_async else "def _(_): pass").body[0]
    assert isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
    function.name, function.args.args[0].arg = "<genexpr>", SOURCE
    function.body = [placed(ast.Nonlocal(outer)), body] if outer else [body]
    return ast.copy_location(function, node)


def _parts_of(node: ast.AST, closed: type | UnionType) -> Iterator[ast.AST]:
    """Of a `closed` scope, it gives only the parts that are worked out where the scope is made."""
    yield node
    parts: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, closed):
        parts = [node.generators[0].iter] if isinstance(node, ast.GeneratorExp) else parts[:1]
    for part in parts:
        yield from _parts_of(part, closed)


def _awaits(node: ast.AST) -> bool:
    return isinstance(node, ast.Await | ast.AsyncFor) or bool(getattr(node, "is_async", False))
