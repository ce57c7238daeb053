"""Every name that a module's text reads: where, in which function, and under which handlers."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from svm.languages.python.host.outline import Function, Piece, dotted, header, own_nodes, parse, pieces

BUILT_IN_TYPES = (str, bytes, bytearray, int, float, complex, list, tuple, dict, set, frozenset, range)
ANY_NAME, CONSTRUCTOR = "*", "()"
"""These stand for the attribute in `getattr(self, name)`, and in `cls(...)`."""

_BUILT_IN_NAMES = frozenset(each.__name__ for each in BUILT_IN_TYPES)
_LITERALS = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Dict, ast.Set)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Import(NamedTuple):
    level: int
    module: str
    name: str | None
    """`None` is the module itself."""


Start: TypeAlias = Literal["module", "class", "self", "super", "built-in", "unknown"] | tuple[Import, ...]
"""What the first name of a reference is: one of the module or of the class body, the method's own object or
its `super()`, a value of a built-in type, any other value, or what the function imports by that name."""


class Context(NamedTuple):
    function: str | None = None
    owner: str = ""
    """The class whose body or method this is."""
    caught: tuple[str, ...] = ()
    role: Literal["base", "decorator"] | None = None
    scopes: tuple[dict[str, Start], ...] = ()


class Reference(NamedTuple):
    names: tuple[str, ...]
    start: Start
    line: int
    is_call: bool
    is_whole: bool
    """No further attribute follows."""
    context: Context


class Module:
    """The definitions and references of one text. One that is not Python has none."""

    def __init__(self, text: str) -> None:
        tree = parse(text)
        self.is_valid = tree is not None
        self.pieces: list[Piece] = []
        self.references: dict[str, list[Reference]] = defaultdict(list)
        """By their last name."""
        self.aliases: dict[str, set[str]] = defaultdict(set)
        """The other names under which a name is imported."""
        self.bases: dict[str, list[Reference]] = defaultdict(list)
        try:
            self.pieces = list(pieces(tree.body if tree else []))
            self._read_all(tree.body if tree else [], Context())
        except RecursionError:
            self.is_valid = False
        self.bound: dict[str, list[Piece]] = defaultdict(list)
        for piece in self.pieces:
            if piece.kind not in ("mutation", "call"):
                self.bound[piece.name].append(piece)

    def binds(self, name: str, *kinds: str) -> bool:
        return any(piece.kind in kinds for piece in self.bound.get(name, ()))

    def imports(self, name: str) -> list[Import]:
        return [each for piece in self.bound.get(name, ()) for _, each in imports_of(piece.node)]

    def listed_exports(self) -> set[str] | None:
        """The names in `__all__`, if there is one."""
        statements = [piece.node for piece in self.pieces if piece.name.partition(".")[0] == "__all__"]
        constants = (node.value for node in own_nodes(statements) if isinstance(node, ast.Constant))
        return {each for each in constants if isinstance(each, str)} if statements else None

    def _read_all(self, nodes: Iterable[ast.AST | None], context: Context) -> None:
        for node in filter(None, nodes):
            self._read(node, context)

    def _read(self, node: ast.AST, context: Context) -> None:
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Constant():
                pass
            case ast.Name() | ast.Attribute():
                self._refer(node, context)
            case ast.Call():
                self._read_call(node, context)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._read_function(node, context)
            case ast.ClassDef():
                self._read_class(node, context)
            case ast.Lambda():
                self._read(node.args, context)
                self._read(node.body, _inside(context, _parameters(node.args))._replace(caught=()))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                first, *others = node.generators
                self._read(first.iter, context)
                inner = _inside(context, _locals([each.target for each in node.generators]))
                results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                self._read_all([*first.ifs, *others, *results], inner)
            case ast.Try() | ast.TryStar():
                self._read_all(node.body, _catching(context, _handled(node.handlers)))
                self._read_all([*node.handlers, *node.orelse, *node.finalbody], context)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self._read(item, context)
                    context = _catching(context, _suppressed(item.context_expr))
                self._read_all(node.body, context)
            case ast.AugAssign(target=ast.Name() as target):
                self._refer(target, context)
                self._read(node.value, context)
            case ast.AnnAssign():
                self._read_annotation(node.annotation, context)
                self._read_all([node.target, node.value], context)
            case ast.arg():
                self._read_annotation(node.annotation, context)
            case ast.alias(asname=str(alias)):
                self.aliases[node.name.rpartition(".")[2]].add(alias)
            case _:
                self._read_all(ast.iter_child_nodes(node), context)

    def _read_call(self, node: ast.Call, context: Context) -> None:
        if _is_own_class(node.func, context):
            self._refer(_attribute(node.func, CONSTRUCTOR), context, is_call=True)
        if dotted(node.func) == ("getattr",) and len(node.args) > 1:
            name = node.args[1].value if isinstance(node.args[1], ast.Constant) else ANY_NAME
            self._refer(_attribute(node.args[0], str(name)), context)
            self._read_all([*node.args[1:], *node.keywords], context)
        else:
            self._refer(node.func, context, is_call=True)
            self._read_all([*node.args, *node.keywords], context)

    def _read_function(self, node: Function, context: Context) -> None:
        scope = _parameters(node.args)
        if context.function is None:
            positional = [*node.args.posonlyargs, *node.args.args]
            if context.owner and positional and ("staticmethod",) not in map(dotted, node.decorator_list):
                scope[positional[0].arg] = "self"
            context = context._replace(function=_qualified(context.owner, node.name))
        self._read_decorators(node, context)
        self._read(node.args, context)
        self._read_annotation(node.returns, context)
        own = _locals(node.body)
        scope = own | {name: "unknown" if name in own else start for name, start in scope.items()}
        # A function runs when it is called, so a handler around its definition catches nothing.
        self._read_all(node.body, _inside(context, scope)._replace(caught=()))

    def _read_class(self, node: ast.ClassDef, context: Context) -> None:
        self._read_decorators(node, context)
        self._read_all(node.keywords, context)
        if context.function is not None:
            self._read_all([*node.bases, *node.body], context)
            return
        inner = context._replace(owner=_qualified(context.owner, node.name))
        self._read_all(node.bases, inner._replace(role="base"))
        self._read_all(node.body, inner)

    def _read_decorators(self, node: Function | ast.ClassDef, context: Context) -> None:
        for decorator in node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            self._refer(call.func, context._replace(role="decorator"), is_call=True)
            self._read_all([*call.args, *call.keywords], context)

    def _read_annotation(self, annotation: ast.expr | None, context: Context) -> None:
        """Read it, and the names that it has in quotes."""
        self._read_all([annotation], context)
        for node in ast.walk(annotation) if annotation else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and (tree := parse(node.value)):
                self._read(ast.increment_lineno(tree, node.lineno - 1), context)

    def _refer(self, node: ast.expr, context: Context, is_call: bool = False) -> None:
        """Note a dotted name, and each of its beginnings."""
        steps: list[tuple[str, int]] = []
        while isinstance(node, ast.Attribute) and not _is_own_class(node, context):
            steps.insert(0, (node.attr, node.end_lineno or node.lineno))
            node = node.value
        if not isinstance(node, ast.Name):
            self._read_all(ast.iter_child_nodes(node) if isinstance(node, ast.Attribute) else [node], context)
        steps.insert(0, (node.id if isinstance(node, ast.Name) else "", node.lineno))
        names, start = tuple(name for name, _ in steps), _start(node, context)
        for length, (name, line) in enumerate(steps, 1):
            is_whole = length == len(steps)
            if length > 1 or start in ("module", "class") or isinstance(start, tuple):
                reference = Reference(names[:length], start, line, is_call and is_whole, is_whole, context)
                self.references[name].append(reference)
                if context.role == "base" and is_whole:
                    self.bases[context.owner].append(reference)


@lru_cache(maxsize=2048)
def module_of(text: str) -> Module:
    return Module(text)


def imports_of(node: ast.AST) -> Iterator[tuple[str, Import]]:
    """The names that a statement binds by importing, and what each stands for."""
    if isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, Import(node.level, node.module or "", alias.name)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or module, Import(0, module, None)


def _qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def _attribute(value: ast.expr, name: str) -> ast.Attribute:
    return ast.copy_location(ast.Attribute(value, name, ast.Load()), value)


def _inside(context: Context, scope: dict[str, Start]) -> Context:
    return context._replace(scopes=(scope, *context.scopes))


def _start(node: ast.expr, context: Context) -> Start:
    if isinstance(node, ast.Name):
        outer: Start = "class" if context.owner and not context.scopes else "module"
        return next((scope[node.id] for scope in context.scopes if node.id in scope), outer)
    if _is_own_class(node, context):
        return "self"
    if isinstance(node, ast.Call) and dotted(node.func) == ("super",):
        return "super" if context.owner else "unknown"
    return "built-in" if isinstance(node, _LITERALS + _COMPREHENSIONS) else "unknown"


def _is_own_class(node: ast.expr, context: Context) -> bool:
    match node:
        case ast.Attribute(value=ast.Name() as own, attr="__class__"):
            return _start(own, context) == "self"
        case ast.Call(func=ast.Name(id="type"), args=[ast.Name() as own]):
            return _start(own, context) == "self"
        case ast.Name(id=name) if name != "self":
            return _start(node, context) == "self"
    return False


def _parameters(arguments: ast.arguments) -> dict[str, Start]:
    scope: dict[str, Start] = {}
    for each in (part for part in header(arguments) if isinstance(part, ast.arg)):
        kind = each.annotation.value if isinstance(each.annotation, ast.Subscript) else each.annotation
        is_built_in = isinstance(kind, ast.Name) and kind.id in _BUILT_IN_NAMES
        is_starred = each is arguments.vararg or each is arguments.kwarg
        scope[each.arg] = "built-in" if is_built_in or is_starred else "unknown"
    return scope


def _locals(body: Sequence[ast.AST]) -> dict[str, Start]:
    starts: dict[str, set[Start]] = defaultdict(set)
    imported: dict[str, tuple[Import, ...]] = defaultdict(tuple)
    literal_targets: set[ast.AST] = set()
    declared: dict[str, Start] = {}
    for node in own_nodes(body):
        match node:
            case ast.Assign() | ast.AnnAssign() if isinstance(node.value, _LITERALS + _COMPREHENSIONS):
                literal_targets.update(node.targets if isinstance(node, ast.Assign) else [node.target])
            case ast.Name(ctx=ast.Store()):
                starts[node.id].add("built-in" if node in literal_targets else "unknown")
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                starts[name].add("unknown")
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                starts[name].add("unknown")
            case ast.Global():
                declared.update(dict.fromkeys(node.names, "module"))
            case ast.Import() | ast.ImportFrom():
                for name, each in imports_of(node):
                    imported[name] += (each,)
    scope: dict[str, Start] = {
        name: "unknown" if "unknown" in own else "built-in" for name, own in starts.items()
    }
    return scope | declared | imported


def _catching(context: Context, names: Iterable[str]) -> Context:
    return context._replace(caught=tuple(dict.fromkeys((*names, *context.caught))))


def _exception_names(nodes: Sequence[ast.expr]) -> list[str]:
    flat = (each for node in nodes for each in (node.elts if isinstance(node, ast.Tuple) else [node]))
    return [names[-1] for names in map(dotted, flat) if names]


def _suppressed(manager: ast.expr) -> list[str]:
    if isinstance(manager, ast.Call) and dotted(manager.func)[-1:] == ("suppress",):
        return _exception_names(manager.args)
    return []


def _handled(handlers: Sequence[ast.ExceptHandler]) -> Iterator[str]:
    """What the handlers keep from going on. A name is left out if an earlier one lets part of it pass."""
    passed: list[str] = []
    for handler in handlers:
        names = _exception_names([handler.type]) if handler.type else ["BaseException"]
        raised = (node.exc for node in own_nodes(handler.body) if isinstance(node, ast.Raise))
        if any(each is None or dotted(each) == (handler.name,) for each in raised):
            passed += names
        else:
            yield from (name for name in names if not any(is_kind_of(each, name) for each in passed))


def is_kind_of(name: str, base: str) -> bool:
    """Whether these name a built-in exception, and that class or one of its bases."""
    return any(each.__name__ == base for each in getattr(getattr(builtins, name, None), "__mro__", ()))
