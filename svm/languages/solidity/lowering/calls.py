"""Calls: of functions, casts, struct constructors, events, errors and other contracts."""

from __future__ import annotations

from collections.abc import Sequence

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering import messages
from svm.languages.solidity.lowering.builtins import BUILTINS, Site, make_error
from svm.languages.solidity.lowering.casts import cast, convert, value_as
from svm.languages.solidity.lowering.dirt import DIRTY
from svm.languages.solidity.lowering.emitter import Emitter, Reorder, lowers
from svm.languages.solidity.lowering.meanings import (
    NOTHING,
    Builtin,
    Callee,
    Meaning,
    Operand,
    TypeName,
)
from svm.languages.solidity.lowering.messages import Extras
from svm.languages.solidity.runtime import allocation, objects, world
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.conversions import converts
from svm.languages.solidity.syntax import nodes as n


@lowers(n.Call)
def _call(e: Emitter, node: n.Call) -> Meaning:
    target = node.callee.callee if isinstance(node.callee, n.CallOptions) else node.callee
    options = (
        node.callee.options if isinstance(node.callee, n.CallOptions) else n.Arguments(node.span, [], [])
    )
    order = Reorder(e.code)
    meaning = None if isinstance(target, n.New) else e.meaning(target)
    given = {
        name: value_as(e, option, t.BYTES32 if name == "salt" else t.UINT)
        for name, option in zip(options.names or (), options.values, strict=True)
    }
    extras = Extras(given.get("value"), given.get("gas"), given.get("salt"), e.guards.get(node))
    order.split()
    if isinstance(meaning, Callee):
        declaration, operands = _resolve(e, meaning, node.arguments)
        # An internal call evaluates its arguments before the expression that names the function.
        order.finish(swap=meaning.dispatch == "attached" and not e.project.compiler.via_ir)
        return _call_declared(e, meaning, declaration, operands, extras)
    order.finish(swap=False)
    match meaning:
        case None:
            assert isinstance(target, n.New)
            return _new(e, target, node.arguments, extras)
        case Builtin(name, receiver):
            lowering, counts = BUILTINS.get(name, (None, range(0)))
            if lowering is None or len(node.arguments.values) not in counts:
                raise Unsupported(f"`{name}` does not take {len(node.arguments.values)} arguments")
            return lowering(
                Site(e, name, receiver or NOTHING, extras.value, extras.gas), *node.arguments.values
            )
        case TypeName(t.Struct() as struct):
            return _construct(e, struct, node.arguments)
        case TypeName(type_):
            return _cast(e, type_, node.arguments.values)
    return _call_value(e, e.load(meaning), node.arguments.values, extras)


def _cast(e: Emitter, type_: t.Type, arguments: list[n.Node]) -> Operand:
    if len(arguments) != 1:
        raise Unsupported(f"a conversion to {type_} takes one argument")
    return cast(e, e.value(arguments[0]), type_)


def in_order(arguments: n.Arguments, names: Sequence[str]) -> list[n.Node] | None:
    """The arguments in the order of the parameters; `None` if they do not fit."""
    if arguments.names is None:
        return arguments.values if len(arguments.values) == len(names) else None
    if sorted(arguments.names) != sorted(names):
        return None
    return [arguments.values[arguments.names.index(name)] for name in names]


def _construct(e: Emitter, struct: t.Struct, arguments: n.Arguments) -> Operand:
    nodes = in_order(arguments, list(struct.members))
    if nodes is None:
        raise Unsupported(f"the arguments do not fit the members of `{struct}`")
    types = dict(zip(nodes, struct.members.values(), strict=True))
    order = arguments.values if e.project.compiler.via_ir else nodes
    registers = {node: value_as(e, node, types[node]) for node in order}
    return Operand(struct, e.run(objects.build, struct)(*(registers[node] for node in nodes)))


def _new(e: Emitter, node: n.New, arguments: n.Arguments, extras: Extras) -> Operand:
    type_ = e.project.type_named(node.type, e.context.scope)
    if isinstance(type_, t.Array) and len(arguments.values) == 1:
        size = value_as(e, arguments.values[0], t.UINT)
        if e.project.compiler.via_ir:
            e.run(allocation.reserve, type_, may_fail=True)(size)
        return Operand(type_, e.run(objects.allocate_array, type_, may_fail=True)(size))
    if not isinstance(type_, t.Address) or type_.contract is None:
        raise Unsupported(f"`new` cannot make a `{type_}` from these arguments")
    constructor = e.project.constructor_of(type_.contract)
    _, operands = _resolve(e, Callee([constructor], "static"), arguments)
    return messages.create(e, type_, constructor, operands, extras)


def _resolve(
    e: Emitter, callee: Callee, arguments: n.Arguments
) -> tuple[n.Function | n.Variable, list[Operand]]:
    """The overload that the arguments fit, and their values; an attached function's receiver comes first."""
    project = e.project
    bound = [callee.receiver] if callee.receiver and callee.dispatch == "attached" else []
    fitting: list[tuple[n.Function | n.Variable, list[n.Node]]] = []
    for candidate in callee.candidates:
        assert isinstance(candidate, n.Function | n.Variable)
        if isinstance(candidate, n.Function):
            names = [parameter.name for parameter in candidate.parameters]
        else:
            names = [""] * len(project.function_type(candidate).parameters)
        if (nodes := in_order(arguments, names[len(bound) :])) is not None:
            fitting.append((candidate, nodes))
    name = getattr(callee.candidates[0], "name", "") if callee.candidates else ""
    if not fitting:
        raise Unsupported(f"no `{name}` takes these {len(arguments.values)} arguments")
    order = arguments.values if project.compiler.via_ir else _evaluation_order(*fitting[0])
    values = {node: e.value(node) for node in order}
    for candidate, nodes in fitting:
        operands = [*bound, *(values[node] for node in nodes)]
        parameters = project.function_type(candidate).parameters
        is_copied = callee.dispatch == "external"  # A message makes calldata of anything.
        pairs = zip(operands, map(messages.carried, parameters) if is_copied else parameters, strict=True)
        if len(fitting) == 1 or all(converts(operand.type, type_, project) for operand, type_ in pairs):
            return candidate, operands
    if len({project.overload_key(candidate) for candidate, _ in fitting}) == 1:
        return fitting[0][0], [*bound, *(values[node] for node in fitting[0][1])]
    raise Unsupported(f"no `{name}` takes ({', '.join(str(value.type) for value in values.values())})")


def _evaluation_order(declaration: n.Function | n.Variable, nodes: list[n.Node]) -> list[n.Node]:
    """The default generator's order. An event's indexed arguments come first, from right to left."""
    if not isinstance(declaration, n.Function) or declaration.kind != "event":
        return nodes
    indexed = [node for node, p in zip(nodes, declaration.parameters, strict=True) if p.location == "indexed"]
    return indexed[::-1] + [node for node in nodes if node not in indexed]


def _call_declared(
    e: Emitter, callee: Callee, declaration: n.Function | n.Variable, operands: list[Operand], extras: Extras
) -> Operand:
    type_, name = e.project.function_type(declaration), declaration.name
    kind = getattr(declaration, "kind", "getter")
    if kind == "event":
        assert isinstance(declaration, n.Function)
        messages.emit_event(e, declaration, operands)
        return NOTHING
    if callee.dispatch == "external":
        assert callee.receiver is not None
        return messages.call_by_name(e, callee.receiver, declaration, operands, extras)
    operands = [convert(e, *pair) for pair in zip(operands, type_.parameters, strict=True)]
    if kind == "error":
        return make_error(e, name, operands, selector=e.linker.selector(declaration)[1])
    assert isinstance(declaration, n.Function)
    function = e.linker.dispatch(declaration, callee.dispatch, e.context.scope)
    if function is None:
        return e.unpack(messages.received(type_), e.run(world.call_without_body, name, type_)())
    if e.linker.is_delegated(function, e.context.scope):
        return messages.call_library(e, function, operands, extras)
    return e.call(function, operands)


def _call_value(e: Emitter, function: Operand, arguments: list[n.Node], extras: Extras) -> Operand:
    type_ = function.type
    if not isinstance(type_, t.Function) or len(arguments) != len(type_.parameters):
        raise Unsupported(f"{type_} cannot be called with these arguments")
    if type_.is_external:
        return messages.call_value(e, function.register, type_, [e.value(node) for node in arguments], extras)
    registers = [value_as(e, *pair) for pair in zip(arguments, type_.parameters, strict=True)]
    result = e.run(e.linker.call_value, may_fail=True)(function.register, *registers)
    return e.unpack(type_.returns, result, [DIRTY] * len(type_.returns))
