"""The `construct` scenario: a short sequence of calls that builds a state's objects."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from attrs import evolve, frozen

from svm.engine.engine import INTERRUPTED, Budget, Engine
from svm.engine.report import small_model
from svm.errors import InputError
from svm.machine.program import Program, Recipe, Witness
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.machine.traverser import entry_frame, initial_state
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import Constraint
from svm.terms.model import Model
from svm.terms.term import Term, TooLargeError

MAX_CALLS = 8
# Of the time that is left, what one length may take before a longer one gets its turn.
_SHARE = 0.4


@frozen(kw_only=True)
class Construction:
    found: bool
    statements: tuple[str, ...] = ()
    calls: int | None = None
    """How many constructors and methods the statements call."""
    reason: str | None = None
    """Why none was found."""
    cpu_seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return {
            "found": self.found,
            "statements": list(self.statements),
            "calls": self.calls,
            "reason": self.reason,
            "cpu_seconds": self.cpu_seconds,
        }


class Construct:
    """Explores one recipe. Its postcondition is what the harness returns."""

    def __init__(self, engine: Engine, recipe: Recipe, calls: int) -> None:
        self.engine = engine
        self.recipe = recipe
        self.calls = calls
        self.statements: tuple[str, ...] | None = None
        self._doubt: str | None = None

    def doubt(self) -> str | None:
        return self._doubt or self.engine.doubt()

    def visit(self, state: ExecutionState) -> bool:
        if not isinstance(state, TerminalExecutionState) or state.outcome.ending != "returned":
            return False
        solver, built = self.engine.solver, state.outcome.value
        if state.frame.caller is not None:  # A call ended the whole program.
            return False
        answer = solver.solve(state.path, built, state)
        if not isinstance(answer, Model):
            if answer is not UNSAT:
                self._doubt = "the solver could not decide whether some calls build the state"
            return False
        if type(built) is Term:
            state = evolve(state, path=state.path.add(Constraint(built, state.span, "user"), answer))
        try:
            self.statements = self.recipe.statements(state, small_model(solver, state))
        except TooLargeError as error:
            self._doubt = f"some arguments are too large to write: {error}"
            return False
        if self.statements is None:
            self._doubt = "a real run of some calls did not build what was predicted"
        return self.statements is not None


def construct(
    program: Program, witness: Witness, budget: Budget | None = None, *, max_calls: int = MAX_CALLS
) -> Construction:
    """Search for calls that build the objects of a witness, such as a saved state's."""
    if program.constructor is None:
        raise InputError(f"{program.target}: construct does not support {program.language} states")
    return search(program, partial(program.constructor.recipe, witness), budget, max_calls=max_calls)


def search(
    program: Program,
    recipe: Callable[[int], Recipe],
    budget: Budget | None = None,
    *,
    max_calls: int = MAX_CALLS,
) -> Construction:
    """Shorter sequences come first, but one length with endless paths does not hold up the rest."""
    budget, solver, cpu_start = budget or Budget(), Solver(), time.process_time()
    deadline = time.monotonic() + budget.timeout
    waiting: deque[Construct | int] = deque(range(max_calls + 1))
    begun: list[Construct] = []
    try:
        while waiting and (left := deadline - time.monotonic()) > 0:
            turn = waiting.popleft()
            if isinstance(turn, int):
                steps = recipe(turn)
                start = evolve(initial_state(program, Model()), frame=entry_frame(steps.entry))
                turn = Construct(
                    Engine(program, evolve(budget, timeout=left), start=[start], solver=solver), steps, turn
                )
                begun.append(turn)
            turn.engine.run(turn, until=time.monotonic() + max(_SHARE * left, 0.05))
            if turn.statements is not None:
                seconds = time.process_time() - cpu_start
                return Construction(
                    found=True, statements=turn.statements, calls=turn.calls, cpu_seconds=seconds
                )
            if turn.engine.exhausted == INTERRUPTED:
                break
            if not (turn.engine.finished or turn.engine.exhausted):
                waiting.append(turn)
    finally:
        solver.close()
    return Construction(
        found=False, reason=_why_not(begun, max_calls, budget), cpu_seconds=time.process_time() - cpu_start
    )


def _why_not(begun: list[Construct], max_calls: int, budget: Budget) -> str:
    settled = next((turn.calls for turn in begun if turn.doubt()), len(begun))
    none = f"no sequence of up to {settled - 1} {'call' if settled == 2 else 'calls'} builds it"
    if settled > max_calls:
        return none
    doubt = budget.out_of_time
    if settled < len(begun) and (
        begun[settled].engine.finished or begun[settled].engine.exhausted == INTERRUPTED
    ):
        doubt = begun[settled].doubt() or doubt
    return f"{none}; for longer ones, {doubt}" if settled > 1 else doubt
