"""What a path has read of the storage and the environment that it was given."""

from __future__ import annotations

from attrs import Factory, define

from svm.languages.solidity.examples import example, place_text
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.runtime import abi, storage, world
from svm.languages.solidity.runtime.accounts import (
    DEPLOYED,
    IMMUTABLE,
    STORAGE,
    TRANSIENT,
    Variable,
    variables_of,
)
from svm.languages.solidity.runtime.slots import spare_variable
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.layout import Position
from svm.languages.solidity.staging.script import CannotStage
from svm.languages.solidity.staging.slots import Cell
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.witness import is_an_input, places_read
from svm.machine.state import ExecutionState
from svm.terms.model import Model


@define
class Given:
    environment: dict[str, int] = Factory(dict)
    slots: dict[int, int] = Factory(dict)
    texts: list[str] = Factory(list)
    immutables: dict[str, int] = Factory(dict)

    def add(self, variable: Variable, place: Place, model: Model) -> None:
        type_, value = place.types()[-1], storage.peek(None, place)
        found = example(type_, value, model)
        if not found.is_whole:
            raise CannotStage(f"`{place_text(place)}` is too long to store")
        if variable.space == IMMUTABLE:
            if word := abi.to_word(type_, model.evaluate(value)):
                self.immutables[variable.name.rpartition(".")[2]] = word
            return
        words = [(slot, bits) for slot, bits in _cell(variable, place).words(found.json) if bits]
        if words and variable.space == TRANSIENT:
            raise CannotStage(f"`{place_text(place)}` is transient, and so starts a transaction at 0")
        self.texts += [f"{place_text(place)} = {found.text}"] if words else []
        for slot, bits in words:
            self.slots[slot] = self.slots.get(slot, 0) | bits

    def add_literal_immutables(self, code: Linker) -> None:
        """symdb takes these for constants, but solc leaves them to the constructor too."""
        for each in code.project.state_variables(code.contract) if code.contract else ():
            if not code.is_constant(each):
                continue
            if not isinstance(each.value, n.Number | n.Boolean):
                raise CannotStage(f"only the constructor sets the immutable `{each.name}`; try --deployed")
            type_ = code.project.variable_type(each, code.project.scope_of[each])
            number = each.value.value
            if word := abi.to_word(type_, number if isinstance(number, bool) else int(number)):
                self.immutables[each.name] = word


def given_to(state: ExecutionState, model: Model) -> Given:
    account, given = state.memory.get(DEPLOYED)[0].account, Given()
    everything = (*variables_of(state.memory, account), spare_variable(STORAGE), spare_variable(TRANSIENT))
    variables = {account.root(each): each for each in everything}
    for place in places_read(state, model):
        root = place.root
        if root is world.BALANCES or not is_an_input(root):
            continue
        if root in variables:
            given.add(variables[root], place, model)
        elif root.name not in world.ENVIRONMENT:
            raise CannotStage(f"the place of `{root.name}` in storage is not known")
        elif root.name != "msg.data":  # That is the data of a fallback, which its step has.
            given.environment[root.name] = model.evaluate(root.initial)
    return given


def _cell(variable: Variable, place: Place) -> Cell:
    if variable == spare_variable(variable.space):
        return Cell(t.UINT, Position(place.steps[0], 0))
    cell = Cell(variable.type, variable.position)
    for step in place.steps:
        cell = cell.then(step)
    return cell
