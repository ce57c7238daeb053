"""Literals, names, members and indexing."""

from __future__ import annotations

import functools
import operator

from svm.errors import suggestion
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.builtins import BUILTINS, NAMESPACES
from svm.languages.solidity.lowering.casts import convert, for_storage, natural, value_as
from svm.languages.solidity.lowering.dirt import CLEAN
from svm.languages.solidity.lowering.emitter import Emitter, lowers
from svm.languages.solidity.lowering.meanings import (
    Builtin,
    Callee,
    Meaning,
    Module,
    Operand,
    Part,
    TypeInfo,
    TypeName,
)
from svm.languages.solidity.runtime import arithmetic, hashing, objects, slots, world, yul
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.conversions import common_type, converts, natural_type
from svm.languages.solidity.semantics.project import Unit
from svm.languages.solidity.syntax import nodes as n
from svm.terms import integers as z


@lowers(n.Number)
def _number(e: Emitter, node: n.Number) -> Operand:
    return Operand(t.Rational(node.value, node.hex_digits))


@lowers(n.String)
def _string(e: Emitter, node: n.String) -> Operand:
    return Operand(t.Text(node.value))


@lowers(n.Boolean)
def _boolean(e: Emitter, node: n.Boolean) -> Operand:
    return e.constant(t.BOOL, node.value)


@lowers(n.Tuple)
def _tuple(e: Emitter, node: n.Tuple) -> Meaning:
    items = [item for item in node.items if item is not None]
    if len(items) < len(node.items):
        raise Unsupported("a tuple with a gap is not a value")
    return e.meaning(items[0]) if len(items) == 1 else Operand.of([e.value(item) for item in items])


@lowers(n.ArrayLiteral)
def _array(e: Emitter, node: n.ArrayLiteral) -> Operand:
    items = [e.value(item) for item in node.items]
    element = natural_type(items[0].type)
    for item in items[1:]:
        element = common_type(element, item.type, e.project)
    type_ = t.Array(t.located(element, t.MEMORY), len(items))
    return Operand(
        type_, e.run(objects.build, type_)(*[convert(e, i, type_.element).register for i in items])
    )


@lowers(n.Identifier)
def _identifier(e: Emitter, node: n.Identifier) -> Meaning:
    name, scope = node.name, e.context.scope
    if local := e.local(name):
        return local
    if name in t.ELEMENTARY:
        return TypeName(t.ELEMENTARY[name])
    if found := e.project.visible(name, scope):
        return declared(e, found, is_qualified=False)
    if name == "this":
        return Operand(
            t.Address(160, scope.contract), e.run(world.environment, "address(this)")(), origin=CLEAN
        )
    if name == "now":
        return _builtin_member(e, "block", "timestamp")
    if name in BUILTINS or name in NAMESPACES:
        return Builtin(name)
    if found := e.project.lookup(name, scope):
        return declared(e, found, is_qualified=False)
    known = [*(name for block in e.context.blocks for name in block), *e.project.visible_names(scope)]
    raise Unsupported(f"`{name}` is not declared{suggestion(name, known)}")


def declared(e: Emitter, found: list[n.Node], is_qualified: bool) -> Meaning:
    first = found[0]
    if isinstance(first, Unit):
        return Module(first)
    if isinstance(first, n.Variable):
        if e.linker.is_constant(first):
            return constant(e, first)
        return e.state_variable(first)
    if type_ := e.project.type_declared(first):
        return TypeName(type_)
    functions = [node for node in found if isinstance(node, n.Function)]
    return Callee(list(functions), "static" if is_qualified else "virtual")


def constant(e: Emitter, variable: n.Variable) -> Operand:
    if variable in e.constants or variable.value is None:
        raise Unsupported(f"the constant `{variable.name}` has no value of its own")
    e.constants.append(variable)
    context = e.context_of(e.project.scope_of[variable])
    if "constant" in variable.attributes:  # solc pastes the expression in, so `unchecked` reaches it.
        context.checked = e.context.checked
    with e.inside(context):
        operand = convert(e, e.value(variable.value), e.type_of(variable))
    e.constants.pop()
    return operand


@lowers(n.Index)
def _index(e: Emitter, node: n.Index) -> Meaning:
    meaning = e.meaning(node.base)
    if isinstance(meaning, TypeName):
        return TypeName(e.project.type_named(node, e.context.scope))
    if node.index is None:
        raise Unsupported("an index is missing")
    base = e.load(meaning)
    base = base if isinstance(base.type, t.Tuple) else natural(e, base)
    match base.type:
        case t.Mapping(key_type, value_type):
            key = for_storage(e, e.value(node.index), key_type).register
            step = e.run(hashing.text_key)(key) if isinstance(key_type, t.Bytes) else key
            e.run(slots.note_entry)(base.register, step)
            return Part(t.located(value_type, t.STORAGE), base.register, step)
        case t.Array(element, location=location):
            index = value_as(e, node.index, t.UINT)
            step = e.run(objects.checked_index, base.type, may_fail=True)(base.register, index)
            return Part(t.located(element, location), base.register, step)
        case t.Tuple(items) if isinstance(node.index, n.Number) and node.index.value < len(items):
            # Only in users' expressions, where `result` may be several values.
            return e.unpack(items, base.register).items[int(node.index.value)]
        case t.FixedBytes():
            index = value_as(e, node.index, t.UINT)
            return Operand(
                t.BYTE, e.run(arithmetic.index_bytes, base.type, may_fail=True)(base.register, index)
            )
    raise Unsupported(f"{base.type} cannot be indexed")


@lowers(n.Slice)
def _slice(e: Emitter, node: n.Slice) -> Operand:
    base = e.value(node.base)
    if not isinstance(base.type, t.Array):
        raise Unsupported(f"{base.type} cannot be sliced")
    start = value_as(e, node.start, t.UINT) if node.start else e.code.constant(0)
    stop = value_as(e, node.stop, t.UINT) if node.stop else e.run(objects.length, base.type)(base.register)
    return Operand(base.type, e.run(objects.slice_of)(base.register, start, stop))


@lowers(n.Member)
def _member(e: Emitter, node: n.Member) -> Meaning:
    base, name = e.meaning(node.base), node.name
    match base:
        case Builtin(namespace):
            return _builtin_member(e, namespace, name)
        case Module(owner) | TypeName(t.Address(_, n.Contract() as owner)):
            if found := e.project.members(owner, name):
                return declared(e, found, is_qualified=True)
        case TypeName(t.Enum(_, declaration) as enum) if name in declaration.members:
            return e.constant(enum, declaration.members.index(name))
        case TypeName(t.UserValue() as type_) if name in ("wrap", "unwrap"):
            return Builtin(name, Operand(type_))
        case TypeName(t.Bytes() as type_) if name == "concat":
            return Builtin(f"{type_}.concat")
        case TypeInfo(type_):
            return _type_member(e, type_, name)
        case Callee(candidates, _, receiver) if name in ("selector", "address"):
            if name == "address" and receiver:
                return Operand(t.ADDRESS, receiver.register)
            return e.constant(*e.linker.selector(candidates[0]))
        case TypeName():
            pass
        case _:
            with e.at(node.base):
                owner_value = natural(e, e.load(base))
            return _value_member(e, owner_value, name)
    raise Unsupported(f"there is no member `{name}` here")


def _builtin_member(e: Emitter, namespace: str, name: str) -> Meaning:
    qualified, contract = f"{namespace}.{name}", e.context.scope.contract
    if qualified in world.ENVIRONMENT:
        return Operand(world.ENVIRONMENT[qualified].type, e.run(world.environment, qualified)(), origin=CLEAN)
    if namespace == "super" and contract and (found := e.project.members(contract, name)):
        return Callee([node for node in found if isinstance(node, n.Function)], "super")
    if qualified in BUILTINS:
        return Builtin(qualified)
    raise Unsupported(f"`{qualified}` is not known")


def _type_member(e: Emitter, type_: t.Type, name: str) -> Operand:
    match type_, name:
        case (t.Integer() | t.Enum()) as word, "min" | "max":
            return e.constant(word, word.low if name == "min" else word.high)
        case t.Address(_, n.Contract() as contract), "name":
            return natural(e, Operand(t.Text(contract.name.encode())))
        case t.Address(_, n.Contract() as contract), "interfaceId":
            functions = [m for m in contract.members if isinstance(m, n.Function) and m.kind == "function"]
            return e.constant(
                t.BYTES4, functools.reduce(operator.xor, (e.linker.selector(f)[1] for f in functions), 0)
            )
        case t.Address(_, n.Contract() as contract), "creationCode" | "runtimeCode":
            code = e.run(world.bytecode, e.linker.build.code_of(contract), name)()
            return Operand(t.BYTES, e.run(objects.in_memory)(code))
    raise Unsupported(f"`type({type_}).{name}` is not known")


def _value_member(e: Emitter, base: Operand, name: str) -> Meaning:
    type_, register = base.type, base.register
    match type_, name:
        case t.Struct(_, members, location=location), _ if name in members:
            return Part(t.located(members[name], location), register, e.code.constant(name))
        case t.Array(), "length":
            return Operand(t.UINT, e.run(objects.length, type_)(register))
        case t.FixedBytes(bits), "length":
            return e.constant(t.Integer(8), bits // 8)
        case t.Array(length=None, location=t.STORAGE), "push" | "pop":
            return Builtin(name, base)
        case t.Address(_, n.Contract() as contract), _ if found := _public(e, contract, name):
            return Callee(found, "external", base)
    if found := _attached(e, type_, name):
        return Callee(found, "attached", base)
    match type_, name:
        case t.Address(), "balance":
            return Operand(t.UINT, e.run(world.balance)(register))
        case t.Address(), "code":
            return Operand(t.BYTES, e.run(objects.in_memory)(e.run(world.code_at)(register)))
        case t.Address(), "codehash":
            return Operand(t.BYTES32, e.run(yul.code_hash)(register))
        case t.Function(is_external=True), "address":
            return Operand(t.ADDRESS, e.pure(z.floordiv, register, e.code.constant(2**32)))
        case t.Function(is_external=True), "selector":
            return Operand(t.BYTES4, e.pure(z.mod, register, e.code.constant(2**32)))
        case t.Address(), "transfer" | "send" | "call" | "staticcall" | "delegatecall":
            return Builtin(name, base)
    raise Unsupported(f"{type_} has no member `{name}`")


def _public(e: Emitter, contract: n.Contract, name: str) -> list[n.Node]:
    members = e.project.members(contract, name)
    return [
        m for m in members if isinstance(m, n.Function | n.Variable) and m.attributes & {"public", "external"}
    ]


def _attached(e: Emitter, type_: t.Type, name: str) -> list[n.Node]:
    """The functions of that name which `using ... for` attaches to the type."""
    project, found = e.project, []
    for directive in project.directives(e.context.scope):
        scope = project.scope_of[directive]
        if directive.target and project.type_named(directive.target, scope) != t.located(type_, t.MEMORY):
            continue
        for path, _ in directive.attached:
            for source in project.resolve(path, scope):
                if isinstance(source, n.Contract):
                    found += project.members(source, name)
                elif getattr(path, "name", None) == name:
                    found.append(source)
    functions = [node for node in found if isinstance(node, n.Function) and node.parameters]
    return [f for f in functions if converts(type_, project.function_type(f).parameters[0], project)]
