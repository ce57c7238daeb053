"""Finds each failure of a function, with the smallest heap that causes it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from attrs import evolve, frozen
from rpds import HashTrieMap

from svm.engine.engine import Budget, Engine
from svm.engine.report import small_model
from svm.ir.source import NOWHERE
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.literals import Literal
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.types import Container
from svm.languages.spec.program import SpecProgram
from svm.languages.spec.witness import Call, call_text
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.options import Options
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.terms import integers
from svm.terms.logic import and_, ite, not_
from svm.terms.model import Model, RecordingModel
from svm.terms.references import identical, is_null
from svm.terms.term import REF, Role, Symbol, Term, TooLargeError, Value, atoms_of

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
            call = self._smallest_call(state)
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

    def _smallest_call(self, state: ExecutionState) -> Call:
        solver, path = self._solver, state.path
        atoms = dict.fromkeys(atom for each in path.constraints() for atom in atoms_of(each.term))
        free = [
            atom for atom in atoms if all(getattr(a.op, "family", None) != "bound" for a in atoms_of(atom))
        ]
        inputs = [atom for atom in free if atom.sort is REF]
        sizes = [atom for atom in free if isinstance(atom.op, Symbol) and atom.op.role is Role.SIZE]
        with solver.limited(deadline=time.monotonic() + _SHRINK_SECONDS):
            path = self._least(path, integers.weighted_sum(_objects(inputs)))
            path = self._least(path, integers.weighted_sum(_items(sizes)))
        # What the path does not depend on may hold values left over from other queries; it gets its default.
        relevant = RecordingModel(small_model(solver, evolve(state, path=path)))
        for constraint in path.constraints():
            relevant.evaluate(constraint.term)
        return self._program.call_under(state, Model(HashTrieMap(relevant.seen)))

    def _least(self, path: PathConstraint, total: Value) -> PathConstraint:
        """The path, narrowed to the least value of `total` that the solver finds."""
        if type(total) is not Term:
            return path
        model, low = path.model, 0
        while low < (high := model.evaluate(total)):
            middle = (low + high - 1) // 2
            answer = self._solver.solve(path.with_model(model), integers.le(total, middle))
            model, low = (answer, low) if isinstance(answer, Model) else (model, middle + 1)
        bound = integers.le(total, model.evaluate(total))
        return (
            path.add(Constraint(bound, NOWHERE, "pin"), model)
            if type(bound) is Term
            else path.with_model(model)
        )


def _is_first(reference: Term, earlier: list[Term]) -> Value:
    return and_(not_(is_null(reference)), *[not_(identical(reference, other)) for other in earlier])


def _objects(inputs: list[Term]) -> Iterator[tuple[int, Value]]:
    for position, reference in enumerate(inputs):
        yield 1, integers.from_bool(_is_first(reference, inputs[:position]))


def _items(sizes: list[Term]) -> Iterator[tuple[int, Value]]:
    """Each container's size, once however many references lead to it."""
    owners = [size.args[0] for size in sizes]
    for position, size in enumerate(sizes):
        yield 1, ite(_is_first(owners[position], owners[:position]), size, 0)


def _size(state: ProgramState) -> tuple[int, int]:
    containers = [item for item in state.objects.values() if isinstance(item.type, Container)]
    return len(state.objects), sum(len(item.state) for item in containers)
