"""What a piece of code names, and how it uses each name."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Iterable
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from attrs import Factory, define

from svm.languages.python.host.definitions import FunctionNode
from svm.languages.python.host.origins.bound_names import FUNCTIONS, defined_name
from svm.languages.python.host.origins.imports import Binding, Project, bindings_of, home_of, modules_run_by
from svm.languages.python.host.origins.sources import (
    LOADED_MODULES,
    SUBCLASSES,
    ClassMember,
    Content,
    Defaults,
    GlobalName,
    Place,
    Scope,
    Setting,
    global_name,
)

_REFLECTION = frozenset(
    {"setattr", "delattr", "vars", "globals", "locals", "exec", "eval", "__dict__", "__setattr__"}
)
_OWN_SCOPE = frozenset({"globals", "locals", "vars", "exec", "eval"})
"""With these, code can reach the globals of its own module without naming them."""
_READING_METHODS = frozenset({"get", "items", "keys", "values", "copy", "index", "count"})
_COPYING = ("dict", "list", "set", "tuple", "frozenset", "sorted")
_READING_FUNCTIONS = frozenset({*_COPYING, "len", "sum", "min", "max", "enumerate", "zip", "print"})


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
    """The objects that get an attribute, and the functions whose methods are called."""
    attributes: set[str] = Factory(set)
    """The names of all the attributes that it uses, whatever their objects."""
    stored_attributes: set[str] = Factory(set)
    """Those of them that it assigns, other than on `self`."""
    whole_scopes: list[Scope] = Factory(list)
    """The modules that it has in hand, so that it may use any of their globals."""
    imports: set[str] = Factory(set)
    owner: Any = None
    """The class, if the code is one of its methods."""
    raises: bool = False
    reflects: bool = False
    """Whether it may assign names that its text does not show."""
    works_out_attributes: bool = False
    """Whether it may read attributes that its text does not show."""
    imports_unknown_names: bool = False
    """Whether it takes `*` from a module that has not been imported."""

    def objects(self) -> list[Any]:
        return [*self.looked_at, *self.handled, *self.assigned_to]


def mentions_of(nodes: Iterable[ast.AST], scope: Scope, project: Project) -> Mentions:
    """Of top-level code, without the bodies of the functions that it only defines."""
    return _Reader(scope, project).read(list(nodes))


def mentions_of_function(node: FunctionNode, code: CodeType, scope: Scope, project: Project) -> Mentions:
    """Of a function's body, with those of its inner functions."""
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    parts = [part for each in body for part in ast.walk(each)]
    declared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    local = {part.id for part in parts if isinstance(part, ast.Name)} - _global_names(code)
    found = _Reader(scope, project, declared, frozenset(local)).read(body)
    found.owner = scope.get(code.co_qualname.partition(".")[0])
    if is_class(found.owner) and issubclass(found.owner, type):
        found.stored_attributes |= found.attributes  # Its `self` is a class.
    return found


def mentions_of_module(tree: ast.Module, package: str, project: Project, with_functions: bool) -> Mentions:
    """What a module's code could do to other modules."""
    found = _Reader({"__package__": package}, project, set() if with_functions else None).read([*tree.body])
    found.assigns = {place: value for place, value in found.assigns.items() if place.module in project.scopes}
    return found


def _global_names(code: CodeType) -> set[str]:
    """The names of attributes are among them, which does no harm."""
    own = set(code.co_names) - {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    return own.union(*(_global_names(each) for each in code.co_consts if type(each) is CodeType))


def is_class(value: Any) -> bool:
    """`isinstance` would ask a proxy for its `__class__`, which runs its code."""
    return issubclass(type(value), type)


def _is_sys_modules(node: ast.Attribute) -> bool:
    return node.attr == "modules" and _last_name(node.value) == "sys"


def _last_name(node: ast.AST | None) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


class _Reader:
    def __init__(
        self,
        scope: Scope,
        project: Project,
        declared: set[str] | None = None,
        local: frozenset[str] = frozenset(),
    ) -> None:
        """`declared` has the `global` names of a function, and is `None` for top-level code."""
        self._scope, self._project, self._declared, self._local = scope, project, declared, local
        self._found = Mentions()
        self._parents: dict[ast.AST, ast.AST] = {}
        self._imported: dict[str, Binding] = {}
        """What the code's own imports bind, since they may not have run or may be local."""

    def read(self, roots: list[ast.AST]) -> Mentions:
        nodes = [(node, self._declared is None) for node in roots]
        for node, is_top_level in nodes:  # It grows as it is read.
            for child in self._children(node):
                self._parents[child] = node
                is_member = isinstance(node, ast.ClassDef) and isinstance(child, ast.stmt)
                is_loop_variable = isinstance(node, ast.comprehension) and child is node.target
                nodes.append((child, is_top_level and not is_member and not is_loop_variable))
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node, is_top_level)
        for node, is_top_level in nodes:
            self._note(node, is_top_level)
        return self._found

    def _children(self, node: ast.AST) -> Iterable[ast.AST]:
        if self._declared is not None or not isinstance(node, FUNCTIONS):
            return ast.iter_child_nodes(node)
        return [node.args] if isinstance(node, ast.Lambda) else node.decorator_list

    def _is_global(self, name: str, is_top_level: bool) -> bool:
        return is_top_level or name in (self._declared or ())

    def _note_import(self, node: ast.Import | ast.ImportFrom, is_top_level: bool) -> None:
        self._found.imports.update(modules_run_by(node, self._scope))
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            self._found.imports_unknown_names |= "__spec__" not in self._project.scope_of(
                home_of(node, self._scope)
            )
        for binding in bindings_of(node, self._scope, self._project):
            self._imported[binding.name] = binding
            if self._is_global(binding.name, is_top_level):
                self._found.assigns[global_name(self._scope, binding.name)] = None
            if binding.member is not None:
                self._found.reads.add(GlobalName(binding.module, binding.member))

    def _note(self, node: ast.AST, is_top_level: bool) -> None:
        found = self._found
        found.raises |= isinstance(node, ast.Raise)
        if isinstance(node, ast.Name):
            self._note_reflection(node)
            if isinstance(node.ctx, ast.Load) or self._is_global(node.id, is_top_level):
                self._note_name(node)
        elif isinstance(node, ast.Attribute):
            self._note_attribute(node.value, node.attr)
            if not isinstance(node.ctx, ast.Load) and _last_name(node.value) != "self":
                found.stored_attributes.add(node.attr)
            # A subscript only takes a module that must be there.
            if _is_sys_modules(node) and not isinstance(self._parents.get(node), ast.Subscript):
                found.reads.add(LOADED_MODULES)
        elif isinstance(node, ast.Call) and _last_name(node.func) in ("getattr", "hasattr") and node.args[1:]:
            self._note_getattr(*node.args[:2])
        elif isinstance(node, ast.Subscript) and _last_name(node.value) == "modules":
            found.whole_scopes.append(self._project.scope_of(str(getattr(node.slice, "value", ""))))
            found.reflects |= not isinstance(node.ctx, ast.Load)
        elif isinstance(node, ast.Global):
            found.assigns |= {global_name(self._scope, name): self._scope.get(name) for name in node.names}
        elif (
            type(node) is not ast.alias
            and (name := defined_name(node))
            and self._is_global(name, is_top_level)
        ):
            found.assigns[global_name(self._scope, name)] = self._scope.get(name)

    def _note_reflection(self, node: ast.Name) -> None:
        """`globals()` and `sys.modules[__name__]` reach its own globals, but `vars(other)` does not."""
        parent = self._parents.get(node)
        is_own_module = node.id == "__name__" and isinstance(parent, ast.Subscript)
        is_of_another = node.id == "vars" and bool(getattr(parent, "args", None))
        self._found.reflects |= is_own_module or node.id in _REFLECTION
        if is_own_module or (node.id in _OWN_SCOPE and not is_of_another):
            self._found.whole_scopes.append(self._scope)

    def _note_getattr(self, holder: ast.expr, name: ast.expr) -> None:
        if not isinstance(name, ast.Constant):
            self._found.works_out_attributes = True
            return
        self._note_attribute(holder, str(name.value))
        if type(module := self._scope.get(getattr(holder, "id", ""))) is ModuleType:
            self._found.reads.add(GlobalName(module.__name__, str(name.value)))

    def _note_attribute(self, holder: ast.expr, name: str) -> None:
        known = self._scope.get(getattr(holder, "id", ""))
        may_hold_settings = not (is_class(known) or type(known) is ModuleType or _last_name(holder) == "self")
        self._found.attributes.add(name)
        self._found.reflects |= name in _REFLECTION
        if name in ("f_globals", "__globals__"):
            self._found.reflects = True
            self._found.whole_scopes += self._project.scopes.values()
        elif name == "_data" and _last_name(holder) == "environ":
            self._found.reads.add(GlobalName("posix", "environ"))
        elif name == "argv":
            self._found.reads.add(GlobalName("sys", name))
        elif name == "__subclasses__":
            self._found.reads.add(SUBCLASSES)
        elif name.isupper() and may_hold_settings:
            self._found.reads.add(Setting(name))

    def _note_name(self, node: ast.Name) -> None:
        scope, name = self._scope, node.id
        binding = self._imported.get(name) if isinstance(node.ctx, ast.Load) else None
        if binding is not None and binding.member is None:
            scope = {name: ModuleType(binding.module)}
        elif binding is not None:
            scope, name = self._project.scope_of(binding.module), str(binding.member)
        elif name in self._local:
            return
        self._note_dotted_name(scope, name, node)

    def _note_dotted_name(self, scope: Scope, name: str, use: ast.Name | ast.Attribute) -> None:
        """Follows the name through modules, as in `package.settings.LIMIT`."""
        parent = self._parents.get(use)
        if type(scope.get(name)) is ModuleType and isinstance(use.ctx, ast.Load):
            self._found.reads.add(global_name(scope, name))
            inner = self._project.scope_of(scope[name].__name__)
            if isinstance(parent, ast.Attribute) and parent.attr != "__dict__":
                self._note_dotted_name(inner, parent.attr, parent)
            else:
                self._found.whole_scopes.append(inner)
            return
        if not isinstance(use.ctx, ast.Load):
            self._found.assigns[global_name(scope, name)] = scope.get(name)
        is_read = isinstance(use.ctx, ast.Load) or isinstance(parent, ast.AugAssign)
        if self._only_registers(scope.get(name), use):
            self._found.handled.append(scope.get(name))
        elif is_read:
            self._found.reads.add(global_name(scope, name))
            if name in scope:
                self._note_use(scope[name], use)
            else:
                self._found.absent.add(global_name(scope, name))
                self._found.reads.add(GlobalName("builtins", name))

    def _only_registers(self, value: Any, use: ast.AST) -> bool:
        """As in `@app.route("/")`. The function does not depend on the settings of a library's `app`."""
        method = self._parents.get(use)
        home = type(value).__module__
        if (
            not isinstance(method, ast.Attribute)
            or home in self._project.scopes
            or home in sys.stdlib_module_names
        ):
            return False
        call = self._parents.get(method)
        decorator = call if isinstance(call, ast.Call) and call.func is method else method
        is_instance = not is_class(value) and type(value) is not FunctionType
        return is_instance and isinstance(self._parents.get(decorator), FUNCTIONS)

    def _note_use(self, value: Any, use: ast.AST) -> None:
        found, parent = self._found, self._parents.get(use)
        found.reads.update(_places_read(value, parent))
        is_attribute = isinstance(parent, ast.Attribute)
        if is_attribute and (
            type(getattr(parent, "ctx", None)) is not ast.Load or type(value) is FunctionType
        ):
            found.assigned_to.append(value)
        elif self._is_only_looked_at(value, use) or (is_class(value) and self._goes_to_a_library(use)):
            found.looked_at.append(value)
        elif type(value) is not FunctionType or not self._goes_to_a_library(use) or self._goes_to_python(use):
            found.handled.append(value)

    def _call_taking(self, use: ast.AST) -> ast.AST | None:
        parent = self._parents.get(use)
        return self._parents.get(parent) if isinstance(parent, ast.keyword) else parent

    def _goes_to_a_library(self, use: ast.AST) -> bool:
        """A library is taken to leave a class or a function as it is, and to keep a callback for later."""
        call = self._call_taking(use)
        if not isinstance(call, ast.Call) or _last_name(call.func) in _REFLECTION:
            return False
        callee = self._scope.get(getattr(call.func, "id", ""))
        return type(callee) is not FunctionType or callee.__module__ not in self._project.scopes

    def _goes_to_python(self, use: ast.AST) -> bool:
        """The standard library calls most of the functions that it gets at once, as `map` does."""
        callee = getattr(self._call_taking(use), "func", None)
        while isinstance(callee, ast.Attribute):
            callee = callee.value
        root: Any = self._scope.get(getattr(callee, "id", ""))
        root = root.func if type(root) is functools.partial else root
        root = root.__func__ if type(root) is MethodType else root
        owner = root if type(root) is FunctionType or is_class(root) else type(root)
        home = root.__name__ if type(root) is ModuleType else owner.__module__
        return str(home).partition(".")[0] in sys.stdlib_module_names

    def _is_only_looked_at(self, value: Any, use: ast.AST) -> bool:
        match self._parents.get(use):
            case ast.Subscript(whole, ctx=context):
                return whole is not use or isinstance(context, ast.Load)
            case ast.Attribute(attr=method):
                return (is_class(value) and method != "register") or method in _READING_METHODS
            case ast.Call(function):
                name = getattr(function, "id", None)
                is_join = isinstance(getattr(function, "value", None), ast.Constant)
                return function is use or is_join or (name in _READING_FUNCTIONS and name not in self._scope)
            case ast.Compare() | ast.BinOp() | ast.For() | ast.comprehension() | ast.Starred():
                return True
            case ast.FormattedValue() | ast.ClassDef() | ast.ExceptHandler() | ast.Raise():
                return True
            case ast.AnnAssign(annotation=annotation):
                return annotation is use
            case ast.Dict(keys, values):
                return any(key is None and each is use for key, each in zip(keys, values, strict=True))
        return False


def _places_read(value: Any, parent: ast.AST | None) -> list[Place]:
    """Code that has an object may read all that it and its classes hold, unless it takes one plain member."""
    if type(value) is FunctionType and isinstance(parent, ast.Attribute):
        return [Content(id(value)), Defaults(value.__code__.co_filename, value.__code__.co_firstlineno)]
    if not is_class(value):
        return [Content(id(each)) for each in (value, *type(value).__mro__[:-1])]
    name = getattr(parent, "attr", "")
    member = next((vars(base)[name] for base in value.__mro__ if name in vars(base)), len)
    if callable(member) or hasattr(type(member), "__get__"):
        return [Content(id(base)) for base in (*value.__mro__[:-1], *type(value).__mro__[:-2])]
    return [ClassMember(id(base), each) for base in value.__mro__[:-1] for each in (name, None)]
