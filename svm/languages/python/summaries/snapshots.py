"""A running state as a flat map from locations to values, and writing values back."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import CellType
from typing import Any, NamedTuple

from svm.ir.flow import live_registers
from svm.ir.function import Function
from svm.languages.python.runtime.generators import Suspended
from svm.languages.python.runtime.routines import Bound, Routine
from svm.languages.python.values.base import ADOPTED, EXTRA_FIELDS
from svm.languages.python.values.host_attributes import WRITTEN, Writes
from svm.languages.python.values.shapes import MADE, Lazy
from svm.languages.python.values.summarising import FIRST_LOOKS
from svm.machine.memory import Memory, Record
from svm.machine.state import Frame
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

WIDENED_MODULES = (
    "svm.languages.python.runtime.iteration",
    "svm.languages.python.models.builtins.iterables",
    "svm.languages.python.models.builtins.lists",
    "svm.languages.python.models.builtins.sequences",
    "svm.languages.python.models.stdlib.collections_dicts",
)
"""The modules in whose interpreted code variables may become unknowns, as the program's may.

In other hidden frames they are fixed, so a loop that keeps changing one has no summary. A test lists the
functions that this covers, and fails if one of them moves away.
"""


class Location(NamedTuple):
    """A place in a state that holds one value.

    `kind` is register, suspended, field, cell, content, global, or fixed for what cannot be widened.
    """

    kind: str
    owner: Any
    part: Any = None


Snapshot = dict[Location, Value]


@functools.lru_cache(maxsize=512)
def _live(function: Function) -> list[set[int]]:
    return live_registers(function.body)


def _module_of(function: Function) -> str | None:
    return function.meta.globals.get("__name__") if isinstance(function.meta, Routine) else None


def _registers(
    kind: str, owner: int, function: Function, pc: int, registers: Any
) -> Iterator[tuple[Location, Value]]:
    may_widen = not function.hidden or _module_of(function) in WIDENED_MODULES
    for register in sorted(_live(function)[pc]):
        location = (
            Location(kind, owner, register) if may_widen else Location("fixed", (kind, owner), register)
        )
        yield location, registers[register]


def snapshot(svm: SVM, size: int) -> Snapshot:
    """All that can bear on the rest of the run. Objects past address `size` count only through references."""
    found: Snapshot = {}
    for depth, frame in enumerate(svm.frame().stack()):
        found.update(_registers("register", depth, frame.function, frame.pc, frame.registers))
    for address in range(1, size + 1):
        found.update(_object(address, svm.memory.at(address)))
    for owner, writes in svm.get(WRITTEN).items():
        found.update({Location("global", owner, name): value for name, value in writes.values.items()})
    for held_in, content in svm.memory.slots.items():
        if held_in.family is EXTRA_FIELDS:
            if held_in.key <= size:
                found.update({Location("fixed", held_in, name): value for name, value in content.items()})
        elif held_in != WRITTEN and not held_in.family.is_memo:
            found[Location("fixed", held_in)] = content
    return found


def _object(address: int, content: Any) -> Iterator[tuple[Location, Value]]:
    if type(content) is Record:
        yield Location("fixed", address), tuple(content.fields)  # `vars` shows their order
        for name, value in content.fields.items():
            yield Location("fixed" if name[0] == "<" or name == "args" else "field", address, name), value
    elif type(content) is Suspended:
        yield Location("fixed", address), (content.pc, content.registers is None, content.is_lent)
        if content.registers is not None and content.pc == 0:
            yield Location("fixed", address, "arguments"), tuple(content.registers)
        elif content.registers is not None:
            yield from _registers("suspended", address, content.function, content.pc, content.registers)
    else:
        yield Location("content", address), content


def owners(found: Snapshot, memory: Memory) -> dict[int, type]:
    """The classes of the objects that the snapshot refers to directly, or through inputs and globals."""
    classes = {}
    memos = [value for _, value in (*memory.entries_of(MADE), *memory.entries_of(ADOPTED))]
    pending = [*found.values(), *memos]
    while pending:
        value = pending.pop()
        if type(value) is Ref:
            classes[value.address] = value.type
        elif isinstance(value, tuple):
            pending += value
    return classes


def is_cell(location: Location, classes: dict[int, type]) -> bool:
    return location.kind == "content" and classes.get(location.owner) is CellType


def same(one: Value, other: Value) -> bool:
    """Whether two values are surely the same, as they stand."""
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if isinstance(one, tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if kind is Lazy:
        return one.shape is other.shape and same(one.place, other.place)
    if kind is Bound:
        return one.function is other.function and same(one.receiver, other.receiver)
    return kind in (int, str, bytes, Ref) and one == other


def untouched_since_first_look(memory: Memory, known: int) -> bool:
    """Whether the inputs and host objects first met after the `known` ones are still as they were made."""
    for start, then in memory.get(FIRST_LOOKS)[known:]:
        for address in range(start + 1, then.allocated + 1):
            fields = EXTRA_FIELDS[address]
            if memory.at(address) is not then.at(address) or memory.get(fields) is not then.get(fields):
                return False
    return True


def write_back(svm: SVM, values: Snapshot) -> None:
    frames = list(svm.frame().stack())
    registers = [list(frame.registers) for frame in frames]
    for (kind, owner, part), value in values.items():
        if kind == "register":
            registers[owner][part] = value
        elif kind == "global":
            host, writes = svm.get(WRITTEN)[owner]
            svm.set(WRITTEN, {**svm.get(WRITTEN), owner: Writes(host, {**writes, part: value})})
        else:
            svm.memory = svm.memory.with_content(owner, _changed(svm.memory.at(owner), kind, part, value))
    caller = None
    for frame, held_now in zip(frames[:0:-1], registers[:0:-1], strict=True):
        caller = Frame(frame.function, frame.pc, tuple(held_now), caller, frame.depth, frame.restarts)
    svm.caller, svm.registers[:] = caller, registers[0]


def _changed(content: Value, kind: str, part: Any, value: Value) -> Value:
    """An object's content with one of its locations replaced."""
    if kind == "suspended":
        registers = (*content.registers[:part], value, *content.registers[part + 1 :])
        return Suspended(content.function, registers, content.pc, content.is_lent)
    return content.set(part, value) if kind == "field" else value
