"""Chooses the paths of one function that become tests."""

from __future__ import annotations

import time
from typing import Any, get_args

from attrs import frozen

from svm.engine.engine import Budget, Engine
from svm.engine.examples import guided_examples
from svm.engine.report import outcome_of, small_model
from svm.engine.scenarios.covering import Covering, small_cover
from svm.errors import InputError
from svm.languages.python.comparing.program import Comparison
from svm.languages.python.contracts.conditions import Role
from svm.languages.python.contracts.enforcing import kind_of
from svm.languages.python.export.recording import Record, Recorder
from svm.languages.python.host import runner
from svm.languages.python.host.draws import CALENDAR_SOURCES
from svm.languages.python.program import PythonProgram
from svm.machine.program import Witness
from svm.machine.state import ExecutionState, Outcome, TerminalExecutionState
from svm.terms.term import TooLargeError

_GUIDING_SHARE = 0.7
_ONLY_SYMDB_RAISES = tuple(map(kind_of, get_args(Role)))
_MAX_CALL = 5_000
_MAX_FAILING_CALL = 100_000


@frozen
class Case:
    function: str
    graph: dict[str, Any]
    ending: str
    kind: str | None
    line: int
    record: Record
    is_exact: bool
    """Whether the VM followed the whole path, and saw nothing that differs between processes."""


def cases_of(program: PythonProgram, budget: Budget) -> tuple[list[Case], str | None]:
    """A few cases that cover every branch reached, and why there may be more branches."""
    engine, cases = Engine(program, budget, trace=True), list[Case]()

    left_out: dict[str, None] = {}

    def leave_out(state: ExecutionState, why: str) -> bool:
        """Note why a failure has no test, since that must not go unsaid."""
        if failure := _failure_of(state):
            left_out[f"{failure.kind} at line {failure.span.line} may have no test, since {why}"] = None
        return False

    def keep(state: ExecutionState) -> bool:
        try:
            witness = program.witness(state, small_model(engine.solver, state))
        except TooLargeError:
            return leave_out(state, "its input is too large")
        if witness.graph.get("placeholders"):
            return leave_out(state, "its input cannot be written")
        if len(witness.call or witness.bare_call or "".join(witness.setup)) > (
            _MAX_FAILING_CALL if _failure_of(state) else _MAX_CALL
        ):
            return leave_out(state, "its input is too long")
        draws = witness.graph.get("draws", ())
        if any(draw["source"] in CALENDAR_SOURCES for draw in draws):
            return leave_out(state, "a test cannot set the date")
        is_whole = isinstance(state, TerminalExecutionState) and state.outcome.ending != "cut"
        return record(witness, is_exact=is_whole and not state.marks)

    def record(witness: Witness, is_exact: bool) -> bool:
        run = runner.run(program.loaded, witness, program.options, Recorder(program.loaded, witness.graph))
        if run.ending == "failed" and run.kind in _ONLY_SYMDB_RAISES:
            left_out[f"{run.message}; it has no test, since only symdb checks that"] = None
        elif run.ending != "cut" and not (run.kind == "RecursionError" and program.options.max_call_depth):
            function = program.target.function or ""
            cases.append(Case(function, witness.graph, run.ending, run.kind, run.line, run.details, is_exact))
        return run.ending != "cut" or run.kind == "limit"  # A slow run is not worth trying again.

    try:
        covering = Covering(program.loaded.owns, keep)
        engine.run_before_proving(covering)
        # An input that real runs find does not fix what the function draws, or is told by the outside world.
        if engine.doubt() and not any({"draws", "outside"} & case.graph.keys() for case in cases):
            for witness in guided_examples(engine, covering, _GUIDING_SHARE):
                if time.monotonic() < engine.deadline:
                    record(witness, is_exact=False)
        engine.run(covering)
    finally:
        engine.solver.close()
    cases.sort(
        key=lambda case: (not case.is_exact, len(case.record["call"]) + sum(map(len, case.record["setup"])))
    )
    reached = [{*case.record["jumps"], (case.ending, case.kind, case.line)} for case in cases]
    chosen = [cases[position] for position in small_cover(reached)]
    order = ("returned", "raised", "failed")
    doubt = "; ".join(filter(None, (engine.doubt(), *left_out)))
    return sorted(chosen, key=lambda case: order.index(case.ending)), doubt or None


def case_of_witness(program: PythonProgram, witness: Witness) -> Case:
    if witness.graph.get("placeholders"):
        raise InputError("these inputs cannot be written down yet; go to the end of the path")
    run = runner.run(program.loaded, witness, program.options, Recorder(program.loaded, witness.graph))
    if run.ending == "cut" or run.kind in _ONLY_SYMDB_RAISES:
        raise InputError(f"no test can repeat this: {run.message}")
    return Case(
        program.target.function or "",
        witness.graph,
        run.ending,
        run.kind,
        run.line,
        run.details,
        is_exact=False,
    )


def case_of_difference(comparison: Comparison, witness: Witness) -> Case | None:
    """A test of the new version that expects what the old one does, if that can be written down."""
    assert comparison.old is not None
    old = comparison.old.loaded
    recorder = Recorder(comparison.loaded, witness.graph, traces=False, old_name=old.module.__name__)
    run = runner.run(
        old, Witness({}, graph=comparison.twins.old_graph(witness.graph)), comparison.options, recorder
    )
    if run.ending == "cut" or run.details is None:
        return None
    ending = "returned" if run.ending == "returned" else "raised"
    record: Record = run.details
    record["checks"] = [check for check in record["checks"] if "caught.value" not in check]
    return Case(
        comparison.target.function or "", witness.graph, ending, run.kind, run.line, record, is_exact=False
    )


def _failure_of(state: ExecutionState) -> Outcome | None:
    outcome = outcome_of(state)
    return outcome if outcome and outcome.ending == "failed" else None
