"""Splits an imported module into the statements through which a value from outside can pass."""

from __future__ import annotations

import ast
import sys
from abc import ABCMeta
from collections.abc import Callable, Iterable, Iterator
from types import CodeType

from attrs import Factory, define

from svm.errors import InputError
from svm.languages.python.host.definitions import definitions_in, syntax_tree
from svm.languages.python.host.origins.bound_names import FUNCTIONS, worked_out_members
from svm.languages.python.host.origins.imports import Binding, Project, bindings_of, home_of, modules_run_by
from svm.languages.python.host.origins.mentions import (
    Mentions,
    is_class,
    mentions_of,
    mentions_of_function,
    mentions_of_module,
)
from svm.languages.python.host.origins.sources import (
    CHANCE,
    CLOCK,
    FILE,
    NEW_NAME,
    SUBCLASSES,
    Content,
    Defaults,
    Ending,
    GlobalName,
    Place,
    Scope,
    Source,
    global_name,
)
from svm.languages.python.host.origins.watching import ImportRun, source_of_calling

_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_TIMES = frozenset({"now", "utcnow", "today"})
"""As methods and as texts, these ask a library for the time."""
_NEVER_TRUE = ("__name__ == '__main__'", "TYPE_CHECKING")


@define(eq=False)
class Statement:
    """If it reads from outside, or reads what is from there, so is all that it may change."""

    scope: Scope
    parts: list[Mentions]
    """Of its own text, and then of the project's functions that ran under it."""
    source: Source | None = None
    """What it is known to read from outside."""
    also_reads: set[Place] = Factory(set)
    also_changes: set[Place] = Factory(set)
    conditional_imports: set[str] = Factory(set)
    plain_classes: dict[int, set[str]] = Factory(dict)
    """By the id of a class that it makes with no decorator or metaclass: the members that it works out."""
    may_call: bool = True
    is_one_call: bool = False
    """Whether it only assigns the result of a call."""

    def makes(self) -> set[Place]:
        return {Content(id(value)) for part in self.parts for value in part.assigns.values()}

    def reads(self) -> set[Place]:
        places = set(self.also_reads)
        for part in self.parts:
            places |= part.reads
            places.update(global_name(scope, None) for scope in part.whole_scopes)
            if part.reflects and any(scope is vars(sys) for scope in part.whole_scopes):
                places.add(GlobalName("sys", "argv"))
        return places


class Splitter:
    def __init__(self, text_of: Callable[[str], str], project: Project) -> None:
        self._text_of, self._project = text_of, project
        self._of_code: dict[tuple[str, CodeType], list[Mentions]] = {}
        self._of_imports: dict[str, list[Mentions]] = {}
        self._factories: dict[int, Source] = {}
        """By the id of a class: what a default factory that its body names would read."""
        self.named_modules: set[str] = set()
        """Those that the top-level statements import."""
        self.assigned: set[GlobalName] = set()
        """All that the top-level statements assign, which tells a deleted global from a built-in."""

    def statements(self, run: ImportRun) -> Iterator[Statement]:
        under_line: dict[int, list[Mentions]] = {}
        for (_, code), (line, scope) in run.calls.items():
            under_line.setdefault(line, []).extend(self.mentions_of_code(code, scope))
        for node in self._tree(run.file).body:
            lines = _lines_of(node)
            ran = list({id(each): each for line in lines for each in under_line.get(line, ())}.values())
            if named := [GlobalName(module, None) for line, module in run.imports_by_name if line in lines]:
                ran.append(Mentions(reads={*named}))
            for statement in self._split(node, run, ran):
                if statement.parts:
                    kinds = {False, any(part.raises for part in statement.parts)}
                    statement.also_changes.update(Ending(_name_of(run), is_meant) for is_meant in kinds)
                yield statement

    def _tree(self, file: str) -> ast.Module:
        try:
            return syntax_tree(file, self._text_of(file))
        except (OSError, InputError, SyntaxError, ValueError, RecursionError):
            return ast.Module([], [])

    def mentions_of_code(self, code: CodeType, scope: Scope) -> list[Mentions]:
        """Several lambdas may start on one line, and the code of a class or a comprehension has none."""
        file = code.co_filename
        if (file, code) not in self._of_code:
            try:
                found = definitions_in(file, self._text_of(file)).get((code.co_firstlineno, code.co_name), [])
            except (OSError, InputError, SyntaxError, RecursionError):
                found = []
            parts = [mentions_of_function(each.node, code, scope, self._project) for each in found]
            for part in parts:
                part.reads.add(Defaults(file, code.co_firstlineno))
            self._of_code[file, code] = parts
        return self._of_code[file, code]

    def mentions_of_import(self, module: str) -> list[Mentions]:
        """What importing a module may do to others, if it is one of the project's."""
        if module not in self._of_imports:
            file = self._project.file_of(module)
            package = module if file and file.endswith("__init__.py") else module.rpartition(".")[0]
            # The functions of a module that has been imported are followed where they are called.
            is_unread = module not in self._project.scopes
            self._of_imports[module] = (
                [mentions_of_module(self._tree(file), package, self._project, is_unread)] if file else []
            )
        return self._of_imports[module]

    def _split(self, node: ast.stmt, run: ImportRun, ran: list[Mentions]) -> Iterator[Statement]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from self._split_import(node, run, ran)
        elif isinstance(node, ast.If) and ast.unparse(node.test).removeprefix("typing.") in _NEVER_TRUE:
            for other in node.orelse:
                yield from self._split(other, run, ran)
        else:
            own, lines = mentions_of([node], run.scope, self._project), set(_lines_of(node))
            self.assigned |= own.assigns.keys()
            self.named_modules |= own.imports
            for function in _definitions_in(node):
                if not isinstance(function, ast.ClassDef) and (defaults := _worked_out_defaults(function)):
                    lines -= {line for each in defaults for line in _lines_of(each)}
                    statement = self._of_defaults(function, defaults, run, ran)
                    if _names_a_member(defaults, node):
                        statement.also_reads.update(Content(id(value)) for value in own.assigns.values())
                    yield statement
            yield self._of_whole(node, [own, *ran], _source_at(lines, run), run)

    def _split_import(
        self, node: ast.Import | ast.ImportFrom, run: ImportRun, ran: list[Mentions]
    ) -> Iterator[Statement]:
        """Each name is on its own. A module's `__getattr__` is the only code that is seen to run here."""
        modules = modules_run_by(node, run.scope)
        self.named_modules.update(modules)
        for is_meant in (False, True):
            endings = _endings(modules, run, is_meant)
            yield Statement(run.scope, [], also_reads=endings, also_changes={Ending(_name_of(run), is_meant)})
        source = _source_at(set(_lines_of(node)), run)
        bindings = list(bindings_of(node, run.scope, self._project))
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            # With another value from outside, the module may have other names.
            home = home_of(node, run.scope)
            bindings += [
                Binding(each.name, home, each.name)
                for each in self.assigned
                if each.module == home and each.name
            ]
            reads: set[Place] = {GlobalName(home, "__all__"), GlobalName(home, NEW_NAME)}
            yield Statement(run.scope, [Mentions(reads=reads, imports_unknown_names=True)])
        for name, module, member in bindings:
            if member is not None:
                own = Mentions(
                    reads={GlobalName(module, member)}, assigns={global_name(run.scope, name): None}
                )
                self.assigned |= own.assigns.keys()
                yield Statement(run.scope, [own, *ran], CHANCE if module == "numpy.random" else source)

    def _of_defaults(
        self, function: _Definition, defaults: list[ast.expr], run: ImportRun, ran: list[Mentions]
    ) -> Statement:
        has_call = any(isinstance(part, ast.Call) for each in defaults for part in ast.walk(each))
        parts = [mentions_of(defaults, run.scope, self._project), *(ran if has_call else ())]
        source = _source_at({line for each in defaults for line in _lines_of(each)}, run)
        return Statement(
            run.scope, parts, source, also_changes={Defaults(run.file, _lines_of(function).start)}
        )

    def _of_whole(
        self, node: ast.stmt, parts: list[Mentions], source: Source | None, run: ImportRun
    ) -> Statement:
        own = parts[0]
        statement = Statement(run.scope, parts, source or self._unseen_source(node, parts))
        statement.plain_classes = _plain_classes(node, run.scope)
        statement.is_one_call = isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(
            node.value, ast.Call
        )
        statement.conditional_imports = own.imports
        # A class's bases would otherwise lead to all their special methods.
        statement.may_call = type(node) is not ast.ClassDef or len(parts) > 1 or any(_calls_in(node))
        if isinstance(node, ast.Try | ast.With):
            caught = {each.type and ast.unparse(each.type) for each in getattr(node, "handlers", ())}
            is_meant = bool(caught) and caught <= {"ImportError", "ModuleNotFoundError"}
            statement.also_reads |= _endings(own.imports, run, is_meant)
            if run.kernel_refusal is not None and any(type(part) is ast.Call for part in ast.walk(node)):
                statement.source = run.kernel_refusal
        if not isinstance(node, ast.ClassDef) and (
            own.imports or ast.ClassDef in map(type, _definitions_in(node))
        ):
            statement.also_changes.add(SUBCLASSES)
        return statement

    def _unseen_source(self, node: ast.stmt, parts: list[Mentions]) -> Source | None:
        """Watching misses what C code calls, so handing out `time.time` counts as calling it."""
        if isinstance(node, ast.Try) and parts[0].imports_unknown_names:
            return FILE  # Another checkout may have the module, as with local settings.
        objects = [value for part in parts for value in part.objects()]
        found = [self._factories.get(id(value)) for value in objects]
        found += [source_of_calling(value) for part in parts for value in part.handled]
        found += [CLOCK] if any(map(_asks_for_the_time, _calls_in(node))) else []
        source = next(filter(None, found), None)
        if source is not None and isinstance(node, ast.ClassDef | _Definition):
            self._factories |= {id(value): source for value in parts[0].assigns.values() if is_class(value)}
            return None
        return source


def _name_of(run: ImportRun) -> str:
    return str(run.scope.get("__name__"))


def _endings(modules: Iterable[str], run: ImportRun, is_meant: bool) -> set[Place]:
    """The import of a module's own packages has begun before it, and cannot fail in it."""
    return {Ending(each, is_meant) for each in modules if not f"{_name_of(run)}.".startswith(f"{each}.")}


def _calls_in(node: ast.stmt) -> Iterator[ast.Call]:
    """Those outside the bodies of its functions."""
    pending: list[ast.AST] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Call):
            yield part
        if not isinstance(part, FUNCTIONS):
            pending += ast.iter_child_nodes(part)


def _asks_for_the_time(call: ast.Call) -> bool:
    if getattr(call.func, "attr", None) == "get":
        return False
    given = (call.func, *call.args, *(keyword.value for keyword in call.keywords))
    return any(
        getattr(each, "attr", None) in _TIMES or getattr(each, "value", None) in _TIMES for each in given
    )


def _worked_out_defaults(function: _Definition) -> list[ast.expr]:
    defaults = (*function.args.defaults, *function.args.kw_defaults)
    return [each for each in defaults if each is not None and not isinstance(each, ast.Constant)]


def _names_a_member(defaults: list[ast.expr], node: ast.stmt) -> bool:
    """Whether a method's defaults may use what its class has worked out."""
    names = {part.id for each in defaults for part in ast.walk(each) if isinstance(part, ast.Name)}
    classes = (each for each in _definitions_in(node) if isinstance(each, ast.ClassDef))
    return bool(names) and any(names & worked_out_members(each) for each in classes)


def _lines_of(node: ast.stmt | ast.expr) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


def _source_at(lines: set[int], run: ImportRun) -> Source | None:
    found = [source for line, source in run.reads.items() if line in lines]
    return max(found, key=lambda source: source.is_refusal, default=None)


def _definitions_in(node: ast.AST) -> Iterator[_Definition | ast.ClassDef]:
    """The functions and classes that a statement defines as it runs."""
    if isinstance(node, _Definition | ast.ClassDef):
        yield node
    if not isinstance(node, _Definition | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _definitions_in(child)


def _plain_classes(node: ast.stmt, scope: Scope) -> dict[int, set[str]]:
    if not isinstance(node, ast.ClassDef) or node.decorator_list or node.keywords:
        return {}
    made = scope.get(node.name)
    if type(made) not in (type, ABCMeta) or not all(
        isinstance(base, ast.Name | ast.Attribute) for base in node.bases
    ):
        return {}
    return {id(made): worked_out_members(node)}
