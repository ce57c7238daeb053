"""Calls between contracts, and their creation. The callee runs in a frame above its caller's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, NoReturn

from svm.ir.function import Function
from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import flow, hashing, intentions, packets, storage, world
from svm.languages.solidity.runtime.accounts import (
    DEPLOYED,
    NONCES,
    Account,
    Checkpoint,
    Code,
    Deployed,
    Entry,
    free_name,
)
from svm.languages.solidity.runtime.byte_strings import Joined, Piece
from svm.languages.solidity.runtime.contents import Content, zero
from svm.languages.solidity.runtime.intentions import DEALS, INTENTIONS, Expectation, Intentions
from svm.languages.solidity.runtime.objects import in_memory
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.runtime.reverts import Reverted, revert_unless
from svm.languages.solidity.runtime.world import RETURN_DATA, RULES, Message, Request
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.syntax import nodes as n
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke, Throw
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import and_, iff, not_
from svm.terms.term import INT, Term, Value

NO_CODE = Packet(name="no code")
"""What a call to an address without code gives."""
_LEAST_ADDRESS = 2**96
"""Nobody can make a contract at an address below this, which would start with 64 zero bits."""


class Halt(NamedTuple):
    """Thrown to end the running message well, from any depth of internal calls."""

    data: Data


class Reply(NamedTuple):
    data: Data
    reverted: Reverted | None = None
    """Only where the caller catches it."""


class Watch(NamedTuple):
    """A function whose failures count even where one of our own contracts has sent the message."""

    account: Account
    node: n.Function
    harmless: type
    """What it may throw without failing."""


WATCH: Slot[Watch | None] = slot("the watched function", None)


class Surroundings(NamedTuple):
    """What a caller gets back when its call ends."""

    message: Message
    access: Value
    intentions: Intentions

    @staticmethod
    def of(svm: SVM) -> Surroundings:
        return Surroundings(world.message(svm), svm.get(storage.ACCESS), svm.get(INTENTIONS))

    def restore(self, svm: SVM) -> None:
        world.set_message(svm, self.message)
        svm.set(storage.ACCESS, self.access)
        svm.set(INTENTIONS, self.intentions)


class _Caller(NamedTuple):
    surroundings: Surroundings
    checkpoint: Checkpoint
    expected: Expectation | None
    if_expected: Data
    """What the call gives if it reverts as a test expects."""
    deals: int
    ends_the_wait: bool
    """Whether the events that the caller expects must have come by its end."""

    def succeeded(self, svm: SVM, data: Data) -> Reply:
        intentions.doubt_a_prank_left_over(svm)
        self.surroundings.restore(svm)
        if self.expected is not None:
            intentions.disappoint("the call does not revert")
        if self.ends_the_wait:
            intentions.require_events(svm)
        return _replied(svm, Reply(data))

    def failed(self, svm: SVM, reverted: Reverted) -> Reply:
        self.surroundings.restore(svm)
        self.checkpoint.restore(svm)
        intentions.refuse_events(svm, "after a revert")
        if svm.get(DEALS) != self.deals and svm.get(RULES).is_forge:
            svm.mark("forge does not undo `deal` in a call whose revert is caught")
        if self.expected is None:
            return _replied(svm, Reply(packets.data_of(reverted), reverted))
        intentions.require_match(svm, self.expected, reverted)
        return _replied(svm, Reply(self.if_expected))


def _replied(svm: SVM, reply: Reply) -> Reply:
    svm.set(RETURN_DATA, reply.data)
    return reply


def _apart(svm: SVM, step: flow.Step, is_caught: bool, if_expected: Data, ends_the_wait: bool) -> Invoke:
    """Runs a step as another message. A revert that nobody catches keeps the frames where it began."""
    wishes = svm.get(INTENTIONS)
    surroundings = Surroundings.of(svm)._replace(intentions=wishes.after_a_call())
    caller = _Caller(
        surroundings, Checkpoint.of(svm), wishes.expected, if_expected, svm.get(DEALS), ends_the_wait
    )
    is_caught = is_caught or wishes.expected is not None
    svm.set(INTENTIONS, Intentions(is_caught=is_caught or wishes.is_caught))
    if is_caught:
        return flow.catching(Reverted, step, caller.succeeded, caller.failed)
    return flow.then(step, caller.succeeded)


def _zeros(types: Sequence[t.Type] | None) -> Packet:
    return Packet(tuple(types or ()), tuple(map(zero, types or ())))


def _outgoing(svm: SVM, value: Value) -> dict[str, Value]:
    """The sender, origin and ether of the message that the running one sends next."""
    own, prank = world.message(svm).values, svm.get(INTENTIONS).prank
    values = {"msg.sender": prank.sender if prank else own["address(this)"], "msg.value": value}
    if prank and prank.origin is not None:
        return values | {"tx.origin": prank.origin}
    return values | ({"tx.origin": own["tx.origin"]} if "tx.origin" in own else {})


def _pay(svm: SVM, values: dict[str, Value], receiver: Value) -> None:
    if svm.get(RULES).follows_calls and svm.known(values["msg.value"]) != 0:
        world.pay(svm, world.resolved(svm, values["msg.sender"]), receiver, values["msg.value"])


# Calls


def send(svm: SVM, request: Request) -> Reply | Invoke:
    """Gives a `Reply`."""
    address = svm.known(request.address)
    built_in = svm.get(RULES).built_in.get(address)
    if built_in is None:
        step = partial(_deliver, request._replace(address=address), _outgoing(svm, request.value))
        return _apart(
            svm, step, request.is_caught, _zeros(request.returns), ends_the_wait=request.kind != "static"
        )
    try:
        return _replied(svm, Reply(built_in(request, svm)))
    except Throw as throw:
        if not request.is_caught:
            raise
        return _replied(svm, Reply(packets.data_of(throw.value), throw.value))


def _deliver(request: Request, values: dict[str, Value], svm: SVM) -> Value:
    _pay(svm, values, request.address)
    if request.kind in ("static", "stipend") and svm.get(storage.ACCESS) != "static":
        svm.set(storage.ACCESS, "static" if request.kind == "static" else "stipend")
    callee = world.find(svm, request.address)
    if callee is None:
        return svm.get(RULES).elsewhere(request, svm)
    if not callee.has_code:
        return NO_CODE
    if request.kind == "delegate":
        message = world.message(svm)._replace(owner=callee.account, data=request.data, is_canonical=True)
    else:
        values = values | {"address(this)": callee.address}
        message = Message(callee.account, callee.account, values, request.data)
    return dispatch(svm, message)


def dispatch(svm: SVM, message: Message) -> Invoke:
    """Runs the function that the message's data picks. It gives `Data`."""
    code, data = message.owner.code, message.data
    assert data is not None
    entry = _entry_for(svm, code, data)
    if entry is None:
        raise Throw(Reverted())
    if entry.selector is not None:
        arguments = packets.unpack(svm, data, entry.type.parameters, after_selector=True)
    else:
        arguments = [packets.as_bytes(svm, data) for _ in entry.type.parameters]
    call, watch = run(svm, message, entry, arguments), svm.get(WATCH)
    if watch and watch.account is message.account and watch.node is entry.node:
        return flow.letting_out(watch.harmless, flow.giving(call))
    return call


def _entry_for(svm: SVM, code: Code, data: Data) -> Entry | None:
    selector = packets.selector_of(svm, data)
    if selector is None:
        receive = code.special("receive")
        return receive if receive and packets.is_empty(svm, data) else code.special("fallback")
    selector = svm.known(selector)
    if type(selector) is not Term:
        return code.entries.get(selector) or code.special("fallback")
    fitting = (entry for number, entry in code.entries.items() if svm.decide(z.eq(selector, number)))
    return next(fitting, None) or code.special("fallback")


def enter(svm: SVM, message: Message, entry: Entry) -> None:
    if not entry.is_payable:
        revert_unless(svm, z.eq(world.resolved(svm, message.values["msg.value"]), 0))
    world.set_message(svm, message)
    svm.set(RETURN_DATA, packets.NOTHING)


def run(svm: SVM, message: Message, entry: Entry, arguments: Sequence[Value]) -> Invoke:
    """Runs an entry as a message, and gives its `Data`."""
    enter(svm, message, entry)
    is_raw = entry.signature == "fallback" and bool(entry.type.returns)
    return _to_its_end(svm, entry.function, arguments, entry.type.returns, is_raw)


def _to_its_end(
    svm: SVM,
    function: Function,
    arguments: Sequence[Value],
    returns: tuple[t.Type, ...],
    is_raw: bool = False,
) -> Invoke:
    def returned(svm: SVM, result: Value) -> Data:
        values = (result,) if len(returns) == 1 else result or ()
        packet = packets.pack(returns, svm, *values)
        return halted(svm, Halt(packet.values[0] if is_raw else packet))

    def halted(svm: SVM, halt: Halt) -> Data:
        intentions.require_met(svm)
        intentions.refuse_events(svm, "when a call returns")
        return halt.data

    call = Invoke(function, [in_memory(svm, argument) for argument in arguments])
    return flow.catching(Halt, flow.giving(call), returned, halted)


def call_library(
    function: Function, returns: tuple[t.Type, ...], is_caught: bool, svm: SVM, data: Packet
) -> Invoke:
    """A library's public function runs as a delegate call, which no prank touches. Gives a `Reply`."""

    def start(svm: SVM) -> Invoke:
        world.set_message(svm, world.message(svm)._replace(data=data, is_canonical=True))
        return _to_its_end(svm, function, data.values, returns)

    return _apart(svm, start, is_caught, _zeros(returns), ends_the_wait=True)


def results(types: Sequence[t.Type], svm: SVM, reply: Reply) -> Value:
    """What a call by name gives. solc's code refuses an address without code."""
    revert_unless(svm, reply.data is not NO_CODE)
    return packets.results(types, svm, reply.data)


def low_level_results(svm: SVM, reply: Reply) -> tuple[bool, Value]:
    return reply.reverted is None, in_memory(svm, packets.as_bytes(svm, reply.data))


def halt(data: Data) -> NoReturn:
    raise Throw(Halt(data))


def self_destruct(svm: SVM, heir: Value) -> NoReturn:
    """Since Cancun, it only sends the ether, unless the same transaction has made the contract."""
    revert_unless(svm, svm.get(storage.ACCESS) == "any")
    if not world.message(svm).account.is_given:
        svm.mark("`selfdestruct` removes a contract that was made in the same transaction")
    own = world.environment("address(this)", svm)
    world.pay(svm, own, heir, world.balance(svm, own))
    halt(Joined([]))


# Creation


class Creation(NamedTuple):
    code: Code
    arguments: Data
    value: Value = 0
    salt: Value = None
    is_caught: bool = False


def create(svm: SVM, creation: Creation) -> Invoke:
    """Gives a `Reply` that holds the address."""
    values = _outgoing(svm, creation.value)
    revert_unless(svm, svm.get(storage.ACCESS) == "any")
    creator = world.resolved(svm, values["msg.sender"])
    can_pay = not svm.get(RULES).follows_calls or svm.decide(
        world.can_pay(svm, creator, creation.value), "check"
    )
    # The nonce is spent even if the constructor reverts, but not if the ether is missing.
    address = _next_address(svm, creation, creator) if can_pay else 0

    def start(svm: SVM) -> Invoke:
        revert_unless(svm, can_pay)
        for other in svm.get(DEPLOYED):
            revert_unless(svm, z.ne(address, other.address))
        if creation.salt is not None and world.has_a_given_account(svm):
            # An earlier transaction may have used the same salt.
            name = f"the address of a new {creation.code.name} is taken"
            revert_unless(svm, not_(world.guessed_truth(svm, name, "the salt may have been used before")))
        world.assume_unfunded(svm, address)
        _pay(svm, values, address)
        account = Account.of(creation.code, free_name(svm.memory, creation.code))
        return construct(svm, account, values | {"address(this)": address}, creation.arguments)

    def forget_the_address(svm: SVM, reply: Reply) -> Reply:
        if reply.reverted is None:
            svm.set(RETURN_DATA, packets.NOTHING)
        return reply

    call = _apart(svm, start, creation.is_caught, Packet((t.ADDRESS,), (1,)), ends_the_wait=False)
    return flow.then(flow.giving(call), forget_the_address)


def construct(svm: SVM, account: Account, values: dict[str, Value], data: Data) -> Invoke:
    """Runs a constructor at the address in `values`, and gives a packet of that address."""
    address, constructor = values["address(this)"], account.code.special("constructor")
    assert constructor is not None
    svm.set(DEPLOYED, (*svm.get(DEPLOYED), Deployed(account, address, has_code=False)))
    if type(address) is int:
        svm.set(NONCES, {**svm.get(NONCES), address: 1})

    def finish(svm: SVM, code: Data) -> Packet:
        if isinstance(code, Content):
            if svm.known(code.length()) != 0:
                raise Unsupported("a constructor that returns its own code is not modelled")
            return Packet((t.ADDRESS,), (address,))
        everyone = svm.get(DEPLOYED)
        svm.set(
            DEPLOYED,
            tuple(each._replace(has_code=True) if each.account is account else each for each in everyone),
        )
        return Packet((t.ADDRESS,), (address,))

    arguments = packets.unpack(svm, data, constructor.type.parameters)
    message = Message(account, account, values, packets.NOTHING)
    return flow.then(flow.giving(run(svm, message, constructor, arguments)), finish)


def address_after(creator: int, nonce: int) -> int:
    """The address that CREATE gives, which is the hash of an RLP list of the two."""
    count = nonce.to_bytes(-(-nonce.bit_length() // 8))
    count = count if 0 < nonce < 0x80 else bytes([0x80 + len(count)]) + count
    listed = bytes([0xD5 + len(count), 0x94]) + creator.to_bytes(20) + count
    return hashing.digest_of("keccak256", listed) & t.ADDRESS.high


def _next_address(svm: SVM, creation: Creation, creator: Value) -> Value:
    creator, nonces = svm.known(creator), svm.get(NONCES)
    if type(creator) is int:
        svm.set(NONCES, {**nonces, creator: nonces.get(creator, 0) + 1})
    if creation.salt is not None:
        return _salted_address(svm, creation, creator)
    if type(creator) is int:
        return address_after(creator, nonces.get(creator, 0))
    address = svm.fresh(f"new {creation.code.name}()", INT, _LEAST_ADDRESS, t.ADDRESS.high)
    svm.assume(and_(*(z.ne(address, other.address) for other in svm.get(DEPLOYED))), "input")
    return address


def _salted_address(svm: SVM, creation: Creation, creator: Value) -> Value:
    code, arguments = (
        world.bytecode(creation.code, "creationCode", svm),
        packets.as_bytes(svm, creation.arguments),
    )
    code_hash = hashing.digest("keccak256", svm, _joined(code, arguments))
    pieces = [Piece(1, 0xFF), Piece(20, creator), Piece(32, creation.salt), Piece(32, code_hash)]
    digest = hashing.digest("keccak256", svm, Joined(pieces))
    address, hashes = bits.wrap(digest, 160, False), hashing.preimages(svm)
    axioms = [z.ge(address, _LEAST_ADDRESS)]
    for other in svm.get(DEPLOYED):
        theirs = (
            other.address.args[0] if type(other.address) is Term and other.address.op is bits.WRAP else None
        )
        is_same = z.eq(digest, theirs) if theirs in hashes else False
        axioms.append(iff(z.eq(address, other.address), is_same))
    svm.assume(and_(*axioms), "definition")
    return address


def _joined(*contents: Content) -> Joined:
    return Joined(Piece(content.length(), content) for content in contents)
