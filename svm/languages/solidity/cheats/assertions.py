"""The assertions behind forge-std's, and the flag that marks a test as failed."""

from __future__ import annotations

from collections.abc import Callable

from svm.ir.source import Span
from svm.languages.solidity.cheats.table import Use, cheat
from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.accounts import DEPLOYED
from svm.languages.solidity.runtime.byte_strings import concrete, literal
from svm.languages.solidity.runtime.equality import equal
from svm.languages.solidity.runtime.reverts import ASSERTION, Reverted
from svm.languages.solidity.runtime.storage import Place, Root
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import ite, not_, or_
from svm.terms.term import Value

KIND = "assertion"
FAILED_SLOT = int.from_bytes(b"failed".ljust(32, b"\0"))
FAILED_AT = Root("failed at", t.UINT, None)
"""Where the flag was set. It is storage, so that a revert takes it back."""
_FLAGS = ("failed", "_failed")
"""Old releases of ds-test note a failure only in a variable."""
_NUMBERS = ("uint256", "int256")
_COMPARABLE = (*_NUMBERS, "bool", "address", "bytes32", "string", "bytes")
_WHOLE = 10**18
_BEFORE_A_MESSAGE = b": "


def note_failure(use: Use) -> None:
    if use.host.is_halmos:
        use.svm.fail(KIND, "the test is marked as failed")
    if storage.peek(use.svm.memory, Place(FAILED_AT)) is None:
        storage.put(use.svm, Place(FAILED_AT), use.svm.span)


def noted_failure(svm: SVM) -> Span | None:
    """Where the test was marked as failed, if it was."""
    span: Span | None = storage.peek(svm.memory, Place(FAILED_AT))
    code = (suite := svm.get(DEPLOYED)[0].account).code
    if span is None and any(variable.name == "IS_TEST" for variable in code.variables):
        flags = (suite.root(each) for each in code.variables if each.name in _FLAGS and each.type == t.BOOL)
        return (
            svm.span
            if svm.decide(or_(*(storage.peek(svm.memory, Place(flag)) for flag in flags)), "check")
            else None
        )
    return span


def is_an_assertion(reverted: Reverted) -> bool:
    """As forge sees it. It goes by the message, so it misses a cheatcode's that has one of its own."""
    text = (concrete(reverted.arguments[0]) if reverted.error == "Error" else None) or b""
    is_bare = reverted.kind == KIND and _BEFORE_A_MESSAGE not in text
    return is_bare or reverted.kind in (f"{ASSERTION:#04x}", "invalid") or b"assertion failed" in text


def _assertion(name: str, operands: str, holds: Callable[..., Value], shows_decimals: bool = False) -> None:
    """`holds` takes the type of the first operand, and the operands."""
    count = operands.count(",") + 1

    def action(use: Use, *arguments: Value) -> None:
        if use.svm.decide(holds(use.types[0], *arguments[:count]), "check"):
            return
        has_message = len(arguments) > count and use.types[-1] == t.STRING
        given = concrete(arguments[-1]) if has_message else None
        message = f"{use.name} fails".encode() + (_BEFORE_A_MESSAGE + given if given else b"")
        if use.host.is_halmos:
            use.svm.fail(KIND, message.decode(errors="replace"))
        raise Throw(Reverted("Error", (t.STRING,), (literal(message),), keyword=KIND))

    heads = [f"{name}({operands}", *([f"{name}Decimal({operands},uint256"] if shows_decimals else [])]
    cheat(*(head + tail for head in heads for tail in (")", ",string)")))(action)


def _distance(left: Value, right: Value) -> Value:
    return ite(z.ge(left, right), z.sub(left, right), z.sub(right, left))


def _is_near_in_proportion(type_: t.Type, left: Value, right: Value, most: Value) -> Value:
    """forge rounds the proportion down."""
    scaled, size = z.mul(_distance(left, right), _WHOLE), _distance(right, 0)
    is_near = z.lt(scaled, z.mul(z.add(most, 1), size))
    return ite(z.eq(right, 0), z.eq(left, 0), is_near)


def _ordering(compare: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    return lambda type_, left, right: compare(left, right)


def _register() -> None:
    _assertion("assertTrue", "bool", lambda type_, truth: truth)
    _assertion("assertFalse", "bool", lambda type_, truth: not_(truth))
    for name in (*_COMPARABLE, *(f"{each}[]" for each in _COMPARABLE)):
        _assertion("assertEq", f"{name},{name}", equal, name in _NUMBERS)
        _assertion("assertNotEq", f"{name},{name}", lambda *sides: not_(equal(*sides)), name in _NUMBERS)
    for name in _NUMBERS:
        pair = f"{name},{name}"
        for ending, compare in (("Lt", z.lt), ("Le", z.le), ("Gt", z.gt), ("Ge", z.ge)):
            _assertion(f"assert{ending}", pair, _ordering(compare), True)
        _assertion(
            "assertApproxEqAbs", f"{pair},uint256", lambda _, a, b, most: z.le(_distance(a, b), most), True
        )
        _assertion("assertApproxEqRel", f"{pair},uint256", _is_near_in_proportion, True)


_register()
