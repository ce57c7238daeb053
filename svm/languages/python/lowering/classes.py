"""Classes that a function defines. Only simple ones are made in the VM."""

from __future__ import annotations

import ast
import operator
from abc import ABCMeta
from typing import TYPE_CHECKING, Any

from svm.ir.function import UNSET
from svm.ir.instructions import Register
from svm.languages.python.lowering import intrinsics
from svm.languages.python.lowering.annotations import lower_annotations
from svm.languages.python.lowering.names import Variable
from svm.languages.python.lowering.scopes import scope_of_class
from svm.languages.python.runtime.routines import Closure
from svm.languages.python.sequences.lists import fixed_items
from svm.languages.python.values.base import fields_of, force, type_of
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.host_attributes import lookup, writes_to
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.languages.python.lowering.statements import Statements

_SIMPLE_MEMBERS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Assign, ast.AnnAssign, ast.Pass, ast.Expr)
_IMPLICIT_NAMES = frozenset({"__annotations__", "__module__", "__qualname__", "super"})
"""CPython gives these a meaning of their own in the body of a class."""
_NO_HOOK = vars(object)["__init_subclass__"]
_WRAPPED_BY_TYPE: dict[str, Any] = {
    "__new__": staticmethod,
    "__init_subclass__": classmethod,
    "__class_getitem__": classmethod,
}
"""`type` wraps these methods unasked, but only if they are functions of the host's."""


def is_simple(node: ast.ClassDef) -> bool:
    scope = scope_of_class(node)
    if node.keywords or scope.assigned_inline or "__annotations__" in scope.bound:
        return False
    are_plain = all(
        isinstance(member, _SIMPLE_MEMBERS) and getattr(member, "simple", True) for member in node.body
    )
    return are_plain and scope.used.isdisjoint(_IMPLICIT_NAMES)


def lower_class(lowering: Statements, node: ast.ClassDef) -> Register:
    bases = lowering.pack(*map(lowering.value, node.bases))
    cell = lowering.run(intrinsics.new_cell, lowering.constant(UNSET))
    outer = lowering.variables, lowering.members, lowering.class_name, lowering.qualname
    members: dict[str, Register] = {}
    lowering.variables = {**lowering.variables, "__class__": Variable(cell, True, False)}
    lowering.members, lowering.class_name = members, node.name
    lowering.qualname += f".{node.name}"
    lowering.class_names = frozenset(scope_of_class(node).bound)
    _lower_body(lowering, node)
    names = lowering.constant(lowering.qualname), lowering.constant(lowering.routine.globals.get("__name__"))
    lowering.variables, lowering.members, lowering.class_name, lowering.qualname = outer
    pairs = lowering.pack(*[lowering.pack(lowering.constant(name), value) for name, value in members.items()])
    return lowering.run(_make_class, *names, bases, pairs, cell)


def _lower_body(lowering: Statements, node: ast.ClassDef) -> None:
    if (docstring := ast.get_docstring(node, clean=False)) is not None:
        lowering.store("__doc__", lowering.constant(docstring))
    annotations = None
    for member in node.body:
        lowering.block([member])
        if isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name):
            pair = lower_annotations(lowering, [(member.target.id, member.annotation)])
            annotations = pair if annotations is None else lowering.compute(operator.add, annotations, pair)
    if annotations is not None:
        lowering.store("__annotations__", lowering.compute(dict, annotations))


def _make_class(
    svm: SVM, qualname: str, module: str, bases: tuple[Any, ...], members: Any, cell: Ref
) -> type:
    """A host class whose members may be the VM's values, so nothing of the host may run on them."""
    namespace = {"__module__": module, "__qualname__": qualname, **dict(members)}
    if unusual := _unusual_part(svm, bases, namespace):
        svm.hand_over(f"the local class {qualname} has {unusual}")
    for name, wrap in _WRAPPED_BY_TYPE.items():
        if type(namespace.get(name)) is Closure:
            namespace[name] = wrap(namespace[name])
    slots = force(svm, namespace.get("__slots__"))
    if type(slots) is Ref:
        names = fixed_items(svm, slots) if slots.type is list else None
        if names is None:
            svm.hand_over(f"the __slots__ of the local class {qualname} are not modelled")
        namespace["__slots__"] = tuple(names)
    cls: Any = host_call(svm, type, qualname.rpartition(".")[2], bases, namespace)
    if type(slots) is Ref:
        cls.__slots__ = slots
    svm.store(cell, cls)
    made: type = cls
    return made


def _unusual_part(svm: SVM, bases: tuple[Any, ...], namespace: dict[str, Value]) -> str | None:
    """What the host's `type` would have to run, or cannot see."""
    for base in bases:
        if type(base) not in (type, ABCMeta) or lookup(svm, base, "__init_subclass__") is not _NO_HOOK:
            return "a base with its own rules"
    for name, member in namespace.items():
        if name in ("__del__", "__subclasshook__"):
            return f"a {name}"
        if type(member) is not property and hasattr(type_of(force(svm, member)), "__set_name__"):
            return "a descriptor"
        if type(getattr(member, "__func__", None)) is property:
            return "a property inside a classmethod"
        parts = [getattr(member, part, None) for part in ("fget", "fset", "fdel", "__func__")]
        if any(_was_made_abstract(svm, each) for each in (member, *parts)):
            return "an abstract method"
    return None


def _was_made_abstract(svm: SVM, value: Value) -> bool:
    written = fields_of(svm.memory, value) if type(value) is Ref else writes_to(svm, value)
    return "__isabstractmethod__" in written
