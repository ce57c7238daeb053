"""The inputs of a path: its calls, and what it read of the storage and the environment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from svm.languages.solidity.examples import Example, example, key_type, place_text, word_text
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.runtime import history, storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED
from svm.languages.solidity.runtime.contents import Input
from svm.languages.solidity.runtime.packets import Packet
from svm.languages.solidity.runtime.sharing import SHARED
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.starts.any_storage import AnyStorage
from svm.languages.solidity.starts.start import Start
from svm.languages.solidity.story import Step, all_steps, data_under, story_of
from svm.languages.solidity.syntax import nodes as n
from svm.machine.ideals import guess_in
from svm.machine.memory import Slot, slot
from svm.machine.program import Witness
from svm.machine.state import ExecutionState, Reader
from svm.terms.model import Model
from svm.terms.printing import fill
from svm.terms.term import Term, Value, atoms_of

ARGUMENTS: Slot[tuple[tuple[str, t.Type, Value], ...]] = slot("arguments", ())
"""The name, type and value of each argument, as it was at entry."""
_ANSWER = re.compile(r"\(\)(\.\d+)?#")
"""It is in the name of what unknown code gives. People read that in `outside`, and programs in `inputs`."""
_OF_OTHERS = ".balance#"
"""It is in the name of a balance that unknown code may have changed."""


def make_witness(
    code: Linker, node: n.Function, start: Start, state: ExecutionState, model: Model
) -> Witness:
    given = state.memory.get(ARGUMENTS)
    target = target_step(code, node, state, model)
    arguments, steps = target.arguments, story_of(state.memory, model, target)
    context, entries = _context(state, model, isinstance(start, AnyStorage))
    drawn = {name: draw.value for step in all_steps(steps) for name, draw in step.drawn.items()}
    examples = arguments | context | drawn
    inputs = {name: found.text for name, found in examples.items()}
    is_whole = all(found.is_whole for found in examples.values())
    is_inexact = bool(state.marks or guess_in(state)) or not is_whole
    others = dict(_unknowns(state, model, is_whole, lists_all=is_inexact))
    inputs |= {name: text for name, text in others.items() if name not in inputs}
    shared = {name: _evaluated(place, model) for name, place in state.memory.get(SHARED).items()}
    inputs |= {name: place_text(place) for name, place in shared.items()}
    # An argument that another one shares is set up first, and passed by its name.
    inline = (arguments.keys() | shared.keys()) - {place.root.name for place in shared.values()}
    setup = [f"{name} = {text}" for name, text in inputs.items() if name not in inline]
    everything = _unknowns(state, model, is_whole=True, lists_all=True)
    inputs |= {name: text for name, text in everything if _ANSWER.search(name) and name not in inputs}
    if isinstance(start, AnyStorage):
        setup.append(
            f"{node.name}({', '.join(inputs[name] if name in inline else name for name, _, _ in given)})"
        )
    else:
        setup += _sequence_lines(steps, start.rules.is_closed)
    graph = {
        "inputs": {name: found.json for name, found in arguments.items()},
        "state": entries,
        "steps": [step.to_json() for step in steps],
        "others": others,
    }
    outside = tuple(filter(None, (each.text() for step in all_steps(steps) for each in step.exchanges)))
    is_one_call = len(setup) == 1
    return Witness(
        inputs, setup[0] if is_one_call else None, () if is_one_call else tuple(setup), graph, outside
    )


def target_step(code: Linker, node: n.Function, state: ExecutionState, model: Model) -> Step:
    given, contracts = state.memory.get(ARGUMENTS), state.memory.get(DEPLOYED)
    arguments = {
        name: example(type_, value, model) for name, type_, value in given if type(value) is not Place
    }
    address = model.evaluate(contracts[0].address) if contracts else 0
    signature, data, entry = node.name, None, None
    if node.is_entry and len(arguments) == len(node.parameters):
        entry = code.entry(node)
        signature, packet = (
            entry.signature,
            Packet(entry.type.parameters, tuple(each[2] for each in given), entry.selector),
        )
        if node.kind == "fallback":
            content = given[0][2] if given else world.ENVIRONMENT["msg.data"].initial
            data = data_under(content, model)
        else:
            data = data_under(packet, model)
    return Step("", code, address, node.name, signature, arguments, data, None, is_target=True, entry=entry)


def _sequence_lines(steps: list[Step], is_a_test: bool) -> list[str]:
    """A test's own steps go without saying, unless they have inputs or the path ends in them."""
    lines = []
    for step in steps:
        is_routine = is_a_test and (
            step.is_target or (step.function.startswith(("constructor", "setUp")) and not step.contract)
        )
        if step.arguments or step is steps[-1] or not is_routine:
            lines.append(step.text(shows_sender=not is_routine))
    return lines


def _is_world(root: Root) -> bool:
    return root is world.BALANCES or root.name in world.ENVIRONMENT


def is_an_input(root: Root) -> bool:
    return isinstance(root.initial, Term | Input)


def reads_storage(reader: Reader) -> bool:
    """Whether the path has read storage that was unknown at its start."""
    roots = (place.root for place in storage.touched(reader.memory, reads_only=True))
    return any(is_an_input(root) and not _is_world(root) for root in roots)


def _context(
    state: ExecutionState, model: Model, has_given_balances: bool
) -> tuple[dict[str, Example], list[dict[str, Any]]]:
    """What the path read of the storage and the environment: by name, and as the graph's entries."""
    context: dict[str, Example] = {}
    entries: list[dict[str, Any]] = []
    for place in places_read(state, model):
        if is_an_input(place.root) or (has_given_balances and place.root is world.BALANCES and place.steps):
            found = context[_name(place)] = example(place.types()[-1], storage.peek(None, place), model)
            steps = [step if type(step) is str else example(t.UINT, step, model).json for step in place.steps]
            entries.append({"name": place.root.name, "steps": steps, "value": found.json})
    return context, entries


def places_read(state: ExecutionState, model: Model) -> list[Place]:
    places = storage.touched(state.memory, reads_only=True)
    return list(dict.fromkeys(_evaluated(place, model) for place in places))


def _evaluated(place: Place, model: Model) -> Place:
    return Place(place.root, tuple(map(model.evaluate, place.steps)))


def _name(place: Place) -> str:
    if place.root is world.BALANCES:
        return f"{word_text(key_type(place.root.type), place.steps[0])}.balance"
    return place_text(place)


def _unknowns(
    state: ExecutionState, model: Model, is_whole: bool, lists_all: bool
) -> Iterator[tuple[str, str]]:
    """What the path assumes of others' balances and of opened storage, or else of all that is numbered."""
    for constraint in state.path.constraints():
        for atom in atoms_of(constraint.term) if constraint.origin != "choice" else ():
            name, value = atom.op.name, model.evaluate(atom)
            is_given = history.ANY_STORAGE in name or (_OF_OTHERS in name and value != 0)
            if is_given or (lists_all and ("#" in name or (atom.args and not is_whole))):
                yield (
                    fill(name, [str(model.evaluate(argument)) for argument in atom.args]),
                    str(value).lower(),
                )
