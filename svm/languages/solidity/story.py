"""A path's history under one model: the calls that were made, and what unknown code did meanwhile."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from attrs import Factory, define

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.examples import Example, example, word_text
from svm.languages.solidity.runtime import history, packets
from svm.languages.solidity.runtime.accounts import Code, Entry
from svm.languages.solidity.runtime.hashing import bytes_under
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Memory
from svm.terms.model import Model
from svm.terms.term import TooLargeError, Value


class Payload(NamedTuple):
    """The data of an answer."""

    data: bytes | None = b""
    """`None` if it is too long to list."""
    values: tuple[tuple[t.Type, Example], ...] = ()
    """What it encodes, if that is known."""


class Draw(NamedTuple):
    """A value that a cheatcode gave."""

    cheatcode: str
    value: Example
    answer: Payload


@define
class Step:
    """One call from outside our contracts."""

    contract: str
    """The name of its account, which is empty for the target's contract."""
    code: Code
    address: int
    function: str
    signature: str
    arguments: dict[str, Example]
    data: bytes | None
    """`None` if it is too long to list, or if no message can make the call."""
    sender: int | None
    """`None` from any storage, where it is listed with the storage if it matters. So is the value."""
    value: int = 0
    is_target: bool = False
    entry: Entry | None = None
    """`None` if no message can make the call."""
    epochs: list[str] = Factory(list)
    """Each `Outside` of a transaction, from the one in which it starts."""
    block: dict[str, Example] = Factory(dict)
    """What it read of `block` and `tx`."""
    drawn: dict[str, Draw] = Factory(dict)
    """By the name of each one's unknown."""
    exchanges: list[Exchange] = Factory(list)

    def text(self, shows_sender: bool = True) -> str:
        name = (
            f"new {self.code.name}"
            if self.function == "constructor"
            else ".".join(filter(None, (self.contract, self.function)))
        )
        paid = f"{{value: {self.value}}}" if self.value else ""
        call = f"{name}{paid}({', '.join(each.text for each in self.arguments.values())})"
        sender = (
            f" from {word_text(t.ADDRESS, self.sender)}" if shows_sender and self.sender is not None else ""
        )
        block = ", ".join(f"{name} = {found.text}" for name, found in self.block.items())
        return call + sender + (f" with {block}" if block else "")

    def to_json(self) -> dict[str, Any]:
        return {
            "contract": self.contract,
            "code": self.code.name,
            "address": str(self.address),
            "signature": self.signature,
            "arguments": [each.json for each in self.arguments.values()],
            "data": None if self.data is None else self.data.hex(),
            "sender": None if self.sender is None else str(self.sender),
            "value": str(self.value),
            "target": self.is_target,
            "block": {name: found.json for name, found in self.block.items()},
            "drawn": [
                {"cheatcode": each.cheatcode, "value": each.value.json} for each in self.drawn.values()
            ],
            "exchanges": [each.to_json() for each in self.exchanges],
        }


@define
class Exchange:
    """A call to unknown code."""

    name: str
    address: int
    selector: bytes | None = None
    """The first four bytes of the call's data, padded as `msg.sig` is. `None` if they cannot be listed."""
    has_a_stipend: bool = False
    call_backs: list[Step] = Factory(list)
    succeeds: bool | None = None
    """`None` if the path ends before the answer."""
    results: str = ""
    answer: Payload = Factory(Payload)

    def text(self) -> str | None:
        """`None` if it does nothing worth telling."""
        deeds = [f"calls back {step.text()}" for step in self.call_backs]
        if self.succeeds is False or self.results:
            deeds.append("reverts" if self.succeeds is False else f"returns {self.results}")
        return (
            f"{self.name} at {word_text(t.ADDRESS, self.address)} {', then '.join(deeds)}" if deeds else None
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "address": str(self.address),
            "call-backs": [step.to_json() for step in self.call_backs],
            "succeeds": self.succeeds,
            "data": None if self.answer.data is None else self.answer.data.hex(),
        }


class _Evaluator:
    """Stands in for the SVM where a packet is encoded under a model."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def known(self, value: Value) -> Value:
        return self._model.evaluate(value)

    def pin(self, value: Value) -> Value:
        return self._model.evaluate(value)


def data_under(data: Data, model: Model) -> bytes | None:
    try:
        return bytes_under(packets.as_bytes(_Evaluator(model), data), model)
    except (TooLargeError, Unsupported):
        return None


def story_of(memory: Memory, model: Model, target: Step) -> list[Step]:
    """The transactions in order. The target is the last, or a call-back within it, or not yet called."""
    steps: list[Step] = []
    asking: list[Exchange] = []
    epoch = ""
    if target.sender is None and not any(
        isinstance(each, history.Transaction) for each in history.events(memory)
    ):
        steps.append(target)
        target.epochs = [epoch]

    def running() -> Step:
        return asking[-1].call_backs[-1] if asking and asking[-1].call_backs else steps[-1]

    for event in history.events(memory):
        match event:
            case history.Transaction(call):
                steps.append(_step(call, model))
                steps[-1].epochs = [epoch]
            case history.CallBack(call):
                asking[-1].call_backs.append(_step(call, model))
            case history.Target(sender, value):
                target.sender, target.value = model.evaluate(sender), model.evaluate(value)
                (asking[-1].call_backs if asking else steps).append(target)
                target.epochs = [epoch]
            case history.Outside(epoch) if asking:
                steps[-1].epochs.append(epoch)
            case history.Outside(epoch):
                pass
            case history.Asked(name, address, _, data, has_a_stipend):
                exchange = Exchange(name, model.evaluate(address), _selector(data, model), has_a_stipend)
                running().exchanges.append(exchange)
                asking.append(exchange)
            case history.Answered(succeeds, data):
                _answer(asking.pop(), succeeds, data, model)
            case history.Setting(name, type_, value):
                steps[-1].block[name] = example(type_, value, model)
            case history.Drawn(name, type_, value, cheatcode):
                running().drawn[name] = Draw(
                    cheatcode, example(type_, value, model), _payload(Packet((type_,), (value,)), model)
                )
    return steps


def _step(call: history.Call, model: Model) -> Step:
    entry, account = call.entry, call.callee.account
    arguments = examples_of(entry, call.arguments, model)
    if entry.signature == "fallback":
        arguments = {"data": example(t.BYTES, call.data, model)}
    return Step(
        account.name,
        account.code,
        model.evaluate(call.callee.address),
        entry.name,
        entry.signature,
        arguments,
        data_under(call.data, model),
        model.evaluate(call.sender),
        model.evaluate(call.value),
        entry=entry,
    )


def examples_of(entry: Entry, arguments: tuple[Value, ...], model: Model) -> dict[str, Example]:
    parts = zip(entry.parameter_names, entry.type.parameters, arguments, strict=True)
    return {name: example(type_, value, model) for name, type_, value in parts}


def _selector(data: Data, model: Model) -> bytes | None:
    packet = packets.packet_in(data)
    if packet is not None and packet.selector is not None:
        data = Packet(selector=packet.selector)
    listed = data_under(data, model)
    return None if listed is None else listed[:4].ljust(4, b"\0")


def _payload(data: Data, model: Model) -> Payload:
    pairs = zip(data.types, data.values, strict=True) if isinstance(data, Packet) else ()
    return Payload(
        data_under(data, model), tuple((type_, example(type_, value, model)) for type_, value in pairs)
    )


def _answer(exchange: Exchange, succeeds: bool, data: Data, model: Model) -> None:
    exchange.succeeds, exchange.answer = succeeds, _payload(data, model)
    if isinstance(data, Packet):
        exchange.results = ", ".join(found.text for _, found in exchange.answer.values)
    elif exchange.answer.data != b"":
        exchange.results = example(t.BYTES, data, model).text


def all_steps(steps: list[Step]) -> Iterator[Step]:
    """With the call-backs, in the order in which they start."""
    for step in steps:
        yield step
        for exchange in step.exchanges:
            yield from all_steps(exchange.call_backs)
