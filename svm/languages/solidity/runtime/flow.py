"""Lets the runtime call lowered code and go on afterwards.

A *step* is a function of the SVM that runs as one instruction, and may give an `Invoke`. What is to follow it
waits in a hidden frame, so it must hold only values that never change.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeAlias

from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Handler, Intrinsic, Label
from svm.ir.source import NOWHERE
from svm.machine.signals import Invoke, Throw
from svm.machine.svm import SVM
from svm.terms.term import Value

Step: TypeAlias = Callable[[SVM], Value]
Sequel: TypeAlias = Callable[[SVM, Value], Value]
"""Like a step, but it also gets a result, or what was thrown."""

_RUN = Intrinsic(lambda svm, step, *given: step(svm, *given), may_call=True)


class _Nothing:
    """Nothing of this class is ever thrown."""


class _Result(NamedTuple):
    value: Value


class _Chosen(type):
    test: Callable[[Value], bool]

    def __instancecheck__(cls, thrown: Value) -> bool:
        return cls.test(thrown)


def those(test: Callable[[Value], bool]) -> type:
    """A kind to catch, for thrown values that no class tells apart. The others keep their frames."""
    return _Chosen("Chosen", (), {"test": test})


@functools.cache
def _frame(caught: type, is_last: bool) -> Function:
    code, landing = Builder(["step", "after", "otherwise"]), Label()
    thrown = code.register()
    with code.protected(Handler(landing, thrown, caught)):
        result = code.apply(_RUN, 0)
    if is_last:
        code.return_from_harness(result)
    else:
        code.return_(code.apply(_RUN, 1, result))
    code.place(landing)
    code.return_(code.apply(_RUN, 2, thrown))
    body = code.finish()
    return Function("<call>", NOWHERE, lambda: body, hidden=True)


def then(step: Step, after: Sequel) -> Invoke:
    return Invoke(_frame(_Nothing, False), (step, after, None))


def catching(kind: type, step: Step, after: Sequel, otherwise: Sequel) -> Invoke:
    """Like `then`, but if the step throws a `kind`, `otherwise` follows it instead."""
    return Invoke(_frame(kind, False), (step, after, otherwise))


def finally_call(call: Invoke, kind: type, otherwise: Sequel) -> Invoke:
    """The call of the target. When it returns, the path ends in the target's frame."""
    return Invoke(_frame(kind, True), (giving(call), None, otherwise))


def letting_out(kind: type, step: Step) -> Invoke:
    """Runs a step. What it throws gets to the callers if it is a `kind`, and otherwise ends the path.

    The kind must take in whatever is no revert, since the step's result leaves by being thrown.
    """

    def leave(svm: SVM, result: Value) -> NoReturn:
        raise Throw(_Result(result))

    def go_on(svm: SVM, thrown: Value) -> Value:
        if not isinstance(thrown, _Result):
            raise Throw(thrown)
        return thrown.value

    return finally_call(then(step, leave), kind, go_on)


def in_turn(first: Step, *rest: Step) -> Invoke:
    """Each step after the other, with the result of the last."""
    if not rest:
        return then(first, lambda svm, result: result)
    return then(first, lambda svm, _: in_turn(*rest))


def giving(value: Value) -> Step:
    return lambda svm: value
