"""What cheatcodes have said of the running message's next call: who makes it, and that it must revert."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from svm.ir.source import Span
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import events, packets, world
from svm.languages.solidity.runtime.byte_strings import literal
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.equality import equal_bytes
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import or_
from svm.terms.term import Value

EXPECTATION = "expectRevert"


class Prank(NamedTuple):
    sender: Value
    origin: Value
    """`None` leaves it."""
    lasts: bool
    is_used: bool = False


class Expectation(NamedTuple):
    data: Content | None
    """`None` means any."""
    span: Span
    is_partial: bool = False
    """Whether only the selector counts."""


class Intentions(NamedTuple):
    prank: Prank | None = None
    expected: Expectation | None = None
    is_caught: bool = False
    """Whether some caller would go on after a revert of the running message."""
    awaits_events: bool = False

    def after_a_call(self) -> Intentions:
        prank = self.prank._replace(is_used=True) if self.prank and self.prank.lasts else None
        return self._replace(prank=prank, expected=None)


INTENTIONS: Slot[Intentions] = slot("intentions", Intentions())
DEALS: Slot[int] = slot("uses of deal", 0)


def disappoint(reason: str, kind: str = EXPECTATION) -> NoReturn:
    raise Throw(Reverted("Error", (t.STRING,), (literal(reason.encode()),), keyword=kind))


def call_a_precompile(svm: SVM) -> None:
    """`ecrecover`, `sha256` and `ripemd160` are calls too, and they return."""
    wishes = svm.get(INTENTIONS)
    if wishes.expected is not None:
        disappoint("the call does not revert")
    if wishes.prank is not None:
        svm.set(INTENTIONS, wishes.after_a_call())


def doubt_a_prank_left_over(svm: SVM) -> None:
    """A callee returns."""
    if svm.get(INTENTIONS).prank is not None and svm.get(world.RULES).is_forge:
        svm.mark("a call returns during its prank, which forge keeps for a later call")


def require_events(svm: SVM) -> None:
    """A call that could have emitted them has ended, or the test has."""
    wishes = svm.get(INTENTIONS)
    if wishes.awaits_events:
        if svm.get(events.AWAITED):
            disappoint("the expected event is not emitted", events.KIND)
        svm.set(INTENTIONS, wishes._replace(awaits_events=False))


def refuse_events(svm: SVM, where: str) -> None:
    if svm.get(INTENTIONS).awaits_events and svm.get(events.AWAITED):
        raise Unsupported(f"an event that is still expected {where} is not modelled")


def require_met(svm: SVM) -> None:
    """The message ends, so no call can revert any more."""
    if svm.get(INTENTIONS).expected is not None:
        disappoint("no call follows that could revert")


def require_match(svm: SVM, expected: Expectation, reverted: Reverted) -> None:
    if expected.data is None:
        return
    data = packets.data_of(reverted)
    if expected.is_partial:
        selector = packets.selector_of(svm, data)
        matches = selector is not None and z.eq(selector, packets.selector_of(svm, expected.data))
    else:
        matches = equal_bytes(expected.data, packets.as_bytes(svm, data))
        if reverted.error == "Error":  # forge also takes the bare message.
            matches = or_(matches, equal_bytes(expected.data, reverted.arguments[0]))
    if not svm.decide(matches, "check"):
        disappoint("the call reverts with other data than expected")
