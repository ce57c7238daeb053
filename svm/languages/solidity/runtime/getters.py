"""The functions that solc writes for public state variables."""

from __future__ import annotations

from svm.languages.solidity.runtime import hashing, objects, slots
from svm.languages.solidity.runtime.reverts import revert_unless
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import getter_members
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value


def call_getter(svm: SVM, place: Place, *keys: Value) -> Value:
    for key in keys:
        container = place.types()[-1]
        if isinstance(container, t.Array):  # A getter reverts where indexing would panic.
            revert_unless(svm, z.lt(key, objects.length(container, svm, place)))
        is_text = isinstance(container, t.Mapping) and isinstance(container.key, t.Bytes)
        key = hashing.text_key(svm, key) if is_text else svm.known(key)
        slots.note_entry(svm, place, key)
        place = place.then(key)
    type_ = place.types()[-1]
    places = [place.then(name) for name in getter_members(type_)] if isinstance(type_, t.Struct) else [place]
    values = tuple(objects.copy(svm, part) for part in places)
    return values[0] if len(values) == 1 else values
