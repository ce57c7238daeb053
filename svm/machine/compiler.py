"""Turns instructions into pre-bound closures. Each returns the next `pc`, or a negative event.

A closure that may raise a signal first sets `svm.pc`, and one that may write sets `svm.checkpoint` too. The
others set neither, which is what makes concrete code fast.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Container
from typing import TypeAlias

from svm.ir.function import Body
from svm.ir.instructions import Apply, Branch, Call, Jump, Line, Move, Raise, Return, Shortcut
from svm.machine.signals import DeadSide, Invoke, Throw
from svm.machine.svm import SVM
from svm.terms.logic import not_
from svm.terms.term import Term, Value

Registers: TypeAlias = list[Value]
Closure: TypeAlias = Callable[[SVM, Registers], int]
CALL, RETURN, LINE = -1, -2, -3
"""What a closure returns to have the Traverser make `svm.pending_call`, pop the frame or note a line."""

MAX_SKIPPED = 8  # An empty endless loop is a jump to itself.


def first_effective(body: Body, pc: int, stops: Container[int]) -> int:
    """The first instruction from `pc` on that does anything, so that jumps and lines cost no step."""
    for _ in range(MAX_SKIPPED):
        instruction = body.code[pc]
        if isinstance(instruction, Jump):
            pc = instruction.to.pc
        elif isinstance(instruction, Line) and pc not in stops:
            pc += 1
        else:
            break
    return pc


def compile_instruction(body: Body, pc: int, stops: Container[int]) -> Closure:
    """The closure of one instruction. It skips over any line that is not at one of `stops`."""
    instruction = body.code[pc]
    if isinstance(instruction, Return):
        return _return(pc, instruction.value)
    if isinstance(instruction, Raise):
        return _raise(pc, instruction.value)
    if isinstance(instruction, Branch):
        then, otherwise = (first_effective(body, label.pc, stops) for label in instruction[1:3])
        branch = _branch(pc, instruction.condition, then, otherwise)
        return _noted(pc, instruction.condition, branch) if instruction.test and pc in stops else branch
    if isinstance(instruction, Line) and pc in stops:
        return _line(pc)
    following = first_effective(body, instruction.to.pc if isinstance(instruction, Jump) else pc + 1, stops)
    if isinstance(instruction, Move):
        return _move(*instruction, following)
    if isinstance(instruction, Call):
        return _call(pc, instruction)
    if isinstance(instruction, Apply):
        step = (
            _pure(instruction, following)
            if instruction.intrinsic.pure
            else _apply(pc, instruction, following)
        )
        shortcuts = instruction.intrinsic.shortcuts
        is_on_ints = shortcuts and shortcuts[0].kinds == (int, int)
        return _ints_first(instruction, following, step) if is_on_ints else step
    return lambda svm, registers: following


def _line(pc: int) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        return LINE

    return step


def _move(target: int, source: int, following: int) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        registers[target] = registers[source]
        return following

    return step


def _return(pc: int, value: int) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        svm.returned = registers[value]
        return RETURN

    return step


def _raise(pc: int, value: int) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        raise Throw(registers[value])

    return step


def _branch(pc: int, register: int, then: int, otherwise: int) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        condition = registers[register]
        if type(condition) is not Term:
            return then if condition else otherwise
        svm.pc = pc
        svm.checkpoint = svm.memory
        taken = svm.decide(condition)
        if svm.keeps_dead and not svm.function.hidden and not _just_forked(svm, condition):
            raise DeadSide(not_(condition) if taken else condition, continue_at=then if taken else otherwise)
        return then if taken else otherwise

    return step


def _noted(pc: int, register: int, branch: Closure) -> Closure:
    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        svm.checkpoint = svm.memory
        svm.note_test(svm.decide(registers[register]))
        return branch(svm, registers)

    return step


def _just_forked(svm: SVM, condition: Term) -> bool:
    """Whether the branch is running again after its own fork. Its other side then is not dead."""
    last = svm.trail
    return last is not None and last.span == svm.span and last.condition in (condition, not_(condition))


def _call(pc: int, instruction: Call) -> Closure:
    _, function, args = instruction

    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        svm.pending_call = Invoke(function, [registers[arg] for arg in args])
        return CALL

    return step


def _pure(instruction: Apply, following: int) -> Closure:
    target, args, run = instruction.target, instruction.args, instruction.intrinsic.run
    first, second = (*args, 0, 0)[:2]

    def unary(svm: SVM, registers: Registers) -> int:
        registers[target] = run(registers[first])
        return following

    def binary(svm: SVM, registers: Registers) -> int:
        registers[target] = run(registers[first], registers[second])
        return following

    def general(svm: SVM, registers: Registers) -> int:
        registers[target] = run(*[registers[arg] for arg in args])
        return following

    return {1: unary, 2: binary}.get(len(args), general)


def _apply(pc: int, instruction: Apply, following: int) -> Closure:
    target, args, run = instruction.target, instruction.args, instruction.intrinsic.run
    first, second, third = (*args, 0, 0, 0)[:3]
    count = len(args)

    def step(svm: SVM, registers: Registers) -> int:
        svm.pc = pc
        svm.checkpoint = svm.memory
        if count == 2:
            result = run(svm, registers[first], registers[second])
        elif count == 1:
            result = run(svm, registers[first])
        elif count == 3:
            result = run(svm, registers[first], registers[second], registers[third])
        else:
            result = run(svm, *[registers[arg] for arg in args])
        if type(result) is Invoke:
            svm.pending_call = result
            return CALL
        registers[target] = result
        return following

    return step


@functools.cache
def _as_function(shortcut: Shortcut) -> Callable[[int, int], Value]:
    """A shortcut for two ints, which gives `NotImplemented` where it does not hold."""
    template = f"lambda {{0}}, {{1}}: ({shortcut.value}) if ({shortcut.when}) else NotImplemented"
    source = template.format("left", "right", **{name: name for name in shortcut.objects})
    function: Callable[[int, int], Value] = eval(source, dict(shortcut.objects))
    return function


def _ints_first(instruction: Apply, following: int, slow: Closure) -> Closure:
    """Arithmetic on ints is so common that even a closure takes its shortcut."""
    target, (first, second) = instruction.target, instruction.args
    fast = _as_function(instruction.intrinsic.shortcuts[0])

    def step(svm: SVM, registers: Registers) -> int:
        left, right = registers[first], registers[second]
        if type(left) is int and type(right) is int:
            result = fast(left, right)
            if result is not NotImplemented:
                registers[target] = result
                return following
        return slow(svm, registers)

    return step
