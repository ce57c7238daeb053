"""Reads a typed object graph from JSON, as state files and witnesses hold it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from svm.errors import suggestion
from svm.jsonio import Json, describe
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import BadLiteral, Literal, value_of
from svm.languages.spec.model.state import ObjectState, ProgramState, VariableState
from svm.languages.spec.model.type_codec import TypeDecoder, plain
from svm.languages.spec.model.types import ObjectType, Ref, Scalar, StructureType, ValueType

# The JSON values that may spell a scalar; any other scalar is an integer.
_SPELLINGS = {"boolean": (bool,), "real": (int, float, Fraction, str), "char": (str, int), "string": (str,)}


def decode_state(context: GlobalContext, data: Json, *, prune: bool = True) -> ProgramState:
    if "cfg-nodes" in data and "all-objects" not in data:
        data.fail("this is a program file, not a state")
    types = TypeDecoder(context.structures)
    objects = data["all-objects"]
    graph = _GraphDecoder(
        context, {name: types.object_type(item["type"]) for name, item in objects.entries()}
    )
    state = ProgramState(allow_object_reuse=data.get("allow-object-reuse", True).boolean())
    for name, item in data["global-variables"].entries():
        if name not in context.global_variables:
            item.fail(f"the program has no such global{suggestion(name, context.global_variables)}")
        value = graph.value(item, context.global_variables[name].type)
        state.global_variables[name] = VariableState(name, value)
    for name, item in objects.entries():
        state.objects[name] = ObjectState(name, graph.types[name], graph.contents(item["state"], name))
    for item in data["expected-objects"].items():
        name = item.one_of(state.objects, "object id")
        state.expected_objects[name] = state.objects[name]
    if prune:
        state.prune(context)
    return state


class _GraphDecoder:
    def __init__(self, context: GlobalContext, types: dict[str, ObjectType]) -> None:
        self.types = types
        self._hierarchy = Hierarchy(context)

    def contents(self, data: Json, name: str) -> Any:
        type_ = self.types[name]
        if not isinstance(data.value, dict if isinstance(type_, StructureType) else list):
            data.expected(f"{type_} as {'an object' if isinstance(type_, StructureType) else 'a list'}")
        if isinstance(type_, StructureType):
            slots = self._hierarchy.all_slots(type_.name)
            for field, item in data.entries():
                if field not in slots:
                    item.fail(f"{type_} has no such field{suggestion(field, slots)}")
            return {field: self.value(item, slots[field].type) for field, item in data.entries()}
        if len(type_.items) == 1:
            return [self.value(item, type_.items[0]) for item in data.items()]
        for pair in data.items():
            if not isinstance(pair.value, list) or len(pair.value) != 2:
                pair.expected(f"a [key, value] pair of {type_}")
        return [list(map(self.value, pair.items(), type_.items)) for pair in data.items()]

    def value(self, data: Json, type_: ValueType) -> Literal:
        return self._reference(data, type_) if isinstance(type_, Ref) else _scalar(data, type_)

    def _reference(self, data: Json, type_: Ref) -> str | None:
        name = data.value
        if name is None or (type(name) is int and name == 0):
            return None
        if not isinstance(name, str):
            data.expected(f"{type_} (null, 0 or an object id)")
        if name not in self.types:
            data.fail(f"expected {type_}, found {describe(name)}, which is not an id in all-objects")
        if not self._hierarchy.fits(self.types[name], type_):
            data.fail(f"expected {type_}, found {describe(name)} of type {self.types[name]}")
        return name


def _scalar(data: Json, type_: Scalar) -> Literal:
    value = data.value
    if type(value) not in _SPELLINGS.get(type_.name, (int,)):
        data.expected(str(type_))
    # Micro-SVM's analyzer writes fixed-width values unsigned.
    if type_.bits and not -(1 << (type_.bits - 1)) <= value < 1 << type_.bits:
        data.expected(str(type_))
    try:
        value_of(value, type_)
    except BadLiteral:
        data.expected(str(type_))
    literal: Literal = plain(value)
    return literal
