"""Hashes. Of known bytes they are computed; of anything else they are injective unknown functions."""

from __future__ import annotations

import hashlib
from typing import TypeAlias

from svm.languages.solidity.runtime.byte_strings import Joined, word
from svm.languages.solidity.runtime.contents import Content, Input
from svm.languages.solidity.runtime.objects import detached
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, iff
from svm.terms.term import INT, Term, Value, symbol

DIGEST_BITS = {"keccak256": 256, "sha256": 256, "ripemd160": 160}
_LONGEST = 100_000
_Digests: TypeAlias = tuple[tuple[Value, Value, Value], ...]
_DIGESTS: SlotFamily[str, tuple[_Digests, _Digests]] = SlotFamily("digests", ((), ()))
"""By hash function: the size, number and digest of what was hashed, the concrete apart from the symbolic."""
_NUMBER_OF: SlotFamily[Value, Term | None] = SlotFamily("numbers of byte strings", None)


def digest_of(name: str, data: bytes) -> int:
    if name == "sha256":
        return int.from_bytes(hashlib.sha256(data).digest())
    from Crypto.Hash import RIPEMD160, keccak

    state = keccak.new(data=data, digest_bits=256) if name == "keccak256" else RIPEMD160.new(data)
    return int.from_bytes(state.digest())


def selector(signature: str) -> int:
    return digest_of("keccak256", signature.encode()) >> 224


def digest(name: str, svm: SVM, data: Value) -> Value:
    size, number = _as_number(svm, detached(svm, data))
    if type(size) is int and type(number) is int:
        result: Value = digest_of(name, number.to_bytes(size))
    else:
        svm.mark(f"{name} is an unknown injective function")
        result = symbol(name + "({0})", INT, 0, 2 ** DIGEST_BITS[name] - 1)(number, size)
    known, symbolic = svm.get(_DIGESTS[name])
    entry = (size, number, result)
    if entry not in symbolic and entry not in known[-64:]:
        for other_size, other_number, other in (*symbolic, *known) if type(result) is Term else symbolic:
            same_data = and_(z.eq(size, other_size), z.eq(number, other_number))
            svm.assume(iff(z.eq(result, other), same_data))
        updated = (known, (*symbolic, entry)) if type(result) is Term else ((*known, entry), symbolic)
        svm.set(_DIGESTS[name], updated)
    return result


def text_key(svm: SVM, data: Value) -> Value:
    """A number for a mapping's `string` or `bytes` key: a 1 and then its bytes."""
    size, number = _as_number(svm, detached(svm, data))
    if type(size) is int:
        return z.add(256**size, number)
    svm.mark("a mapping's key of unknown length is an unknown value")
    return number


def _as_number(svm: SVM, content: Content) -> tuple[Value, Value]:
    """The length, and the bytes as one number. With an unknown length that number is unknown too."""
    size = svm.known(content.length(svm.known))
    if type(size) is int and size <= _LONGEST:
        return size, word(content, 0, size, svm.known)
    if isinstance(content, Input):
        return size, symbol(f"bytes({content.pattern})", INT, 0)(*content.keys)
    if isinstance(content, Joined):
        sources = [piece.source for piece in content.pieces]
        parts = [_as_number(svm, part)[1] if isinstance(part, Content) else part for part in sources]
        if len(parts) == 1:
            return size, parts[0]
        holes = ", ".join(f"{{{position}}}" for position in range(len(parts)))
        return size, symbol(f"bytes.concat({holes})", INT, 0)(*parts, *(p.size for p in content.pieces))
    if svm.get(_NUMBER_OF[content]) is None:
        svm.set(_NUMBER_OF[content], svm.fresh("bytes", INT, 0))
    return size, svm.get(_NUMBER_OF[content])
