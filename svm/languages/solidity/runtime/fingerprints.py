"""Tells cheaply that the contracts are just as they were at another moment of the same path."""

from __future__ import annotations

from collections.abc import Hashable

from svm.languages.solidity.runtime import storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, Checkpoint
from svm.languages.solidity.runtime.contents import Updated, Zero, part_type, zero
from svm.languages.solidity.runtime.storage import Place, Root
from svm.machine.memory import Memory
from svm.machine.svm import SVM
from svm.terms.term import Value


def fingerprint(svm: SVM) -> Hashable:
    """Equal ones mean equal states, but not the other way round. They leave out what is not ours."""
    now = Checkpoint.of(svm)
    stored = frozenset(
        (root, form)
        for root, value in now.writes.items()
        if root is not world.BALANCES and (form := _form(svm, value)) != _form(svm, root.initial)
    )
    tampered = frozenset(svm.get(world.TAMPERED).items())
    balances = _root_form(svm, world.BALANCES, svm.memory)
    return stored, balances, now.strays, now.deployed, frozenset(now.nonces.items()), tampered


def has_changed(svm: SVM, root: Root, earlier: Memory) -> bool:
    return _root_form(svm, root, svm.memory) != _root_form(svm, root, earlier)


def _root_form(svm: SVM, root: Root, memory: Memory) -> Hashable:
    if root is not world.BALANCES or svm.get(world.RULES).is_closed:
        return _form(svm, storage.peek(memory, Place(root)))
    places = (Place(root, (each.address,)) for each in memory.get(DEPLOYED))
    return tuple(svm.known(storage.peek(memory, place, svm.known)) for place in places)


def _form(svm: SVM, value: Value) -> Hashable:
    """Terms and most contents count by identity. Writes count by what they leave."""
    if isinstance(value, Zero):
        return "zero"
    if not isinstance(value, Updated):
        known: Hashable = svm.known(value)
        return known
    members = {step: _form(svm, part) for step, part in value.members.items()}
    writes = (
        [(svm.known(keys[0]), _form(svm, part)) for keys, part, _ in value.items.writes()]
        if value.items
        else []
    )
    if isinstance(value.base, Zero):
        members = {
            step: form
            for step, form in members.items()
            if form != _form(svm, zero(part_type(value.type, step)))
        }
        # Writes come newest first, and the oldest of them changes nothing if it writes a zero.
        is_concrete = all(type(key) in (int, bool) for key, _ in writes)
        writes = sorted(dict(reversed(writes)).items(), key=lambda write: write[0]) if is_concrete else writes
        blanks = (0, "zero")
        writes = [write for write in writes if write[1] not in blanks] if is_concrete else writes
        while writes and writes[-1][1] in blanks:
            writes.pop()
    if not members and not writes:
        return _form(svm, value.base)
    return _form(svm, value.base), frozenset(members.items()), tuple(writes)
