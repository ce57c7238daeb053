"""Finds an invariant that holds after one path of the deployment, and that every call keeps.

It starts from the strongest guess, that calls change nothing, and gives up whatever some call refutes. A
round that refutes nothing has shown that the rest is an invariant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from attrs import evolve

from svm.ir.source import Span
from svm.languages.solidity.cheats.assertions import FAILED_AT
from svm.languages.solidity.cheats.environment import ASSUMES_BY_FORKING
from svm.languages.solidity.proofs import candidates
from svm.languages.solidity.proofs.candidates import Candidate
from svm.languages.solidity.proofs.running import NoProof, Runner
from svm.languages.solidity.proofs.subject import Subject
from svm.languages.solidity.runtime import accounts, flow, slots, storage, transactions, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, GUESTS, NONCES, STORAGE, Checkpoint, Entry
from svm.languages.solidity.runtime.fingerprints import fingerprint, has_changed
from svm.languages.solidity.runtime.messaging import Surroundings
from svm.languages.solidity.runtime.storage import Root
from svm.languages.solidity.runtime.unknown_code import REENTRY, Reentry
from svm.languages.solidity.starts import sequence
from svm.machine.memory import Slot, slot
from svm.machine.signals import Stop
from svm.machine.state import ExecutionState, Outcome, TerminalExecutionState
from svm.machine.svm import SVM
from svm.solver.answer import UNSAT
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.term import INT, Term, Value

_CALLS_OUT = "calls unknown code"
_IS_COVERED: Slot[bool] = slot("the call-backs are covered", False)
_MOST_ROUNDS = 40


class _Refuted(Exception):
    """The guess has been weakened, so the round must start again."""


def _pause(svm: SVM) -> None:
    """Stops a path where unknown code may call back. It is run again once the proof has covered that."""
    if svm.get(_IS_COVERED):
        svm.set(_IS_COVERED, False)
        return
    svm.roll_back()
    raise Stop(Outcome("dropped", _CALLS_OUT, span=svm.span))


class Induction:
    def __init__(
        self,
        subject: Subject,
        runner: Runner,
        deployed: ExecutionState,
        is_failure: Callable[[Outcome], bool],
    ) -> None:
        self._subject, self._runner, self._deployed, self._is_failure = subject, runner, deployed, is_failure
        self._changing: dict[Root | str, None] = dict.fromkeys(
            name for name in world.CLOCKS if name in subject.start.calls.changing
        )
        self._guests = dict(deployed.memory.get(GUESTS))
        self._candidates: list[Candidate] = []
        self._properties: list[Entry] = []
        self._open_calls: set[Span] = set()
        """The calls of unknown code during which a call-back can change something."""
        self._has_failed = False
        """Whether a call of the latest round has failed the test by itself."""
        self.has_returned = False

    def prove(self) -> str:
        """In words, what every call keeps."""
        if self._is_enough():
            return "no call changes the storage that it depends on"
        everything = self._subject.properties()
        own = [entry for entry in everything if entry.node is self._subject.code.build.target]
        for properties in dict.fromkeys([tuple(own), tuple(everything)]):
            self._guess(properties)
            if self._is_enough():
                names = ", ".join(f"`{entry.name}`" for entry in self._properties)
                return f"the deployment sets up {names or 'bounds on the storage'}, and every call keeps that"
        raise NoProof

    def _guess(self, properties: Iterable[Entry]) -> None:
        svm = self._runner.machine(self._deployed)
        everything = candidates.quantities(svm)
        changing = [each for each in everything if each.owner in self._changing]
        fixed = [each for each in everything if each.owner not in self._changing]
        lineages = (
            self._subject.code.build.code_of(each.account.code.contract).lineage for each in svm.get(DEPLOYED)
        )
        constants = candidates.constants_in(base for lineage in lineages for base in lineage)
        self._candidates = candidates.candidates(svm, changing, fixed, constants)
        self._properties = list(properties)
        self._give_up_what_is_false(self._deployed)

    def _is_enough(self) -> bool:
        """Weakens the guess until it is an invariant, and says whether the target is safe under that."""
        for _ in range(_MOST_ROUNDS):
            with suppress(_Refuted):
                states = self._any_state()
                self._try_all_calls(states)
                return not self._has_failed and all(map(self._target_is_safe, states))
        raise NoProof

    def _try_all_calls(self, states: list[ExecutionState]) -> None:
        start, is_weakened, self._has_failed = self._subject.start, False, False
        for state in states:
            for option in start.options(self._runner.machine(state)):
                call = partial(sequence.make_call, start, option, f"{option.entry.name}#step")
                for end in self._through_call_backs(self._runner.ends(state, call)):
                    self._has_failed |= end.outcome.ending == "failed"
                    if end.outcome.ending == "returned":
                        is_weakened |= any(map(self._weaken, self._after(end)))
        if is_weakened:
            raise _Refuted

    def _after(self, end: ExecutionState) -> list[ExecutionState]:
        """A transaction clears transient storage, but a call-back leaves it to the call that goes on."""
        if not world.transient_writes(end.memory):
            return [end]
        return [*self._returns(end, world.end_transaction), *([end] if self._open_calls else [])]

    def _target_is_safe(self, state: ExecutionState) -> bool:
        for end in self._through_call_backs(self._runner.ends(state, self._subject.call)):
            self.has_returned |= end.outcome.ending == "returned"
            if self._is_failure(end.outcome):
                return False
        return True

    # The states that the guess stands for

    def _any_state(self) -> list[ExecutionState]:
        """Between two calls, at the time of the second."""
        states = self._returns(
            self._deployed, self._carry_guests, self._forget, self._assume_candidates, self._let_time_pass
        )
        return self._assume_properties(states)

    def _returns(self, state: ExecutionState, *steps: flow.Step) -> list[ExecutionState]:
        return [end for end in self._runner.ends(state, *steps) if end.outcome.ending == "returned"]

    def _carry_guests(self, svm: SVM) -> None:
        for account, variables in self._guests.items():
            for variable in variables:
                accounts.welcome(svm, account, variable)

    def _forget(self, svm: SVM, keeps_time: bool = False) -> None:
        suffix = world.numbered(svm, "@any state")
        for account in self._guests:
            # A slot that was written by its number may be that of a variable which no call has met yet.
            if account.root(slots.spare_variable(STORAGE)) in self._changing:
                accounts.forget_guests(svm, account, suffix)
        for part in self._changing:
            if part is world.BALANCES and not self._subject.start.rules.is_closed:
                world.forget_our_balances(svm, suffix)
            elif isinstance(part, Root):
                accounts.forget(svm, part, suffix)
            elif not keeps_time:
                latest = 2**256 - 1 if self._subject.start.rules.is_closed else 2**64 - 1
                world.set_block(svm, part, svm.fresh(part, INT, 0, latest))

    def _assume_candidates(self, svm: SVM) -> None:
        svm.assume(and_(*(each(svm) for each in self._candidates)), "input")

    def _let_time_pass(self, svm: SVM) -> None:
        """The clocks are read at once, so that a property and the next call see the same time."""
        svm.set(REENTRY, Reentry(instead=_pause))
        sequence.let_time_pass(self._subject.start, svm)
        for name in world.CLOCKS:
            world.environment(name, svm)

    def _assume_properties(self, states: list[ExecutionState]) -> list[ExecutionState]:
        for entry in self._properties:
            states = [after for state in states for after in self._passing(entry, state)]
        return states

    def _passing(self, entry: Entry, state: ExecutionState) -> Iterator[ExecutionState]:
        """The state, narrowed to where the property does not fail."""
        svm = self._runner.machine(state)
        checkpoint, surroundings = Checkpoint.of(svm), Surroundings.of(svm)
        parts: list[Slot[Value]] = [world.BLOCK, world.OUTDATED, world.TAMPERED, ASSUMES_BY_FORKING]
        kept = {each: svm.get(each) for each in parts}

        def restore(svm: SVM) -> None:
            checkpoint.restore(svm)
            surroundings.restore(svm)
            for each, value in kept.items():
                svm.set(each, value)

        for end in self._runner.ends(
            state, lambda svm: svm.set(ASSUMES_BY_FORKING, True), partial(self._subject.evaluate, entry)
        ):
            if end.outcome.ending != "failed":
                yield from self._returns(end, restore)

    def _holds(self, entry: Entry, state: ExecutionState) -> bool:
        ends = self._runner.ends(state, partial(self._subject.evaluate, entry))
        try:
            return all(end.outcome.ending != "failed" and end.outcome.kind != _CALLS_OUT for end in ends)
        except NoProof:
            return False

    # Refuting

    def _weaken(self, end: ExecutionState) -> bool:
        """Gives up what does not hold in a state that a call leads to. True if there was something."""
        svm, first = self._runner.machine(end), self._deployed.memory
        if (
            svm.get(storage.STRAYS)
            or svm.get(DEPLOYED) != first.get(DEPLOYED)
            or svm.get(NONCES) != first.get(NONCES)
        ):
            raise NoProof
        size = self._size()
        for account, variables in svm.get(GUESTS).items():
            self._guests[account] = tuple(dict.fromkeys((*self._guests.get(account, ()), *variables)))
        roots = (world.BALANCES, *(root for _, _, root in accounts.all_roots(svm.memory)))
        self._changing |= dict.fromkeys(root for root in roots if has_changed(svm, root, first))
        for name, value in svm.get(world.TAMPERED).items():
            if value != first.get(world.TAMPERED).get(name):
                if name not in world.CLOCKS:
                    raise NoProof
                self._changing[name] = None
        self._has_failed |= has_changed(svm, FAILED_AT, first)
        self._give_up_what_is_false(end)
        return size != self._size()

    def _size(self) -> tuple[int, ...]:
        guests = sum(map(len, self._guests.values()))
        return guests, len(self._changing), len(self._candidates), len(self._properties)

    def _give_up_what_is_false(self, state: ExecutionState) -> None:
        self._candidates = self._true_in(state, self._candidates)
        for later in self._returns(state, self._let_time_pass) if self._properties else ():
            self._properties = [entry for entry in self._properties if self._holds(entry, later)]

    def _true_in(self, state: ExecutionState, guesses: list[Candidate]) -> list[Candidate]:
        svm = self._runner.machine(state)
        conditions = {each: svm.known(each(svm)) for each in guesses}
        model = state.path.model
        while True:
            conditions = {each: holds for each, holds in conditions.items() if model.evaluate(holds)}
            broken = not_(and_(*conditions.values()))
            answer = self._runner.solve(state, broken) if type(broken) is Term else UNSAT
            if not isinstance(answer, Model):
                return list(conditions) if answer is UNSAT else self._surely_true(state, conditions)
            model = answer

    def _surely_true(self, state: ExecutionState, conditions: dict[Candidate, Value]) -> list[Candidate]:
        """Together they were too hard, so each is asked for by itself."""
        return [
            each
            for each, holds in conditions.items()
            if holds is True or self._runner.solve(state, not_(holds)) is UNSAT
        ]

    # Call-backs

    def _through_call_backs(self, ends: Iterator[TerminalExecutionState]) -> Iterator[TerminalExecutionState]:
        for end in ends:
            if end.outcome.kind != _CALLS_OUT:
                yield end
                continue
            for state in self._after_call_backs(end):
                resumed = evolve(
                    state.went_on(state.path, state.trail),
                    frame=end.frame,
                    memory=state.memory.with_slot(_IS_COVERED, True),
                )
                yield from self._through_call_backs(self._runner.go_on(resumed))

    def _after_call_backs(self, paused: TerminalExecutionState) -> list[ExecutionState]:
        """Either no call-back can do anything here, or the guess must hold here, and so holds afterwards."""
        site = paused.outcome.span
        if site not in self._open_calls and self._is_locked(paused):
            return [paused]
        is_first = not self._open_calls  # The calls so far were not looked at as call-backs.
        self._open_calls.add(site)
        if self._weaken(paused) or is_first:
            raise _Refuted
        return self._assume_properties(
            self._returns(paused, partial(self._forget, keeps_time=True), self._assume_candidates)
        )

    def _is_locked(self, paused: ExecutionState) -> bool:
        start, svm = self._subject.start, self._runner.machine(paused)
        before = fingerprint(svm)
        for option in transactions.everything(svm) if svm.get(storage.ACCESS) == "any" else ():
            name = f"{option.entry.name}#locked{paused.depth}"
            for end in self._runner.ends(
                paused, world.forget_the_outside, partial(sequence.make_call, start, option, name)
            ):
                has_acted = (
                    end.outcome.ending == "returned" and fingerprint(self._runner.machine(end)) != before
                )
                if has_acted or end.outcome.ending == "failed" or end.outcome.kind == _CALLS_OUT:
                    return False
        if start.calls.target_calls_back:
            ends = self._runner.ends(paused, world.forget_the_outside, self._subject.call)
            return not any(self._is_failure(end.outcome) or end.outcome.kind == _CALLS_OUT for end in ends)
        return True
