"""The passing run that is nearest to a failing one, by how many inputs differ and by how much."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from svm.engine.placing import end_of
from svm.engine.report import PathReport, outcome_of, report_path
from svm.ir.source import NOWHERE
from svm.machine.program import Program
from svm.machine.state import ExecutionState
from svm.machine.svm import holds_value
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.terms import integers
from svm.terms.logic import not_
from svm.terms.model import Model, needed_atoms
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, REF, Term, TooLargeError, Value, atoms_of

_MOST_TURNED, _MOST_FREED, _MOST_CHANGES, _MOST_FOLLOWED = 60, 3, 4, 8
_SECONDS_FOR_A_SIDE, _SECONDS_TO_FOLLOW = 0.5, 1.0
_BISECTIONS = 12
_PRINTABLE = RangeSet((32, 127))


class Run(NamedTuple):
    state: ExecutionState
    report: PathReport


class _Candidate(NamedTuple):
    distance: tuple[int, float]
    """How many inputs differ, and then how far their parts have moved."""
    state: ExecutionState


def nearest_passing(
    program: Program,
    solver: Solver,
    failure: ExecutionState,
    model: Model,
    seconds: float,
    attend: Callable[[], None] = lambda: None,
) -> Run | None:
    """Turns one of the path's choices, then two, and so on, and keeps all else as it was.

    A run that returns is preferred to one that raises on purpose. The real program has the last word.
    """
    deadline = time.monotonic() + seconds
    start = _inputs(report_path(program, failure, model, confirm=False))
    frontier, seen, fallback = [failure], {start}, None
    for _ in range(_MOST_CHANGES):
        candidates = []
        for near in (each for state in frontier for each in _neighbours(solver, state, model, deadline)):
            end = end_of(program, solver, near, _SECONDS_TO_FOLLOW, solver_share=0, attend=attend)
            report = report_path(program, end, near, confirm=False)
            if (key := _inputs(report)) not in seen:
                seen.add(key)
                candidates.append(_Candidate((len(key - start), _moved(model, end)), end))
        candidates.sort(key=lambda each: each.distance)
        for _, end in candidates:
            outcome = outcome_of(end)
            if outcome is not None and outcome.ending in ("returned", "raised", "cut"):
                report = report_path(program, end, end.path.model)
                ending = report.run.ending if report.run else None if report.marks else report.outcome
                if ending == "returned":
                    return Run(end, report)
                fallback = fallback or (Run(end, report) if ending == "raised" else None)
        frontier = [each.state for each in candidates[:_MOST_FOLLOWED]]
    return fallback


def _inputs(report: PathReport) -> frozenset[object]:
    return frozenset((*report.inputs.items(), *report.outside))


def _neighbours(solver: Solver, state: ExecutionState, model: Model, deadline: float) -> Iterator[Model]:
    """For each choice, newest first: inputs near the model's that get there, and take its other side."""
    chosen = {choice.condition for choice in state.trail.trail()} if state.trail else set()
    path, turns = PathConstraint.empty(state.path.model), []
    for constraint in state.path.constraints():
        if constraint.term in chosen and constraint.origin != "user":
            turns.append((path, constraint._replace(term=not_(constraint.term))))
        path = path.add(constraint, path.model)
    for before, other in turns[::-1][:_MOST_TURNED]:
        if time.monotonic() > deadline:
            return
        with solver.limited(deadline=time.monotonic() + _SECONDS_FOR_A_SIDE):
            answer = solver.solve(before, other.term)
            if not isinstance(answer, Model):
                continue
            turned, freed = before.add(other, answer), list(atoms_of(other.term))[:_MOST_FREED]
            found = [_closest(solver, turned, model, each) for each in freed]
        yield from found


def _closest(solver: Solver, path: PathConstraint, model: Model, freed: Term) -> Model:
    """Every unknown keeps its value if it can, and `freed` is the last to be asked."""
    try:
        atoms = needed_atoms([each.term for each in path.constraints()], path.model)
    except TooLargeError:
        return path.model
    changed = []
    plain = (each for each in atoms if _is_input(each) and each.sort is not REF)
    for atom in sorted(plain, key=lambda each: each is freed):
        narrowed = _wishing(solver, path, holds_value(atom, model.evaluate(atom)))
        changed += [atom] if narrowed is None and atom.sort is INT else []
        path = narrowed or path
    for atom in changed:
        path = _drawn_to(solver, path, atom, model.evaluate(atom))
    return path.model


def _drawn_to(solver: Solver, path: PathConstraint, atom: Term, goal: int) -> PathConstraint:
    if getattr(atom.op, "default", 0) in _PRINTABLE:  # It is a character, and should be one that shows.
        path = _wishing(solver, path, integers.member(atom, _PRINTABLE)) or path
    near = 1
    for _ in range(_BISECTIONS):
        far = abs(path.model.evaluate(atom) - goal)
        if near >= far:
            break
        reach = min(4 * near * near, (near + far) // 2)
        narrowed = _wishing(solver, path, integers.member(atom, RangeSet.between(goal - reach, goal + reach)))
        path, near = narrowed or path, near if narrowed else reach + 1
    return _wishing(solver, path, integers.eq(atom, path.model.evaluate(atom))) or path


def _wishing(solver: Solver, path: PathConstraint, wish: Value) -> PathConstraint | None:
    answer = solver.solve(path, wish)
    if not isinstance(answer, Model):
        return None
    return path.add(Constraint(wish, NOWHERE, "pin"), answer) if type(wish) is Term else path


def _moved(model: Model, end: ExecutionState) -> float:
    moved = 0.0
    for atom in filter(_is_input, needed_atoms([each.term for each in end.path.constraints()], None)):
        old, new = model.evaluate(atom), end.path.model.evaluate(atom)
        moved += math.log2(1 + abs(old - new)) if atom.sort is INT else old != new
    return moved


def _is_input(atom: Term) -> bool:
    """The VM's own unknowns are numbered, and follow from the inputs."""
    return "#" not in getattr(atom.op, "name", "")
