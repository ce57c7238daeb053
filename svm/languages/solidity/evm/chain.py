"""pyrevm, by numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

import pyrevm

from svm.languages.solidity.staging.script import CannotStage

_GAS = 2**30
_FIXED = {"block.basefee": 0, "block.blobbasefee": 1, "block.gaslimit": _GAS, "tx.gasprice": 0}
"""pyrevm lets nobody choose the first three, and wants a sender to afford the last."""
_REVERT = re.compile(r"Revert \{ gas_used: (\d+), output: 0x([0-9a-f]*)")


class Reply(NamedTuple):
    succeeds: bool
    data: bytes
    gas_used: int

    @property
    def has_burnt_the_gas(self) -> bool:
        return self.gas_used > _GAS // 2


def _text(address: int) -> str:
    return f"{address:#042x}"


class Chain:
    def __init__(self, chain_id: int) -> None:
        settings = pyrevm.CfgEnv(chain_id=chain_id, limit_contract_code_size=2**24)
        self._evm = pyrevm.EVM(env=pyrevm.Env(cfg=settings), spec_id="CANCUN", gas_limit=_GAS)
        self._block = {"block.number": 1, "block.timestamp": 1}

    def code(self, address: int) -> bytes:
        code = bytes(self._evm.get_code(_text(address)) or b"")
        return code if any(code) else b""  # pyrevm pads even no code with zeros.

    def etch(self, address: int, code: bytes, nonce: int | None = None) -> None:
        account = self._evm.basic(_text(address))
        info = pyrevm.AccountInfo(code=code, nonce=account.nonce if nonce is None else nonce)
        self._evm.insert_account_info(_text(address), info)
        self.deal(address, account.balance)

    def deal(self, address: int, balance: int) -> None:
        self._evm.set_balance(_text(address), balance)

    def store(self, address: int, slot: int, word: int) -> None:
        self._evm.insert_account_storage(_text(address), slot, word)

    def start_transaction(self, block: dict[str, int]) -> None:
        for name, fixed in _FIXED.items():
            if block.get(name, fixed) != fixed:
                raise CannotStage(f"pyrevm cannot set `{name}`")
        values = self._block = self._block | block
        self._evm.reset_transient_storage()
        self._evm.set_block_env(
            pyrevm.BlockEnv(
                number=values["block.number"],
                timestamp=values["block.timestamp"],
                coinbase=_text(values.get("block.coinbase", 0)),
                prevrandao=values.get("block.prevrandao", 0).to_bytes(32),
                excess_blob_gas=0,
            )
        )

    def call(self, sender: int, callee: int, data: bytes, value: int = 0) -> Reply:
        try:
            answer = self._evm.message_call(_text(sender), _text(callee), data, value)
        except RuntimeError as error:
            if found := _REVERT.search(str(error)):
                return Reply(False, bytes.fromhex(found[2]), int(found[1]))
            raise CannotStage(f"the EVM stops the call: {error}") from None
        assert self._evm.result is not None
        return Reply(True, bytes(answer), self._evm.result.gas_used)
