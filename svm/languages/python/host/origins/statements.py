"""Splits an imported module into the statements through which a value from outside can pass."""

from __future__ import annotations

import ast
import warnings
from abc import ABCMeta
from collections.abc import Callable, Iterator
from types import CodeType

from attrs import Factory, define

from svm.errors import InputError
from svm.languages.python.host.definitions import definitions_in
from svm.languages.python.host.origins.mentions import (
    Mentions,
    Modules,
    mentions_of,
    mentions_of_function,
    names_in_class,
)
from svm.languages.python.host.origins.sources import (
    Content,
    Defaults,
    GlobalName,
    Place,
    Scope,
    Source,
    global_name,
)
from svm.languages.python.host.origins.watching import ImportRun

_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod", "setter", "abstractmethod", "cached_property")


@define(eq=False)
class Statement:
    """If it reads from outside, or reads what is from there, so is all that it may change."""

    parts: list[Mentions]
    """Of its own text, and of the project's functions that ran under it."""
    source: Source | None
    """What it was seen to read from outside."""
    defaults: Defaults | None = None
    """The defaults that it works out, if it is only that part of a definition."""
    plain_classes: dict[int, set[str]] = Factory(dict)
    """By the id of a class that it makes with no decorator or metaclass: the members that it works out."""

    def reads(self) -> set[Place]:
        """It counts as reading the objects that it names, since it may have built them from its others."""
        places: set[Place] = set()
        for part in self.parts:
            places |= part.reads
            places.update(Content(id(value)) for value in part.assigns.values())
            places.update(global_name(scope, None) for scope in part.whole_scopes)
        return places


class Splitter:
    def __init__(self, text_of: Callable[[str], str], modules: Modules) -> None:
        self._text_of, self._modules = text_of, modules
        self._of_code: dict[tuple[str, CodeType], list[Mentions]] = {}
        self.assigned: set[GlobalName] = set()
        """All that the top-level statements assign, which tells a deleted global from a built-in."""

    def statements(self, run: ImportRun) -> Iterator[Statement]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse(self._text_of(run.file)).body
        except (InputError, SyntaxError, ValueError, RecursionError):
            return
        calls_by_line: dict[int, list[Mentions]] = {}
        for (_, code), (line, scope) in run.calls.items():
            calls_by_line.setdefault(line, []).extend(self.mentions_of_code(code, scope))
        for node in body:
            ran = [each for line in _lines_of(node) for each in calls_by_line.get(line, ())]
            yield from self._split(node, run, ran)

    def mentions_of_code(self, code: CodeType, scope: Scope) -> list[Mentions]:
        """Several lambdas may start on one line, and the code of a class or a comprehension has none."""
        file = code.co_filename
        if (file, code) not in self._of_code:
            try:
                found = definitions_in(file, self._text_of(file)).get((code.co_firstlineno, code.co_name), [])
            except (OSError, InputError, SyntaxError, RecursionError):
                found = []
            parts = [mentions_of_function(each.node, code, scope, self._modules) for each in found]
            for part in parts:
                part.reads.add(Defaults(file, code.co_firstlineno))
            self._of_code[file, code] = parts
        return self._of_code[file, code]

    def _split(self, node: ast.stmt, run: ImportRun, ran: list[Mentions]) -> Iterator[Statement]:
        if isinstance(node, ast.ImportFrom):
            for alias in self._aliases(node, run.scope):
                single = ast.ImportFrom(node.module, [alias], node.level)
                yield Statement([mentions_of([single], run.scope, self._modules)], None)
            return
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            for other in node.orelse:
                yield from self._split(other, run, ran)
            return
        own, lines = mentions_of([node], run.scope, self._modules), set(_lines_of(node))
        self.assigned |= own.assigns.keys()
        for function in _functions_defined_by(node):
            defaults = list(filter(None, (*function.args.defaults, *function.args.kw_defaults)))
            if all(isinstance(each, ast.Constant) for each in defaults):
                continue
            own_lines = {line for each in defaults for line in _lines_of(each)}
            lines -= own_lines
            has_call = any(isinstance(part, ast.Call) for each in defaults for part in ast.walk(each))
            parts = [mentions_of(defaults, run.scope, self._modules), *(ran if has_call else ())]
            if function is not node and _names_a_member(defaults, node):
                parts.append(Mentions(reads=set(own.assigns)))
            yield Statement(parts, _source_at(own_lines, run), Defaults(run.file, _lines_of(function).start))
        source = _source_at(lines, run)
        if run.kernel_refusal is not None and isinstance(node, ast.Try | ast.With):
            source = run.kernel_refusal if any(type(part) is ast.Call for part in ast.walk(node)) else source
        yield Statement([own, *ran], source, plain_classes=_plain_classes(node, run.scope))

    def _aliases(self, node: ast.ImportFrom, scope: Scope) -> list[ast.alias]:
        if node.names[0].name != "*":
            return node.names
        return [
            ast.alias(place.name) for place in mentions_of([node], scope, self._modules).assigns if place.name
        ]


def _names_a_member(defaults: list[ast.expr], node: ast.stmt) -> bool:
    """Whether a method's defaults may use what its class has worked out."""
    classes = [each for each in ast.walk(node) if isinstance(each, ast.ClassDef)]
    members = {name for each in classes for name in _worked_out(each)}
    return any(getattr(part, "id", None) in members for each in defaults for part in ast.walk(each))


def _lines_of(node: ast.stmt | ast.expr) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


def _source_at(lines: set[int], run: ImportRun) -> Source | None:
    found = [source for line, source in run.reads.items() if line in lines]
    return max(found, key=lambda source: source.is_refusal, default=None)


def _functions_defined_by(node: ast.AST) -> Iterator[_Definition]:
    if isinstance(node, _Definition):
        yield node
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _functions_defined_by(child)


def _plain_classes(node: ast.stmt, scope: Scope) -> dict[int, set[str]]:
    if not isinstance(node, ast.ClassDef) or node.decorator_list or node.keywords:
        return {}
    made = scope.get(node.name)
    if type(made) not in (type, ABCMeta) or not all(
        isinstance(base, ast.Name | ast.Attribute) for base in node.bases
    ):
        return {}
    return {id(made): _worked_out(node)}


def _worked_out(node: ast.ClassDef) -> set[str]:
    return {name for each in node.body if not _is_as_written(each) for name in names_in_class(node, each)}


def _is_as_written(member: ast.stmt) -> bool:
    """Whether a statement in a class gives the same member, whatever the import has read."""
    if isinstance(member, _Definition):
        return all(ast.unparse(each).endswith(_PLAIN_DECORATORS) for each in member.decorator_list)
    if isinstance(member, ast.Assign | ast.AnnAssign):
        return member.value is None or not any(isinstance(part, ast.Name) for part in ast.walk(member.value))
    return False
