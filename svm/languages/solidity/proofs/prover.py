"""Tries each proof in turn: any storage, storage that no code writes, induction over calls or loops."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from svm.languages.solidity.cheats.table import VM
from svm.languages.solidity.proofs.induction import Induction
from svm.languages.solidity.proofs.running import NoProof, Runner
from svm.languages.solidity.proofs.subject import Subject
from svm.languages.solidity.runtime import accounts, history, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, NONCES
from svm.languages.solidity.runtime.unknown_code import REENTRY, Reentry, cover_call_backs
from svm.languages.solidity.starts import sequence
from svm.languages.solidity.starts.chain import SENDER_MAY_BE_OURS
from svm.machine.signals import Invoke
from svm.machine.state import ExecutionState, Outcome, TerminalExecutionState
from svm.machine.svm import SVM
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver

_QUICK_SHARE = 0.2
_MOST_DEPLOYMENTS = 32
_SIGNS_OF_CHEATS = (f"{VM:x}", "hevm cheat code")


class SequenceProver:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def length(self, state: ExecutionState) -> int:
        return sequence.length(state)

    def call_backs(self, state: ExecutionState) -> int:
        return sum(isinstance(event, history.CallBack) for event in history.events(state.memory))

    def forks_in_call(self, state: ExecutionState) -> int:
        return sequence.forks_in_call(state)

    def prove(self, solver: Solver, deadline: float, is_failure: Callable[[Outcome], bool]) -> str | None:
        attempts = _Attempts(self._subject, solver, is_failure)
        quick = _QUICK_SHARE * (deadline - time.monotonic())
        for attempt in (attempts.from_any_storage, attempts.from_unwritten_storage):
            with suppress(NoProof):
                return attempt(min(time.monotonic() + quick, deadline))
        with suppress(NoProof):
            return attempts.by_induction(deadline)
        with suppress(NoProof):
            return attempts.with_loops(deadline)
        return None


def _cover_call_backs(svm: SVM) -> None:
    svm.set(REENTRY, Reentry(instead=cover_call_backs))


class _Attempts:
    """Each gives its reason, or raises `NoProof`."""

    def __init__(self, subject: Subject, solver: Solver, is_failure: Callable[[Outcome], bool]) -> None:
        self._subject, self._solver, self._is_failure = subject, solver, is_failure
        self._fails_from_some_storage = False

    def from_any_storage(self, deadline: float) -> str:
        """A contract that ours has made is unknown code here, and its Panics would go unseen."""
        if self._subject.from_any_storage is None:
            raise NoProof
        program = self._subject.from_any_storage()
        runner = Runner(program, self._solver, deadline)
        for end in runner.ends(
            runner.first_state(), _cover_call_backs, lambda svm: Invoke(program.entry, ())
        ):
            self._fails_from_some_storage = self._is_failure(end.outcome)
            if self._fails_from_some_storage or _has_asked(end):
                raise NoProof
        return "it is safe from any storage"

    def with_loops(self, deadline: float) -> str:
        from svm.engine.induction.clauses import prove

        subject = self._subject
        if subject.from_any_storage is None or self._fails_from_some_storage or subject.code.may_ever_create:
            raise NoProof
        with self._solver.limited(deadline=deadline):
            if prove(subject.from_any_storage(), self._solver, deadline) is not UNSAT:
                raise NoProof
        return "it is safe from any storage, by induction over its loops"

    def from_unwritten_storage(self, deadline: float) -> str:
        """It follows no call, so loops in them do not matter. But cheatcodes can write anything."""
        subject = self._subject
        texts = (unit.text.lower() for unit in subject.code.project.units.values())
        if subject.start.rules.is_closed or any(sign in text for text in texts for sign in _SIGNS_OF_CHEATS):
            raise NoProof
        runner = Runner(subject.program, self._solver, deadline)
        for deployed in self._deployments(runner):
            codes = (
                subject.code.build.code_of(each.account.code.contract)
                for each in deployed.memory.get(DEPLOYED)
            )
            may_create = any(code.effects.may_create for code in codes)
            ends = list(runner.ends(deployed, self._forget_what_calls_can_change, subject.call))
            if any(self._is_failure(end.outcome) for end in ends):
                raise NoProof
            # Earlier calls may have made contracts, and used up nonces and salts.
            nonces = deployed.memory.get(NONCES)
            if may_create and any(_has_asked(end) or end.memory.get(NONCES) != nonces for end in ends):
                raise NoProof
            self._require_substance(end.outcome.ending == "returned" for end in ends)
        return "no function writes the storage that it depends on"

    def _forget_what_calls_can_change(self, svm: SVM) -> None:
        svm.set(SENDER_MAY_BE_OURS, self._subject.start.calls.target_calls_back)
        accounts.forget_what_calls_can_change(svm, "@any state")
        world.forget_our_balances(svm, "@any state")
        sequence.let_time_pass(self._subject.start, svm)

    def by_induction(self, deadline: float) -> str:
        runner = Runner(self._subject.program, self._solver, deadline)
        proofs = [
            Induction(self._subject, runner, each, self._is_failure) for each in self._deployments(runner)
        ]
        reasons = dict.fromkeys(proof.prove() for proof in proofs)
        self._require_substance(proof.has_returned for proof in proofs)
        return ", and ".join(reasons)

    def _require_substance(self, returns: Iterable[bool]) -> None:
        """A test that never gets to its end shows nothing."""
        if self._subject.from_any_storage is None and not any(returns):
            raise NoProof

    def _deployments(self, runner: Runner) -> list[TerminalExecutionState]:
        found = []
        for end in runner.ends(
            runner.first_state(), _cover_call_backs, self._subject.start.prepare, world.end_transaction
        ):
            if end.outcome.ending == "returned":
                found.append(end)
            if end.outcome.ending == "failed" or len(found) > _MOST_DEPLOYMENTS:
                raise NoProof
        if not found:
            raise NoProof
        return found


def _has_asked(state: ExecutionState) -> bool:
    return any(isinstance(event, history.Asked) for event in history.events(state.memory))
