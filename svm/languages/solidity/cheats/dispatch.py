"""The addresses at which cheatcodes answer."""

from __future__ import annotations

import functools
from collections.abc import Callable

from svm.languages.solidity.cheats import assertions, environment, unknowns  # noqa: F401 (they fill the table)
from svm.languages.solidity.cheats.table import CHEATS, CONSOLE, HALMOS_VM, VM, Cheat, Host, Use
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import hashing, packets
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.runtime.world import Request
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM

USED: Slot[frozenset[str]] = slot("cheatcodes used", frozenset(), is_memo=True)
"""Their names."""


def built_in(host: Host) -> dict[int, Callable[[Request, SVM], Data]]:
    answer = functools.partial(_answer, host)
    return {VM: answer, HALMOS_VM: answer, CONSOLE: lambda request, svm: packets.NOTHING}


@functools.cache
def _by_selector() -> dict[int, Cheat]:
    return {hashing.selector(signature): cheat for signature, cheat in CHEATS.items()}


def _answer(host: Host, request: Request, svm: SVM) -> Data:
    selector = svm.known(packets.selector_of(svm, request.data))
    cheat = _by_selector().get(selector)
    if cheat is None:
        packet = packets.packet_in(request.data)
        name = (packet and packet.name) or (type(selector) is int and f"{selector:#010x}")
        raise Unsupported(
            f"the cheatcode `{name}` is not modelled" if name else "the call names no cheatcode"
        )
    svm.set(USED, svm.get(USED) | {cheat.name})
    arguments = packets.unpack(svm, request.data, cheat.parameters, after_selector=True)
    result = cheat.action(Use(svm, host, cheat.name, cheat.parameters, cheat.returns), *arguments)
    return Packet(cheat.returns, (result,) if len(cheat.returns) == 1 else result or ())
