"""Statements."""

from __future__ import annotations

from collections.abc import Callable

from svm.ir.instructions import Label, Register
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.lowering.casts import assign, convert, default, value_as
from svm.languages.solidity.lowering.emitter import Emitter, Guard, lowers
from svm.languages.solidity.lowering.meanings import Operand
from svm.languages.solidity.runtime import objects, packets
from svm.languages.solidity.runtime.byte_strings import part_of, word
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.reverts import ERROR_SELECTOR, FOREIGN_ERROR, PANIC_SELECTOR, Reverted
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_
from svm.terms.term import Value


@lowers(n.Block)
def _block(e: Emitter, node: n.Block) -> None:
    checked = e.context.checked
    e.context.checked = checked and not node.is_unchecked
    with e.block():
        for statement in node.statements:
            e.statement(statement)
    e.context.checked = checked


def is_placeholder(node: n.Node) -> bool:
    expression = node.expression if isinstance(node, n.ExpressionStatement) else None
    return isinstance(expression, n.Identifier) and expression.name == "_"


@lowers(n.ExpressionStatement)
def _expression(e: Emitter, node: n.ExpressionStatement) -> None:
    if e.context.placeholder and is_placeholder(node):
        e.context.placeholder(node)
    else:
        e.meaning(node.expression)


def bind(e: Emitter, variables: list[n.Variable | None] | list[n.Variable], value: Operand) -> None:
    items = value.items if isinstance(value.type, t.Tuple) else (value,)
    if len(items) != len(variables):
        raise Unsupported(f"cannot assign {value.type} to {len(variables)} variables")
    for variable, item in zip(variables, items, strict=True):
        if variable is not None:
            converted = convert(e, item, e.type_of(variable))
            e.store(e.declare(variable.name, e.type_of(variable)), converted)


@lowers(n.Declaration)
def _declaration(e: Emitter, node: n.Declaration) -> None:
    first = node.variables[0]
    if node.value is not None:
        bind(e, node.variables, e.value(node.value))
    elif first is not None:
        bind(e, node.variables, default(e, e.type_of(first)))


@lowers(n.If)
def _if(e: Emitter, node: n.If) -> None:
    done = Label()
    with e.when(value_as(e, node.condition, t.BOOL), Label(), then_jump=done, test=e.written(node.condition)):
        e.statement(node.then)
    if node.otherwise is not None:
        e.statement(node.otherwise)
    e.code.place(done)


@lowers(n.Loop)
def _loop(e: Emitter, node: n.Loop) -> None:
    with e.block():
        if node.start is not None:
            e.statement(node.start)
        loop(e, node, lambda condition: value_as(e, condition, t.BOOL), e.statement)


def loop(e: Emitter, node: n.Loop, test: Callable[[n.Node], Register], run: Callable[[n.Node], None]) -> None:
    """Lowers all of a loop but its start, for Solidity and for assembly."""
    code, check, body, again, done = e.code, Label(), Label(), Label(), Label()
    code.jump(check if node.tests_first else body)
    code.place(body)
    e.context.loops.append((again, done))
    run(node.body)
    e.context.loops.pop()
    code.place(again)
    if node.step is not None:
        run(node.step)
    else:
        code.line((node.condition or node).span)
    code.place(check)
    if node.condition is None:
        code.jump(body)
    else:
        code.span = node.condition.span
        code.branch(test(node.condition), body, done, e.written(node.condition))
    code.place(done)


@lowers(n.Jump)
def jump(e: Emitter, node: n.Jump) -> None:
    if not e.context.loops:
        raise Unsupported(f"`{node.keyword}` is outside any loop")
    again, done = e.context.loops[-1]
    e.code.jump(done if node.keyword == "break" else again)


@lowers(n.Return)
def _return(e: Emitter, node: n.Return) -> None:
    results = e.context.results
    if node.value is not None:
        value = e.value(node.value)
        items = value.items if isinstance(value.type, t.Tuple) else (value,)
        if results and len(items) != len(results):
            raise Unsupported(f"cannot return {value.type} as {len(results)} values")
        for result, item in zip(results, items, strict=False):
            assign(e, result, item)
    assert e.context.leave is not None
    e.context.leave()


@lowers(n.Revert)
def _revert(e: Emitter, node: n.Revert) -> None:
    e.code.raise_(value_as(e, node.error, t.ERROR))


@lowers(n.Try)
def _try(e: Emitter, node: n.Try) -> None:
    code, caught, done = e.code, Label(), Label()
    thrown = code.register()
    e.guards[node.call] = Guard(caught, thrown)
    with e.block():
        value = e.value(node.call)
        if node.returns:
            bind(e, node.returns, value)
        e.statement(node.body)
    code.jump(done)
    code.place(caught)
    code.span = node.span
    for clause in sorted(node.catches, key=lambda clause: clause.name is None):
        code.span = clause.span
        with e.when(e.run(_catches, clause.name)(thrown), Label(), then_jump=done), e.block():
            code.line(clause.span)
            for parameter in clause.parameters[:1]:
                type_ = e.type_of(parameter)
                bind(e, [parameter], Operand(type_, e.run(_caught_data, clause.name, type_)(thrown)))
            e.statement(clause.body)
    code.raise_(thrown)
    code.place(done)


def _catches(name: str | None, svm: SVM, thrown: Reverted) -> Value:
    if name is not None and thrown.error == FOREIGN_ERROR:
        assert thrown.data is not None
        return _starts_like(name, thrown.data)
    return name in (None, thrown.error)


def _starts_like(name: str, data: Content) -> Value:
    """Whether unknown code's bytes are a Panic or an Error, in the form that solc gives them."""
    if name == "Panic":
        return and_(z.ge(data.length(), 36), z.eq(word(data, 0, 4), PANIC_SELECTOR))
    holds_text = z.ge(data.length(), z.add(68, word(data, 36, 32)))
    return and_(z.eq(word(data, 0, 4), ERROR_SELECTOR), z.eq(word(data, 4, 32), 32), holds_text)


def _caught_data(name: str | None, type_: t.Type, svm: SVM, thrown: Reverted) -> Value:
    data = packets.data_of(thrown)
    if name is None:
        return objects.in_memory(svm, packets.as_bytes(svm, data))
    if name == "Error" and thrown.error == FOREIGN_ERROR:  # solc takes the text where it lies.
        assert thrown.data is not None
        return objects.in_memory(svm, part_of(thrown.data, 68, word(thrown.data, 36, 32)))
    return objects.in_memory(svm, packets.unpack(svm, data, [type_], after_selector=True)[0])
