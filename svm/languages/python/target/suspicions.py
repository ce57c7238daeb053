"""How the inputs that symdb makes up may keep every path from a line that real calls reach."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from itertools import permutations
from types import FunctionType

from svm.languages.python.host.definitions import FunctionNode, find_definition, parameter_names
from svm.languages.python.inputs.basic import Union
from svm.languages.python.inputs.defaults import declared_shape
from svm.languages.python.inputs.made import Made
from svm.languages.python.inputs.objects import Constructed
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.shapes import Shape
from svm.machine.program import Suspicion


def suspicion_of(callee: Callee, body: FunctionNode, has_stand_ins: bool) -> Suspicion | None:
    """The lines that could fail, if something of symdb's own may keep paths from them."""
    cause = _blank_input(callee, body) or _stand_in(callee, has_stand_ins) or _unshared_input(callee)
    return Suspicion(frozenset(_lines_that_can_fail(body)), cause) if cause else None


def _blank_input(callee: Callee, body: FunctionNode) -> str | None:
    """One with some fields fixed, as a framework's object is before the framework fills it in."""
    for name, shape, _ in callee.inputs:
        for constructed in _constructed(shape, set()):
            fields = _fixed_fields(callee, constructed)
            if fields:
                read = {node.attr for node in ast.walk(body) if isinstance(node, ast.Attribute)}
                field = next((field for field in fields if field in read), fields[0])
                return (
                    f"{name} is only tried as its constructor makes it, which always gives"
                    f" {constructed.name}.{field} the same value (try --objects any)"
                )
    return None


def _stand_in(callee: Callee, has_stand_ins: bool) -> str | None:
    objects = (each for one in callee.inputs for each in _constructed(one.shape, set()))
    if has_stand_ins or any(isinstance(each, Made) for each in objects):
        return "the outside world may give an answer or an error that its stand-in does not"
    return None


def _unshared_input(callee: Callee) -> str | None:
    """Unless inputs share their parts, `node in nodes` is never true of objects that have no `__eq__`."""
    if callee.types.options.alias is not None:
        return None
    for sought, holder in permutations(callee.inputs, 2):
        held = {cls for part in _parts_within(holder.shape) for cls in part.classes}
        for each in _alternatives(sought.shape):
            if isinstance(each, Constructed) and each.cls in held and not _has_equality(each.cls):
                return f"{sought.name} and {holder.name} never share an object (try --alias all)"
    return None


def _has_equality(cls: type) -> bool:
    return any("__eq__" in vars(base) for base in cls.__mro__[:-1])


def _alternatives(shape: Shape) -> Sequence[Shape]:
    shape = declared_shape(shape).resolved()
    return [each.resolved() for each in shape.given] if isinstance(shape, Union) else [shape]


def _parts_within(shape: Shape) -> list[Shape]:
    found = list(dict.fromkeys(part for each in _alternatives(shape) for part in each.parts()))
    for outer in found:
        found += [part for each in _alternatives(outer) for part in each.parts() if part not in found]
    return found


def _constructed(shape: Shape, seen: set[Shape]) -> Iterator[Constructed]:
    if shape in seen:
        return
    seen.add(shape)
    parts: list[Shape] = []
    if isinstance(shape, Union):
        parts = list(shape.given)
    elif isinstance(shape, Constructed):
        yield shape
        parts = [member.shape for member in shape.members]
    for part in parts:
        yield from _constructed(part, seen)


def _fixed_fields(callee: Callee, shape: Constructed) -> list[str]:
    """The fields that get a value in which no argument of the constructor has a part."""
    if shape.is_transparent or isinstance(shape, Made):
        return []
    fields = []
    for cls in shape.cls.__mro__:
        initializer = vars(cls).get("__init__")
        if isinstance(initializer, FunctionType):
            definition = find_definition(initializer, callee.types.loaded.world.text_of)
            if definition is not None:
                fields += _assigned_constants(definition.node)
        # A field that the class sets to None is one that something else is meant to fill in.
        fields += [name for name, value in vars(cls).items() if value is None and not name.startswith("_")]
    return [field for field in fields if field not in {member.name for member in shape.members}]


def _assigned_constants(initializer: FunctionNode) -> list[str]:
    nodes = list(ast.walk(initializer))
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    variables |= set(parameter_names(initializer.args))
    fields = []
    for node in nodes:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        if not any(isinstance(part, ast.Name) and part.id in variables for part in ast.walk(node.value)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            fields += [target.attr for target in targets if isinstance(target, ast.Attribute)]
    return fields


def _lines_that_can_fail(body: FunctionNode) -> Iterator[int]:
    for node in ast.walk(body):
        match node:
            case ast.Pass() | ast.Break() | ast.Continue() | ast.Raise():
                continue
            case ast.Return(None | ast.Constant() | ast.Name()):
                continue
            case ast.stmt():
                yield node.lineno
