"""Hidden functions: the entry, which makes the inputs, and users' expressions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

from svm.errors import InputError, suggestion
from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Handler, Intrinsic, Label, Register
from svm.ir.source import Span
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.casts import assign, natural, value_as
from svm.languages.solidity.lowering.dirt import DIRTY
from svm.languages.solidity.lowering.emitter import Emitter
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.lowering.meanings import Local
from svm.languages.solidity.runtime import flow, objects, packets, sharing, storage, transactions, world
from svm.languages.solidity.runtime.accounts import STORAGE, Account
from svm.languages.solidity.runtime.contents import Content, unknown
from svm.languages.solidity.runtime.messaging import Halt
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.runtime.typed import typed, untyped
from svm.languages.solidity.runtime.unknown_code import BORROWED
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations, parameter_names
from svm.languages.solidity.semantics.project import Scope
from svm.languages.solidity.starts.start import Start
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax.parser import parse_expression
from svm.languages.solidity.witness import ARGUMENTS
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke, Stop
from svm.machine.state import Outcome
from svm.machine.svm import SVM
from svm.options import Options
from svm.terms.term import Value

BEFORE_THE_TARGET: Slot[storage.Writes | None] = slot("before the target", None)


def takes_no_ether(node: n.Function, scope: Scope) -> bool:
    """Whether ether that is sent to the function is refused before its body starts."""
    in_library = scope.contract is not None and scope.contract.kind == "library"
    return node.is_entry and not in_library and "payable" not in node.attributes


def shareable(project: Declarations, node: n.Function, options: Options) -> list[str]:
    """The parameters that may share an object. A message copies what it carries, but not what is stored."""
    if options.alias == "none":
        return []
    locations = [t.STORAGE] if node.is_entry else [t.STORAGE, t.MEMORY]
    fixed = dict(options.args)
    pairs = zip(parameter_names(node), project.function_type(node).parameters, strict=True)
    return [name for name, type_ in pairs if t.location_of(type_) in locations and name not in fixed]


@contextmanager
def _blaming(text: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise InputError(f"{text}: {error}") from None
    except RecursionError:
        raise InputError(f"{text[:60]}: the expression is nested too deeply") from None


def step_function(name: str, span: Span, *steps: flow.Step) -> Function:
    """A hidden function that takes the steps in turn."""
    code = Builder(span=span)
    for step in steps:
        code.apply(Intrinsic(step, may_call=True))
    body = code.finish()
    return Function(name, span, lambda: body, hidden=True)


def target_call(linker: Linker, node: n.Function, scope: Scope, options: Options, start: Start) -> Function:
    """A hidden function that makes the inputs and calls the target. The path ends within it."""
    e, ruled_out = Emitter(linker, scope, 0, node.span), Label()
    e.is_placeless = True
    e.run(_open_message, start, takes_no_ether(node, scope), linker)()
    parameters: dict[str, Local] = {}
    for name, type_ in zip(parameter_names(node), linker.project.function_type(node).parameters, strict=True):
        parameters[name] = e.declare(name, type_)
        value = (
            Place(Root.unknown(name, type_)) if t.location_of(type_) == t.STORAGE else unknown(type_, name)
        )
        e.run(objects.in_memory)(e.code.constant(value), into=parameters[name].register)
    _share(e, {name: parameters[name] for name in shareable(linker.project, node, options)})
    conditions = list(options.assume)
    with e.code.protected(Handler(ruled_out, e.code.register(), Reverted)):
        for name, text in options.args:
            if name in parameters:
                with _blaming(f"--arg {name}={text}"):
                    assign(e, parameters[name], e.value(parse_expression(text, "--arg")))
            elif name.isidentifier() and not linker.project.lookup(name, scope):
                raise InputError(f"--arg: {node.name} has no parameter {name}{suggestion(name, parameters)}")
            else:
                conditions.append(f"{name} == ({text})")
        registers = [local.register for local in parameters.values()]
        e.run(_note_arguments, [(name, local.type) for name, local in parameters.items()])(*registers)
        for text in conditions:
            with _blaming(text):
                e.run(SVM.assume)(value_as(e, parse_expression(text, "--assume"), t.BOOL))
    if not node.is_entry:  # Its caller may leave dirty bits in any argument.
        for parameter in node.parameters:
            linker.origins[parameter].add(DIRTY)
    e.code.return_(e.run(_call_target, linker)(*registers))
    e.code.place(ruled_out)
    e.run(SVM.drop)(e.code.constant("an assumption reverts"))
    body = e.code.finish()
    return Function("<target>", node.span, lambda: body, hidden=True)


def _open_message(start: Start, refuses_ether: bool, linker: Linker, svm: SVM) -> None:
    message, node = start.message(svm, takes_ether=not refuses_ether), linker.build.target
    if node.kind == "function" and node.is_entry:
        message = message._replace(values=message.values | {"msg.sig": linker.selector(node)[1]})
    world.set_message(svm, message)
    svm.set(world.RETURN_DATA, packets.NOTHING)


def _call_target(linker: Linker, svm: SVM, *arguments: Value) -> Invoke:
    node, message = linker.build.target, world.message(svm)
    is_library = linker.contract is None or linker.contract.kind == "library"
    if is_library and svm.get(world.RULES).follows_calls:
        svm.set(BORROWED, tuple(dict.fromkeys(each.root for each in arguments if type(each) is Place)))
    if node.kind in ("constructor", "receive"):
        message = message._replace(data=packets.NOTHING, is_canonical=True)
    elif node.kind == "fallback":
        if svm.get(world.RULES).follows_calls:
            message = message._replace(data=_fallback_data(linker, svm), is_canonical=True)
    elif node.is_entry and not is_library:
        types = linker.project.function_type(node).parameters
        message = message._replace(
            data=packets.pack(types, svm, *arguments, selector=message.values["msg.sig"])
        )
    world.set_message(svm, message)
    svm.set(BEFORE_THE_TARGET, svm.get(storage.WRITES))
    return flow.finally_call(
        Invoke(linker.function(node, is_target=True), arguments), Halt, partial(_halted, linker)
    )


def _fallback_data(linker: Linker, svm: SVM) -> Content:
    given = svm.get(ARGUMENTS)
    data: Content = given[0][2] if given else storage.read(svm, Place(world.ENVIRONMENT["msg.data"]))
    svm.assume(transactions.gets_to_the_fallback(linker, data), "input")
    return data


def _halted(linker: Linker, svm: SVM, halt: Halt) -> NoReturn:
    """Assembly has ended the target's message."""
    returns = (
        linker.project.function_type(linker.build.target).returns if linker.build.target.is_entry else ()
    )
    values = packets.unpack(svm, halt.data, returns)
    result = values[0] if len(values) == 1 else tuple(values) or None
    if linker.build.on_return:
        linker.build.on_return(svm, result)
    shown = result if not returns else typed(returns[0] if len(returns) == 1 else t.Tuple(returns), result)
    raise Stop(Outcome("returned", span=svm.span, value=shown))


def _share(e: Emitter, parameters: dict[str, Local]) -> None:
    """Lets each argument be a part of what comes before it. So wholes are settled before their parts."""
    earlier: list[tuple[Root, Register]] = []
    if any(t.location_of(local.type) == t.STORAGE for local in parameters.values()):
        account = Account.of(e.linker, "", is_given=True)
        roots = [account.root(variable) for variable in e.linker.variables if variable.space == STORAGE]
        earlier += [(root, e.code.constant(Place(root))) for root in roots]
    for name, local in sorted(parameters.items(), key=lambda pair: -sharing.breadth(pair[1].type)):
        own, location = Root.unknown(name, local.type), t.location_of(local.type)
        owners = {root: register for root, register in earlier if t.location_of(root.type) == location}
        e.run(sharing.choose, own, list(owners))(local.register, *owners.values(), into=local.register)
        earlier.append((own, local.register))


def _note_arguments(parameters: list[tuple[str, t.Type]], svm: SVM, *values: Value) -> None:
    kept = (value if type(value) is Place else objects.detached(svm, value) for value in values)
    svm.set(ARGUMENTS, tuple((*parameter, value) for parameter, value in zip(parameters, kept, strict=True)))


def expression_function(
    linker: Linker, scope: Scope, text: str, types: dict[str, t.Type], is_test: bool
) -> Function:
    """A function of the variables in `types`, in that order."""
    node = parse_expression(text, text)
    e = Emitter(linker, scope, len(types), node.span)
    for register, (name, type_) in enumerate(types.items()):
        e.declare(name, type_, e.pure(untyped, register))
    with _blaming(text):
        if is_test:
            e.code.return_(value_as(e, node, t.BOOL))
        else:
            operand = natural(e, e.value(node))
            items = [item.register for item in operand.items]
            value = e.pure(lambda *values: values, *items) if operand.register < 0 else operand.register
            e.code.return_(e.pure(partial(typed, operand.type), value))
    body = e.code.finish()
    return Function(text, node.span, lambda: body, hidden=True)
