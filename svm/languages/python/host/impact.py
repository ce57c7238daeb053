"""Which functions an edit of a project's Python files may alter. In doubt, a function counts."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from svm.languages.python.host.call_graph import CONSTRUCTORS, Project, Site, Symbol, closure
from svm.languages.python.host.outline import BLOCKS, Function, Kind, Piece, dotted, header, mutated_by
from svm.languages.python.host.references import Module, module_of


class Impact:
    """`old_texts` has the earlier text of each file that differs: '' for a new one."""

    def __init__(self, project: Project, old_texts: Mapping[str, str]) -> None:
        self._project = project
        self._old = {project.symbol(file, "").module: module_of(text) for file, text in old_texts.items()}
        self._pieces_by_line = cache(self._find_pieces_by_line)
        self._readers = cache(self._find_readers)
        edited = (symbol for module in self._old for symbol in self._edited(module))
        self._altered: dict[str, set[str]] = defaultdict(set)
        for module, name in closure(edited, self._dependents):
            self._altered[module].add(name)

    def functions(self, file: str) -> Iterator[tuple[str | None, bool, bool]]:
        """Each altered function of a file, whether it is new, and whether it was edited itself.

        An edited file that is not Python any more gives `None` for the function.
        """
        module = self._project.symbol(file, "").module
        altered = self._altered[module]
        if not altered and module not in self._old:
            return
        new = self._project.parsed(module)
        old = self._old.get(module, new)
        if not new.is_valid:
            yield None, False, True
        for name in new.bound:
            # A method is checked on the objects that its class makes.
            if (name in altered or name.rpartition(".")[0] in altered) and new.binds(name, "function"):
                is_edited = old is not new and _definitions(old, name) != _definitions(new, name)
                yield name, not old.binds(name, "function"), is_edited

    def _edited(self, module: str) -> Iterator[Symbol]:
        versions = self._old[module], self._project.parsed(module)
        old, new = map(_shapes, versions)
        for kind, name in old.keys() | new.keys():
            if old.get((kind, name)) != new.get((kind, name)):
                yield from self._affected_by(module, kind, name)
        before, after = (set(each.imports("*")) for each in versions)
        for statement in before ^ after:
            for starred in self._project.imported_modules(module, statement):
                names = self._project.parsed(starred).bound
                yield from (Symbol(module, name) for name in names if "." not in name)

    def _affected_by(self, module: str, kind: Kind, name: str) -> Iterable[Symbol]:
        if kind == "mutation":
            return self._values(module, name)
        if kind == "call":
            return self._written_by(self._values(module, name))
        return [Symbol(module, name)]

    def _values(self, module: str, dotted_name: str) -> list[Symbol]:
        """The project's definitions that the longest beginning of a dotted name stands for."""
        project, names = self._project, tuple(dotted_name.split("."))
        for length in range(len(names), 0, -1):
            meanings = project.meanings(module, names[:length])
            kinds = ("value", "function", "class")
            if found := [each for each in meanings if project.parsed(each.module).binds(each.name, *kinds)]:
                return found
        return []

    def _written_by(self, functions: Iterable[Symbol]) -> Iterator[Symbol]:
        """The module-level values that these functions set or change in place."""
        for module, name in functions:
            parsed = self._project.parsed(module)
            for piece in parsed.bound[name] if parsed.binds(name, "function") else ():
                for node in ast.walk(piece.node):
                    written = node.names if isinstance(node, ast.Global) else filter(None, [mutated_by(node)])
                    for each in (value for text in written for value in self._values(module, text)):
                        if self._project.parsed(each.module).binds(each.name, "value"):
                            yield each

    def _dependents(self, symbol: Symbol) -> Iterator[Symbol]:
        project, parsed = self._project, self._project.parsed(symbol.module)
        for site in project.sites(symbol, generously=True):
            yield from self._around(site)
        for piece in parsed.bound.get(symbol.name, ()):
            if isinstance(piece.node, Function | ast.ClassDef):
                for decorator in piece.node.decorator_list:
                    names = dotted(decorator.func if isinstance(decorator, ast.Call) else decorator)
                    yield from self._readers(symbol.module, names)
        if project.is_class(symbol.owner) and self._shapes_its_class(symbol):
            is_operator = parsed.binds(symbol.name, "function") and symbol.last_name not in CONSTRUCTORS
            yield from project.ancestors(symbol.owner) if is_operator else [symbol.owner]

    def _shapes_its_class(self, member: Symbol) -> bool:
        """Whether it acts where no one names it, as an operator does, or a field of a data class."""
        parsed = self._project.parsed(member.module)
        if member.last_name.startswith("__") and member.last_name.endswith("__"):
            return True
        versions = (parsed, self._old.get(member.module, parsed))
        is_field = any(each.binds(member.name, "value", "class") for each in versions)
        return is_field and any(header(piece.node) for piece in parsed.bound[member.owner.name])

    def _find_readers(self, module: str, decorator: tuple[str, ...]) -> list[Symbol]:
        """Who may call a function through the table that its decorator enters it in."""
        if not decorator:
            return []
        writers = self._values(module, ".".join(decorator))
        tables = list(self._written_by(writers))
        if len(decorator) > 1:
            tables += self._values(module, ".".join(decorator[:-1]))
        sites = (site for table in tables for site in self._project.sites(table, generously=True))
        # The others that are entered in the table do not read it.
        reading = (site for site in sites if site.reference.context.role != "decorator")
        readers = (symbol for site in reading for symbol in self._around(site))
        return [symbol for symbol in readers if symbol not in writers and symbol not in tables]

    def _around(self, site: Site) -> Iterator[Symbol]:
        """What the function or statement around a reference defines."""
        module, reference = site
        if reference.context.function is not None:
            yield Symbol(module, reference.context.function)
            return
        for piece in self._pieces_by_line(module).get(reference.line, ()):
            yield from self._affected_by(module, piece.kind, piece.name)

    def _find_pieces_by_line(self, module: str) -> dict[int, list[Piece]]:
        found: dict[int, list[Piece]] = defaultdict(list)
        for piece in self._project.parsed(module).pieces:
            statements = [piece.node, *(guard for guard, _ in piece.guards)]
            parts = (node for each in statements for part in header(each) for node in ast.walk(part))
            for line in {node.end_lineno or 0 for node in parts if isinstance(node, ast.expr)}:
                found[line].append(piece)
        return found


def _definitions(module: Module, name: str) -> list[object]:
    return [_shape(piece.node) for piece in module.bound.get(name, ()) if piece.kind == "function"]


def _shapes(module: Module) -> dict[tuple[Kind, str], list[object]]:
    """For each name, everything that the module does to it."""
    shapes: dict[tuple[Kind, str], list[object]] = defaultdict(list)
    for kind, name, node, guards in module.pieces:
        around = [(_shape(guard, without=BLOCKS), block) for guard, block in guards]
        own = _shape(node, without=() if kind == "function" else BLOCKS)
        shapes[kind if kind in ("mutation", "call") else "value", name].append((around, own))
        owner = name.rpartition(".")[0]
        if kind == "value" and any(header(piece.node) for piece in module.bound.get(owner, ())):
            shapes["value", owner].append(name)  # The order of a data class's fields matters.
    return shapes


def _shape(root: ast.AST, without: tuple[str, ...] = ()) -> list[str]:
    """A tree as a flat list, without positions and docstrings."""
    shape: list[str] = []
    pending: list[object] = [root]
    while pending:
        match part := pending.pop():
            case ast.AST():
                shape.append(type(part).__name__)
                left_out = ("kind", *(without if part is root else ()))
                pending += [value for name, value in ast.iter_fields(part) if name not in left_out]
            case list():
                kept = [each for each in part if not _is_docstring(each)]
                shape.append(f"[{len(kept)}]")
                pending += kept
            case _:
                shape.append(hex(part) if type(part) is int else repr(part))
    return shape


def _is_docstring(node: object) -> bool:
    """One that may hold a contract counts as code."""
    match node:
        case ast.Expr(ast.Constant(value)):
            return not re.search(r"(?m)^\s*(:?(pre|post|inv)[\[:]|raises:)", str(value))
    return False
