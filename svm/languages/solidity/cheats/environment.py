"""Cheatcodes that set the world: senders, the block, balances, storage and code."""

from __future__ import annotations

from rpds import List

from svm.languages.solidity.cheats import assertions
from svm.languages.solidity.cheats.table import VM, Use, cheat, code_named, known_text, refuse
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import events, messaging, signatures, slots, storage, world
from svm.languages.solidity.runtime.accounts import (
    DEPLOYED,
    IMMUTABLE,
    NONCES,
    STORAGE,
    Account,
    Deployed,
    free_name,
)
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, concrete, literal
from svm.languages.solidity.runtime.contents import LENGTH, Content, zero
from svm.languages.solidity.runtime.intentions import DEALS, INTENTIONS, Expectation, Prank
from svm.languages.solidity.runtime.objects import detached
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.terms import integers as z
from svm.terms.term import Value

ASSUMES_BY_FORKING: Slot[bool] = slot("vm.assume forks", False)
"""A proof sets it where it needs the paths that an assumption rules out, too."""
_BLOCK_VALUES = {
    "warp": "block.timestamp",
    "roll": "block.number",
    "fee": "block.basefee",
    "chainId": "block.chainid",
    "coinbase": "block.coinbase",
    "difficulty": "block.prevrandao",
    "prevrandao": "block.prevrandao",
    "txGasPrice": "tx.gasprice",
    "getBlockTimestamp": "block.timestamp",
    "getBlockNumber": "block.number",
}


@cheat("assume(bool)")
def _assume(use: Use, condition: Value) -> None:
    svm = use.svm
    if svm.get(world.RULES).is_forge and svm.get(INTENTIONS).is_caught and not svm.decide(condition, "check"):
        raise Unsupported("`assume` reverts in forge, and catching that is not modelled")
    svm.assume(svm.decide(condition, "check") if svm.get(ASSUMES_BY_FORKING) else condition)


@cheat(
    "label(address,string)", "pauseGasMetering()", "resumeGasMetering()", "pauseTracing()", "resumeTracing()"
)
def _ignore(use: Use, *arguments: Value) -> None:
    """These change only what forge prints."""


# The next call


@cheat("prank(address)", "prank(address,address)", "startPrank(address)", "startPrank(address,address)")
def _prank(use: Use, sender: Value, origin: Value = None) -> None:
    wishes, lasts = use.svm.get(INTENTIONS), use.name == "startPrank"
    if wishes.prank is not None and not (wishes.prank.is_used and lasts):
        refuse(use, "another prank is under way")
    use.svm.set(INTENTIONS, wishes._replace(prank=Prank(sender, origin, lasts)))


@cheat("stopPrank()")
def _stop_prank(use: Use) -> None:
    use.svm.set(INTENTIONS, use.svm.get(INTENTIONS)._replace(prank=None))


@cheat("expectRevert()", "expectRevert(bytes)", "expectRevert(bytes4)", "expectPartialRevert(bytes4)")
def _expect_revert(use: Use, data: Value = None) -> None:
    svm = use.svm
    if svm.get(INTENTIONS).expected is not None:
        refuse(use, "a revert is already expected")
    data = Joined([Piece(4, data)]) if use.types == (t.BYTES4,) else data
    expected = Expectation(data, svm.span, is_partial=use.name == "expectPartialRevert")
    svm.set(INTENTIONS, svm.get(INTENTIONS)._replace(expected=expected))


@cheat(
    *(f"expectEmit({parameters})" for parameters in ("", "address")),
    *(f"expectEmit(bool,bool,bool,bool{emitter})" for emitter in ("", ",address")),
)
def _expect_event(use: Use, *arguments: Value) -> None:
    svm, awaited, wishes = use.svm, use.svm.get(events.AWAITED), use.svm.get(INTENTIONS)
    if not svm.get(world.RULES).is_forge:
        raise Unsupported("the cheatcode `expectEmit` is modelled only in forge's tests")
    if awaited and (awaited[-1].log is None or not wishes.awaits_events):
        raise Unsupported("`expectEmit` in the middle of another one is not modelled")
    checks = arguments[:4] if len(arguments) > 1 else (True,) * 4
    emitter = arguments[-1] if t.ADDRESS in use.types else None
    svm.set(events.AWAITED, (*awaited, events.Awaited((True, *checks), emitter)))
    svm.set(INTENTIONS, wishes._replace(awaits_events=True))


# The block and balances


@cheat(
    *(
        f"{name}(uint256)"
        for name in ("warp", "roll", "fee", "chainId", "difficulty", "prevrandao", "txGasPrice")
    ),
    "prevrandao(bytes32)",
    "coinbase(address)",
)
def _set_block(use: Use, value: Value) -> None:
    is_narrow = use.name in ("chainId", "fee", "txGasPrice") and not use.host.is_halmos
    if is_narrow and not use.svm.decide(z.lt(value, 2**64), "check"):
        refuse(use, "the number must be below 2**64")
    if use.name == "difficulty" and use.svm.get(world.RULES).is_forge:
        raise Unsupported("forge has `difficulty` only for old versions of the EVM")
    world.tamper_with_block(use.svm, _BLOCK_VALUES[use.name], value)


@cheat("getBlockTimestamp() uint256", "getBlockNumber() uint256")
def _get_block(use: Use) -> Value:
    return world.environment(_BLOCK_VALUES[use.name], use.svm)


@cheat("deal(address,uint256)")
def _deal(use: Use, address: Value, amount: Value) -> None:
    use.svm.set(DEALS, use.svm.get(DEALS) + 1)
    storage.put(use.svm, Place(world.BALANCES, (use.svm.known(address),)), amount)


# Storage and code


def contract_at(use: Use, address: Value) -> Account:
    found = world.find(use.svm, address)
    if found is None:
        raise Unsupported(f"`{use.name}` on an address without one of the test's contracts is not modelled")
    return found.account


def _is_the_flag(use: Use, address: Value, position: Value) -> bool:
    return bool(use.svm.known(address) == VM and use.svm.known(position) == assertions.FAILED_SLOT)


@cheat("store(address,bytes32,bytes32)")
def _store(use: Use, address: Value, position: Value, value: Value) -> None:
    svm = use.svm
    if not _is_the_flag(use, address, position):
        access = svm.get(storage.ACCESS)
        svm.set(storage.ACCESS, "any")
        slots.store(STORAGE, svm, contract_at(use, address), position, value)
        svm.set(storage.ACCESS, access)
    elif svm.decide(z.eq(value, 0), "check"):
        storage.put(svm, Place(assertions.FAILED_AT), None)
    else:
        assertions.note_failure(use)


@cheat("load(address,bytes32) bytes32")
def _load(use: Use, address: Value, position: Value) -> Value:
    svm = use.svm
    if _is_the_flag(use, address, position):
        return int(storage.peek(svm.memory, Place(assertions.FAILED_AT)) is not None)
    if svm.get(world.RULES).is_closed and world.find(svm, address) is None:
        return 0
    return slots.load(STORAGE, svm, contract_at(use, address), position)


@cheat("record()")
def _record(use: Use) -> None:
    use.svm.set(storage.RECORDED, List())


@cheat("accesses(address) bytes32[],bytes32[]")
def _accesses(use: Use, address: Value) -> Value:
    """How often a slot is used depends on the compiler. forge-std asks only which ones are read."""
    svm, recorded = use.svm, use.svm.get(storage.RECORDED)
    if recorded is None or not svm.function.hidden:
        raise Unsupported("the cheatcode `accesses` is modelled only for forge-std's `stdStorage` and `deal`")
    svm.set(storage.RECORDED, None)
    positions = slots.slots_among(svm, contract_at(use, address), list(recorded)[::-1])
    reads = zero(use.returns[0]).set(LENGTH, len(positions))
    for index, position in enumerate(positions):
        reads = reads.set(index, position)
    return reads, zero(use.returns[1])


@cheat("etch(address,bytes)")
def _etch(use: Use, address: Value, code: Content) -> None:
    svm = use.svm
    pieces = Joined([Piece(code.length(), code)]).pieces
    if world.find(svm, address) is not None:
        raise Unsupported("`etch` over one of the test's contracts is not modelled")
    if not pieces and svm.get(world.RULES).is_closed:
        return
    source = pieces[0].source if len(pieces) == 1 else None
    if not isinstance(source, world.Bytecode) or source.kind != "runtimeCode":
        raise Unsupported("`etch` with raw bytecode is not modelled")
    if any(variable.space == IMMUTABLE for variable in source.code.variables):
        raise Unsupported("`etch` with code that has immutables is not modelled")
    account = Account.of(source.code, free_name(svm.memory, source.code))
    svm.set(DEPLOYED, (*svm.get(DEPLOYED), Deployed(account, svm.known(address), has_code=True)))


@cheat("getCode(string) bytes", "getDeployedCode(string) bytes")
def _get_code(use: Use, artifact: Content) -> Content:
    """An artifact is `File.sol:Name`, `File.sol`, `Name`, or the path of `Name.json`."""
    name = known_text(use, artifact).replace(":", "/").rpartition("/")[2].partition(".")[0]
    return world.bytecode(
        code_named(use, name), "creationCode" if use.name == "getCode" else "runtimeCode", use.svm
    )


@cheat("getNonce(address) uint64")
def _get_nonce(use: Use, address: Value) -> Value:
    address = use.svm.known(address)
    if world.find(use.svm, address) is None or type(address) is not int:
        raise Unsupported("`getNonce` is modelled only for the test's contracts")
    return use.svm.get(NONCES).get(address, 0)


@cheat("computeCreateAddress(address,uint256) address")
def _address_after(use: Use, creator: Value, nonce: Value) -> int:
    creator, nonce = use.svm.known(creator), use.svm.known(nonce)
    if type(creator) is not int or type(nonce) is not int or nonce >= 2**64:
        raise Unsupported("`computeCreateAddress` needs an address and a nonce that are known")
    return messaging.address_after(creator, nonce)


# Keys and text


def _require_key(use: Use, key: Value) -> None:
    if use.host.is_halmos:  # It takes any number for a key.
        use.svm.assume(signatures.is_key(key), "input")
    elif not use.svm.decide(signatures.is_key(key), "check"):
        refuse(use, "the number is no private key")


@cheat("addr(uint256) address")
def _address_of_key(use: Use, key: Value) -> Value:
    _require_key(use, key)
    return signatures.address_of(use.svm, key)


@cheat("sign(uint256,bytes32) uint8,bytes32,bytes32")
def _sign(use: Use, key: Value, digest: Value) -> Value:
    _require_key(use, key)
    return signatures.sign(use.svm, key, digest)


@cheat(*(f"toString({name}) string" for name in ("uint256", "int256", "bool", "bytes32", "bytes", "address")))
def _to_string(use: Use, value: Value) -> Content:
    value = concrete(value) if isinstance(value, Content) else use.svm.known(value)
    if isinstance(value, bytes):
        return literal(b"0x" + value.hex().encode())
    if isinstance(value, int) and use.types != (t.ADDRESS,):
        return literal((f"{value:#066x}" if use.types == (t.BYTES32,) else str(value).lower()).encode())
    text: Content = detached(use.svm, world.guess("vm.toString()", t.STRING, use.svm))
    return text
