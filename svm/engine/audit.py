"""The audit: before anything is claimed of all inputs, the real program gets a chance to object.

The VM's models may be wrong, and its inputs narrower than their types. So the witnesses of its paths are run
for real, and so are inputs that were made without the VM. Passing proves nothing; only an objection counts.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeGuard

from svm.engine.engine import Engine
from svm.engine.placing import Placed, as_unknowns, end_of, place_trial
from svm.engine.report import PathReport, report_path
from svm.engine.source_words import SourceWords
from svm.machine.auditing import Auditor, Trial, Watch
from svm.machine.footprints import Footprint, Footprints
from svm.machine.program import Witness
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.machine.traverser import initial_state
from svm.terms.model import Model
from svm.terms.term import TooLargeError

_SHARE = 0.2
_LEAST_SECONDS = 0.05
_MOST_SECONDS = 1.0
# These are shares of the audit's time. The rest is for starting a process.
_MAKING_WITNESSES, _RUNNING, _PREDICTING, _FOLLOWING = 0.15, 0.5, 0.05, 0.2
_LEAST_FOLLOWED = 8
_LEAST_WITNESSES = 8
_SECONDS_FOR_A_SIDE = 0.02
_MOST_SUSPECTS = 4
_MODELS_NAMED = 4


class Claim(NamedTuple):
    """What a scenario is about to say. `refutation` says how a trial contradicts it, or gives `None`."""

    refutation: Callable[[Trial], str | None]
    watch: Watch = Watch()


class Objection(NamedTuple):
    """A real run that contradicts the claim or the VM, with the state to which the VM takes its inputs."""

    reason: str
    placed: Placed
    report: PathReport


def audit(engine: Engine, claim: Claim, *, makes_up_inputs: bool = True) -> Objection | None:
    """The real program's objection to a claim about the paths of this engine, if it finds one."""
    auditor = engine.program.auditor()
    if auditor is None:
        return None
    return next(_Audit(engine, auditor, claim).objections(makes_up_inputs), None)


def audit_endings(engine: Engine, reports: Iterable[PathReport]) -> str | None:
    """Why these paths are not all that there are, if a real run ends in a way that none of them does."""
    objection = audit(
        engine, Claim(partial(new_ending, {(report.outcome, report.kind) for report in reports}))
    )
    return objection and objection.reason


def new_ending(endings: Container[tuple[str, str | None]], trial: Trial) -> str | None:
    """The refutation of a claim that every input ends with one of these outcomes and kinds."""
    run = trial.run
    if (run.ending, run.kind) in endings:
        return None
    return f"{'returns' if run.ending == 'returned' else f'raises {run.kind}'}, which no path does"


class _Audit:
    """Trials run in batches, so one that looks wrong is only a suspect until it has been run alone."""

    def __init__(self, engine: Engine, auditor: Auditor, claim: Claim) -> None:
        self._engine, self._auditor, self._claim = engine, auditor, claim
        self._seconds = min(max(_SHARE * engine.cpu_seconds, _LEAST_SECONDS), _MOST_SECONDS)

    def objections(self, makes_up_inputs: bool) -> Iterator[Objection]:
        engine, auditor, watch = (
            self._engine,
            self._auditor,
            self._claim.watch._replace(footprints=True),
        )
        states, witnesses = self._witnesses()
        seed = engine.budget.seed if makes_up_inputs and witnesses else None
        trials = auditor.run_batch(witnesses, watch, _RUNNING * self._seconds, seed)
        yield from self._refutations(list(trials.values()))
        yield from self._disagreements((state, trials[at]) for at, state in enumerate(states) if at in trials)
        made_up = [trial for position, trial in trials.items() if position >= len(states)]
        yield from self._disagreements(self._predictions(made_up))
        yield from self._detours(
            (states[at].path.model if at < len(states) else auditor.model_of(trial.witness), trial)
            for at, trial in _newest_ground_first(trials)
        )

    def _witnesses(self) -> tuple[list[ExecutionState], list[Witness]]:
        program = self._engine.program
        deadline = time.process_time() + _MAKING_WITNESSES * self._seconds
        states: list[ExecutionState] = []
        witnesses: list[Witness] = []
        sample = self._engine.sample
        # Paths are still open only after a proof by induction, which may have come before any run took them.
        needed = [] if self._engine.finished else [*sample.deepest(), *self._ends_of_sides()]
        spread = sample.states()
        # One path in hundreds may be alone in taking a branch.
        rare = self._ends_of_sides() if not needed and len(spread) > _LEAST_FOLLOWED else ()
        first, rest = spread[: _LEAST_FOLLOWED // 2], spread[_LEAST_FOLLOWED // 2 :]
        for state in chain(needed, first, rare, rest) if needed or spread else [initial_state(program)]:
            if len(states) >= len(needed) + _LEAST_WITNESSES and time.process_time() > deadline:
                break
            try:
                witnesses.append(program.witness(state, state.path.model))
            except TooLargeError:
                continue
            states.append(state)
        return states, witnesses

    def _ends_of_sides(self) -> Iterator[ExecutionState]:
        """The latest come first, since the first paths have been through the earliest."""
        engine = self._engine
        for side in reversed(engine.sample.sides()):
            end = end_of(engine.program, engine.solver, side.path.model, _SECONDS_FOR_A_SIDE)
            if not (isinstance(end, TerminalExecutionState) and end.outcome.ending == "dropped"):
                yield end

    def _refutations(self, trials: list[Trial]) -> Iterator[Objection]:
        suspects = [trial for trial in trials if self._refutation(trial)]
        # The shortest inputs make the plainest report.
        suspects.sort(key=lambda trial: len(str(trial.witness.graph)))
        for suspect in suspects[:_MOST_SUSPECTS]:
            trial = self._auditor.run_alone(suspect.witness, self._claim.watch)
            refutation = self._refutation(trial)
            if refutation is not None:
                placed = place_trial(self._engine.program, self._auditor, self._engine.solver, trial)
                report = report_path(*placed, placed.state.path.model)
                yield Objection(f"a real run of {_call_of(report)} {refutation}", placed, report)

    def _refutation(self, trial: Trial) -> str | None:
        return None if trial.run.ending == "cut" else self._claim.refutation(trial)

    def _predictions(self, trials: list[Trial]) -> Iterator[tuple[ExecutionState, Trial]]:
        """The VM's end for as many of the trials as there is time for. The later ones are the more varied."""
        engine, seconds = self._engine, _PREDICTING * self._seconds
        deadline = time.process_time() + seconds
        for trial in reversed(trials):
            if time.process_time() > deadline:
                return
            placed = as_unknowns(engine.program, self._auditor, engine.solver, trial.witness, seconds)
            if placed is not None:
                yield placed.state, trial

    def _disagreements(self, pairs: Iterator[tuple[ExecutionState, Trial]]) -> Iterator[Objection]:
        program = self._engine.program
        suspects = [state for state, trial in pairs if self._differs(state, trial)]
        for state in suspects[:_MOST_SUSPECTS]:
            model = state.path.model
            if self._differs(state, self._auditor.run_alone(program.witness(state, model), Watch())):
                report = report_path(program, state, model)
                if report.divergence:
                    yield self._divergence(state, report, report.divergence)

    def _divergence(self, state: ExecutionState, report: PathReport, how: str) -> Objection:
        program = self._engine.program
        culprits = " or ".join(self._auditor.models_on_path(program, state.path.model)[:_MODELS_NAMED])
        reason = f"divergence on {_call_of(report)}: {how}"
        reason += f" (suspect symdb's model of {culprits or 'the language itself'})"
        return Objection(reason, Placed(program, state), report)

    def _detours(self, trials: Iterable[tuple[Model, Trial]]) -> Iterator[Objection]:
        """Real runs that end as the VM does, but by another way or through other values."""
        program = self._engine.program
        deadline = time.process_time() + _FOLLOWING * self._seconds
        for count, (model, trial) in enumerate(trials):
            if count >= _LEAST_FOLLOWED and time.process_time() > deadline:
                return
            state, ours = self._followed(model)
            if not _is_exact_end(state) or not self._detour(ours, trial):
                continue
            # The unknowns may not have expressed the trial's inputs, so both runs are made again.
            state, ours = self._followed(state.path.model)
            if not _is_exact_end(state):
                continue
            try:
                witness = program.witness(state, state.path.model)
            except TooLargeError:
                continue
            if how := self._detour(ours, self._auditor.run_alone(witness, Watch(footprints=True))):
                yield self._divergence(state, report_path(program, state, state.path.model), how)

    def _followed(self, model: Model) -> tuple[ExecutionState, Footprints]:
        engine, ours = self._engine, Footprints(self._auditor.fingerprint)
        seconds = _FOLLOWING * self._seconds + _LEAST_SECONDS
        return end_of(engine.program, engine.solver, model, seconds, solver_share=0, probes=ours), ours

    def _detour(self, ours: Footprints, trial: Trial) -> str | None:
        if trial.run.ending == "cut":
            return None
        for expression, value in ours.values:
            # The VM also runs code that only makes inputs, such as a strategy's.
            if (real := trial.values.get(expression)) and value not in real:
                written = SourceWords(self._engine.program).at(expression)
                return f"`{written}` is {min(real)} in the real run, but {value} in the VM"
        if missed := (trial.footprints & ours.possible) - ours.left.keys():
            return f"the real run works out {self._engine.line_text(*min(missed)[:2])}, and the VM does not"
        return None

    def _differs(self, state: ExecutionState, trial: Trial) -> bool:
        run, runner = trial.run, self._engine.program.runner
        if not _is_exact_end(state) or runner is None or run.ending == "cut":
            return False
        outcome = state.outcome
        if (run.ending, run.kind) != (outcome.ending, outcome.kind):
            return True
        return run.ending == "returned" and not runner.returned_the_same(run, state, state.path.model)


def _newest_ground_first(trials: dict[int, Trial]) -> list[tuple[int, Trial]]:
    """The trials that have footprints. There is seldom time to follow them all."""
    seen: set[Footprint] = set()
    new, repeated = [], []
    for position, trial in trials.items():
        if not seen.issuperset(trial.footprints):
            new.append((position, trial))
        elif trial.footprints:
            repeated.append((position, trial))
        seen |= trial.footprints
    return new + repeated


def _is_exact_end(state: ExecutionState) -> TypeGuard[TerminalExecutionState]:
    is_ended = isinstance(state, TerminalExecutionState) and state.outcome.ending not in ("cut", "dropped")
    return is_ended and not state.marks


def _call_of(report: PathReport) -> str:
    return " when ".join(filter(None, (report.call_text.replace("\n", "; "), ", ".join(report.outside))))
