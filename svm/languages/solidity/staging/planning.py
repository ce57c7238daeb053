"""Turns a failed path into a script, or says why none would be faithful to it."""

from __future__ import annotations

from collections.abc import Iterator

from svm.languages.solidity.cheats import assertions
from svm.languages.solidity.cheats.dispatch import USED
from svm.languages.solidity.runtime import history, packets, storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, TRANSIENT, all_roots
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.runtime.sharing import SHARED
from svm.languages.solidity.semantics import foundry
from svm.languages.solidity.staging import wrappers
from svm.languages.solidity.staging.given import Given, given_to
from svm.languages.solidity.staging.outside import Outside, call_backs, require_usable, turns_of
from svm.languages.solidity.staging.script import CannotStage, Ending, Script, Staged, Transaction
from svm.languages.solidity.starts.any_storage import AnyStorage
from svm.languages.solidity.starts.chain import Chain
from svm.languages.solidity.story import Exchange, Step, data_under, story_of
from svm.languages.solidity.testing import FALSE_PROPERTY
from svm.languages.solidity.witness import target_step
from svm.machine.ideals import made_up
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.terms.model import Model
from svm.terms.term import Term, TooLargeError, atoms_of

_OPENING_STORAGE = frozenset({"enableSymbolicStorage", "setArbitraryStorage"})
_MOST_WEI = 2**256 - 1


def script_of(subject: Staged, state: ExecutionState, model: Model) -> Script:
    """It raises `CannotStage`."""
    assert isinstance(state, TerminalExecutionState)
    try:
        return _script(subject, state, model)
    except TooLargeError as error:
        raise CannotStage(f"its inputs are too large: {error}") from None


def _script(subject: Staged, state: TerminalExecutionState, model: Model) -> Script:
    _require_exact(state, model)
    given, target = given_to(state, model), target_step(subject.code, subject.node, state, model)
    is_wrapped = wrappers.is_needed(subject)
    if is_wrapped:
        target = wrappers.call_of(subject, target, state, model, given)
    steps = story_of(state.memory, model, target)
    if isinstance(subject.start, AnyStorage):
        require_usable(target.address)
        if subject.node.kind != "constructor":
            given.add_literal_immutables(subject.code)
    has_own_address = _has_own_address(subject, state, given)
    staging = _Staging(subject, state, model, given)
    transactions = [staging.transaction(step) for step in steps]
    used = {place.root for place in storage.touched(state.memory)}
    return Script(
        subject,
        steps[0].address,
        transactions,
        _ending(subject, state, model, is_a_call_back=any(each.is_target for each in call_backs(steps[-1]))),
        is_wrapped,
        has_own_address,
        given.slots,
        tuple(given.texts),
        given.immutables,
        frozenset(name for name in state.memory.get(USED) if not name.startswith("create")),
        any(variable.space == TRANSIENT and root in used for _, variable, root in all_roots(state.memory)),
    )


def _atoms(state: ExecutionState) -> Iterator[Term]:
    return (atom for constraint in state.path.constraints() for atom in atoms_of(constraint.term))


def _require_exact(state: ExecutionState, model: Model) -> None:
    if doubt := next(iter(state.marks), None) or made_up(state, model):
        raise CannotStage(doubt)
    if opening := _OPENING_STORAGE & state.memory.get(USED):
        raise CannotStage(f"`{min(opening)}` cannot be told what to store")
    if state.memory.get(SHARED):
        raise CannotStage("its arguments share an object")
    # Only the EVM knows where a contract at an unknown address makes its own.
    made = {each.address for each in state.memory.get(DEPLOYED)[1:] if type(each.address) is Term}
    addresses = set(map(model.evaluate, made))
    events = history.events(state.memory)
    calls = (each.call for each in events if isinstance(each, history.Transaction | history.CallBack))
    if any(call.callee.address in made for call in calls) or any(
        atom not in made and model.evaluate(atom) in addresses for atom in _atoms(state) if made
    ):
        raise CannotStage("it needs the address of a contract that the call itself makes")


def _has_own_address(subject: Staged, state: ExecutionState, given: Given) -> bool:
    if isinstance(subject.start, AnyStorage):
        return subject.node.kind != "constructor" or bool(
            given.environment.keys() & {"msg.sender", "address(this)"}
        )
    first = next(each for each in history.events(state.memory) if isinstance(each, history.Transaction))
    deployer = first.call.sender
    conditions = ((each.origin, set(atoms_of(each.term))) for each in state.path.constraints())
    return not (isinstance(subject.start, Chain) and type(deployer) is Term) or any(
        deployer in atoms and (origin != "input" or len(atoms) > 1) for origin, atoms in conditions
    )


def _ending(subject: Staged, state: TerminalExecutionState, model: Model, is_a_call_back: bool) -> Ending:
    thrown = state.outcome.value
    if thrown is FALSE_PROPERTY:
        return Ending("returns false")
    if state.outcome.kind == assertions.KIND:
        is_a_flag = thrown is None and not state.outcome.message.startswith("assert")
        return Ending("is marked as failed" if is_a_flag else "breaks an assertion")
    if isinstance(thrown, Reverted):
        data = data_under(packets.data_of(thrown), model)
        return Ending("reverts in a call-back" if is_a_call_back else "reverts", data)
    if subject.test is not None and state.outcome.kind == "property":
        return Ending("returns")
    raise CannotStage(f"`{state.outcome.kind}` is no failure on the EVM")


class _Staging:
    """Works out what to set before each transaction in turn."""

    def __init__(self, subject: Staged, state: ExecutionState, model: Model, given: Given) -> None:
        self._subject, self._given = subject, given
        self._outside = Outside(state, model)
        self._ours = {model.evaluate(each.address) for each in state.memory.get(DEPLOYED)}
        self._occupied: set[int] = set()
        self._reads_the_senders_balance = any(
            place.root is world.BALANCES and tuple(map(model.evaluate, place.steps)) == (foundry.SENDER,)
            for place in storage.touched(state.memory, reads_only=True)
        )

    def transaction(self, step: Step) -> Transaction:
        for each in (step, *call_backs(step)):
            if each.data is None:
                raise CannotStage(f"the arguments of `{each.function}` are too long to list")
        environment = self._given.environment
        sender = environment.get("msg.sender") if step.sender is None else step.sender
        value = environment.get("msg.value", step.value)
        block = {name: number for name, number in environment.items() if name.startswith(("block.", "tx."))}
        block |= {name: int(found.json["value"]) for name, found in step.block.items()}
        test = self._subject.test
        if self._subject.start.rules.is_closed and test and test.tool != "halmos" and sender is not None:
            block["tx.origin"] = sender
        code = {at: has_code for at, has_code in self._outside.code(step).items() if at not in self._ours}
        turns: dict[int, list[Exchange]] = {address: [] for address, has_code in code.items() if has_code}
        turns |= turns_of(step)
        without_code = tuple(address for address in code if address not in turns)
        vacated = tuple(address for address in without_code if address in self._occupied)
        self._occupied = self._occupied - set(vacated) | turns.keys()
        balances = self._balances(step, sender, value)
        return Transaction(step, sender, value, block, balances, turns, without_code, vacated)

    def _balances(self, step: Step, sender: int | None, value: int) -> dict[int, int]:
        start, test = self._subject.start, self._subject.test
        if start.rules.is_closed:
            is_halmos = test is not None and test.tool == "halmos"
            is_first = step.function == "constructor"
            return {foundry.SENDER: 0} if is_halmos and is_first and self._reads_the_senders_balance else {}
        balances = self._outside.balances(step)
        if not isinstance(start, AnyStorage):
            balances = {address: held for address, held in balances.items() if address not in self._ours}
        elif step.address in balances:  # A given balance includes the call's own ether.
            balances[step.address] -= value
        payments = [(sender, value), *((each.sender, each.value) for each in call_backs(step))]
        for payer, amount in payments:
            if amount and payer is not None:
                balances[payer] = balances.get(payer, 0) + amount
        if not all(0 <= held <= _MOST_WEI for held in balances.values()):
            raise CannotStage("it needs a balance that no account can hold")
        return balances
