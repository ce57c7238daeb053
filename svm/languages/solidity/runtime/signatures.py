"""ECDSA on secp256k1. Known values are computed; for others, a signature recovers its key's address."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from svm.languages.solidity.runtime.hashing import digest_of
from svm.languages.solidity.semantics import types as t
from svm.machine.ideals import Ideal, note_ideal
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import and_, iff, implies, not_, or_
from svm.terms.model import Model
from svm.terms.term import INT, Term, Value, symbol

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


class _Signed(NamedTuple):
    key: Value
    digest: Value
    signature: tuple[Value, Value, Value]


_ADDRESSES: Slot[dict[Value, Value]] = slot("addresses of keys", {})
_SIGNED: Slot[tuple[_Signed, ...]] = slot("signatures", ())


@functools.lru_cache(maxsize=256)
def _true_address(key: int) -> int:
    import ecdsa

    return _address_of_point(ecdsa.SECP256k1.generator * key)


def _address_of_point(point: Value) -> int:
    return digest_of("keccak256", point.x().to_bytes(32) + point.y().to_bytes(32)) & t.ADDRESS.high


@functools.lru_cache(maxsize=256)
def _true_signature(key: int, digest: int, variant: int = 0) -> tuple[int, int, int]:
    """`(v, r, s)` with the lower `s`. Variant 0 is that of RFC 6979, which wallets and forge give."""
    import ecdsa

    signer = ecdsa.SigningKey.from_secret_exponent(key, ecdsa.SECP256k1)
    r, s = signer.sign_digest_deterministic(
        digest.to_bytes(32), hashlib.sha256, lambda r, s, _: (r, s), extra_entropy=bytes(variant)
    )
    s = min(s, ORDER - s)
    return 27 if _true_recovery(digest, 27, r, s) == _true_address(key) else 28, r, s


@functools.lru_cache(maxsize=256)
def _true_recovery(digest: int, v: int, r: int, s: int) -> int:
    import ecdsa

    if v not in (27, 28) or not (0 < r < ORDER and 0 < s < ORDER):
        return 0
    try:
        # A compressed key names a point by its x and the parity of its y, as a signature does.
        nonce = ecdsa.VerifyingKey.from_string(bytes([v - 25]) + r.to_bytes(32), ecdsa.SECP256k1).pubkey.point
    except ecdsa.MalformedPointError:
        return 0
    key = (nonce * s + ecdsa.SECP256k1.generator * (-digest % ORDER)) * pow(r, -1, ORDER)
    return 0 if key == ecdsa.ellipticcurve.INFINITY else _address_of_point(key)


def _ideal(term: Term, name: str, truth: Callable[..., int], operands: Sequence[Value]) -> Ideal:
    return Ideal(
        term,
        name,
        lambda model: truth(*map(model.evaluate, operands)),
        lambda model: _are(operands, [model.evaluate(operand) for operand in operands]),
    )


def _are(values: Sequence[Value], others: Sequence[Value]) -> Value:
    return and_(*map(z.eq, values, others))


def is_key(key: Value) -> Value:
    return and_(z.gt(key, 0), z.lt(key, ORDER))


def address_of(svm: SVM, key: Value) -> Value:
    """`key` must be one."""
    key, known = svm.known(key), svm.get(_ADDRESSES)
    if key not in known:
        if type(key) is Term:
            note_ideal(svm, _ideal(_address(key), "vm.addr", _true_address, [key]))
        axioms = (iff(z.eq(key, other), z.eq(_address(key), found)) for other, found in known.items())
        svm.assume(and_(*axioms), "definition")
        svm.set(_ADDRESSES, {**known, key: _address(key)})
    return _address(key)


def _address(key: Value) -> Value:
    if type(key) is Term:
        return symbol("vm.addr({0})", INT, 1, t.ADDRESS.high)(key)
    return _true_address(key)


def sign(svm: SVM, key: Value, digest: Value) -> tuple[Value, Value, Value]:
    key, digest = svm.known(key), svm.known(digest)
    address_of(svm, key)
    signature: tuple[Value, Value, Value]
    if Term in (type(key), type(digest)):
        v, r, s = (
            symbol("vm.sign({0}, {1})." + name, INT, *bounds)(key, digest)
            for name, bounds in (("v", (27, 28)), ("r", (1, ORDER - 1)), ("s", (1, ORDER // 2)))
        )
        signature = v, r, s
        for position, part in enumerate(signature):
            truth = functools.partial(lambda at, *operands: _true_signature(*operands)[at], position)
            note_ideal(svm, _ideal(part, "vm.sign", truth, [key, digest]))
    else:
        signature = _true_signature(key, digest)
    axioms = (
        iff(_are((key, digest), (other.key, other.digest)), z.eq(signature[1], other.signature[1]))
        for other in svm.get(_SIGNED)
    )
    svm.assume(and_(*axioms), "definition")
    svm.set(_SIGNED, (*svm.get(_SIGNED), _Signed(key, digest, signature)))
    return signature


def recover(svm: SVM, digest: Value, *signature: Value) -> Value:
    operands = [svm.known(operand) for operand in (digest, *signature)]
    digest, v, r, s = operands
    if Term not in map(type, operands):
        return _true_recovery(*operands)
    signer = symbol("ecrecover({0}, {1}, {2}, {3})", INT, 0, t.ADDRESS.high)(*operands)
    is_well_formed = and_(or_(z.eq(v, 27), z.eq(v, 28)), is_key(r), is_key(s))
    axioms = [implies(not_(is_well_formed), z.eq(signer, 0))]
    for signed in svm.get(_SIGNED):
        known_v, known_r, known_s = signed.signature
        mirrored = z.sub(55, known_v), known_r, z.sub(ORDER, known_s)
        is_same = or_(_are((v, r, s), signed.signature), _are((v, r, s), mirrored))
        axioms.append(implies(and_(is_same, z.eq(digest, signed.digest)), z.eq(signer, _address(signed.key))))
    svm.assume(and_(*axioms), "definition")
    keys = [*svm.get(_ADDRESSES), 1]

    def hints(model: Model) -> Iterator[Value]:
        """Signatures by a key whose address the path wants, if we know such a key."""
        for key in map(model.evaluate, keys):
            if _true_address(key) == model.evaluate(signer):
                for variant in range(3):
                    signed = model.evaluate(digest)
                    yield _are(operands, (signed, *_true_signature(key, signed, variant)))

    is_known = or_(*(z.eq(signer, _address(key)) for key in keys))
    ideal = _ideal(signer, "ecrecover", _true_recovery, operands)
    note_ideal(svm, ideal._replace(hints=hints, preferred=is_known))
    return signer
