"""A condition under which a function always fails. It is proved as a precondition, just as it is shown."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from attrs import evolve

from svm.engine.audit import Claim, audit
from svm.engine.decisions import Entry, Narrator
from svm.engine.engine import Budget, Engine
from svm.engine.report import outcome_of
from svm.engine.source_words import names_in
from svm.errors import InputError
from svm.machine.auditing import Trial
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Outcome, TerminalExecutionState
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.model import Model

_SECONDS_FOR_ALL, _SECONDS_FOR_LESS = 5.0, 1.0
_MOST_CONDITIONS = 24
_LONGEST_CONDITION = 120
_LITERAL = re.compile(r"-?\d+|[Tt]rue|[Ff]alse|b?'[^']*'|b?\"[^\"]*\"")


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
    model: Model,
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

    newest = _Candidates(program, failure, model).conditions()[-_MOST_CONDITIONS:]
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
        return "some such input ends otherwise"
    if doubt := engine.doubt_of_a_claim() or (None if engine.paths else "there is no such input"):
        return doubt
    objection = audit(engine, Claim(other.refutation))
    return objection and objection.reason


class _Candidates:
    """Conditions that the example meets. Any guess is safe here, since the result is proved."""

    def __init__(self, program: Program, failure: ExecutionState, model: Model) -> None:
        self._program, self._failure, self._model = program, failure, model
        self._narrator = Narrator(program)
        self._inputs = program.witness(failure, model).inputs

    def conditions(self) -> list[str]:
        """Those that say least about the program come first, to be dropped first."""
        inputs, has_runner = self._inputs, self._program.runner is not None
        found = [f"{name} == {text}" for name, text in inputs.items() if _LITERAL.fullmatch(text)]
        # Inputs that are one object go by one name. Only Python decides that with a fork of its own.
        found += [f"{name} == {text}" for name, text in inputs.items() if text in inputs and not has_runner]
        found += [text for entry in self._narrator.entries(self._failure) for text in self._of(entry)]
        return list(reversed(dict.fromkeys(reversed(found))))

    def _of(self, entry: Entry) -> list[str]:
        """A test as it was written, if it ran once and speaks only of inputs. Else its plain parts."""
        narrator, decided = self._narrator, entry.decided
        if entry.is_implied:
            return []
        if decided.times_true + decided.times_false == 1 and self._is_of_inputs(entry.text, entry):
            return [entry.text if decided.last_side else narrator.words.negated(entry.text)]
        texts = [narrator.term_text(each.term) for each in entry.constraints()[::-1]]
        plain = [text for text in texts if narrator.words.is_plain(text, entry.span.file, _LONGEST_CONDITION)]
        decision = None if plain == texts else narrator.decision(entry, self._failure, self._model)
        return plain + [
            f"{operand} == {value}"
            for operand, value in (decision.values if decision else ())
            if _LITERAL.fullmatch(value) and self._is_of_inputs(operand, entry)
        ]

    def _is_of_inputs(self, text: str, entry: Entry) -> bool:
        frame = entry.decided.frame
        if frame is None or frame.function is not self._program.function:
            return False
        names = {name.partition(".")[0] for name in names_in(text)} & frame.function.body.variables.keys()
        return names <= self._inputs.keys() and not self._narrator.words.may_have_changed(
            frame, names, entry.span
        )
