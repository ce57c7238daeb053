"""Follows a script on the EVM."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from svm.languages.solidity.cheats.table import VM
from svm.languages.solidity.evm import cheatcodes
from svm.languages.solidity.evm.chain import Chain, Reply
from svm.languages.solidity.evm.compiler import STAGE, Compiled
from svm.languages.solidity.runtime import hashing
from svm.languages.solidity.semantics import foundry
from svm.languages.solidity.staging.outside import call_backs, require_usable
from svm.languages.solidity.staging.script import CannotStage, Script, Transaction
from svm.languages.solidity.starts import suite
from svm.languages.solidity.story import Exchange

_ANYBODY = 0xA11CE_0000_0001
_FIRST_LIBRARY = 0x11B_0000_0000_0000


class Performance:
    def __init__(self, script: Script, compiled: Compiled, subject: tuple[str, str]) -> None:
        """`subject` is the file and the name of the contract at the script's address."""
        self._script, self._compiled, self._subject = script, compiled, subject
        self._chain = Chain(script.transactions[-1].block.get("block.chainid", foundry.CHAIN_ID))
        self._libraries: dict[tuple[str, str], int] = {}
        self._stand_in = self._code((STAGE, "SymdbStandIn"), "deployedBytecode")

    def replies(self) -> Iterator[Reply]:
        """The reply to each transaction."""
        script, chain = self._script, self._chain
        if script.subject.start.rules.is_closed:
            chain.deal(suite.ADDRESS, foundry.FUNDS)
            chain.deal(foundry.SENDER, foundry.FUNDS)
        if not script.is_deployed:
            chain.etch(script.address, self._with_immutables(), nonce=1)
            for slot, word in script.slots.items():
                chain.store(script.address, slot, word)
        if script.cheatcodes or script.ending.how == "reverts in a call-back":
            chain.etch(VM, self._code((STAGE, cheatcodes.NAME), "deployedBytecode"))
            chain.store(VM, 0, hashing.digest_of("keccak256", script.ending.data or b""))
        return map(self._perform, script.transactions)

    def _output(self, contract: tuple[str, str], kind: str) -> dict[str, Any]:
        output: dict[str, Any] = self._compiled.contracts[contract[0]][contract[1]]["evm"][kind]
        return output

    def _code(self, contract: tuple[str, str], kind: str) -> bytes:
        output = self._output(contract, kind)
        digits: str = output["object"]
        for file, libraries in output["linkReferences"].items():
            for name, holes in libraries.items():
                for start in (2 * hole["start"] for hole in holes):
                    digits = f"{digits[:start]}{self._library((file, name)):040x}{digits[start + 40 :]}"
        return bytes.fromhex(digits)

    def _library(self, library: tuple[str, str]) -> int:
        if library not in self._libraries:
            self._libraries[library] = address = _FIRST_LIBRARY + len(self._libraries)
            self._chain.etch(address, self._code(library, "deployedBytecode"))
        return self._libraries[library]

    def _with_immutables(self) -> bytes:
        code = bytearray(self._code(self._subject, "deployedBytecode"))
        holes = self._output(self._subject, "deployedBytecode").get("immutableReferences", {})
        names = [self._compiled.names[number] for number in holes]
        if len(set(names)) < len(names):
            raise CannotStage("two immutables have one name")
        for name, places in zip(names, holes.values(), strict=True):
            word = self._script.immutables.get(name, 0)
            for start in (place["start"] for place in places):
                code[start : start + 32] = word.to_bytes(32)
        return bytes(code)

    def _perform(self, transaction: Transaction) -> Reply:
        chain, step = self._chain, transaction.step
        if any(each.sender in transaction.without_code for each in call_backs(step)):
            raise CannotStage("only forge can call back from an address without code")
        for address in transaction.vacated:
            chain.etch(address, b"")
        chain.start_transaction(transaction.block)
        for address, turns in transaction.turns.items():
            chain.etch(address, self._stand_in)
            self._tell(address, "symdbForgets()")
            for turn in turns:
                self._teach(address, turn)
        for address, balance in transaction.balances.items():
            chain.deal(address, balance)
        if transaction.sender is None:
            chain.deal(_ANYBODY, transaction.value)
        assert step.data is not None
        if not transaction.deploys:
            return self._send(transaction, step.data)
        # The constructor runs as a call, since only so can it have both its sender and its address.
        chain.etch(step.address, self._code(self._subject, "bytecode") + step.data, nonce=1)
        reply = self._send(transaction, b"")
        chain.etch(step.address, reply.data)
        return reply

    def _send(self, transaction: Transaction, data: bytes) -> Reply:
        """A sender that has code, or is not the origin, can only pass a call on."""
        chain, callee, value = self._chain, transaction.step.address, transaction.value
        origin = transaction.block.get("tx.origin")
        sender = transaction.sender if transaction.sender is not None else _ANYBODY
        code = chain.code(sender)
        if not code and origin in (None, sender):
            return chain.call(sender, callee, data, value)
        origin = _ANYBODY if origin is None else origin
        require_usable(sender)
        if chain.code(origin) or code not in (b"", self._stand_in) or sender in transaction.without_code:
            raise CannotStage("no transaction has that origin and that sender")
        chain.etch(sender, self._stand_in)
        reply = chain.call(
            origin, sender, _encoded("symdbRelay(address,uint256,bytes)", callee, value, data=data)
        )
        chain.etch(sender, code)
        return reply

    def _teach(self, address: int, turn: Exchange) -> None:
        if turn.has_a_stipend:
            if turn.succeeds is False:
                self._tell(address, "symdbRefusesTransfers()")
            return
        selector = int.from_bytes((turn.selector or b"").ljust(32, b"\0"))
        succeeds = int(turn.succeeds is not False)
        self._tell(address, "symdbAnswers(bytes4,bool,bytes)", selector, succeeds, data=turn.answer.data)
        for step in turn.call_backs:
            assert step.sender is not None
            signature = "symdbFirstCalls(address,address,uint256,bytes)"
            self._tell(address, signature, step.sender, step.address, step.value, data=step.data)

    def _tell(self, address: int, signature: str, *words: int, data: bytes | None = None) -> None:
        if not self._chain.call(_ANYBODY, address, _encoded(signature, *words, data=data)).succeeds:
            raise CannotStage("a stand-in cannot hold its answers")


def _encoded(signature: str, *words: int, data: bytes | None = None) -> bytes:
    """A call with some words, and perhaps then with bytes."""
    words += () if data is None else (32 * (len(words) + 1), len(data))
    tail = (data or b"") + bytes(-len(data or b"") % 32)
    return hashing.selector(signature).to_bytes(4) + b"".join(each.to_bytes(32) for each in words) + tail
