"""Panic 0x41, which solc's allocator gives when the free memory pointer would pass 2**64."""

from __future__ import annotations

from svm.languages.solidity.runtime.reverts import TOO_MUCH_MEMORY, panic, panic_unless
from svm.languages.solidity.semantics import types as t
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.term import Value

_LAST_WORD = 2**64 - 32
_LEAST_IN_USE = 0x80
MOST_IN_USE = 2**32
"""No block has the gas for more memory than this."""


def _fits(type_: t.Array, length: Value, in_use: int) -> Value:
    room = _LAST_WORD - in_use - 32  # The length takes a word too.
    return z.le(length, room if isinstance(type_, t.Bytes) else room // 32)


def panic_if_too_long(type_: t.Array, svm: SVM, length: Value) -> None:
    panic_unless(svm, _fits(type_, length, _LEAST_IN_USE), TOO_MUCH_MEMORY)


def doubt_if_nearly_too_long(type_: t.Array, svm: SVM, length: Value) -> None:
    if not svm.decide(_fits(type_, length, MOST_IN_USE), "check"):
        svm.mark("whether the allocation is too large depends on the free memory pointer")
        panic(svm, TOO_MUCH_MEMORY)


def reserve(type_: t.Array, svm: SVM, length: Value) -> None:
    panic_if_too_long(type_, svm, length)
    doubt_if_nearly_too_long(type_, svm, length)
