"""Tries other guesses at a target's types while its first paths end in errors about types."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from svm.languages.python.inputs.objects import MISFIT
from svm.languages.python.learning.knowledge import Learned
from svm.languages.python.program import PythonProgram
from svm.languages.python.ranks.standing import is_about_types
from svm.machine.state import TerminalExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import explore
from svm.solver.chain import Solver
from svm.terms.term import TooLargeError

_MOST_TRIALS, _POLLS_OF_A_TRIAL = 16, 50
_SECONDS_OF_A_TRIAL, _SECONDS_IN_ALL = 0.4, 2.0


class _Fit(NamedTuple):
    """The greater is the better."""

    some_path_ends_well: bool
    fewer_misfits: int
    places_reached: int

    @property
    def is_good(self) -> bool:
        return self.fewer_misfits == 0


def with_best_guesses(load: Callable[[dict[str, Learned]], PythonProgram]) -> PythonProgram:
    """`load` gives the target with some guesses replaced. One changes at a time, and stays if that helps."""
    best = load({})
    if not best.types.learning.guesses or best.options.learned is not None:
        return best
    deadline, best_fit = time.monotonic() + _SECONDS_IN_ALL, _fit(best)
    chosen: dict[str, Learned] = {}
    others = best.types.learning.knowledge.other_guesses
    # The second guess of each parameter comes before the third of any.
    turns = sorted(
        ((turn, key, each) for key in others for turn, each in enumerate(others[key])),
        key=lambda each: each[0],
    )
    for _, key, learned in turns[:_MOST_TRIALS]:
        if best_fit.is_good or time.monotonic() > deadline:
            break
        program = load(chosen | {key: learned})
        if (fit := _fit(program)) > best_fit:
            best, best_fit, chosen[key] = program, fit, learned
    return best


def _fit(program: PythonProgram) -> _Fit:
    deadline = time.monotonic() + _SECONDS_OF_A_TRIAL
    misfits, places, ends_well = set(), set(), False
    with closing(Solver()) as solver, solver.limited(deadline=deadline):
        traverser = Traverser(program, solver, deadline=deadline)
        try:
            for state in explore(
                traverser, initial_state(program), max_polls=_POLLS_OF_A_TRIAL, deadline=deadline
            ):
                places.add(state.span)
                if isinstance(state, TerminalExecutionState):
                    outcome = state.outcome
                    is_misfit = is_about_types(outcome.kind, outcome.message) and outcome.ending != "cut"
                    ends_well |= outcome.ending in ("returned", "failed") and not is_misfit
                    if is_misfit or outcome.message == MISFIT:
                        misfits.add(outcome.span)
        except TooLargeError:
            pass
    return _Fit(ends_well, -len(misfits), len(places))
