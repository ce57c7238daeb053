"""Micro-SVM instructions as JSON."""

from __future__ import annotations

from typing import Any

import attrs

from svm.jsonio import Json
from svm.languages.spec.model import instructions as ins
from svm.languages.spec.model.literals import BadLiteral, Literal, value_of
from svm.languages.spec.model.type_codec import TypeDecoder, plain
from svm.languages.spec.model.types import ITEM_COUNTS, Ref, Scalar, encode_type
from svm.languages.spec.statements.operations import PRIMITIVES, SIGNATURES

_PAIR = {"key-type": "type", "value-type": "type"}

# Each instruction's keys, in the order of its attributes, and what each key holds.
LAYOUTS: dict[type[ins.Instruction], dict[str, str]] = {
    ins.Noop: {"comment": "optional string"},
    ins.ControlPoint: {"control-id": "literal"},
    ins.PushPrimitive: {"value": "literal", "type": "type"},
    ins.PushSymbolic: {"type": "type"},
    ins.Pop: {},
    ins.Copy: {"number-of-copies": "count", "stack-position": "count"},
    ins.VariableRead: {"source-name": "string", "source-is-local": "boolean"},
    ins.VariableWrite: {"destination-name": "string", "destination-is-local": "boolean"},
    ins.SubroutineEnter: {},
    ins.SubroutineExit: {},
    ins.Assume: {},
    ins.PrimitiveOp: {"operation": "primitive operation"},
    ins.StringOperation: {"operation": "string operation"},
    ins.ArrayOperation: {"operation": "array operation", "item-type": "optional type"},
    ins.SetOperation: {"operation": "set operation", "item-type": "type"},
    ins.MapOperation: {"operation": "map operation", **_PAIR},
    ins.TransformOperation: {"operation": "transform operation", **_PAIR},
    ins.ContainerGetSize: {},
    ins.ContainerTypeCheck: {"container_kind": "container kind", "values": "types"},
    ins.NewInstance: {"structure-name": "structure"},
    ins.FreeInstance: {},
    ins.FieldRead: {"source-structure-name": "structure", "source-field-name": "string"},
    ins.FieldWrite: {"destination-structure-name": "structure", "destination-field-name": "string"},
    ins.InstanceOf: {"expected-structure-name": "structure", "exact-match": "boolean"},
    ins.SimpleDiff: {"result-type": "type"},
    ins.DistinctValues: {"value-count": "count"},
    ins.FaultStatusRead: {},
    ins.FaultStatusClear: {},
    ins.ExceptionRead: {},
    ins.ExceptionWrite: {},
    ins.PushStackBoundary: {"boundary": "literal"},
    ins.ClearStackToBoundary: {"boundary": "literal"},
}
WORDS = {
    "primitive operation": tuple(PRIMITIVES),
    "container kind": tuple(kind.upper() for kind in ITEM_COUNTS),
    **{f"{family} operation": tuple(names) for family, names in SIGNATURES.items()},
}
_CLASSES = {kind.__name__: kind for kind in LAYOUTS}


def encode_instruction(instruction: ins.Instruction) -> dict[str, Any]:
    data: dict[str, Any] = {"_": type(instruction).__name__}
    values = attrs.astuple(instruction, recurse=False)
    for key, value in zip(LAYOUTS[type(instruction)], values, strict=True):
        if isinstance(value, tuple):
            # Micro-SVM writes `values` and reads `item_types`.
            data[key] = data["item_types"] = [encode_type(item) for item in value]
        else:
            data[key] = encode_type(value) if isinstance(value, Scalar | Ref) else value
    return data


def decode_instruction(data: Json, types: TypeDecoder) -> ins.Instruction:
    kind = _CLASSES[data["_"].one_of(_CLASSES, "instruction")]
    layout = LAYOUTS[kind]
    if kind is ins.ContainerTypeCheck and "item_types" in data:
        layout = {"container_kind": "container kind", "item_types": "types"}
    instruction = kind(*(decode_field(data[key], holds, types) for key, holds in layout.items()))
    match instruction:
        case ins.PushPrimitive(value, type_) if not (isinstance(type_, Ref) and type(value) is int):
            try:
                value_of(value, type_)
            except BadLiteral:
                data["value"].expected(f"a literal of type {type_}")
        case ins.ArrayOperation(operation, None) if operation != "COPY":
            data["item-type"].expected("a type, which only COPY can do without")
        case ins.ContainerTypeCheck(container, items) if len(items) != ITEM_COUNTS[container.lower()]:
            data.fail(f"{container} takes {ITEM_COUNTS[container.lower()]} item types, found {len(items)}")
    return instruction


def decode_field(data: Json, holds: str, types: TypeDecoder) -> Any:
    match holds:
        case "string":
            return data.string()
        case "boolean":
            return data.boolean()
        case "type":
            return types.value_type(data)
        case "literal":
            return _literal(data)
        case "count":
            return data.integer(0)
        case "structure":
            return types.structure(data)
        case "optional string":
            return data.optional_string()
        case "optional type":
            return types.optional_value_type(data)
        case "types":
            return tuple(types.value_type(item) for item in data.items())
    word = data.string().upper()
    return word if word in WORDS[holds] else data.one_of(WORDS[holds], holds)


def _literal(data: Json) -> Literal:
    if isinstance(data.value, dict | list):
        data.expected("a boolean, a number, a string or null")
    literal: Literal = plain(data.value)
    return literal
