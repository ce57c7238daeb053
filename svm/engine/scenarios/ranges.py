"""The `ranges` scenario: each path's variables with their bounds, and the union over all paths."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

from attrs import evolve, frozen

from svm.engine.audit import Claim, audit, new_ending
from svm.engine.engine import INTERRUPTED, Budget, Engine
from svm.engine.ranges import Range, cheap_range, end_input, exact_range, numbers_in, numeric_variables, union
from svm.engine.report import PathReport, has_witness, outcome_of, report_path, small_model
from svm.engine.versions import Version, states_along, versions
from svm.errors import InputError
from svm.ir.source import Span
from svm.machine.auditing import Trial, Watch
from svm.machine.program import Program
from svm.machine.state import ExecutionState
from svm.solver.chain import Solver
from svm.terms.model import Model
from svm.terms.term import Value

DEFAULT_MAX_PATHS = 200
_VERSIONS_PER_PLACE = 4
_EFFORTS = (1, 8)
_TRACING_GRACE = 0.5  # It is worth these seconds, since versions with cheap bounds beat none.


class Bounded(NamedTuple):
    """A variable, or one version of it, with its range. Plain data, to cross between processes."""

    name: str
    range: Range
    span: Span | None = None
    lo_inputs: dict[str, str] | None = None
    hi_inputs: dict[str, str] | None = None

    def to_json(self) -> dict[str, Any]:
        place = {"name": self.name, "file": self.span.file, "line": self.span.line} if self.span else {}
        return place | {
            "min": _decimal(self.range.lo),
            "max": _decimal(self.range.hi),
            "exact": self.range.exact,
            "excluded": [[_decimal(lo), _decimal(hi)] for lo, hi in self.range.gaps],
            "min_inputs": self.lo_inputs,
            "max_inputs": self.hi_inputs,
        }


def _decimal(bound: int | None) -> str | None:
    # `str` of an int refuses more than 4300 digits.
    return None if bound is None else str(Decimal(bound))


@frozen
class PathRanges:
    report: PathReport
    final: tuple[Bounded, ...]
    """The target's variables, the globals and `result`, as the path ends."""
    versions: tuple[Bounded, ...]
    unbound: frozenset[str] = frozenset()
    """The target's variables, and `result`, where they have no value or `None` as the path ends."""

    def to_json(self) -> dict[str, Any]:
        ranges = {variable.name: variable.to_json() for variable in self.final}
        return self.report.to_json() | {
            "ranges": ranges,
            "versions": [one.to_json() for one in self.versions],
        }

    def inexact(self) -> PathRanges:
        def loosened(variables: tuple[Bounded, ...]) -> tuple[Bounded, ...]:
            return tuple(one._replace(range=one.range._replace(exact=False)) for one in variables)

        return evolve(self, final=loosened(self.final), versions=loosened(self.versions))


@frozen(kw_only=True)
class RangesResult:
    complete: bool
    reason: str | None
    cpu_seconds: float
    paths: tuple[PathRanges, ...]
    union: tuple[Bounded, ...]
    """Over the paths that return. It is exact only if every path was explored."""
    hidden: int = 0
    """How many paths ended in an outcome that was not asked for."""

    def to_json(self) -> dict[str, Any]:
        return {
            "complete": self.complete,
            "reason": self.reason,
            "cpu_seconds": self.cpu_seconds,
            "paths": [path.to_json() for path in self.paths],
            "union": {variable.name: variable.to_json() for variable in self.union},
        }


class _Ends(list[ExecutionState]):
    def visit(self, state: ExecutionState) -> bool:
        outcome = outcome_of(state)
        if outcome is not None and outcome.ending != "dropped":
            self.append(state)
        return False


class _Path:
    """One ended path while its ranges are worked out."""

    def __init__(self, program: Program, state: ExecutionState) -> None:
        self.program, self.state = program, state
        self.final: dict[str, Value] = {}
        self.versions: list[Version] = []
        self._unbound = frozenset(program.function.body.variables)
        self._ranges: dict[Value, Range | None] = {}
        self._efforts: dict[Value, int] = {}
        self._inputs: dict[Model | None, dict[str, str] | None] = {}
        outcome = outcome_of(state)
        assert outcome is not None
        self.ending = outcome.ending
        if has_witness(state):
            frames = list(state.frame.visible())
            self.final = numeric_variables(program, state, frames[-1] if frames else None)
            if frames:
                self._unbound -= {
                    name for name, value in program.variables(state, frames[-1]) if value is not None
                }
        if outcome.ending == "returned":
            self.final.update(numbers_in(program, state, [("result", outcome.value)]))
            if outcome.value is None:
                self._unbound |= {"result"}

    def trace(self, temporaries: bool) -> None:
        """A loop's line keeps its first versions and its last."""
        places: dict[tuple[str, Span], list[int]] = defaultdict(list)
        found = versions(self.program, states_along(self.program, self.state), temporaries)
        for position, version in enumerate(found):
            places[version.name, version.span][_VERSIONS_PER_PLACE - 1 :] = [position]
        self.versions = [found[position] for position in sorted(chain(*places.values()))]

    def solve(self, solver: Solver, values: list[Value]) -> None:
        for value in dict.fromkeys(values):
            known = self._ranges.get(value)
            is_settled = known is not None and (known.exact or bool(known.lo_model and known.hi_model))
            if (
                not is_settled
                and self._efforts.get(value, 0) < solver.limits.effort
                and solver.limits.seconds_left > 0
            ):
                self._efforts[value] = solver.limits.effort
                found = self._ranges[value] = exact_range(solver, self.state, value)
                if found is not None:  # Writing the inputs can cost more than solving, so it is timed too.
                    self._end_inputs(found)

    def _end_inputs(self, found: Range) -> list[dict[str, str] | None]:
        models = (found.lo_model, found.hi_model)
        for model in models:
            if model not in self._inputs:
                self._inputs[model] = end_input(self.program, self.state, model)
        return [self._inputs[model] for model in models]

    def bounded(self, name: str, value: Value, span: Span | None = None) -> Bounded:
        found = self._ranges.get(value) or cheap_range(self.state, value)
        assert found is not None
        ends = self._end_inputs(found)
        return Bounded(name, found._replace(lo_model=None, hi_model=None), span, *ends)

    def result(self, solver: Solver, shrinks: bool) -> PathRanges:
        state = self.state
        model = small_model(solver, state) if shrinks else state.path.model
        return PathRanges(
            report_path(self.program, state, model, confirm=self.ending == "failed"),
            tuple(self.bounded(name, value) for name, value in self.final.items()),
            tuple(self.bounded(version.name, version.value, version.span) for version in self.versions),
            self._unbound,
        )


def ranges(
    program: Program,
    budget: Budget | None = None,
    *,
    outcomes: Collection[str] = ("returned", "raised", "failed", "cut"),
    temporaries: bool = False,
) -> RangesResult:
    """Ranges on each path that ends in one of `outcomes`, which may hold `dead`.

    Exploring may take half of the time; bounds that the rest does not settle stay cheap.
    """
    budget = budget or Budget()
    deadline = time.monotonic() + budget.timeout
    exploring = evolve(budget, timeout=budget.timeout / 2, max_paths=budget.max_paths or DEFAULT_MAX_PATHS)
    engine, ends = Engine(program, exploring, keep_dead="dead" in outcomes), _Ends()
    try:
        engine.run(ends)
        if engine.doubt() is None and not engine.paths:
            raise InputError(f"{program.target}: the assumptions leave no path at all")
        every = [_Path(program, state) for state in sorted(ends, key=_source_order)]
        paths = [path for path in every if path.ending in outcomes]
        try:
            if engine.exhausted != INTERRUPTED:
                with engine.solver.limited(deadline=deadline):
                    _work_out(paths, engine.solver, deadline, temporaries)
            shrinks_until = 0.0 if engine.exhausted == INTERRUPTED else deadline + 1
            results = tuple(path.result(engine.solver, time.monotonic() < shrinks_until) for path in paths)
        except KeyboardInterrupt:  # The bounds that are settled stay, and the rest are cheap.
            engine.exhausted = INTERRUPTED if time.monotonic() < deadline else budget.out_of_time
            results = tuple(path.result(engine.solver, shrinks=False) for path in paths)
        objection = None if engine.doubt() else _objection(engine, every, results)
    finally:
        engine.solver.close()
    if engine.exhausted == exploring.out_of_time:
        engine.exhausted = f"exploring used its half of the time budget of {budget.timeout:g} s"
    reason = engine.doubt_of_a_claim() or objection
    if objection is not None:
        results = tuple(path.inexact() for path in results)
    return RangesResult(
        complete=reason is None,
        reason=reason,
        cpu_seconds=engine.cpu_seconds,
        paths=results,
        hidden=len(every) - len(paths),
        union=_union(results, reason is None),
    )


def _objection(engine: Engine, every: list[_Path], results: tuple[PathRanges, ...]) -> str | None:
    """Why the real program contradicts the paths or the union of their ranges, if it does."""
    endings = {(outcome.ending, outcome.kind) for path in every if (outcome := outcome_of(path.state))}
    ranges_by_name = {one.name: one.range for one in _union(results, complete=True) if one.range.exact}

    def refutation(trial: Trial) -> str | None:
        for name, value in trial.numbers.items():
            if name in ranges_by_name and not ranges_by_name[name].holds(value):
                return f"ends with {name} == {value}, outside {ranges_by_name[name]}"
        return new_ending(endings, trial)

    objection = audit(engine, Claim(refutation, Watch(numbers=True)))
    return objection and objection.reason


def _source_order(state: ExecutionState) -> list[bool]:
    return [not choice.side for choice in state.trail.trail()] if state.trail else []


def _work_out(paths: list[_Path], solver: Solver, deadline: float, temporaries: bool) -> None:
    """Final values come first, and a hard bound gets more effort only after the easy ones."""
    paths = sorted(paths, key=lambda path: path.ending != "returned")
    for path in paths:
        path.solve(solver, list(path.final.values()))
    for path in paths:
        if has_witness(path.state) and time.monotonic() < deadline + _TRACING_GRACE:
            path.trace(temporaries)
    for effort in _EFFORTS:
        with solver.limited(effort=effort):
            for path in paths:
                path.solve(solver, [*path.final.values(), *(version.value for version in path.versions)])


def _union(paths: tuple[PathRanges, ...], complete: bool) -> tuple[Bounded, ...]:
    by_name: dict[str, list[Bounded]] = defaultdict(list)
    returning = [path for path in paths if path.report.outcome == "returned"]
    for path in returning:
        for variable in path.final:
            by_name[variable.name].append(variable)
    merged = []
    for name, parts in by_name.items():
        if len(parts) + sum(name in path.unbound for path in returning) < len(returning):
            # Where a path lacks the name as an integer, it may be a float or an input that was never used.
            merged.append(Bounded(name, Range(None, None)))
            continue
        whole = union([part.range for part in parts])
        lowest = next((part.lo_inputs for part in parts if part.range.lo == whole.lo), None)
        highest = next((part.hi_inputs for part in parts if part.range.hi == whole.hi), None)
        merged.append(Bounded(name, whole._replace(exact=whole.exact and complete), None, lowest, highest))
    return tuple(merged)
