"""The inputs of a path: its arguments, and what it read of the storage and the environment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from svm.languages.solidity.examples import Example, example, key_type, place_text, word_text
from svm.languages.solidity.runtime import storage, world
from svm.languages.solidity.runtime.sharing import SHARED
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.program import Witness
from svm.machine.state import ExecutionState
from svm.terms.model import Model
from svm.terms.printing import fill
from svm.terms.term import Value, atoms_of

ARGUMENTS: Slot[tuple[tuple[str, t.Type, Value], ...]] = slot("arguments", ())
"""The name, type and value of each argument, as it was at entry."""


def make_witness(callee: str, state: ExecutionState, model: Model, starts_empty: bool) -> Witness:
    given = state.memory.get(ARGUMENTS)
    arguments = {
        name: example(type_, value, model) for name, type_, value in given if type(value) is not Place
    }
    context, entries = _context(state, model, starts_empty)
    inputs = {name: found.text for name, found in (arguments | context).items()}
    is_whole = all(found.is_whole for found in (arguments | context).values())
    if state.marks or not is_whole:
        inputs |= {name: text for name, text in _unknowns(state, model, is_whole) if name not in inputs}
    shared = {name: _evaluated(place, model) for name, place in state.memory.get(SHARED).items()}
    inputs |= {name: place_text(place) for name, place in shared.items()}
    # An argument that another one shares is set up first, and passed by its name.
    inline = (arguments.keys() | shared.keys()) - {place.root.name for place in shared.values()}
    call = f"{callee}({', '.join(inputs[name] if name in inline else name for name, _, _ in given)})"
    setup = [f"{name} = {text}" for name, text in inputs.items() if name not in inline]
    graph = {"inputs": {name: found.json for name, found in arguments.items()}, "state": entries}
    return Witness(inputs, None if setup else call, (*setup, call) if setup else (), graph)


def _context(
    state: ExecutionState, model: Model, starts_empty: bool
) -> tuple[dict[str, Example], list[dict[str, Any]]]:
    """What the path read of the storage and the environment: by name, and as the graph's entries."""
    context: dict[str, Example] = {}
    entries: list[dict[str, Any]] = []
    for place in _places_read(state, model):
        is_world = place.root is world.BALANCES or place.root.name in world.ENVIRONMENT
        if is_world or not starts_empty:
            found = context[_name(place)] = example(place.types()[-1], storage.peek(None, place), model)
            steps = [step if type(step) is str else example(t.UINT, step, model).json for step in place.steps]
            entries.append({"name": place.root.name, "steps": steps, "value": found.json})
    return context, entries


def _places_read(state: ExecutionState, model: Model) -> list[Place]:
    places = storage.touched(state.memory, reads_only=True)
    return list(dict.fromkeys(_evaluated(place, model) for place in places))


def _evaluated(place: Place, model: Model) -> Place:
    return Place(place.root, tuple(map(model.evaluate, place.steps)))


def _name(place: Place) -> str:
    if place.root is world.BALANCES:
        return f"{word_text(key_type(place.root.type), place.steps[0])}.balance"
    return place_text(place)


def _unknowns(state: ExecutionState, model: Model, is_whole: bool) -> Iterator[tuple[str, str]]:
    """What the path assumes of unknown calls, and of items past those listed."""
    for constraint in state.path.constraints():
        for atom in atoms_of(constraint.term):
            if "#" in atom.op.name or (atom.args and not is_whole):
                name = fill(atom.op.name, [str(model.evaluate(argument)) for argument in atom.args])
                yield name, str(model.evaluate(atom)).lower()
