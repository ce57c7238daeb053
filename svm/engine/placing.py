"""The way from real values to a state, which can then be stepped, saved and replayed like any other."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from svm.machine.auditing import Auditor, Trial
from svm.machine.probes import Probing
from svm.machine.program import Program, Witness
from svm.machine.state import ExecutionState, Outcome, SymbolicExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.solver.chain import Solver
from svm.terms.model import Model
from svm.terms.term import TooLargeError

TOO_SLOW = "the VM did not finish in time"
_SECONDS = 1.0


class Placed(NamedTuple):
    """Where the VM takes some real inputs. The state belongs to this program, and its model gives them."""

    program: Program
    state: ExecutionState


def place(program: Program, auditor: Auditor, solver: Solver, witness: Witness) -> Placed:
    """The witness's values as unknown inputs of the program, or else as concrete ones."""
    return as_unknowns(program, auditor, solver, witness) or as_concrete(auditor, solver, witness)


def place_trial(program: Program, auditor: Auditor, solver: Solver, trial: Trial) -> Placed:
    # On unknown inputs, endless recursion would add a constraint at each of thousands of levels.
    if trial.run.kind == "RecursionError":
        return as_concrete(auditor, solver, trial.witness)
    return place(program, auditor, solver, trial.witness)


def as_unknowns(
    program: Program, auditor: Auditor, solver: Solver, witness: Witness, seconds: float = _SECONDS
) -> Placed | None:
    """`None` if the program's unknowns cannot express the values, which only the way back shows."""
    state = end_of(program, solver, auditor.model_of(witness), seconds)
    try:
        found = program.witness(state, state.path.model)
    except TooLargeError:
        return None
    is_same = all(found.graph[part] == witness.graph[part] for part in ("inputs", "objects"))
    return Placed(program, state) if is_same else None


def as_concrete(auditor: Auditor, solver: Solver, witness: Witness) -> Placed:
    program = auditor.pinned_to(witness)
    return Placed(program, end_of(program, solver, Model()))


def end_of(
    program: Program,
    solver: Solver,
    model: Model,
    seconds: float = _SECONDS,
    solver_share: float = 0.3,
    probes: Probing | None = None,
    attend: Callable[[], None] = lambda: None,
) -> ExecutionState:
    """The end of the model's ordinary path. One that outlasts the time is left to a real run.

    z3 only tells which branches are no forks, so it gets a small share of the time.
    """
    start = time.monotonic()
    deadline = start + seconds
    traverser = Traverser(program, solver, deadline=deadline, probes=probes)
    state: ExecutionState = initial_state(program, model)
    with solver.limited(deadline=start + solver_share * seconds):
        while isinstance(state, SymbolicExecutionState):
            attend()
            if time.monotonic() >= deadline:
                return state.ended(Outcome.cut("unsupported", TOO_SLOW, state.span))
            state = traverser.traverse(state)[0]
    return state
