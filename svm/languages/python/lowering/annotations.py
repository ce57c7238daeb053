"""Lowering the annotations of inner functions and local classes, which Python evaluates before 3.14."""

from __future__ import annotations
import __future__

import ast
import operator
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from svm.ir.instructions import Register
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.registry import ValueOrCall
from svm.languages.python.values.base import SCALARS
from svm.languages.python.values.exceptions import host_call
from svm.machine.svm import SVM
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.languages.python.lowering.expressions import Expressions

_TYPING_MODULES = frozenset({"builtins", "types", "typing", "typing_extensions", "abc", "collections.abc"})


def lower_annotations(lowering: Expressions, annotated: Sequence[tuple[str, ast.expr]]) -> Register:
    """The pairs of a name and its annotation's value, as a tuple."""
    is_text = lowering.routine.globals.get("annotations") is __future__.annotations
    pairs = []
    if sys.version_info < (3, 14) and not lowering.routine.function.hidden:
        for name, node in annotated:
            value = lowering.constant(ast.unparse(node)) if is_text else _lower(lowering, node)
            pairs.append(lowering.pack(lowering.constant(lowering.mangled(name)), value))
    return lowering.pack(*pairs)


def _lower(lowering: Expressions, node: ast.expr) -> Register:
    with lowering.at(node):
        match node:
            case ast.Subscript(generic, arguments):
                return lowering.run(_subscript, _lower(lowering, generic), _lower(lowering, arguments))
            case ast.BinOp(left, ast.BitOr(), right):
                return lowering.run(_union, _lower(lowering, left), _lower(lowering, right))
            case ast.Tuple(parts) | ast.List(parts) if not any(type(part) is ast.Starred for part in parts):
                items = lowering.pack(*[_lower(lowering, part) for part in parts])
                return items if isinstance(node, ast.Tuple) else lowering.compute(list, items)
    return lowering.value(node)


def _is_type(value: Any) -> bool:
    """Whether the value is a host object of the kinds that types are made of."""
    if type(value) in (tuple, list):
        return all(map(_is_type, value))
    is_construct = type(value).__module__ in _TYPING_MODULES - {"builtins"}
    return is_construct or type(value) in SCALARS or isinstance(value, type)


def _subscript(svm: SVM, generic: Value, arguments: Value) -> ValueOrCall:
    """`typing` keeps caches that the VM cannot follow, so its constructs are made for real."""
    if type(generic).__module__ in _TYPING_MODULES and _is_type((generic, arguments)):
        hook = getattr(generic, "__class_getitem__", None) if isinstance(generic, type) else None
        if (getattr(hook, "__module__", None) or "builtins") in _TYPING_MODULES:
            return host_call(svm, operator.getitem, generic, arguments)
    return protocols.get_item(svm, generic, arguments)


def _union(svm: SVM, left: Value, right: Value) -> ValueOrCall:
    if _is_type((left, right)) and not any(map(_has_own_union, (left, right))):
        return host_call(svm, operator.or_, left, right)
    return protocols.binary(svm, "or", left, right)


def _has_own_union(value: Any) -> bool:
    methods = [getattr(type(value), name, None) for name in ("__or__", "__ror__")]
    return any(getattr(method, "__module__", "builtins") not in _TYPING_MODULES for method in methods)
