"""What a path needs of the addresses that have none of our contracts: their balances, code and answers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from svm.languages.solidity.cheats.table import CONSOLE, HALMOS_VM, VM
from svm.languages.solidity.runtime import precompiles
from svm.languages.solidity.staging.script import CannotStage
from svm.languages.solidity.story import Exchange, Step, all_steps
from svm.machine.state import ExecutionState
from svm.terms.model import Model
from svm.terms.term import Term, atoms_of

ANY_SELECTOR = bytes(4)
_BALANCE = re.compile(r"\{0\}\.balance(#\d+)?")
_CODE = re.compile(r"\{0\}\.code(#\d+)?(\.length)?")
_RESERVED = frozenset({*range(precompiles.LAST + 1), 0x100, VM, CONSOLE})
_STAND_IN_SIZES = (1_000, 20_000)
"""A stand-in's code is longer than the first and shorter than the second, however it is compiled."""


def require_usable(address: int) -> None:
    if address in _RESERVED:
        raise CannotStage(f"it needs other code at {address:#x} than the EVM or forge has there")


class Outside:
    """The balances and the code that a path's conditions speak of, by epoch and address."""

    def __init__(self, state: ExecutionState, model: Model) -> None:
        self._balances: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._has_code: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        lengths: list[Term] = []
        for constraint in state.path.constraints():
            for atom in atoms_of(constraint.term):
                if (found := _BALANCE.fullmatch(atom.op.name)) and constraint.origin != "input":
                    self._balances[found[1] or ""][model.evaluate(atom.args[0])] = model.evaluate(atom)
                elif found := _CODE.search(atom.op.name):
                    if not found[2]:
                        raise CannotStage("it depends on the bytes of unknown code")
                    self._has_code[found[1] or ""][model.evaluate(atom.args[0])] = model.evaluate(atom) > 0
                    lengths += [atom] if model.evaluate(atom) else []
        for size in _STAND_IN_SIZES if lengths else ():
            resized = model.assign_all((model.key(atom), size) for atom in lengths)
            if not all(resized.evaluate(each.term) for each in state.path.constraints()):
                raise CannotStage("it depends on the size of unknown code")

    def balances(self, transaction: Step) -> dict[int, int]:
        first, *later = transaction.epochs
        if any(self._balances[epoch] for epoch in later):
            raise CannotStage("unknown code has to set the balance of another address")
        return dict(self._balances[first])

    def code(self, transaction: Step) -> dict[int, bool]:
        """Whether each address that matters to a transaction has code."""
        needs = {pair for epoch in transaction.epochs for pair in self._has_code[epoch].items()}
        # A call-back's sender has code, unless it is one whose constructor is still running.
        senders = (step.sender for step in call_backs(transaction) if step.sender is not None)
        needs |= {(sender, True) for sender in senders if (sender, False) not in needs}
        for address, count in Counter(address for address, _ in needs).items():
            if address or (address, True) in needs:
                require_usable(address)
            if count > 1:
                raise CannotStage(f"{address:#x} has to have code, and also none, within one transaction")
        return dict(sorted(needs))


def call_backs(transaction: Step) -> list[Step]:
    return list(all_steps([transaction]))[1:]


def turns_of(transaction: Step) -> dict[int, list[Exchange]]:
    """By address, the calls that unknown code gets. halmos's `svm` is such code to any other tool."""
    turns: defaultdict[int, list[Exchange]] = defaultdict(list)
    for exchange in _exchanges(transaction):
        if exchange.answer.data is None or exchange.selector is None:
            raise CannotStage(f"the call of {exchange.name} or its answer is too long to list")
        turns[exchange.address].append(exchange)
    for address, row in turns.items():
        _require_distinct(address, row)
    return dict(turns)


def _exchanges(step: Step) -> Iterator[Exchange]:
    for draw in step.drawn.values():
        if draw.cheatcode.startswith("random"):
            raise CannotStage(f"forge's `{draw.cheatcode}` cannot be told what to give")
        yield Exchange(f"svm.{draw.cheatcode}", HALMOS_VM, ANY_SELECTOR, succeeds=True, answer=draw.answer)
    for exchange in step.exchanges:
        yield exchange
        for call_back in exchange.call_backs:
            yield from _exchanges(call_back)


def _require_distinct(address: int, row: list[Exchange]) -> None:
    """A stand-in cannot note that it has reverted, and can note nothing on the gas of a `transfer`."""
    stipends = {each.succeeds for each in row if each.has_a_stipend}
    others = [each for each in row if not each.has_a_stipend]
    changes_its_mind = any(
        later.succeeds is not False or later.answer.data != turn.answer.data
        for position, turn in enumerate(others)
        if turn.succeeds is False
        for later in others[position + 1 :]
        if turn.selector in (ANY_SELECTOR, later.selector)
    )
    if len(stipends) > 1 or changes_its_mind:
        raise CannotStage(f"the code at {address:#x} has to refuse a call, and answer one like it otherwise")
