"""Cuts a program's runs at each loop and around each recursive call, into pieces without either.

The VM runs each piece from a general state: every live variable on the stack is a new unknown, and the heap
is wholly lazy. So what a piece allocates is, to the next piece, one of the objects that already exist.
"""

from __future__ import annotations

import time
from collections import defaultdict, deque
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from svm.engine.induction.clauses import (
    NotEncodableError,
    RecursionFoundError,
    live_variables,
    until_no_new_recursion,
)
from svm.ir.flow import loop_lines, written
from svm.ir.function import UNSET, Function
from svm.languages.oox.proofs.general_heap import WRITES, GeneralHeap, View, types_of
from svm.machine.lines import starts_line
from svm.machine.memory import EMPTY_MEMORY
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.machine.walks import explore
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.terms.model import Model
from svm.terms.term import Term, Value

_MAX_CUTS = 60
_MAX_STATES = 5_000
_Shape: TypeAlias = Any
"""A value's type name, or the value itself if it is null or unset."""


class Cut(NamedTuple):
    """A place where an invariant must hold."""

    name: str
    variables: tuple[Term, ...]


class Visit(NamedTuple):
    """A run at a cut, with a value for each of its variables."""

    cut: Cut
    values: tuple[Value, ...]
    view: View
    is_before_a_call: bool = False
    """Whether the piece goes on to objects that do not exist yet."""


class Piece(NamedTuple):
    """A path from cuts, or from the program's entry, to a cut or to an end that must not be reached."""

    starts: tuple[Visit, ...]
    conditions: tuple[Term, ...]
    end: Visit | None


class _Procedure:
    """A recursive function, for one shape of arguments. Its callers know only what holds as it returns."""

    def __init__(self) -> None:
        self.returns: dict[_Shape, Cut] = {}
        self.calls: list[_Call] = []
        self.callees: set[_Procedure] = set()
        self.written: set[str] = set()
        """The columns in which its own pieces change objects that existed before them."""

    def all_written(self) -> set[str]:
        reached, pending = {self}, [self]
        while pending:
            new = pending.pop().callees - reached
            reached |= new
            pending += new
        return {column for each in reached for column in each.written}


class _Start(NamedTuple):
    state: SymbolicExecutionState
    visits: tuple[Visit, ...]
    procedure: _Procedure | None
    arguments: tuple[Value, ...]
    """Those of the procedure, as they were at its entry."""


class _Call(NamedTuple):
    start: _Start
    """The general state as the callee is entered."""
    arguments: tuple[Value, ...]


def _shape(value: Value) -> _Shape:
    if value is None or value is UNSET:
        return value
    types = types_of(value)
    if len(types) != 1:
        raise NotEncodableError
    return types.pop()


def _varying(values: list[Value]) -> tuple[Value, ...]:
    return tuple(value for value in values if value is not None and value is not UNSET)


def _general_state(frame: Frame) -> SymbolicExecutionState:
    return SymbolicExecutionState(frame=frame, memory=EMPTY_MEMORY, path=PathConstraint.empty(Model()))


class _Cutting:
    def __init__(
        self, program: Program, heap: GeneralHeap, solver: Solver, recursive: set[Function], deadline: float
    ) -> None:
        self._heap, self._recursive, self._deadline = heap, recursive, deadline
        self._traverser = Traverser(program, solver, lines=Lines.STOP, deadline=deadline)
        self._pending = deque([_Start(initial_state(program), (), None, ())])
        self._starts: dict[Any, _Start] = {}
        self._procedures: dict[Any, _Procedure] = defaultdict(_Procedure)
        self._pieces: list[Piece] = []
        self._returns: list[tuple[_Procedure, int]] = []
        """Each piece that passes over a call, by its position."""
        self._cuts = self._states_seen = 0
        self._live = cache(live_variables)
        self._loops = cache(lambda function: loop_lines(function.body))

    def run(self) -> list[Piece]:
        while self._pending:
            start = self._pending.popleft()
            for state in explore(self._traverser, start.state, stops=self._is_at_a_cut):
                self._arrive(start, state)
        for procedure, position in self._returns:
            (before, returned), _, after = self._pieces[position]
            assert after is not None
            view = before.view._replace(forgotten=procedure.all_written())
            starts = before._replace(is_before_a_call=True), returned._replace(view=view)
            self._pieces[position] = Piece(starts, (), after._replace(view=view))
        return self._pieces

    def _is_at_a_cut(self, state: SymbolicExecutionState) -> bool:
        """It sees every open state, so it keeps the limits."""
        self._states_seen += 1
        if self._states_seen > _MAX_STATES or time.monotonic() > self._deadline:
            raise NotEncodableError
        frame = state.frame
        return starts_line(state) and (self._is_a_call(frame) or frame.pc - 1 in self._loops(frame.function))

    def _is_a_call(self, frame: Frame) -> bool:
        if frame.caller is None:
            return False
        if frame.function in self._recursive:
            return True
        if any(outer.function is frame.function for outer in frame.caller.stack()):
            self._recursive.add(frame.function)
            raise RecursionFoundError
        return False

    def _arrive(self, start: _Start, state: ExecutionState) -> None:
        conditions = tuple(constraint.term for constraint in state.path.constraints())
        view, procedure, ends = View(self._heap, state), start.procedure, list[Visit]()
        if state.marks:
            raise NotEncodableError
        if isinstance(state, SymbolicExecutionState):
            is_a_call = self._is_a_call(state.frame)
            general, visit = self._visit(start, state.frame, view, runs=not is_a_call)
            ends = [visit, self._enter(general, state.frame, view)] if is_a_call else [visit]
        elif not isinstance(state, TerminalExecutionState):
            raise NotEncodableError
        elif state.outcome.ending in ("failed", "cut"):
            refused = () if state.refused is None else (state.refused.term,)
            self._pieces.append(Piece(start.visits, conditions + refused, None))
        elif state.outcome.ending == "returned" and procedure is not None:
            values = _varying([*start.arguments, state.outcome.value])
            ends = [Visit(self._return_cut(procedure, values, _shape(state.outcome.value)), values, view)]
        if ends and not view.is_initialised():
            raise NotEncodableError
        if procedure is not None:
            writes = state.memory.get(WRITES)
            procedure.written.update(write.column for write in writes if not write.is_to_a_new_object)
        self._pieces += [Piece(start.visits, conditions, end) for end in ends]

    def _unknown(self, name: str, shape: _Shape) -> Value:
        return self._heap.unknown(f"<{name}>", shape)() if isinstance(shape, str) else shape

    def _new_cut(self, variables: tuple[Value, ...]) -> Cut:
        self._cuts += 1
        if self._cuts > _MAX_CUTS:
            raise NotEncodableError
        return Cut(f"cut{self._cuts}", variables)

    def _live_in(self, frame: Frame, is_innermost: bool) -> list[int]:
        live = self._live(frame.function)
        if is_innermost:
            return live[frame.pc]
        return [each for each in live[frame.pc + 1] if each != written(frame.function.body.code[frame.pc])]

    def _values(self, frame: Frame) -> list[Value]:
        """The live values of a stack, the outermost frame's first."""
        frames = list(frame.stack())[::-1]
        return [each.registers[at] for each in frames for at in self._live_in(each, each is frame)]

    def _place(self, frame: Frame) -> Any:
        return tuple((each.function, each.pc) for each in frame.stack()), *map(_shape, self._values(frame))

    def _general(self, frame: Frame) -> Frame:
        general = None
        for level, each in enumerate(reversed(list(frame.stack()))):
            registers = list(each.function.body.registers)
            for at in self._live_in(each, each is frame):
                registers[at] = self._unknown(f"{level}.{at}", _shape(each.registers[at]))
            general = Frame(each.function, each.pc, tuple(registers), general, each.depth)
        assert general is not None
        return general

    def _visit(self, start: _Start, frame: Frame, view: View, runs: bool) -> tuple[_Start, Visit]:
        """The general state at this frame's cut, and the visit that a path from `start` makes there."""
        key = start.procedure, runs, self._place(frame)
        if key not in self._starts:
            arguments = [self._unknown(f"argument {at}", _shape(v)) for at, v in enumerate(start.arguments)]
            self._start_at(key, self._general(frame), start.procedure, tuple(arguments))
            if runs:
                self._pending.append(self._starts[key])
        general = self._starts[key]
        return general, Visit(general.visits[0].cut, _varying([*start.arguments, *self._values(frame)]), view)

    def _start_at(
        self, key: Any, frame: Frame, procedure: _Procedure | None, arguments: tuple[Value, ...]
    ) -> _Start:
        state, cut = _general_state(frame), self._new_cut(_varying([*arguments, *self._values(frame)]))
        visit = Visit(cut, cut.variables, View(self._heap, state))
        self._starts[key] = _Start(state, (visit,), procedure, arguments)
        return self._starts[key]

    def _enter(self, caller: _Start, frame: Frame, view: View) -> Visit:
        """The visit to a procedure's entry. `caller` is the general state of this call."""
        alone = _alone(frame)
        key = self._place(alone)
        procedure = self._procedures[key]
        if key not in self._starts:
            general = self._general(alone)
            entry = self._start_at(key, general, procedure, ())
            self._pending.append(entry._replace(arguments=_varying(self._values(general))))
        if caller.procedure is not None:
            caller.procedure.callees.add(procedure)
        if all(call.start is not caller for call in procedure.calls):
            procedure.calls.append(_Call(caller, _varying(self._values(_alone(caller.state.frame)))))
            for shape in procedure.returns:
                self._pass_over(procedure.calls[-1], procedure, shape)
        return Visit(self._starts[key].visits[0].cut, _varying(self._values(alone)), view)

    def _return_cut(self, procedure: _Procedure, values: tuple[Value, ...], shape: _Shape) -> Cut:
        if shape not in procedure.returns:
            variables = [self._unknown(f"returned {at}", _shape(value)) for at, value in enumerate(values)]
            procedure.returns[shape] = self._new_cut(tuple(variables))
            for call in procedure.calls:
                self._pass_over(call, procedure, shape)
        return procedure.returns[shape]

    def _pass_over(self, call: _Call, procedure: _Procedure, shape: _Shape) -> None:
        """The piece from a call to just after it. `run` gives it the later heap, once that is known."""
        (before,), caller = call.start.visits, call.start.state.frame.caller
        assert caller is not None
        registers, result = list(caller.registers), self._unknown("result", shape)
        target: Any = written(caller.function.body.code[caller.pc])
        registers[target] = result
        frame = Frame(caller.function, caller.pc + 1, tuple(registers), caller.caller, caller.depth)
        returned = Visit(procedure.returns[shape], _varying([*call.arguments, result]), before.view)
        self._returns.append((procedure, len(self._pieces)))
        self._pieces.append(
            Piece((before, returned), (), self._visit(call.start, frame, before.view, True)[1])
        )


def _alone(frame: Frame) -> Frame:
    return Frame(frame.function, frame.pc, frame.registers, None, 1)


def pieces_of(program: Program, heap: GeneralHeap, solver: Solver, deadline: float) -> list[Piece]:
    """Pieces that cover every run of a program that was loaded on this heap."""
    return until_no_new_recursion(
        lambda recursive: _Cutting(program, heap, solver, recursive, deadline).run()
    )
