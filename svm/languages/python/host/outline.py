"""What the statements of a module and of its classes define, read from the text alone."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
Kind: TypeAlias = Literal["function", "class", "value", "import", "mutation", "call"]

BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_SCRIPT_TESTS = ("__name__ == '__main__'", "'__main__' == __name__")


class Piece(NamedTuple):
    """One thing that a statement does to one name, as its module is imported.

    A `mutation` changes the value in place, and a `call` runs it for its effects. Their names are dotted as
    they are written. The other kinds bind a qualified name.
    """

    kind: Kind
    name: str
    node: ast.AST
    guards: tuple[tuple[ast.AST, str], ...]
    """The statements around it, such as an `if`, each with the name of the block that it is in."""


def parse(text: str) -> ast.Module | None:
    """The syntax tree, or `None` if the text is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def dotted(node: ast.AST) -> tuple[str, ...]:
    """The names of `a.b.c`, or none if the expression is of another kind."""
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return (node.id, *reversed(names)) if isinstance(node, ast.Name) else ()


def header(node: ast.AST) -> list[ast.AST]:
    """The parts of a statement, without the statements inside it."""
    fields = (value for name, value in ast.iter_fields(node) if name not in BLOCKS)
    parts = (part for value in fields for part in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, ast.AST)]


def own_nodes(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The nodes at and below these, without what binds names in a scope of its own."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, Function | ast.ClassDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def mutated_by(node: ast.AST) -> str | None:
    """The dotted name that `a.b[k] = v`, `a.b = v` or the statement `a.b.add(v)` changes in place."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        node = node.value.func
        if not isinstance(node, ast.Attribute):
            return None
    elif not isinstance(node, ast.Attribute | ast.Subscript) or isinstance(node.ctx, ast.Load):
        return None
    while not dotted(node) and isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join(dotted(node)) or None


def pieces(
    body: Sequence[ast.AST], prefix: str = "", guards: tuple[tuple[ast.AST, str], ...] = ()
) -> Iterator[Piece]:
    for node in body:
        if isinstance(node, Function):
            yield Piece("function", prefix + node.name, node, guards)
        elif isinstance(node, ast.ClassDef):
            yield Piece("class", prefix + node.name, node, guards)
            yield from pieces(node.body, f"{prefix}{node.name}.", guards)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (Piece("import", prefix + name, one, guards) for name, one in _single_imports(node))
        else:
            yield from (Piece(kind, name, node, guards) for kind, name in _effects(node, prefix))
            is_script = isinstance(node, ast.If) and ast.unparse(node.test) in _SCRIPT_TESTS
            for block in BLOCKS[is_script:]:
                yield from pieces(getattr(node, block, []), prefix, (*guards, (node, block)))


def _single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, ast.AST]]:
    """A statement for each name, so that importing one more name changes none of the others."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield alias.asname or alias.name.partition(".")[0], ast.Import([alias])
        else:
            yield alias.asname or alias.name, ast.ImportFrom(node.module, [alias], node.level)


def _effects(statement: ast.AST, prefix: str) -> Iterator[tuple[Kind, str]]:
    for node in (statement, *own_nodes(header(statement))):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield "value", prefix + node.id
        elif name := mutated_by(node):
            yield "mutation", name
            if prefix:
                yield "value", prefix + name.partition(".")[0]
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        if callee := dotted(call.func):
            yield "call", ".".join(callee)
        # In `setattr(Class, ...)` and `fill(TABLE)`, it is the first argument that changes.
        if len(callee) == 1 and call.args and (first := dotted(call.args[0])):
            yield "mutation", ".".join(first)
