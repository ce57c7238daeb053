"""Turns one state into its successors."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator
from typing import Any

from attrs import evolve
from rpds import HashTrieMap

from svm.errors import InputError, internal_error
from svm.ir.function import Function
from svm.ir.instructions import Return
from svm.machine.compiler import CALL, RETURN, compiled
from svm.machine.program import Program
from svm.machine.signals import Detour, Fork, HandOver, Invoke, Signal, Stop, Throw
from svm.machine.state import (
    Choice,
    ConcreteExecutionState,
    ExecutionState,
    Frame,
    Outcome,
    SymbolicExecutionState,
    TerminalExecutionState,
    Visit,
)
from svm.machine.svm import SVM
from svm.solver.chain import UNSAT, Solver, Unknown
from svm.solver.path import Constraint, PathConstraint
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.term import TooLargeError

MAX_STEPS = 50_000_000
MAX_CALL_DEPTH = 20_000
_STRETCH = 250
QUANTUM = 5_000
"""Instructions after which a state goes back to the selector, so that a long loop starves nobody."""


def entry_frame(function: Function, args: Any = ()) -> Frame:
    registers = (*args, *function.body.registers[len(args) :])
    return Frame(function, 0, registers, None, 0 if function.hidden else 1)


def initial_state(program: Program, model: Model | None = None) -> SymbolicExecutionState:
    path = PathConstraint.empty(model or program.first_model())
    return SymbolicExecutionState(entry_frame(program.entry), HashTrieMap(), path)


class Traverser:
    """Runs a state to its next fork or end. It keeps nothing between calls.

    With `trace` it records the lines passed; with `by_line` it also stops as each line starts; with
    `keep_dead` it stops at a branch with one feasible side, and gives the other as a dead leaf.
    At a fork, the side that the state's model takes comes first.
    """

    def __init__(
        self,
        program: Program,
        solver: Solver,
        *,
        by_line: bool = False,
        trace: bool = False,
        keep_dead: bool = False,
        max_steps: int | None = None,
        pins: dict[int, Any] | None = None,
    ) -> None:
        self.program = program
        self.solver = solver
        self.by_line = by_line
        self.trace = trace or by_line
        self.keep_dead = keep_dead
        self.max_steps = max_steps or MAX_STEPS
        self.pins = pins
        """Values for `SVM.pin` to try first, by the length of the trail: how a replay repeats its forks."""

    def traverse(self, state: SymbolicExecutionState) -> list[ExecutionState]:
        svm = SVM(self.program, self.solver, state)
        svm.keeps_dead, svm.pins = self.keep_dead, self.pins
        progress = [state.steps, state.visits, state.events]
        try:
            outcome = self._run(svm, progress)
        except Fork as fork:
            return self._fork(svm, fork, progress)
        except Stop as stop:
            outcome = stop.outcome
        except HandOver as signal:
            return [ConcreteExecutionState(*_fields(svm, progress), signal.reason)]  # type: ignore[call-arg]
        except (TooLargeError, MemoryError) as error:
            outcome = Outcome("cut", "limit", str(error) or "out of memory", svm.span)
        except InputError as error:
            if svm.depth == 0 and svm.trail is None:
                raise
            outcome = Outcome("cut", "unsupported", str(error), svm.span)
        except (Exception, Signal) as error:
            outcome = Outcome("cut", "internal", internal_error(error), svm.span)
        if outcome is None:
            return [SymbolicExecutionState(*_fields(svm, progress))]
        if outcome.ending == "cut" and outcome.kind == "solver":
            svm.memory = svm.checkpoint  # a retry runs the instruction again
        return [TerminalExecutionState(*_fields(svm, progress), outcome)]  # type: ignore[call-arg]

    def _run(self, svm: SVM, progress: list[Any]) -> Outcome | None:
        """Runs to a stop, and gives the outcome if the path has ended."""
        trace = self.trace
        code, registers, pc = compiled(svm.function, trace), svm.registers, svm.pc
        allowed = min(QUANTUM, self.max_steps - progress[0])
        if allowed <= 0:
            return Outcome("cut", "steps", f"the path took more than {self.max_steps} steps", svm.span)
        steps = itertools.chain.from_iterable(self._stretches(allowed))
        taken = 0
        try:
            while True:
                try:
                    for taken in steps:  # noqa: B007 (read in `finally`)
                        pc = code[pc](svm, registers)
                        if pc < 0:
                            break
                    else:
                        svm.pc = pc
                        return None
                    if pc == CALL:
                        self._call(svm, svm.invoked, restarts=False)
                    elif pc != RETURN:
                        progress[1] = Visit(progress[1], svm.span)
                        progress[2] += 1
                        svm.pc += 1
                        if self.by_line:
                            return None
                    elif svm.caller is None:
                        return Outcome("returned", None, "", svm.span, svm.invoked)
                    elif outcome := self._return(svm, svm.caller):
                        return outcome
                except Detour as detour:
                    svm.memory = svm.checkpoint
                    self._call(svm, detour.call, restarts=True)
                except Throw as throw:
                    if not _unwind(svm, throw.value):
                        return self.program.uncaught(svm, throw.value)
                code, registers, pc = compiled(svm.function, trace), svm.registers, svm.pc
        finally:
            progress[0] += taken

    def _stretches(self, allowed: int) -> Iterator[range]:
        """Step numbers, which end early past the solver's deadline: one instruction can take long."""
        for start in range(1, allowed + 1, _STRETCH):
            yield range(start, min(start + _STRETCH, allowed + 1))
            if time.monotonic() > self.solver.deadline:
                return

    def _call(self, svm: SVM, call: Invoke, restarts: bool) -> None:
        function, args = call.function, call.args
        depth = svm.depth
        if not function.hidden:
            limit = self.program.options.max_call_depth
            if limit is not None and depth >= limit:
                self.program.call_too_deep(svm)
            if depth >= MAX_CALL_DEPTH:
                svm.cut(f"calls are nested more than {MAX_CALL_DEPTH} deep", "depth")
            depth += 1
        registers = [*args, *function.body.registers[len(args) :]]
        caller = svm.caller = Frame(svm.function, svm.pc, tuple(svm.registers), svm.caller, svm.depth)
        caller.restarts = restarts
        svm.function, svm.pc, svm.registers, svm.depth = function, call.pc, registers, depth

    def _return(self, svm: SVM, caller: Frame) -> Outcome | None:
        function, pc = caller.function, caller.pc
        code: Any = function.body.code
        if caller.caller is None and function.hidden and not caller.restarts and svm.depth:
            after = code[pc + 1]
            if type(after) is Return and after.value == code[pc].target:
                # The harness would only pass the result on, and users want to see the last frame.
                return Outcome("returned", None, "", svm.span, svm.invoked)
        registers = list(caller.registers)
        if not caller.restarts:
            registers[code[pc].target] = svm.invoked
            pc += 1
        svm.function, svm.pc, svm.registers = function, pc, registers
        svm.caller, svm.depth = caller.caller, caller.depth
        return None

    def _fork(self, svm: SVM, fork: Fork, progress: list[Any]) -> list[ExecutionState]:
        memory, path, trail, marks = svm.checkpoint, svm.path, svm.trail, svm.marks
        frame, span, (steps, visits, events) = svm.frame(), svm.span, progress
        negation = not_(fork.condition)
        ours, theirs = (fork.condition, negation) if fork.taken else (negation, fork.condition)
        refused = Constraint(theirs, span, fork.origin)
        if fork.other is UNSAT:
            svm.pc = fork.pinned  # a branch with one side passes where that side goes
            dead = Outcome("dead", None, "no input takes this side", span)
            return [
                SymbolicExecutionState(svm.frame(), memory, path, trail, marks, steps, visits, events),
                TerminalExecutionState(
                    frame, memory, path, trail, marks, steps, visits, events, dead, refused
                ),
            ]
        ahead = path.add(Constraint(ours, span, fork.origin), path.model)
        choice = Choice(trail, span, fork.taken, ours, fork.pinned)
        first = SymbolicExecutionState(frame, memory, ahead, choice, marks, steps, visits)
        choice = Choice(trail, span, not fork.taken, theirs, fork.pinned)
        if isinstance(fork.other, Unknown):
            cut = Outcome(
                "cut", "solver", f"the solver could not decide this side: {fork.other.reason}", span
            )
            return [
                first,
                TerminalExecutionState(frame, memory, path, choice, marks, steps, visits, 0, cut, refused),
            ]
        return [
            first,
            SymbolicExecutionState(
                frame, memory, path.add(refused, fork.other), choice, marks, steps, visits
            ),
        ]

    def retry(self, state: TerminalExecutionState) -> ExecutionState:
        """Take up a `cut` path: ask the solver again (raise its `effort` first), or give it more steps."""
        path = state.path
        if state.refused is not None:
            answer = self.solver.solve(path, state.refused.term)
            if answer is UNSAT:
                return evolve(state, outcome=Outcome("dead", None, "no input takes this side", state.span))
            if not isinstance(answer, Model):
                return state
            path = path.add(state.refused, answer)
        return SymbolicExecutionState(
            state.frame, state.memory, path, state.trail, state.marks, 0, state.visits, state.events
        )


def _fields(svm: SVM, progress: list[Any]) -> tuple[Any, ...]:
    return svm.frame(), svm.memory, svm.path, svm.trail, svm.marks, *progress


def _unwind(svm: SVM, value: Any) -> bool:
    """Move to the nearest handler. With none, the frames stay as they are, for the user to see."""
    for frame in svm.frame().stack():
        handler = frame.function.body.handlers[frame.pc]
        if handler is not None:
            svm.function, svm.pc, svm.registers = frame.function, handler.label.pc, list(frame.registers)
            svm.caller, svm.depth = frame.caller, frame.depth
            svm.registers[handler.register] = value
            return True
    return False
