"""What a piece of code names, and how it uses each name."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

from attrs import Factory, define

from svm.languages.python.host.definitions import FunctionNode
from svm.languages.python.host.origins.sources import Content, GlobalName, Place, Scope, Setting, global_name

Modules = Mapping[str, Scope]
"""The globals of each of the project's modules, by its name."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_REFLECTION = frozenset(
    {"setattr", "delattr", "vars", "globals", "locals", "exec", "eval", "__dict__", "__setattr__"}
)
_OWN_SCOPE = frozenset({"globals", "locals", "vars", "exec", "eval", "__name__"})
"""With these, code can reach the globals of its own module without naming them."""
_READING_METHODS = frozenset({"get", "items", "keys", "values", "copy", "index", "count"})
_READING_FUNCTIONS = frozenset(
    {
        "len",
        "dict",
        "list",
        "set",
        "tuple",
        "frozenset",
        "sorted",
        "sum",
        "min",
        "max",
        "enumerate",
        "zip",
        "print",
    }
)


@define
class Mentions:
    reads: set[Place] = Factory(set)
    assigns: dict[GlobalName, Any] = Factory(dict)
    """The globals that it may assign or delete, with their present values unless those are imported."""
    absent: set[GlobalName] = Factory(set)
    """The names that are no globals now. One that has been deleted may have stood for any object."""
    looked_at: list[Any] = Factory(list)
    """The objects that it only calls, looks into or compares. It may still change their parts."""
    handled: list[Any] = Factory(list)
    """The objects that it may change or keep."""
    assigned_to: list[Any] = Factory(list)
    """The objects that get an attribute."""
    attributes: set[str] = Factory(set)
    """The names of all the attributes that it uses, whatever their objects."""
    stored_attributes: set[str] = Factory(set)
    """Those of them that it assigns, other than on `self`."""
    calls: list[FunctionType] = Factory(list)
    """The functions that it calls by name."""
    whole_scopes: list[Scope] = Factory(list)
    """The modules that it has in hand, so that it may use any of their globals."""
    reflects: bool = False
    """Whether it may assign names that its text does not show."""


def mentions_of(nodes: Iterable[ast.AST], scope: Scope, modules: Modules) -> Mentions:
    """Of top-level code, without the bodies of the functions that it only defines."""
    return _Reader(scope, modules).read(nodes)


def mentions_of_function(node: FunctionNode, code: CodeType, scope: Scope, modules: Modules) -> Mentions:
    """Of a function's body, with those of its inner functions."""
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    parts = [part for each in body for part in ast.walk(each)]
    declared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    local = {part.id for part in parts if isinstance(part, ast.Name)} - _global_names(code)
    return _Reader(scope, modules, declared, frozenset(local)).read(body)


def _global_names(code: CodeType) -> set[str]:
    """The names of attributes are among them, which does no harm."""
    own = set(code.co_names) - {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    return own.union(*(_global_names(each) for each in code.co_consts if type(each) is CodeType))


def names_in_class(node: ast.ClassDef, statement: ast.stmt) -> set[str]:
    """The members that a statement in a class's body defines, as the class spells them."""
    return {_mangled(name, node.name) for name in _assigned_names(_in_own_scope([statement]))}


def class_for(value: Any) -> Any:
    """A class itself, and for anything else its class."""
    return value if issubclass(type(value), type) else type(value)


def _function_in(cls: type, name: str) -> FunctionType | None:
    member: Any = next((vars(each)[name] for each in cls.__mro__ if name in vars(each)), None)
    function = member.__func__ if type(member) in (classmethod, staticmethod) else member
    return function if type(function) is FunctionType else None


def _mangled(name: str, class_name: str) -> str:
    is_private = name.startswith("__") and not name.endswith("__")
    return f"_{class_name.lstrip('_')}{name}" if is_private else name


def _in_own_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.comprehension)):
            pending += ast.iter_child_nodes(node)


def _assigned_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif name := _defined_name(node):
            yield name


def _defined_name(node: ast.AST) -> str | None:
    """The name that a definition, a handler or a pattern binds."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.MatchAs(name=bound) | ast.MatchStar(bound) | ast.MatchMapping(rest=bound):
            return bound
        case ast.ExceptHandler(name=bound):
            return bound
    return None


class _Reader:
    def __init__(
        self,
        scope: Scope,
        modules: Modules,
        declared: set[str] | None = None,
        local: frozenset[str] = frozenset(),
    ) -> None:
        """`declared` has the `global` names of a function, and is `None` for top-level code."""
        self._scope, self._modules, self._declared, self._local = scope, modules, declared, local
        self._found = Mentions()
        self._parents: dict[ast.AST, ast.AST] = {}
        self._names_own_scope = False

    def read(self, nodes: Iterable[ast.AST]) -> Mentions:
        pending = [(node, self._declared is None) for node in nodes]
        while pending:
            node, is_top_level = pending.pop()
            self._note(node, is_top_level)
            for child in self._children(node):
                self._parents[child] = node
                is_member = isinstance(node, ast.ClassDef) and isinstance(child, ast.stmt)
                is_loop_variable = isinstance(node, ast.comprehension) and child is node.target
                pending.append((child, is_top_level and not is_member and not is_loop_variable))
        if self._names_own_scope and self._found.reflects:
            self._found.whole_scopes.append(self._scope)
        return self._found

    def _children(self, node: ast.AST) -> Iterable[ast.AST]:
        if self._declared is not None or not isinstance(node, _FUNCTIONS):
            return ast.iter_child_nodes(node)
        return [node.args] if isinstance(node, ast.Lambda) else node.decorator_list

    def _note(self, node: ast.AST, is_top_level: bool) -> None:
        found = self._found
        if isinstance(node, ast.Name):
            found.reflects |= node.id in _REFLECTION
            self._names_own_scope |= self._reaches_own_scope(node)
            is_assigned = not isinstance(node.ctx, ast.Load)
            if node.id not in self._local and (not is_assigned or self._is_global(node.id, is_top_level)):
                self._note_name(node)
        elif isinstance(node, ast.Attribute):
            self._note_attribute(node.attr)
            if not isinstance(node.ctx, ast.Load) and getattr(node.value, "id", None) != "self":
                found.stored_attributes.add(node.attr)
        elif isinstance(node, ast.Constant) and type(node.value) is str and node.value.isidentifier():
            if getattr(getattr(self._parents.get(node), "func", None), "id", None) in ("getattr", "hasattr"):
                self._note_attribute(node.value)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self._note_import(node, is_top_level)
        elif (name := _defined_name(node)) and self._is_global(name, is_top_level):
            self._assign(self._scope, name)

    def _is_global(self, name: str, is_top_level: bool) -> bool:
        return is_top_level or name in (self._declared or ())

    def _reaches_own_scope(self, node: ast.Name) -> bool:
        """As `globals()` and `sys.modules[__name__]` do, but `vars(other)` does not."""
        parent = self._parents.get(node)
        if node.id == "__name__":
            self._found.reflects |= isinstance(parent, ast.Subscript)
            return isinstance(parent, ast.Subscript)
        return node.id in _OWN_SCOPE and not (node.id == "vars" and getattr(parent, "args", None))

    def _note_attribute(self, name: str) -> None:
        self._found.attributes.add(name)
        self._found.reflects |= name in _REFLECTION
        if name == "argv":  # A function's own `import sys` hides the module from `_note_name`.
            self._found.reads.add(GlobalName("sys", name))
        elif name.isupper():
            self._found.reads.add(Setting(name))

    def _assign(self, scope: Scope, name: str) -> None:
        self._found.assigns[global_name(scope, name)] = scope.get(name)

    def _note_name(self, node: ast.Name) -> None:
        """Follows the name through modules, as in `package.settings.LIMIT`."""
        scope, name = self._scope, node.id
        use: ast.Name | ast.Attribute = node
        while type(scope.get(name)) is ModuleType and type(parent := self._parents.get(use)) is ast.Attribute:
            self._found.reads.add(global_name(scope, name))
            scope, name, use = scope[name].__dict__, parent.attr, parent
        if not isinstance(use.ctx, ast.Load):
            self._assign(scope, name)
            if not isinstance(self._parents.get(use), ast.AugAssign):
                return
        if not self._only_registers(scope.get(name), use):
            self._note_use(scope, name, use)

    def _only_registers(self, value: Any, use: ast.AST) -> bool:
        """As in `@app.route("/")`. The function does not depend on the settings of a library's `app`."""
        method = self._parents.get(use)
        if not isinstance(method, ast.Attribute) or type(value).__module__ in self._modules:
            return False
        call = self._parents.get(method)
        decorator = call if isinstance(call, ast.Call) and call.func is method else method
        is_instance = not issubclass(type(value), type | FunctionType)
        return is_instance and isinstance(self._parents.get(decorator), _FUNCTIONS)

    def _note_use(self, scope: Scope, name: str, use: ast.AST) -> None:
        found, parent = self._found, self._parents.get(use)
        value: Any = scope.get(name)
        found.reads |= {global_name(scope, name), Content(id(value))}
        if name not in scope:
            found.absent.add(global_name(scope, name))
        elif type(value) is ModuleType:
            found.whole_scopes.append(vars(value))
        elif isinstance(parent, ast.Attribute) and not isinstance(parent.ctx, ast.Load):
            found.assigned_to.append(value)
        elif self._is_only_looked_at(value, use):
            found.looked_at.append(value)
        else:
            found.handled.append(value)
        self._note_call(value, use)

    def _note_call(self, value: Any, use: ast.AST) -> None:
        parent = self._parents.get(use)
        is_called = getattr(parent, "func", None) is use or isinstance(parent, _FUNCTIONS)
        if type(value) is FunctionType:
            self._found.calls += [value] if is_called else []
        elif isinstance(parent, ast.Attribute):
            self._note_call(_function_in(class_for(value), parent.attr), parent)
        elif is_called and value is not None:
            name = "__init__" if issubclass(type(value), type) else "__call__"
            self._note_call(_function_in(class_for(value), name), use)

    def _is_only_looked_at(self, value: Any, use: ast.AST) -> bool:
        is_class = issubclass(type(value), type)
        match self._parents.get(use):
            case ast.Subscript(whole, ctx=context):
                return whole is not use or isinstance(context, ast.Load)
            case ast.Attribute(attr=name):
                return is_class or name in _READING_METHODS
            case ast.Call(function):
                return function is use or getattr(function, "id", None) in _READING_FUNCTIONS
            case ast.Compare() | ast.BinOp() | ast.For() | ast.comprehension() | ast.Starred():
                return True
            case ast.FormattedValue() | ast.ClassDef() | ast.ExceptHandler() | ast.Raise():
                return True
            case ast.AnnAssign(annotation=annotation):
                return annotation is use
            case ast.Dict(keys, values):
                return any(key is None and each is use for key, each in zip(keys, values, strict=True))
        return False

    def _note_import(self, node: ast.Import | ast.ImportFrom, is_top_level: bool) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                if self._is_global(alias.asname or alias.name, is_top_level) and alias.asname:
                    self._found.assigns[global_name(self._scope, alias.asname)] = None
                elif not is_top_level and alias.name in self._modules:
                    self._found.whole_scopes.append(self._modules[alias.name])
                continue
            home = self._home_of(node)
            theirs = self._modules.get(home, {"__name__": home})
            names = (
                [name for name in theirs if not name.startswith("__")] if alias.name == "*" else [alias.name]
            )
            for name in names:
                self._found.reads.add(global_name(theirs, name))
                if self._is_global(alias.asname or name, is_top_level):
                    self._found.assigns[global_name(self._scope, alias.asname or name)] = None
                elif home in self._modules:
                    self._note_use(theirs, name, alias)

    def _home_of(self, node: ast.ImportFrom) -> str:
        parts = str(self._scope.get("__package__") or "").split(".")
        package = parts[: len(parts) - node.level + 1] if node.level else []
        return ".".join(filter(None, [*package, node.module]))
