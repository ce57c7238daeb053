"""Inputs that symdb makes up with some fields fixed, as a framework's objects are before it fills them in."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import FunctionType

from svm.languages.python.host.definitions import FunctionNode, find_definition, parameter_names
from svm.languages.python.inputs.basic import Union
from svm.languages.python.inputs.made import Made
from svm.languages.python.inputs.objects import Constructed
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.shapes import Shape
from svm.machine.program import Suspicion


def suspicion_of(callee: Callee, body: FunctionNode, has_stand_ins: bool) -> Suspicion | None:
    """The lines that could fail, if a stand-in or an input's fixed field may keep paths from them."""
    for name, shape, _ in callee.inputs:
        for constructed in _constructed(shape, set()):
            has_stand_ins |= isinstance(constructed, Made)
            fields = _fixed_fields(callee, constructed)
            if fields:
                read = {node.attr for node in ast.walk(body) if isinstance(node, ast.Attribute)}
                field = next((field for field in fields if field in read), fields[0])
                cause = (
                    f"{name} is only tried as its constructor makes it, which always gives"
                    f" {constructed.name}.{field} the same value (try --objects any)"
                )
                return Suspicion(frozenset(_lines_that_can_fail(body)), cause)
    if has_stand_ins:
        cause = "the outside world may give an answer or an error that its stand-in does not"
        return Suspicion(frozenset(_lines_that_can_fail(body)), cause)
    return None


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
