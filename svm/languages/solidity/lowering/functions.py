"""Whole functions. Modifiers are inlined, so a call is one frame."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from svm.ir.instructions import Label
from svm.ir.source import Span
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.calls import in_order
from svm.languages.solidity.lowering.casts import assign, default
from svm.languages.solidity.lowering.emitter import Context, Emitter
from svm.languages.solidity.lowering.expressions import constant
from svm.languages.solidity.lowering.meanings import Local, Operand
from svm.languages.solidity.lowering.statements import bind, is_placeholder
from svm.languages.solidity.runtime import shortcuts, world
from svm.languages.solidity.runtime.getters import call_getter
from svm.languages.solidity.runtime.typed import typed
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.foundry import is_of_a_test_library
from svm.languages.solidity.syntax import nodes as n


def lower_function(e: Emitter, node: n.Function, is_target: bool) -> None:
    """Lowers a function's body. The target returns its results with their types, for reports."""
    type_ = e.project.function_type(node)
    for register, (parameter, parameter_type) in enumerate(
        zip(node.parameters, type_.parameters, strict=True)
    ):
        e.declare(parameter.name, parameter_type, register, e.linker.origins[parameter])
    for result, result_type in zip(node.returns, type_.returns, strict=True):
        local = e.declare(result.name, result_type, origin=e.linker.origins[result])
        e.context.results.append(local)
        e.code.move(local.register, default(e, result_type).register)
    leave = partial(_return, e, e.context.results, is_target)
    if not is_target and node.name in shortcuts.NAMES and is_of_a_test_library(node):
        _try_the_shortcut(e, node)
    if node.kind == "constructor":
        e.statement(n.Block(node.span, []), lambda _: _construct_bases(e, node))
    _with_modifiers(e, node, _modifiers(e, node), leave)
    end = Span(node.span.file, node.span.end_line, max(node.span.end_column - 1, 0))
    e.code.span = end
    if node.returns and not any(isinstance(part, n.Return) for part in n.walk(node)):
        e.code.line(end)  # The debugger stops here, where the named results have their values.
    leave()


def _try_the_shortcut(e: Emitter, node: n.Function) -> None:
    if shortcut := shortcuts.BY_SIGNATURE.get(e.project.signature(node)):
        result, by_its_code, at_once = e.run(shortcut)(*range(len(node.parameters))), Label(), Label()
        e.code.branch(e.pure(lambda result: result is None, result), by_its_code, at_once)
        e.code.place(at_once)
        e.code.return_(result)
        e.code.place(by_its_code)


def lower_getter(e: Emitter, node: n.Variable) -> None:
    if e.linker.is_constant(node):
        e.code.return_(constant(e, node).register)
    else:
        keys = range(len(e.project.function_type(node).parameters))
        e.code.return_(e.run(call_getter)(e.state_variable(node).place, *keys))


def _return(e: Emitter, results: list[Local], is_target: bool) -> None:
    registers = [result.register for result in results]
    if len(results) == 1:
        value = registers[0]
    else:
        value = e.pure(lambda *values: values, *registers) if results else e.code.constant(None)
    if is_target and e.linker.build.on_return:
        e.run(e.linker.build.on_return, may_fail=True)(value)
    if is_target and results:
        type_ = results[0].type if len(results) == 1 else t.Tuple(tuple(result.type for result in results))
        with e.code.at(e.code.span._replace(end_line=0)):
            value = e.pure(partial(typed, type_), value)
    e.code.return_(value)


def _names_contract(e: Emitter, invocation: n.Invocation, owner: n.Node) -> n.Contract | None:
    found = e.project.resolve(invocation.target, e.project.scope_of[owner])
    return found[0] if found and isinstance(found[0], n.Contract) else None


def _modifiers(e: Emitter, node: n.Function) -> list[n.Invocation]:
    return [invocation for invocation in node.modifiers if not _names_contract(e, invocation, node)]


def _with_modifiers(
    e: Emitter, node: n.Function, modifiers: list[n.Invocation], leave: Callable[[], None] | None
) -> None:
    """Lowers a body inside these modifiers.

    `leave` returns from the whole function; without it, `return` goes on after the enclosing `_`.
    """
    done = Label()
    if modifiers:
        e.statement(modifiers[0], lambda _: _modifier(e, node, modifiers, leave, done))
    elif node.body is not None:
        e.context.leave = leave or partial(e.code.jump, done)
        e.statement(node.body)
    e.code.place(done)


def _modifier(
    e: Emitter, node: n.Function, modifiers: list[n.Invocation], leave: Callable[[], None] | None, done: Label
) -> None:
    invocation, outer = modifiers[0], e.context
    modifier = e.linker.modifier(invocation.target, outer.scope)
    assert modifier.body is not None
    body = modifier.body
    if e.project.compiler.via_ir and _shares_variables(invocation, body):
        e.mark(f"via-IR gives each `_` of `{modifier.name}` its own parameters and results")
    operands = _arguments(e, invocation.arguments, modifier)

    def placeholder(statement: n.Node) -> None:
        with e.inside(outer):
            _with_modifiers(e, node, modifiers[1:], leave if statement is body.statements[-1] else None)

    context = e.context_of(e.project.scope_of[modifier])
    context.leave, context.placeholder = leave or partial(e.code.jump, done), placeholder
    with e.inside(context), e.block():
        for parameter, operand in zip(modifier.parameters, operands, strict=True):
            bind(e, [parameter], operand)
        e.statement(body)


def _shares_variables(invocation: n.Invocation, body: n.Block) -> bool:
    """Whether a modifier may run `_` twice, or its arguments may assign to the function's variables."""
    placeholders = [part for part in n.walk(body) if is_placeholder(part)]
    loops = [part for part in n.walk(body) if isinstance(part, n.Loop)]
    repeats = len(placeholders) > 1 or any(is_placeholder(part) for loop in loops for part in n.walk(loop))
    return repeats or any(
        isinstance(part, n.Assignment) or (isinstance(part, n.Unary) and part.operator in ("++", "--"))
        for part in n.walk(invocation)
    )


def _arguments(e: Emitter, arguments: n.Arguments | None, callee: n.Function) -> list[Operand]:
    nodes = in_order(arguments or n.Arguments(callee.span, []), [p.name for p in callee.parameters])
    if nodes is None:
        raise Unsupported(f"the arguments do not fit the parameters of `{callee.name}`")
    return [e.value(node) for node in nodes]


def _construct_bases(e: Emitter, node: n.Function) -> None:
    """Lowers all that runs before a constructor's own body.

    That is the initial values, then the bases' arguments from the most derived on, then their bodies in
    reverse. Via-IR gives each contract its initial values just before its body instead.
    """
    project, contract = e.project, e.context.scope.contract
    assert contract is not None
    if not project.compiler.via_ir:
        for base in reversed(project.lineage(contract)):
            _initialize_all(e, base)
    given: dict[n.Contract, tuple[n.Arguments, Context]] = {}
    bodies: dict[n.Contract, tuple[n.Function, Context]] = {}
    for base in project.lineage(contract):
        constructor = next((m for m in base.members if getattr(m, "kind", "") == "constructor"), None)
        context = (
            e.context if base is contract else e.context_of(project.scope_of[base]._replace(contract=base))
        )
        if isinstance(constructor, n.Function) and base is not contract:
            operands = _base_arguments(e, base, constructor, given.get(base))
            with e.inside(context):
                for parameter, operand in zip(constructor.parameters, operands, strict=True):
                    bind(e, [parameter], operand)
            bodies[base] = constructor, context
        for invocation in (*base.bases, *getattr(constructor, "modifiers", ())):
            if invocation.arguments and (named := _names_contract(e, invocation, base)):
                given[named] = invocation.arguments, context
    for base in reversed(project.lineage(contract)):
        if project.compiler.via_ir:
            _initialize_all(e, base)
        if base in bodies:
            constructor, context = bodies[base]
            with e.inside(context):
                _with_modifiers(e, constructor, _modifiers(e, constructor), None)


def _initialize_all(e: Emitter, contract: n.Contract) -> None:
    for member in contract.members:
        if isinstance(member, n.Variable) and member.value is not None and not e.linker.is_constant(member):
            with e.inside(e.context_of(e.project.scope_of[member])):
                e.is_placeless = is_of_a_test_library(member)
                e.statement(member, partial(_initialize, e))
                e.is_placeless = False


def _initialize(e: Emitter, variable: n.Variable) -> None:
    assert variable.value is not None
    assign(e, e.state_variable(variable), e.value(variable.value))


def _base_arguments(
    e: Emitter, base: n.Contract, constructor: n.Function, given: tuple[n.Arguments, Context] | None
) -> list[Operand]:
    if given is not None:
        with e.inside(given[1]):
            return _arguments(e, given[0], constructor)
    # An abstract contract may leave these to whoever derives from it.
    pairs = zip(constructor.parameters, e.project.function_type(constructor).parameters, strict=True)
    return [
        Operand(type_, e.run(world.unknown_value, f"{base.name}.{p.name}", type_)()) for p, type_ in pairs
    ]
