"""Reference arguments that are a state variable, another argument, or a part of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import objects
from svm.languages.solidity.runtime.contents import Step, part_type, unknown
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import INT, Value, symbol

Route: TypeAlias = tuple[str | None, ...]
"""The steps to a part: a member's name, or `None` for any index or key."""

SHARED: Slot[dict[str, Place]] = slot("shared arguments", {})
"""What each shared argument is. For one in memory, the root only names the argument that holds it."""
_LOOSE_POINTERS: Slot[tuple[t.Type, ...]] = slot("pointers to no state variable", ())


def _parts(type_: t.Type, within: tuple[t.Type, ...] = ()) -> Iterator[tuple[Route, t.Type]]:
    """A reference type and those in it, going once round a struct that holds itself."""
    if not isinstance(type_, t.Reference):
        return
    yield (), type_
    if type_ not in within:
        steps: list[str | None] = [*type_.members] if isinstance(type_, t.Struct) else [None]
        for step in steps:
            for route, part in _parts(part_type(type_, step), (*within, type_)):
                yield (step, *route), part


def _routes(whole: t.Type, wanted: t.Type) -> list[Route]:
    kind = _kind(wanted)
    return [route for route, part in _parts(t.located(whole, t.MEMORY)) if _kind(part) == kind]


def _kind(type_: t.Type) -> t.Type:
    """A cast between `bytes` and `string` copies nothing, so they are one kind."""
    return t.BYTES if isinstance(type_, t.Bytes) else t.located(type_, t.MEMORY)


def _nests_without_end(whole: t.Type, wanted: t.Type) -> bool:
    return any(len(_routes(part, part)) > 1 and _routes(part, wanted) for _, part in _parts(whole))


def breadth(type_: t.Type) -> int:
    """How many kinds of object a type holds. It is greater for a whole than for its parts."""
    return len({_kind(part) for _, part in _parts(type_)})


def choose(own: Root, owners: Sequence[Root], svm: SVM, handle: Value, *handles: Value) -> Value:
    """Forks into the argument as an object of its own, and as each part of the owners that has its type."""
    options = [
        (owner, start, route)
        for owner, start in zip(owners, handles, strict=True)
        for route in _routes(owner.type, own.type)
    ]
    is_endless = any(_nests_without_end(owner.type, own.type) for owner in owners)
    chosen = svm.choose(1 + len(options) + is_endless, f"{own.name}.shares")
    if chosen > len(options):
        raise Unsupported(f"`{own.name}` may lie at any depth of a struct that holds itself")
    if chosen == 0:
        if type(handle) is Place:
            svm.set(_LOOSE_POINTERS, (*svm.get(_LOOSE_POINTERS), own.type))
        return handle
    owner, handle, route = options[chosen - 1]
    place = Place(owner)
    for depth, member in enumerate(route):
        container = place.types()[-1]
        step = member or _any_key(svm, f"{own.name}.key{depth}", container, handle)
        handle, place = objects.load(part_type(container, step), svm, handle, step), place.then(step)
    svm.set(SHARED, {**svm.get(SHARED), own.name: handle if type(handle) is Place else place})
    return handle


def _any_key(svm: SVM, name: str, container: t.Type, handle: Value) -> Step:
    if isinstance(container, t.Mapping):
        is_text = isinstance(container.key, t.Bytes)
        return symbol(name, INT, 1, None)() if is_text else unknown(container.key, name)
    assert isinstance(container, t.Array)
    index = unknown(t.UINT, name)
    svm.assume(z.lt(index, objects.length(container, svm, handle)), "input")
    return index


def doubt_if_pointed_at(type_: t.Type, svm: SVM) -> None:
    """Marks the path if an argument may point into storage of this type that only assembly finds."""
    if any(_routes(type_, pointer) for pointer in svm.get(_LOOSE_POINTERS)):
        svm.mark("a storage argument may point into the slot that assembly sets")
