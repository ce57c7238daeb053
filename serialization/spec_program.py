"""Micro-SVM program files (`*.spec.json`)."""

from __future__ import annotations

from typing import Any

from serialization.node_codec import NodeDecoder, NodeEncoder
from svm.files import File, write_text
from svm.jsonio import Json, describe, dump_json, parse_json, read_json
from svm.languages.spec.model.context import Function, GlobalContext, Implementation, Structure, Variable
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.initializers import BadInitializer, initial_state
from svm.languages.spec.model.type_codec import TypeDecoder, exact_number, plain
from svm.languages.spec.model.types import ValueType, encode_type
from svm.languages.spec.statements.stack import MalformedCode
from svm.languages.spec.statements.structuring import structure_program

INDENT = 4


def save_context_to_string(ctx: GlobalContext, *, compact: bool = False) -> str:
    return dump_json(_encode(ctx), compact=compact, indent=INDENT)


def save_context_to_file(ctx: GlobalContext, file: File, *, compact: bool = False) -> None:
    """Write to an open file, or replace the file at a path."""
    write_text(file, save_context_to_string(ctx, compact=compact), overwrite=True)


def load_context_from_string(raw_data: str) -> GlobalContext:
    return _decode(parse_json(raw_data, parse_float=exact_number))


def load_context_from_file(file: File) -> GlobalContext:
    return _decode(read_json(file, parse_float=exact_number))


def _encode(context: GlobalContext) -> dict[str, Any]:
    nodes = NodeEncoder()
    return {
        "types": [_encode_structure(structure) for structure in context.structures.values()],
        "global-variables": {
            name: {"type": encode_type(v.type), "initializer": plain(v.initializer), "tags": sorted(v.tags)}
            for name, v in context.global_variables.items()
        },
        "functions": {
            name: _encode_function(function, nodes) for name, function in context.functions.items()
        },
        "cfg-nodes": nodes.table,
    }


def _encode_variable(variable: Variable) -> dict[str, Any]:
    return {"type": encode_type(variable.type), "tags": sorted(variable.tags)}


def _encode_structure(structure: Structure) -> dict[str, Any]:
    fields = {name: _encode_variable(field) for name, field in structure.fields.items()}
    return {"_": "structure", "name": structure.name, "parents": structure.parents, "fields": fields}


def _encode_function(function: Function, nodes: NodeEncoder) -> dict[str, Any]:
    code = function.implementation
    return {
        "original-name": function.original_name,
        "structure": function.structure,
        "parameters": [{"name": name, "type": encode_type(t)} for name, t in function.parameters.items()],
        "result-type": function.result_type and encode_type(function.result_type),
        "static": function.is_static,
        "tags": sorted(function.tags),
        "implementation": None if code is None else _encode_implementation(code, nodes),
    }


def _encode_implementation(code: Implementation, nodes: NodeEncoder) -> dict[str, Any]:
    variables = [{"name": variable.name, **_encode_variable(variable)} for variable in code.local_variables]
    return {"entry": nodes.encode(code.body), "local-variables": variables}


def _decode(data: Json) -> GlobalContext:
    if "all-objects" in data and "cfg-nodes" not in data:
        data.fail("this is a state file, not a program")
    context = GlobalContext()
    types = TypeDecoder(context.structures)
    _decode_structures(data["types"], context, types)
    for name, item in data["global-variables"].entries():
        context.global_variables[name] = _decode_variable(name, item, types)
        context.global_variables[name].initializer = plain(item["initializer"].value)
    nodes = NodeDecoder(data["cfg-nodes"], types)
    for name, item in data["functions"].entries():
        function = context.functions[name] = _decode_function(item, types, nodes)
        if function.full_name != name:
            item.fail(f"its structure and original-name make it {describe(function.full_name)}")
    nodes.check_unused()
    _check(data, context)
    return context


def _decode_variable(name: str, data: Json, types: TypeDecoder) -> Variable:
    return Variable(name, types.value_type(data["type"]), tags=frozenset(data["tags"].strings()))


def _decode_structures(data: Json, context: GlobalContext, types: TypeDecoder) -> None:
    items: dict[str, Json] = {}
    for item in data.items():
        item["_"].one_of(["structure"], "type")
        name = item["name"].string()
        if name in items:
            item["name"].fail(f"the structure {describe(name)} is declared twice")
        items[name] = item
        context.structures[name] = Structure(name)
    for name, item in items.items():
        structure = context.structures[name]
        structure.parents = [types.structure(parent) for parent in item["parents"].items()]
        structure.fields = {
            key: _decode_variable(key, value, types) for key, value in item["fields"].entries()
        }
    if (circular := Hierarchy(context).circular()) is not None:
        items[circular]["parents"].fail(f"the structure {describe(circular)} inherits from itself")


def _decode_function(data: Json, types: TypeDecoder, nodes: NodeDecoder) -> Function:
    parameters: dict[str, ValueType] = {}
    for item in data["parameters"].items():
        name = item["name"].string()
        if name in parameters:
            item["name"].fail(f"the parameter {describe(name)} is declared twice")
        parameters[name] = types.value_type(item["type"])
    function = Function(
        data["original-name"].string(),
        None if data["structure"].is_null else types.structure(data["structure"]),
        parameters,
        types.optional_value_type(data["result-type"]),
        data["static"].boolean(),
        tags=frozenset(data["tags"].strings()),
    )
    if not (code := data["implementation"]).is_null:
        variables = [_decode_variable(v["name"].string(), v, types) for v in code["local-variables"].items()]
        function.implementation = Implementation(nodes.decode(code["entry"]), variables)
    return function


def _check(data: Json, context: GlobalContext) -> None:
    try:
        initial_state(context)
        structure_program(context)
    except BadInitializer as error:
        data["global-variables"][error.name]["initializer"].fail(error.cause)
    except MalformedCode as error:
        place = data["functions"][error.function]
        if error.node is not None and error.node.origin is not None:
            place = data["cfg-nodes"][error.node.origin]
            if error.index is not None:
                place = place["instructions"].items()[error.index]
        place.fail(f"{error.cause} (in {describe(error.function)})")
