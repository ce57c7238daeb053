"""Proofs by induction: the VM itself turns a program into Horn clauses.

Execution is cut at each loop and at the entry of each function that loops or recurses. From a cut, the
VM runs with a new unknown for every live integer and boolean, and each path to the next cut, return or
failure is one clause. So the clauses mean what the language's own intrinsics mean. All else, the heap
included, must come back to a cut unchanged, or there is no proof. Inputs that lie in the heap, such as a
list's length, are the same throughout a run, so every predicate carries them.
"""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from attrs import evolve

from svm.engine.induction.scalars import Fixed, fill, split
from svm.ir.flow import live_registers, loop_lines, written
from svm.ir.function import UNSET, Function
from svm.machine.lines import starts_line
from svm.machine.memory import Memory
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame, SymbolicExecutionState, TerminalExecutionState
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.machine.walks import explore
from svm.solver.answer import Answer, Unknown
from svm.solver.chain import Solver
from svm.solver.invariants import strengthened
from svm.solver.path import PathConstraint
from svm.solver.smt.horn import Clause, Holds, derive
from svm.terms.logic import SAME, is_bound
from svm.terms.model import Model
from svm.terms.term import (
    BOOL,
    INT,
    REF,
    Sort,
    Term,
    Value,
    atoms_of,
    is_atom,
    is_ground_atom,
    postorder,
    symbol,
)

_MAX_CUTS = 60
_MAX_STATES_TO_A_CUT = 1_000  # With no loop or recursion, this is only exploration done twice.
_MAX_CARRIED = 16
_MAX_STATES = 5_000
_GOAL = "goal"
_PREFIX = "induction#"
Goal = Callable[[ExecutionState], bool]


class NotEncodableError(Exception):
    """The clauses would not cover every run of the program, or there would be too many."""


T = TypeVar("T")


class RecursionFoundError(Exception):
    """A function that was being inlined calls itself."""


class _Procedure:
    """A function's entry, for one shape of arguments and one heap."""

    def __init__(self, name: str, memory: Memory) -> None:
        self.name = name
        self.memory = memory
        self.results: dict[Any, str] = {}
        """The predicate of each shape of result that it can return."""
        self.waiting: list[tuple[_Route, tuple[Value, ...]]] = []
        """Each call of it, with the arguments."""


class _Route(NamedTuple):
    """A path from a cut, with the predicates that it has gone through."""

    state: ExecutionState
    procedure: _Procedure | None
    """`None` in the entry harness."""
    arguments: tuple[Value, ...]
    premises: tuple[Holds, ...]
    leaked: bool = False
    """It holds values from inside a call that has returned."""


def live_variables(function: Function) -> list[list[int]]:
    """For each instruction, the live registers, less the constants."""
    body = function.body
    varying = {*map(written, body.code), *(handler.register for handler in body.handlers if handler)}
    varying.update(register for register, value in enumerate(body.registers) if value is UNSET)
    return [sorted(live.intersection(varying)) for live in live_registers(body)]


class _Translation:
    def __init__(
        self, program: Program, solver: Solver, recursive: set[Function], deadline: float, line: Goal | None
    ) -> None:
        self._line = line
        self.clauses: list[Clause] = []
        self._program, self._recursive, self._deadline = program, recursive, deadline
        self._traverser = Traverser(program, solver, lines=Lines.STOP, deadline=deadline)
        self._states_seen = 0
        self._cuts: dict[Any, Any] = {}
        self._queue: deque[_Route] = deque()
        self._serial = itertools.count()
        self._live = cache(live_variables)
        self._loops = cache(lambda function: loop_lines(function.body))

    def run(self) -> list[Clause]:
        self._queue.append(_Route(initial_state(self._program), None, (), ()))
        while self._queue:
            route = self._queue.popleft()
            assert isinstance(route.state, SymbolicExecutionState)
            for leaf in explore(self._traverser, route.state, stops=self._ends_route):
                self._arrive(route._replace(state=leaf))
        return self.clauses

    def _ends_route(self, state: SymbolicExecutionState) -> bool:
        """Whether a state is at a cut or at the goal. It sees every open state, so it keeps the limits."""
        self._states_seen += 1
        most = _MAX_STATES if self._cuts else _MAX_STATES_TO_A_CUT
        is_late = time.monotonic() > self._deadline
        if state.marks or is_late or self._states_seen > most or len(self._cuts) > _MAX_CUTS:
            raise NotEncodableError
        return starts_line(state) and self._at_line(state) is not None

    def _at_line(self, state: ExecutionState) -> Callable[[_Route], None] | None:
        """What to do with a route that starts this line, or `None` if it just goes on."""
        frame = state.frame
        if self._line is not None and self._line(state):
            return self._fails
        if frame.caller is not None and self._is_summarised(frame):
            return self._call
        return self._loop if frame.pc - 1 in self._loops(frame.function) else None

    def _arrive(self, route: _Route) -> None:
        if route.state.marks:
            raise NotEncodableError
        if not isinstance(route.state, SymbolicExecutionState):
            self._end(route)
        elif (handle := self._at_line(route.state)) is not None:
            handle(route)
        else:
            self._queue.append(route)

    def _is_summarised(self, frame: Frame) -> bool:
        function = frame.function
        if function in self._recursive or self._loops(function):
            return True
        if frame.caller and any(outer.function is function for outer in frame.caller.stack()):
            self._recursive.add(function)
            raise RecursionFoundError
        return False

    def _emit(self, route: _Route, head: Holds, *more: Holds) -> None:
        constraints = route.state.path.constraints()
        if any(constraint.origin == "definition" for constraint in constraints):
            raise NotEncodableError  # Defined unknowns are numbered along a path, so two clauses would clash.
        conditions = tuple(constraint.term for constraint in constraints)
        self.clauses.append(Clause(head, (*route.premises, *more), conditions))

    def _fails(self, route: _Route, *more: Holds) -> None:
        procedure = route.procedure
        self._emit(
            route, Holds(f"{procedure.name}.fails", route.arguments) if procedure else Holds(_GOAL, ()), *more
        )

    def _end(self, route: _Route) -> None:
        state, procedure = route.state, route.procedure
        if not isinstance(state, TerminalExecutionState) or state.outcome.ending == "cut":
            raise NotEncodableError
        if state.outcome.ending == "failed" and self._line is None:
            self._fails(route)
        elif state.outcome.ending == "returned" and procedure is not None:
            scalars: list[Value] = []
            fixed: list[Value] = []
            shape = split(state.outcome.value, scalars, fixed)
            plain = all(value is None or value is UNSET or type(value) is str for value in fixed)
            result = shape, Fixed(state.memory), plain and state.memory is procedure.memory
            if result not in procedure.results:
                procedure.results[result] = f"{procedure.name}.returns{len(procedure.results)}"
                for call in list(procedure.waiting):
                    self._resume(*call, procedure, result)
            self._emit(route, Holds(procedure.results[result], (*route.arguments, *scalars)))

    def _split(self, state: ExecutionState) -> tuple[Any, tuple[Value, ...]]:
        """What identifies the cut that a state is at, and the scalars that it brings there."""
        frame, scalars = state.frame, list[Value]()
        shapes = tuple(
            split(frame.registers[register], scalars, []) for register in self._live(frame.function)[frame.pc]
        )
        return (frame.function, frame.pc, shapes, Fixed(state.memory)), tuple(scalars)

    def _unknown(self, sort: Sort, into: list[Value]) -> Term:
        unknown = symbol(f"{_PREFIX}{next(self._serial)}", sort)()
        into.append(unknown)
        return unknown

    def _general(self, cut: Any, unknowns: list[Value]) -> SymbolicExecutionState:
        """Any state at this cut, as the only frame."""
        function, pc, shapes, memory = cut
        registers = list(function.body.registers)
        for register, shape in zip(self._live(function)[pc], shapes, strict=True):
            registers[register] = fill(shape, lambda sort: self._unknown(sort, unknowns))
        frame = Frame(function, pc, tuple(registers), None, 1)
        return SymbolicExecutionState(frame=frame, memory=memory.value, path=PathConstraint.empty(Model()))

    def _loop(self, route: _Route) -> None:
        cut, scalars = self._split(route.state)
        if (route.procedure, cut) not in self._cuts:
            name = self._cuts[route.procedure, cut] = f"loop{len(self._cuts)}"
            unknowns: list[Value] = []
            state = self._general(cut, unknowns)
            invariant = Holds(name, (*route.arguments, *unknowns))
            self._queue.append(_Route(state, route.procedure, route.arguments, (invariant,)))
        self._emit(route, Holds(self._cuts[route.procedure, cut], (*route.arguments, *scalars)))

    def _call(self, route: _Route) -> None:
        caller = route.state.frame.caller
        assert caller is not None
        # A summary tells returns and failures, but not what is thrown, so nobody may be catching.
        if caller.restarts or any(frame.function.body.handlers[frame.pc] for frame in caller.stack()):
            raise NotEncodableError
        cut, scalars = self._split(route.state)
        if cut not in self._cuts:
            self._cuts[cut] = _Procedure(f"call{len(self._cuts)}", route.state.memory)
            unknowns: list[Value] = []
            state = self._general(cut, unknowns)
            self._arrive(_Route(state, self._cuts[cut], tuple(unknowns), ()))
        procedure: _Procedure = self._cuts[cut]
        self._fails(route, Holds(f"{procedure.name}.fails", scalars))
        procedure.waiting.append((route, scalars))
        for result in list(procedure.results):
            self._resume(route, scalars, procedure, result)

    def _resume(self, route: _Route, scalars: tuple[Value, ...], procedure: _Procedure, result: Any) -> None:
        """Go on after a call, with an unknown result of one shape."""
        shape, memory, pure = result
        # A new heap or object holds the callee's unknowns, which two activations must never share.
        if not pure and (route.procedure is not None or route.leaked):
            raise NotEncodableError
        caller, unknowns = route.state.frame.caller, list[Value]()
        assert caller is not None
        registers = list(caller.registers)
        target: Any = written(caller.function.body.code[caller.pc])
        registers[target] = fill(shape, lambda sort: self._unknown(sort, unknowns))
        frame = Frame(caller.function, caller.pc + 1, tuple(registers), caller.caller, caller.depth)
        premises = (*route.premises, Holds(procedure.results[result], (*scalars, *unknowns)))
        state = evolve(route.state, frame=frame, memory=memory.value)
        self._queue.append(route._replace(state=state, premises=premises, leaked=route.leaked or not pure))


def clauses_of(program: Program, solver: Solver, deadline: float, line: Goal | None = None) -> list[Clause]:
    return until_no_new_recursion(
        lambda recursive: _Translation(program, solver, recursive, deadline, line).run()
    )


def until_no_new_recursion(translate: Callable[[set[Function]], T]) -> T:
    """`translate` adds to the set each function that it finds to call itself, and then starts again."""
    recursive: set[Function] = set()
    while True:
        try:
            return translate(recursive)
        except RecursionFoundError:
            continue


def _inputs(clauses: list[Clause]) -> tuple[Term, ...]:
    """The integers and booleans in these clauses that depend on the program's inputs alone."""
    values = [
        value for c in clauses for holds in (c.head, *c.premises) for value in (*holds.args, *c.conditions)
    ]
    return tuple(
        term
        for term in postorder(value for value in values if type(value) is Term)
        if term.sort in (INT, BOOL)
        and (is_atom(term) or (term.op is SAME and term.args[0].sort is REF))
        and not any(atom.op.name.startswith(_PREFIX) or is_bound(atom) for atom in atoms_of(term))
    )


def prove(program: Program, solver: Solver, deadline: float, line: Goal | None = None) -> Answer:
    """Can a path fail? `UNSAT` is a proof that none does. A model counts only once the VM has run it.

    With `line`, to fail is to start a line that it picks out, and the program's own failures only end paths.
    """
    if program.options.max_call_depth is not None:
        return Unknown("a summary forgets how deep the calls are")
    try:
        clauses = clauses_of(program, solver, deadline, line)
    except NotEncodableError:
        return Unknown("the program has no Horn clauses")
    carried = _inputs([clause for clause in clauses if clause.head.predicate != _GOAL])[:_MAX_CARRIED]
    asked = tuple(
        dict.fromkeys(carried + _inputs([clause for clause in clauses if clause.head.predicate == _GOAL]))
    )

    def extended(holds: Holds) -> Holds:
        return holds._replace(args=asked if holds.predicate == _GOAL else holds.args + carried)

    clauses = [
        Clause(extended(head), tuple(map(extended, premises)), rest) for head, premises, rest in clauses
    ]
    with solver.limited(deadline=(time.monotonic() + deadline) / 2):
        stronger = strengthened(solver, clauses)
    answer = derive(clauses, stronger, _GOAL, deadline)
    if not isinstance(answer, tuple):
        return answer
    model = Model()
    values = zip(asked, answer, strict=True)
    return model.assign_all((model.key(term), value) for term, value in values if is_ground_atom(term))
