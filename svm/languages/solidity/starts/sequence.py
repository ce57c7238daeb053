"""Any sequence of calls after a deployment. Each choice of it is a fork."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from svm.languages.solidity.cheats.assertions import is_an_assertion
from svm.languages.solidity.runtime import events, flow, history, intentions, transactions, world
from svm.languages.solidity.runtime.accounts import Checkpoint
from svm.languages.solidity.runtime.fingerprints import fingerprint
from svm.languages.solidity.runtime.intentions import INTENTIONS, Intentions
from svm.languages.solidity.runtime.messaging import Surroundings
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.transactions import Option
from svm.languages.solidity.runtime.unknown_code import REENTRY, Reentry
from svm.languages.solidity.starts.start import Deployment
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.terms.term import Value


class _Progress(NamedTuple):
    calls: int = 0
    forks: int = 0
    """How many the path had when the latest call began."""
    states: frozenset[Hashable] = frozenset()
    """The fingerprints after the deployment and each call."""


_PROGRESS: Slot[_Progress] = slot("sequence", _Progress())
_NO_ASSERTION = flow.those(lambda thrown: isinstance(thrown, Reverted) and not is_an_assertion(thrown))


def length(state: ExecutionState) -> int:
    return state.memory.get(_PROGRESS).calls


def forks_in_call(state: ExecutionState) -> int:
    return max(state.depth - state.memory.get(_PROGRESS).forks, 0)


def any_calls(start: Deployment, target: flow.Step, svm: SVM) -> Invoke:
    """Makes no call, or one, or more. A shorter sequence stands for one that comes back to a state."""
    world.end_transaction(svm)
    progress, state = svm.get(_PROGRESS), fingerprint(svm)
    if state in progress.states:
        svm.drop("the call leads to no new state")
    svm.set(_PROGRESS, progress._replace(states=progress.states | {state}))
    let_time_pass(start, svm)
    return flow.in_turn(partial(_choose, start, target, start.options(svm)))


def let_time_pass(start: Deployment, svm: SVM) -> None:
    world.next_block(svm, start.calls.changing)
    world.forget_the_outside(svm)


def _choose(start: Deployment, target: flow.Step, options: list[Option], svm: SVM) -> Invoke | None:
    progress = svm.get(_PROGRESS)
    number = progress.calls + 1
    if not options or not transactions.is_chosen(svm, f"there is a call {number}", "the target comes next"):
        svm.set(REENTRY, Reentry())
        return None
    svm.set(_PROGRESS, progress._replace(calls=number, forks=svm.trail.ordinal if svm.trail else 0))
    svm.set(REENTRY, Reentry(target=target if start.calls.target_calls_back else None))

    def call(svm: SVM) -> Invoke:
        option = transactions.choose(svm, f"call {number}", transactions.named(options))
        return make_call(start, option, f"{option.entry.name}#{number}", svm)

    return flow.then(call, lambda svm, _: any_calls(start, target, svm))


def make_call(start: Deployment, option: Option, name: str, svm: SVM) -> Invoke:
    """One transaction. One that reverts mostly leaves nothing, and then its path is dropped."""
    call, surroundings = start.transaction(svm, option, name), Surroundings.of(svm)
    checkpoint, block = Checkpoint.of(svm), svm.get(world.TAMPERED)
    history.note(svm, history.Transaction(call))
    svm.set(INTENTIONS, Intentions())

    def returned(svm: SVM, _: Value) -> None:
        intentions.doubt_a_prank_left_over(svm)
        svm.set(INTENTIONS, surroundings.intentions)

    def reverted(svm: SVM, _: Reverted) -> None:
        if not start.rules.is_forge or svm.get(world.TAMPERED) == block:
            svm.drop("the call reverts")
        checkpoint.restore(svm)
        surroundings.restore(svm)
        svm.set(events.AWAITED, ())
        # A witness cannot say that a call reverts, so one that needs no such call is preferred.
        reason = f"`{option.entry.name}` reverts, but forge keeps the block that it set"
        svm.assume(world.guessed_truth(svm, f"{name}.reverts", reason), "input")

    if start.rules.is_closed:
        svm.assume(world.can_pay(svm, call.sender, call.value), "input")
    step = partial(transactions.perform, call, message=start.message_of(call))
    if start.calls.fails_on_revert:
        return flow.then(step, returned)
    return flow.catching(_NO_ASSERTION if start.rules.is_forge else Reverted, step, returned, reverted)
