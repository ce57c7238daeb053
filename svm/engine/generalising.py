"""A condition under which a function always fails. It is proved as a precondition, just as it is shown."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from attrs import evolve

from svm.engine.audit import Claim, audit
from svm.engine.decisions import Entry, Narrator, is_test
from svm.engine.engine import Budget, Engine
from svm.engine.report import outcome_of
from svm.engine.source_words import names_in
from svm.errors import InputError
from svm.machine.auditing import Trial
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Outcome, TerminalExecutionState
from svm.options import Options
from svm.solver.chain import Solver

_SECONDS_FOR_ALL, _SECONDS_FOR_LESS = 5.0, 1.0
_MOST_CONDITIONS = 24
_LONGEST_CONDITION = 120


class Generalisation(NamedTuple):
    conditions: tuple[str, ...]
    doubt: str | None
    """Why not every input that meets them all is known to fail."""
    assumptions: tuple[str, ...] = ()


class _OtherEnding:
    """A scenario that looks for a path that does not end in the failure."""

    def __init__(self, failure: Outcome) -> None:
        self._failure = failure
        self.is_found = False

    def visit(self, state: ExecutionState) -> bool:
        outcome = outcome_of(state)
        if outcome is not None and outcome.ending in ("returned", "raised", "failed"):
            self.is_found = _place(outcome) != _place(self._failure)
        return self.is_found

    def refutation(self, trial: Trial) -> str | None:
        is_alike = (trial.run.ending, trial.run.kind) == self._failure[:2]
        return None if is_alike else f"does not fail with {self._failure.kind}"


def _place(outcome: Outcome) -> tuple[object, ...]:
    return outcome.ending, outcome.kind, outcome.span[:2]


def generalise(
    program: Program,
    solver: Solver,
    failure: TerminalExecutionState,
    reload: Callable[[Options], Program],
    attend: Callable[[], None] = lambda: None,
) -> Generalisation:
    """Starts from what a traced path decided about its inputs, and drops all that the proof can spare."""
    options = program.options_to_save()

    def attempt(conditions: list[str], seconds: float) -> Generalisation:
        attend()
        try:
            with closing(reload(evolve(options, assume=(*options.assume, *conditions)))) as narrowed:
                engine = Engine(narrowed, Budget(timeout=seconds), solver=solver)
                engine.on_progress = lambda engine: attend()
                doubt = _doubt(engine, _OtherEnding(failure.outcome))
                assumed = [text for text in narrowed.assumptions() if text not in conditions]
        except InputError as error:
            return Generalisation(tuple(conditions), str(error))
        return Generalisation(tuple(conditions), doubt, tuple(assumed))

    narrator = Narrator(program)
    found = [
        text for each in narrator.entries(failure) for text in _conditions(program, narrator, each, failure)
    ]
    # Inputs that are one object go by one name. Some languages decide that without a fork.
    inputs = program.witness(failure, failure.path.model).inputs
    found += [
        f"{name} == {text}" for name, text in inputs.items() if text in inputs and program.runner is None
    ]
    newest = list(dict.fromkeys(found))[-_MOST_CONDITIONS:]
    best = attempt([text for text in newest if _can_be_assumed(text, options, reload)], _SECONDS_FOR_ALL)
    for spared in best.conditions if best.doubt is None else ():
        wider = attempt([text for text in best.conditions if text != spared], _SECONDS_FOR_LESS)
        best = wider if wider.doubt is None else best
    return best


def _can_be_assumed(text: str, options: Options, reload: Callable[[Options], Program]) -> bool:
    """A term may be printed in a way that its language cannot read."""
    try:
        with closing(reload(evolve(options, assume=(text,)))) as program:
            return bool(program.entry.body)
    except InputError:
        return False


def _doubt(engine: Engine, other: _OtherEnding) -> str | None:
    engine.run(other)
    if other.is_found:
        return "some input that meets them ends otherwise"
    if doubt := engine.doubt() or (None if engine.paths else "no input meets them"):
        return doubt
    objection = audit(engine, Claim(other.refutation))
    return objection and objection.reason


def _conditions(program: Program, narrator: Narrator, entry: Entry, failure: ExecutionState) -> list[str]:
    """A test as it was written, if it ran once and speaks only of inputs. Otherwise its plain constraints."""
    decided, frame = entry.decided, entry.decided.frame
    is_single = decided.times_true + decided.times_false == 1
    if frame and is_test(frame) and is_single and frame.function is program.function and not entry.is_implied:
        then = evolve(failure, memory=decided.memory)
        variables = dict(program.variables(then, frame))
        roots = {name.partition(".")[0] for name in names_in(entry.text)} & variables.keys()
        inputs = program.witness(failure, failure.path.model).inputs
        if roots <= inputs.keys() and not narrator.words.may_have_changed(frame, roots, entry.span):
            return [entry.text if decided.last_side else narrator.negated(entry.text)]
    texts = [narrator.term_text(each.term) for each in entry.constraints()[::-1]]
    return [text for text in texts if narrator.words.is_plain(text, entry.span.file, _LONGEST_CONDITION)]
