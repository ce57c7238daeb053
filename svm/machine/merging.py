"""Turns a branch whose sides only compute numbers and booleans into conditional terms, with no fork.

Both sides are tried out, up to where they meet again. Neither has a model, and either may be infeasible, so
only the path's facts can answer a question there. Anything else gives the attempt up, which costs nothing but
time: the branch then forks as usual.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from svm.ir.flow import live_registers
from svm.ir.function import Function
from svm.ir.instructions import Apply, Branch, Call, Instruction, Jump, Line, Move, Register, Return
from svm.ir.source import Span
from svm.machine.joins import joins_of
from svm.machine.signals import Invoke, Moved, Signal
from svm.machine.svm import SVM
from svm.solver.path import Constraint, ContradictionError, Origin, PathConstraint
from svm.terms import intervals
from svm.terms.integers import SUM, add, from_bool, member, mul, sub
from svm.terms.logic import ite, not_
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, FLOAT, INT, Term, Value, sort_of

_MAX_STEPS = 400
_MAX_NESTING = 40
_MAX_INSTRUCTIONS = 3_000  # Finding the joins and the live registers takes more than linear time.
_SPARE_ATTEMPTS = 3


class _NoMerge(Signal):
    """A side does more than compute."""


class _Flow(NamedTuple):
    joins: dict[int, int | None]
    live: list[set[Register]]


class _Arrival(NamedTuple):
    """Where a side got to: a join, or a `Return`."""

    pc: int
    registers: list[Value]
    path: PathConstraint


class Merger:
    """What the states of one merging search share.

    `must_see` picks out the lines that may only run on a real path, such as those whose reach is in question.
    With `keeps_variables`, a variable is merged even if the program will not read it again.
    """

    def __init__(self, must_see: Callable[[Span], bool], keeps_variables: bool = False) -> None:
        self.must_see, self.keeps_variables = must_see, keeps_variables
        self.merges = 0
        self._flows: dict[Function, _Flow] = {}
        self._losses: Counter[tuple[Function, int]] = Counter()
        """By branch: how many more attempts were given up than succeeded."""

    def flow(self, function: Function) -> _Flow:
        if function not in self._flows:
            if len(function.body.code) > _MAX_INSTRUCTIONS:
                raise _NoMerge
            self._flows[function] = _Flow(joins_of(function.body), live_registers(function.body))
        return self._flows[function]

    def merge(self, svm: SVM) -> bool:
        """Move the SVM from its branch to where the sides meet, if they can be merged."""
        site = svm.function, svm.pc
        if self._losses[site] >= _SPARE_ATTEMPTS:
            return False
        try:
            arrival = _Trial(self, svm).both_sides()
        except _LineToSee:
            return False
        except (Signal, ArithmeticError, ContradictionError):
            self._losses[site] += 1
            return False
        self._losses[site] -= 1
        self.merges += 1
        svm.pc, svm.registers, svm.path = arrival
        return True


class _LineToSee(_NoMerge):
    """It says nothing against the branch, which may merge once that line has been seen."""


class MergingSVM(SVM):
    """Each of its paths stands for many of a plain `SVM`, which can follow any of its models."""

    def __init__(self, merger: Merger, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self._merger = merger

    def split(self, condition: Term, origin: Origin, pinned: Value) -> bool:
        if isinstance(self.function.body.code[self.pc], Branch) and self._merger.merge(self):
            raise Moved
        return super().split(condition, origin, pinned)


class _Trial(SVM):
    """Tries out the sides of one branch. Its model need not satisfy its path, so nothing may use that."""

    def __init__(self, merger: Merger, svm: SVM) -> None:
        super().__init__(svm.program, svm.solver, svm.freeze())
        self._merger = merger
        self._steps_left, self._nesting = _MAX_STEPS, 0
        self._memory, self._marks = svm.memory, svm.marks

    def split(self, condition: Term, origin: Origin, pinned: Value) -> NoReturn:
        raise _NoMerge

    def assume(self, condition: Value, origin: Origin = "assumption") -> None:
        if self.known(condition) is not True:
            raise _NoMerge

    def example(self, value: Value) -> NoReturn:
        raise _NoMerge

    def can(self, condition: Value) -> bool:
        return self.known(condition) is not False

    def both_sides(self) -> _Arrival:
        """Run the sides of the branch that is at `pc`, and merge them."""
        function, pc, registers, path = self.function, self.pc, self.registers, self.path
        branch = function.body.code[pc]
        assert isinstance(branch, Branch)
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            raise _NoMerge
        condition, join = registers[branch.condition], self._merger.flow(function).joins[pc]
        sides = []
        for label, holds in ((branch.then, condition), (branch.otherwise, not_(condition))):
            self.pc, self.registers, self.path = label.pc, list(registers), path.suppose(holds)[0]
            sides.append(self._run_to(join))
        self._nesting -= 1
        self.path = path
        return self._merged(condition, *sides)

    def _merged(self, condition: Term, then: _Arrival, otherwise: _Arrival) -> _Arrival:
        body = self.function.body
        ours, theirs = body.code[then.pc], body.code[otherwise.pc]
        if then.pc == otherwise.pc:
            pairs = {register: register for register in self._merger.flow(self.function).live[then.pc]}
        elif isinstance(ours, Return) and isinstance(theirs, Return):
            pairs = {ours.value: theirs.value}
        else:
            raise _NoMerge
        if self._merger.keeps_variables and not self.function.hidden:
            if then.pc != otherwise.pc and self.depth <= 1:
                raise _NoMerge  # The target's frame outlives its return, and the result may be in a variable.
            pairs = {register: register for register in body.variables.values()} | pairs
        registers = list(then.registers)
        for register, other in pairs.items():
            one, another = then.registers[register], otherwise.registers[other]
            if one is not another:
                registers[register] = _either(condition, one, another)
                if sort_of(one) is INT:
                    self._bound(registers[register], then.path.bounds(one), otherwise.path.bounds(another))
        return _Arrival(then.pc, registers, self.path)

    def _bound(self, merged: Value, one: intervals.Interval, other: intervals.Interval) -> None:
        """Keep what each side knew of its value. The solver would have to find it again, case by case."""
        bounds, known = intervals.join(one, other), self.path.bounds(merged)
        if intervals.meet(bounds, known) != known:
            within = member(merged, RangeSet.between(*bounds))
            if type(within) is Term:
                self.path = self.path.add(Constraint(within, self.span, "assumption"), self.path.model)

    def _run_to(self, join: int | None) -> _Arrival:
        body = self.function.body
        while self.pc != join and not isinstance(instruction := body.code[self.pc], Return):
            self._steps_left -= 1
            if self._steps_left < 0:
                raise _NoMerge
            self._step(instruction)
            if self.memory is not self._memory or self.marks is not self._marks:
                raise _NoMerge
        return _Arrival(self.pc, self.registers, self.path)

    def _step(self, instruction: Instruction) -> None:
        registers = self.registers
        if isinstance(instruction, Branch):
            taken = self.known(registers[instruction.condition])
            if type(taken) is Term:
                self.pc, self.registers, self.path = self.both_sides()
            else:
                self.pc = (instruction.then if taken else instruction.otherwise).pc
            return
        if isinstance(instruction, Jump):
            self.pc = instruction.to.pc
            return
        if isinstance(instruction, Line):
            if self._merger.must_see(self.function.body.spans[self.pc]):
                raise _LineToSee
        elif isinstance(instruction, Move):
            registers[instruction.target] = registers[instruction.source]
        elif isinstance(instruction, Apply | Call):
            registers[instruction.target] = self._result(
                instruction, [registers[at] for at in instruction.args]
            )
        else:
            raise _NoMerge
        self.pc += 1

    def _result(self, instruction: Apply | Call, args: list[Value]) -> Value:
        if isinstance(instruction, Call):
            return self._call(instruction.function, args)
        intrinsic = instruction.intrinsic
        result = intrinsic.run(*args) if intrinsic.pure else intrinsic.run(self, *args)
        if type(result) is not Invoke:
            return result
        if result.pc:
            raise _NoMerge
        return self._call(result.function, result.args)

    def _call(self, function: Function, args: Sequence[Value]) -> Value:
        if self.program.options.max_call_depth is not None and not function.hidden:
            raise _NoMerge
        caller, registers = self.frame(), self.registers
        self.function, self.pc, self.caller = function, 0, caller
        self.registers = [*args, *function.body.registers[len(args) :]]
        self.depth += not function.hidden
        arrival = self._run_to(None)
        leaving = function.body.code[arrival.pc]
        assert isinstance(leaving, Return)
        self.enter(caller)
        self.registers = registers
        return arrival.registers[leaving.value]


def _either(condition: Term, one: Value, other: Value) -> Value:
    sort = sort_of(one)
    if sort not in (BOOL, INT, FLOAT) or sort is not sort_of(other):
        raise _NoMerge
    if sort is INT and type(other) is Term:
        # A count or a total stays one flat sum, which has tight bounds and suits the solver.
        step = sub(one, other)
        if type(step) is int:
            return add(other, mul(step, from_bool(condition)))  # Counts on one condition can then cancel.
        if _summands(step) < _summands(one):
            return add(other, ite(condition, step, 0))
    return ite(condition, one, other)


def _summands(value: Value) -> int:
    if type(value) is not Term:
        return 0
    return len(value.args) // 2 if value.op is SUM else 1
