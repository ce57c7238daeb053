"""Hashes. Of known bytes they are computed. Of other bytes, they are equal exactly when the bytes are."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import NamedTuple

from svm.languages.solidity.runtime.byte_strings import Joined, Piece, word
from svm.languages.solidity.runtime.contents import Content, Input, Window
from svm.languages.solidity.runtime.equality import equal_bytes
from svm.languages.solidity.runtime.objects import detached
from svm.languages.solidity.runtime.world import RULES, Bytecode
from svm.machine.ideals import Ideal, note_guess, note_ideal
from svm.machine.memory import SlotFamily
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, iff
from svm.terms.model import Model
from svm.terms.term import INT, Term, TooLargeError, Value, symbol

DIGEST_BITS = {"keccak256": 256, "sha256": 256, "ripemd160": 160}
MARGIN_BITS = 64
"""No digest starts with this many zeros. So none is a small slot, and no array reaches round to one."""
_LONGEST = 100_000
_KEY = "a mapping's key"


class _Hashed(NamedTuple):
    """By its result, what one function was applied to."""

    known: dict[Value, Content]
    unknown: dict[Value, Content]


_HASHED: SlotFamily[str, _Hashed] = SlotFamily("digests", _Hashed({}, {}))
_NUMBER_OF: SlotFamily[Value, Term | None] = SlotFamily("numbers of byte strings", None)


@functools.lru_cache(maxsize=4096)
def digest_of(name: str, data: bytes) -> int:
    if name == "sha256":
        return int.from_bytes(hashlib.sha256(data).digest())
    from Crypto.Hash import RIPEMD160, keccak

    state = keccak.new(data=data, digest_bits=256) if name == "keccak256" else RIPEMD160.new(data)
    return int.from_bytes(state.digest())


def selector(signature: str) -> int:
    return digest_of("keccak256", signature.encode()) >> 224


def digest(name: str, svm: SVM, data: Value) -> Value:
    content = _sized(svm, detached(svm, data))
    size, number = _as_number(svm, content)
    if type(size) is int and type(number) is int:
        result: Value = digest_of(name, number.to_bytes(size))
    else:
        width = DIGEST_BITS[name]
        least = 2 ** (width - MARGIN_BITS) if svm.get(RULES).follows_calls else 0
        is_of_code = _holds_bytecode(content)
        unknown = symbol(name + ("(code {0})" if is_of_code else "({0})"), INT, least, 2**width - 1)
        result = unknown(number, size)
        if is_of_code:
            note_guess(svm, unknown.name, "the hash of a contract's bytecode is unknown")
        else:
            _note_ideal(svm, name, result, content, functools.partial(digest_of, name))
    _keep_apart(svm, name, result, content)
    return result


def keccak_of_words(svm: SVM, *words: Value) -> Value:
    return digest("keccak256", svm, Joined(Piece(32, each) for each in words))


def preimages(svm: SVM) -> dict[Value, Content]:
    """What the path has given to keccak256, by its digest."""
    known, unknown = svm.get(_HASHED["keccak256"])
    return known | unknown


def text_key(svm: SVM, data: Value) -> Value:
    """A number for a mapping's `string` or `bytes` key: a 1 and then its bytes."""
    content = _sized(svm, detached(svm, data))
    size, number = _as_number(svm, content)
    if type(size) is int and size <= _LONGEST:
        number = z.add(256**size, number)
    else:
        _note_ideal(svm, _KEY, number, content, lambda text: int.from_bytes(b"\1" + text))
    _keep_apart(svm, _KEY, number, content)
    return number


def _keep_apart(svm: SVM, name: str, result: Value, content: Content) -> None:
    """Says that the result equals an earlier one exactly when the bytes do."""
    known, unknown = svm.get(_HASHED[name])
    if result in known or result in unknown:
        return
    others = {**unknown, **known} if type(result) is Term else unknown
    if name == _KEY and type(content.length()) is int:  # Keys of known lengths are their bytes.
        others = {key: text for key, text in others.items() if type(text.length()) is Term}
    axioms = (iff(z.eq(result, other), equal_bytes(content, data)) for other, data in others.items())
    svm.assume(and_(*axioms), "definition")
    if type(result) is Term:
        svm.set(_HASHED[name], _Hashed(known, {**unknown, result: content}))
    else:
        svm.set(_HASHED[name], _Hashed({**known, result: content}, unknown))


def _note_ideal(svm: SVM, name: str, result: Term, content: Content, truth: Callable[[bytes], int]) -> None:
    def pin(model: Model) -> Value:
        size = _size_under(content, model)
        parts = [content.length(), *(word(content, at, min(32, size - at)) for at in range(0, size, 32))]
        return and_(*(z.eq(part, model.evaluate(part)) for part in parts))

    note_ideal(svm, Ideal(result, name, lambda model: truth(bytes_under(content, model)), pin))


def _size_under(content: Content, model: Model) -> int:
    size: int = model.evaluate(content.length())
    if size > _LONGEST:
        raise TooLargeError(f"more than {_LONGEST} bytes are hashed")
    return size


def bytes_under(content: Content, model: Model) -> bytes:
    size = _size_under(content, model)
    chunks = ((at, min(32, size - at)) for at in range(0, size, 32))
    return b"".join(
        model.evaluate(word(content, *chunk, model.evaluate)).to_bytes(chunk[1]) for chunk in chunks
    )


def _holds_bytecode(content: Content) -> bool:
    parts = [piece.source for piece in content.pieces] if isinstance(content, Joined) else [content]
    return any(isinstance(part, Bytecode) for part in parts)


def _sized(svm: SVM, content: Content) -> Content:
    """The same bytes, with a number for their length if the path has fixed it."""
    size = svm.known(content.length(svm.known))
    return Window(content, 0, size) if type(size) is int and type(content.length()) is Term else content


def _as_number(svm: SVM, content: Content) -> tuple[Value, Value]:
    """The length, and the bytes as one number. With an unknown length that number is unknown too."""
    size = content.length()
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
