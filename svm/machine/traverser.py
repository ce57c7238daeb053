"""Turns one state into its successors."""

from __future__ import annotations

import enum
import math
import time
from collections.abc import Callable, Sequence

from attrs import asdict, evolve

from svm.errors import InputError, internal_error
from svm.ir.function import Function
from svm.machine.code import Code, code_of
from svm.machine.compiler import CALL, RETURN
from svm.machine.decisions import Decisions
from svm.machine.memory import EMPTY_MEMORY
from svm.machine.probes import Probing
from svm.machine.program import Program
from svm.machine.raising import note_throw, with_frames_of_the_raise
from svm.machine.signals import DeadSide, Detour, Fork, HandOver, Invoke, Moved, Signal, Stop, Throw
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
from svm.solver.answer import Unknown, Unsat
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.term import TooLargeError, Value

MAX_STEPS = 50_000_000
MAX_CALL_DEPTH = 20_000
QUANTUM = 5_000
"""Instructions after which a state goes back to the selector, so that a long loop starves nobody."""
_STRETCH = 503
"""Steps between two looks at the clock and at which function is hot. A prime keeps out of step with loops."""
_OUT_OF_FUEL = Outcome("cut")
_SHORTEST_STRETCH = 101
_SLOW_SECONDS = 0.01  # After a stretch that takes so long, the clock is read sooner.
_DEAD = "no input takes this side"


class Lines(enum.Enum):
    """What a Traverser does as a source line starts."""

    IGNORE = enum.auto()
    RECORD = enum.auto()
    """Add it to the state's `visits`. The state also keeps its `decisions`, and where it raised."""
    STOP = enum.auto()
    """Record it, and give the state back."""


def entry_frame(function: Function, args: Sequence[Value] = ()) -> Frame:
    registers = (*args, *function.body.registers[len(args) :])
    return Frame(function, pc=0, registers=registers, caller=None, depth=0 if function.hidden else 1)


def initial_state(program: Program, model: Model | None = None) -> SymbolicExecutionState:
    path = PathConstraint.empty(model or program.first_model())
    return SymbolicExecutionState(frame=entry_frame(program.entry), memory=EMPTY_MEMORY, path=path)


class _Codes(dict[Function, Code]):
    """The code that one Traverser runs for each function."""

    def __init__(self, probes: Probing | None, trace: bool) -> None:
        self._probes, self._trace = probes, trace

    def __missing__(self, function: Function) -> Code:
        code = (self._probes and self._probes.code_for(function)) or code_of(function, self._trace)
        self[function] = code
        return code


class Traverser:
    """Runs a state to its next fork or end. It changes no state, and no call depends on an earlier one.

    The successors together stand for exactly the runs that the state stood for: whatever cannot go on is a
    leaf that says why, and is never left out. There are one or two. The first is the one that the state's
    model takes, so following first successors needs no solver.

    With `keep_dead` it also stops at a branch with one feasible side, and gives the other as a dead leaf.
    Past `deadline`, by `time.monotonic`, it gives a state back sooner than `QUANTUM` steps.
    `probes` learn which lines ran, unless the states record lines themselves.
    `machine` makes each `SVM`. A subclass may answer conditions in another way than by forking.
    """

    def __init__(
        self,
        program: Program,
        solver: Solver,
        *,
        lines: Lines = Lines.IGNORE,
        keep_dead: bool = False,
        max_steps: int | None = None,
        deadline: float = math.inf,
        probes: Probing | None = None,
        machine: Callable[..., SVM] = SVM,
    ) -> None:
        self.program = program
        self.solver = solver
        self.lines = lines
        self.keep_dead = keep_dead
        self.max_steps = max_steps or MAX_STEPS
        self.deadline = deadline
        self.probes = probes if lines is Lines.IGNORE else None
        self.machine = machine
        self._codes = _Codes(self.probes, trace=lines is not Lines.IGNORE)

    def traverse(self, state: SymbolicExecutionState, pin_first: Value = None) -> list[ExecutionState]:
        """`pin_first` is the value that an earlier run of this state pinned, if its fork is to repeat."""
        svm = self.machine(self.program, self.solver, state, keeps_dead=self.keep_dead, pin_first=pin_first)
        if self.lines is not Lines.IGNORE and svm.decisions is None:
            svm.decisions = Decisions()
        try:
            outcome = self._run(svm)
        except Fork as fork:
            return _both_sides(svm, fork)
        except DeadSide as dead:
            return _live_and_dead_side(svm, dead)
        except Moved:
            outcome = None
        except Stop as stop:
            outcome = stop.outcome
        except HandOver as signal:
            return [ConcreteExecutionState(**asdict(svm.freeze(), recurse=False), reason=signal.reason)]
        except (TooLargeError, MemoryError) as error:
            outcome = Outcome.cut("limit", str(error) or "out of memory", svm.span)
        except RecursionError:
            outcome = Outcome.cut("unsupported", "a value is nested too deeply, or holds itself", svm.span)
        except InputError as error:
            if svm.depth == 0 and svm.trail is None:
                raise  # The harness has not even reached the target, so the fault is in what the user asked.
            outcome = Outcome.cut("unsupported", str(error), svm.span)
        except (Exception, Signal) as error:
            outcome = Outcome.cut("internal", internal_error(error), svm.span)
        if outcome is None:
            return [svm.freeze()]
        if outcome.is_cut("solver"):
            svm.roll_back()  # A retry runs the instruction again.
        return [with_frames_of_the_raise(svm.freeze().ended(outcome))]

    def retry(self, state: TerminalExecutionState) -> ExecutionState:
        """Take up a cut path with its steps renewed. An undecided side that stays so is given back as it is.

        The solver is asked about such a side again, so raise its effort first.
        """
        path = state.path
        if state.refused is not None:
            answer = self.solver.solve(path, state.refused.term)
            if isinstance(answer, Unsat):
                return evolve(state, outcome=Outcome("dead", message=_DEAD, span=state.span))
            if isinstance(answer, Unknown):
                return state
            path = path.add(state.refused, answer)
        return evolve(state.went_on(path, state.trail), steps=0)

    def _run(self, svm: SVM) -> Outcome | None:
        """Gives the outcome if the path has ended, and `None` if it only paused. Forks leave as signals."""
        allowed = min(QUANTUM, self.max_steps - svm.steps)
        if allowed <= 0:
            return Outcome.cut("steps", f"the path took more than {self.max_steps} steps", svm.span)
        longest, before = _SHORTEST_STRETCH, time.monotonic()
        while allowed:
            stretch = svm.fuel = min(allowed, longest)
            try:
                outcome = self._run_stretch(svm)
            finally:
                svm.steps += stretch - svm.fuel
            if outcome is not _OUT_OF_FUEL:
                return outcome
            if self.lines is Lines.IGNORE:
                self._codes[svm.function].warm(stretch)
            now = time.monotonic()
            if now > self.deadline:
                break
            longest, before = _STRETCH if now - before < _SLOW_SECONDS else _SHORTEST_STRETCH, now
            allowed -= stretch
        return None

    def _run_stretch(self, svm: SVM) -> Outcome | None:
        """Like `_run`, but it may also give `_OUT_OF_FUEL`."""
        codes = self._codes
        while svm.fuel:
            try:
                event = codes[svm.function].run(svm, svm.registers, svm.pc)
                if event == CALL:
                    assert svm.pending_call is not None
                    self._call(svm, svm.pending_call, restarts=False)
                elif event == RETURN:
                    if not _return_to_caller(svm):
                        return Outcome("returned", span=svm.span, value=svm.returned)
                elif event >= 0:
                    svm.pc = event
                else:
                    _start_line(svm)
                    if self.lines is Lines.STOP:
                        return None
            except Detour as detour:
                svm.roll_back()
                self._call(svm, detour.call, restarts=True)
            except Throw as throw:
                if self.lines is not Lines.IGNORE:
                    note_throw(svm, throw.value)
                if not _unwind(svm, throw.value):
                    return self.program.uncaught(svm, throw.value)
        return _OUT_OF_FUEL

    def _call(self, svm: SVM, call: Invoke, restarts: bool) -> None:
        depth = svm.depth
        if not call.function.hidden:
            limit = self.program.options.max_call_depth
            if limit is not None and depth >= limit:
                self.program.call_too_deep(svm)
            if depth >= MAX_CALL_DEPTH:
                svm.cut(f"calls are nested more than {MAX_CALL_DEPTH} deep", "depth")
            depth += 1
        svm.push(call, depth, restarts)


def _start_line(svm: SVM) -> None:
    svm.visits = Visit(svm.visits, svm.span)
    svm.events += 1
    svm.pc += 1


def _return_to_caller(svm: SVM) -> bool:
    """Pop the running frame, and give its result to the caller. False if the path ends here instead."""
    caller = svm.caller
    if caller is None:
        return False
    if caller.restarts:
        svm.pop(caller)
        return True
    body = caller.function.body
    if caller.pc == body.final_call and svm.depth > 0:
        return False  # The harness would only pass the result on, and users want to see the target's frame.
    svm.pop(caller)
    svm.registers[body.code[caller.pc].target] = svm.returned  # type: ignore[union-attr]
    svm.pc += 1
    return True


def _unwind(svm: SVM, thrown: Value) -> bool:
    """Move to the nearest handler, in this frame or a caller's.

    False if there is none within the harness's final call. The frames then stay as they were at the throw,
    for the user to see.
    """
    for frame in svm.frame().stack():
        handler = frame.function.body.handlers[frame.pc]
        if handler is not None and isinstance(thrown, handler.only):
            svm.enter(frame)
            svm.pc = handler.label.pc
            svm.registers[handler.register] = thrown
            return True
        if frame.pc == frame.function.body.final_call:
            break
    return False


def _both_sides(svm: SVM, fork: Fork) -> list[ExecutionState]:
    """Two children that stand at the forking instruction, and will each run it again from its start."""
    svm.roll_back()
    span, negation = svm.span, not_(fork.condition)
    ours = Constraint(fork.condition if fork.taken else negation, span, fork.origin)
    theirs = Constraint(negation if fork.taken else fork.condition, span, fork.origin)
    our_choice = Choice(svm.trail, span, side=fork.taken, condition=ours.term, pinned=fork.pinned)
    their_choice = Choice(svm.trail, span, side=not fork.taken, condition=theirs.term, pinned=fork.pinned)
    parent = other = svm.freeze()
    if svm.decisions is not None:
        parent, other = (evolve(parent, decisions=svm.decisions_with(side)) for side in (ours, theirs))
    first = parent.went_on(parent.path.add(ours, parent.path.model), our_choice)
    if isinstance(fork.other, Model):
        return [first, other.went_on(other.path.add(theirs, fork.other), their_choice)]
    # With no model for that side, its constraint cannot join the path. The leaf keeps it for a retry.
    undecided = Outcome.cut("solver", f"the solver could not decide this side: {fork.other.reason}", span)
    return [first, other.went_on(other.path, their_choice).ended(undecided, refused=theirs)]


def _live_and_dead_side(svm: SVM, dead: DeadSide) -> list[ExecutionState]:
    """No choice was made, so neither trail grows. The live side moves past the branch, or it would recur."""
    span = svm.span
    leaf = svm.freeze().ended(
        Outcome("dead", message=_DEAD, span=span), Constraint(dead.refused, span, "branch")
    )
    svm.pc = dead.continue_at
    return [svm.freeze(), leaf]
