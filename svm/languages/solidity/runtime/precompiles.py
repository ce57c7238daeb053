"""The contracts that the EVM has at its lowest addresses."""

from __future__ import annotations

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import hashing, packets, signatures
from svm.languages.solidity.runtime.byte_strings import word
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.runtime.world import Request
from svm.languages.solidity.semantics import types as t
from svm.machine.svm import SVM
from svm.terms import integers as z

LAST = 0x11
_RECOVER, _IDENTITY = 1, 4
_HASHES = {2: "sha256", 3: "ripemd160"}


def answer(request: Request, svm: SVM) -> Data | None:
    """`None` unless the program names the address of one."""
    address = request.address
    if type(address) is not int or not 0 < address <= LAST:
        return None
    data = packets.as_bytes(svm, request.data)
    if address == _IDENTITY:
        return data
    if address in _HASHES:
        return Packet((t.UINT,), (hashing.digest(_HASHES[address], svm, data),))
    if address == _RECOVER and svm.known(data.length()) == 0:
        return packets.NOTHING
    if address == _RECOVER and svm.known(z.ge(data.length(), 128)) is True:
        signer = signatures.recover(svm, *(word(data, at, 32, svm.known) for at in range(0, 128, 32)))
        return packets.NOTHING if svm.decide(z.eq(signer, 0)) else Packet((t.ADDRESS,), (signer,))
    raise Unsupported(f"this call of the precompiled contract {address:#x} is not modelled")
