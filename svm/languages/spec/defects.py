"""Finds each failure of a function, with the smallest heap that causes it."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from svm.engine.engine import Budget, Engine
from svm.engine.report import small_model
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.literals import Literal
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.types import Container
from svm.languages.spec.program import SpecProgram
from svm.languages.spec.witness import call_text
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.term import TooLargeError

_SHRINK_SECONDS = 2.0


@frozen
class DetectedFailure:
    function_name: str
    failure_id: str | None
    call_args: list[Literal]
    """Literals, and for references object ids or None."""
    program_state: ProgramState
    """The heap at entry."""
    line: int
    """The line of the failure in the program's listing."""

    def as_string(self, context: GlobalContext) -> str:
        return call_text(context.functions[self.function_name], self.call_args)


class DefectAnalyzer:
    """Reports a failure once for each id and place, with the smallest heap among all the paths to it.

    Smallest means the fewest objects, and then the fewest items in containers.
    """

    def __init__(
        self, context: GlobalContext, options: Options | None = None, budget: Budget | None = None
    ) -> None:
        self.context = context
        self.options = options or Options()
        self.budget = budget or Budget()
        self.on_defect: Callable[[DetectedFailure], None] | None = None
        self.defects_found = 0
        self.doubt: str | None = None
        """Why the last function may have more failures than were reported; `None` if it has no more."""

    def analyze_function(self, name: str) -> list[DetectedFailure]:
        program = SpecProgram(self.context, name, self.options)
        engine = Engine(program, self.budget)
        scenario = _Defects(program, engine.solver)
        try:
            engine.run(scenario)
        finally:
            engine.solver.close()
        self.doubt = engine.doubt() or scenario.doubt
        failures = [failure for _, failure in scenario.smallest.values()]
        for failure in failures:
            self.defects_found += 1
            if self.on_defect is not None:
                self.on_defect(failure)
        return failures


class _Defects:
    def __init__(self, program: SpecProgram, solver: Solver) -> None:
        self._program = program
        self._solver = solver
        self.smallest: dict[tuple[str | None, int], tuple[tuple[int, int], DetectedFailure]] = {}
        self.doubt: str | None = None

    def visit(self, state: ExecutionState) -> bool:
        if not isinstance(state, TerminalExecutionState) or state.outcome.ending != "failed":
            return False
        outcome, program = state.outcome, self._program
        place = (outcome.kind, outcome.span.line)
        best = self.smallest.get(place)
        if best is not None and best[0] == _size(program.start):
            return False
        try:
            call = program.call_under(state, small_model(self._solver, state, _SHRINK_SECONDS))
        except TooLargeError as error:
            self.doubt = (
                f"{outcome.kind} at line {outcome.span.line} needs inputs too large to build: {error}"
            )
            return False
        if best is None or _size(call.state) < best[0]:
            arguments = list(call.arguments.values())
            failure = DetectedFailure(
                program.function.name, outcome.kind, arguments, call.state, outcome.span.line
            )
            self.smallest[place] = _size(call.state), failure
        return False


def _size(state: ProgramState) -> tuple[int, int]:
    containers = [item for item in state.objects.values() if isinstance(item.type, Container)]
    return len(state.objects), sum(len(item.state) for item in containers)
