"""Reads the contracts that PEP 316 puts in docstrings."""

from __future__ import annotations

import ast
import builtins
import copy
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from svm.ir.source import Span
from svm.languages.python.contracts.conditions import OLD, RESULT, Condition, Values, compiled
from svm.languages.python.runtime.routines import mangle

_HEADER = re.compile(r"(:?)(pre|post|inv|raises)(?:\[[\w\s,.]*\])?::?\s*(.*)")
_MENTION = re.compile(r"\b(?:pre|post|inv|raises)[\[:]")


class Clause(NamedTuple):
    keyword: str
    text: str
    is_field: bool
    """Whether it is written as Sphinx writes a field, which ordinary docstrings do with `:raises:`."""


class Place(NamedTuple):
    """Where a docstring was written."""

    file: str
    lines: Sequence[str]
    first_line: int
    scope: dict[str, Any]
    class_name: str | None

    def span_of(self, clause: Clause) -> Span:
        wanted, later = clause.text.partition("\n")[0], enumerate(self.lines[self.first_line - 1 :])
        found = (
            at for at, line in later if line.rstrip().rstrip("\"'").rstrip().endswith(wanted.rstrip("\"'"))
        )
        return Span(self.file, self.first_line + next(found, 0))


class Unreadable(Exception):
    """A clause that is no condition. It may well be prose."""


def clauses_of(docstring: object) -> list[Clause]:
    """Only those at the margin count, since a section such as `Args:` may describe something named `post`."""
    if not isinstance(docstring, str) or not _MENTION.search(docstring):
        return []
    lines, found = inspect.cleandoc(docstring).split("\n"), []
    for at, line in enumerate(lines):
        if header := _HEADER.fullmatch(line.rstrip()):
            block = [header[3], *_indented(lines[at + 1 :])]
            found += [Clause(header[2], text, bool(header[1])) for text in _expressions(block)]
    return found


def _indented(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if line[:1].strip():
            return
        yield line.strip()


def _expressions(block: list[str]) -> Iterator[str]:
    """Each line by itself, unless it goes on in the next."""
    pending = ""
    for line in block:
        if line and not line.startswith("#"):
            pending = f"{pending}\n{line}".lstrip()
            if _parsed(pending) is not None:
                yield pending
                pending = ""
    if pending:
        yield pending


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return None


class _AsPython(ast.NodeTransformer):
    """Spells out the PEP's helper functions, and the private names of a class."""

    def __init__(self, place: Place) -> None:
        self._place = place

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = mangle(node.attr, self._place.class_name)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name(name), _, []) if name in self._place.scope:
                return node
            case ast.Call(ast.Name("implies"), [test, then, *otherwise], []):
                return ast.IfExp(test, then, otherwise[0] if otherwise else ast.Constant(True))
            case ast.Call(ast.Name("forall" | "exists" as name), [items, *test], []):
                tested = ast.Call(ast.Name("map"), [test[0], items], []) if test else items
                return ast.Call(ast.Name("all" if name == "forall" else "any"), [tested], [])
        return node


def condition_of(clause: Clause, place: Place, parameters: Sequence[str]) -> Condition:
    written = _parsed(clause.text)
    if written is None or any(
        isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(written)
    ):
        raise Unreadable("it is not a Python expression")
    text = ast.unparse(written)
    expression = _AsPython(place).visit(written)
    keys = {"_": RESULT, RESULT: RESULT, OLD: OLD} if clause.keyword == "post" else {}
    keys |= {name: name for name in parameters}
    used = _free_names(expression)
    if undefined := used - keys.keys() - place.scope.keys() - vars(builtins).keys():
        raise Unreadable(f"{min(undefined)} is not defined")
    if unknown := old_names(text) - set(parameters):
        raise Unreadable(f"{min(unknown)} is not a parameter")
    variables = [(name, keys[name]) for name in sorted(used & keys.keys())]
    span = place.span_of(clause)
    return Condition(text, span, compiled(expression, variables, place.scope, span))


def _free_names(expression: ast.expr) -> set[str]:
    code = compile(ast.unparse(expression), "<condition>", "eval", dont_inherit=True)
    codes, loaded = [code], set[str]()
    for each in codes:
        codes += filter(inspect.iscode, each.co_consts)
        loaded.update(each.co_names)
    names = [node for node in ast.walk(expression) if isinstance(node, ast.Name)]
    assigned = {node.target.id for node in ast.walk(expression) if isinstance(node, ast.NamedExpr)}
    return {node.id for node in names if node.id in loaded} - assigned


def old_names(text: str) -> set[str]:
    return set(re.findall(rf"\b{OLD}\.(\w+)", text))


def snapshot_of(name: str, span: Span) -> Callable[[Values], object]:
    copying = ast.parse("deepcopy(value)", mode="eval").body
    return compiled(copying, [("value", name)], {"deepcopy": copy.deepcopy}, span)


def classes_of(clause: Clause, place: Place) -> list[type]:
    """The exceptions that a `raises:` clause names."""
    found = []
    for dotted in clause.text.partition("#")[0].split(","):
        first, *rest = dotted.strip().split(".")
        value = place.scope.get(first, getattr(builtins, first, None))
        for name in rest:
            value = inspect.getattr_static(value, name, None)
        if not (isinstance(value, type) and issubclass(value, BaseException)):
            raise Unreadable(f"{dotted.strip()} is not an exception")
        found.append(value)
    return found
