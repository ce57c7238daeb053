"""The statements of one test."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from svm.languages.solidity.examples import Example
from svm.languages.solidity.runtime.accounts import IMMUTABLE
from svm.languages.solidity.semantics import foundry
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.staging import support
from svm.languages.solidity.staging.outside import require_usable
from svm.languages.solidity.staging.script import CannotStage, Script, Transaction
from svm.languages.solidity.staging.spelling import Speller, address, comment, hexadecimal, quoted, word
from svm.languages.solidity.starts import suite
from svm.languages.solidity.story import Exchange, Payload, Step
from svm.languages.solidity.syntax import nodes as n

WRAPPER = "\1"
"""It stands for the name of a test's wrapper, until the file gives it one that is free."""
_SETTERS = {
    "block.timestamp": ("warp", 256),
    "block.number": ("roll", 256),
    "block.basefee": ("fee", 64),
    "block.chainid": ("chainId", 64),
    "block.prevrandao": ("prevrandao", 256),
    "block.coinbase": ("coinbase", 160),
    "tx.gasprice": ("txGasPrice", 128),
}
"""The cheatcode for each, and how many bits forge takes."""
_MOST_VARIABLES = 5
"""With many more in one block, solc finds the stack too deep."""
_KEYWORD = re.compile(
    r"(u?int|bytes?|u?fixed|array)\d*|abi|abstract|address|after|alias|anonymous|apply|as|assembly|assert|auto"
    r"|block|bool|break|calldata|case|catch|constant|constructor|continue|contract|copyof|days|default|define"
    r"|delete|do|else|emit|enum|ether|event|external|fallback|false|final|for|function|gwei|hex|hours|if"
    r"|immutable|implements|import|in|indexed|inline|interface|internal|is|let|library|macro|mapping|match"
    r"|memory|minutes|modifier|msg|mutable|new|null|of|override|partial|payable|pragma|private|promise|public"
    r"|pure|receive|reference|relocatable|require|returns?|revert|sealed|seconds|sizeof|static|storage|string"
    r"|struct|super|supports|switch|this|throw|true|try|tx|type|typedef|typeof|unchecked|unicode|using|var"
    r"|view|virtual|weeks|wei|while|years|succeeds"
)


class _Call(NamedTuple):
    text: str
    """It reverts if the callee does."""
    low_level: str = ""
    """If it is not typed: the same call, as one that says whether it succeeds."""

    def attempt(self, if_it_returns: str) -> list[str]:
        if self.low_level:
            return [f"(bool succeeds,) = {self.low_level};", f"if (succeeds) {{{if_it_returns}}}"]
        return [f"try {self.text} {{{if_it_returns}}} catch {{}}"]


class Body:
    def __init__(self, script: Script) -> None:
        self._script, self._code = script, script.subject.code
        self._speller = Speller(self._code.project)
        name = self._code.name[0].lower() + self._code.name[1:]
        is_free = name != self._code.name and name not in support.NAMES and not _KEYWORD.fullmatch(name)
        self._variable = "wrapper" if script.is_wrapped else name if is_free else "subject"
        self._is_declared = False
        self._has_a_courier = "startPrank" in script.cheatcodes

    def lines(self) -> list[str]:
        lines = [] if self._script.is_deployed else [*self._given(), ""]
        for transaction in self._script.transactions:
            own = self._transaction(transaction)
            lines += [*own, ""] if len(own) > 1 else own
        return lines[:-1] if lines[-1] == "" else lines

    # The contract

    @property
    def _type(self) -> str:
        contract = self._code.contract
        return WRAPPER if self._script.is_wrapped or contract is None else self._speller.name(contract)

    def _declaration(self, place: str) -> str:
        return f"{self._type} {self._variable} = {self._cast(place)};"

    def _cast(self, place: str) -> str:
        if self._script.is_wrapped or self._code.contract is None:
            return f"{WRAPPER}(payable({place}))"
        return self._speller.instance(self._code.contract, place)

    def _given(self) -> list[str]:
        script, place = self._script, f"address({self._variable})"
        self._is_declared = True
        return [
            self._declaration(address(script.address)),
            f"vm.etch({place}, {self._runtime_code()});",
            *map(comment, script.storage_text),
            *(f"vm.store({place}, {word(slot)}, {word(bits)});" for slot, bits in script.slots.items()),
        ]

    def _runtime_code(self) -> str:
        """forge has the code of a contract with immutables only with zeros in their places."""
        code, contract = self._code, self._code.contract
        variables = code.project.state_variables(contract) if contract else []
        immutables = [each for each in variables if IMMUTABLE in each.attributes]
        if contract is None or not immutables:
            return f"type({self._type}).runtimeCode"
        if self._script.immutables or self._script.is_wrapped:
            name = next(iter(self._script.immutables), immutables[0].name)
            raise CannotStage(f"no cheatcode sets the immutable `{name}`; try --deployed")
        artifact = f"{os.path.basename(contract.span.file)}:{contract.name}"
        return f"vm.getDeployedCode({quoted(os.fsencode(artifact))})"

    def _place(self, number: int) -> str:
        if number == self._script.address and self._is_declared:
            return f"address({self._variable})"
        if number == foundry.SENDER:
            return "FORGE_SENDER"
        is_the_test = number == suite.ADDRESS and self._script.subject.start.rules.is_closed
        return "address(this)" if is_the_test else address(number)

    # Transactions

    def _transaction(self, transaction: Transaction) -> list[str]:
        self._speller = Speller(self._code.project, self._speller.variables)
        before = [*self._surroundings(transaction), *self._stand_ins(transaction)]
        lines = self._deployment(transaction) if transaction.deploys else self._call(transaction)
        lines = [*self._speller.statements, *before, *self._prank(transaction), *lines]
        is_in_the_middle = not transaction.deploys and transaction is not self._script.transactions[-1]
        if self._speller.statements and is_in_the_middle:  # A block frees the stack of its arrays.
            return ["{", *(f"    {line}" for line in lines), "}"]
        return lines

    def _surroundings(self, transaction: Transaction) -> list[str]:
        lines = []
        for name, number in transaction.block.items():
            setter, bits = _SETTERS.get(name, ("", 0))
            if setter and number < 2**bits:
                lines.append(f"vm.{setter}({address(number) if setter == 'coinbase' else number});")
            elif name != "tx.origin" and (name, number) != ("block.blobbasefee", 1):
                raise CannotStage(f"no cheatcode sets `{name}` to {number}")
        lines += [f"vm.deal({self._place(at)}, {held});" for at, held in transaction.balances.items()]
        if transaction.value and self._sender(transaction) is None:
            lines.append(f"vm.deal(address(this), {transaction.value});")
        return lines + [f'vm.etch({address(at)}, "");' for at in transaction.vacated]

    def _sender(self, transaction: Transaction) -> int | None:
        return None if transaction.deploys and not self._script.has_own_address else transaction.sender

    def _prank(self, transaction: Transaction) -> list[str]:
        sender, origin = self._sender(transaction), transaction.block.get("tx.origin", foundry.SENDER)
        if self._has_a_courier and sender is not None:
            return []
        caller = "address(this)" if sender is None else self._place(sender)
        if origin != foundry.SENDER:
            return [f"vm.prank({caller}, {address(origin)});"]
        return [] if sender is None else [f"vm.prank({caller});"]

    def _door(self, transaction: Transaction) -> tuple[str, int]:
        """Where the call goes, and the ether that goes with it."""
        place, sender = self._place(transaction.step.address), self._sender(transaction)
        if not self._has_a_courier or sender is None:
            return place, transaction.value
        require_usable(sender)
        return f"sentBy({self._place(sender)}, {place}, {transaction.value})", 0

    def _deployment(self, transaction: Transaction) -> list[str]:
        step, is_last = transaction.step, transaction is self._script.transactions[-1]
        arguments = None if self._script.has_own_address else self._arguments(step, is_typed=False)
        if arguments is not None:
            made = f"new {self._type}{_paid(transaction.value)}({', '.join(arguments)})"
            self._is_declared = True
            return [f"{made};" if is_last else f"{self._type} {self._variable} = {made};"]
        creation = f"type({self._type}).creationCode"
        if step.data:
            arguments = self._arguments(step, is_typed=True)
            encoded = hexadecimal(step.data) if arguments is None else f"abi.encode({', '.join(arguments)})"
            creation = f"abi.encodePacked({creation}, {encoded})"
        (door, value), place = self._door(transaction), self._place(step.address)
        made = f"deployAt({place if door == place else f'{door}, {place}'}, {value}, {creation})"
        self._is_declared = True
        return [f"{made};" if is_last else self._declaration(made)]

    def _call(self, transaction: Transaction) -> list[str]:
        step, (door, value) = transaction.step, self._door(transaction)
        namesakes = (each for each in step.code.entries.values() if each.name == step.function)
        # Even a typed argument may fit two overloads, and then solc refuses the call.
        is_ambiguous = sum(len(each.parameter_names) == len(step.arguments) for each in namesakes) > 1
        arguments = None if self._is_special(step) or is_ambiguous else self._arguments(step, is_typed=False)
        if arguments is None:
            data = self._encoded_call(step)
            call = _Call(f"rawCall({door}, {value}, {data})", f"{door}.call{_paid(value)}({data})")
        else:
            call = _Call(f"{self._callee(step, door)}.{step.function}{_paid(value)}({', '.join(arguments)})")
        return (
            self._failing(step, call) if transaction is self._script.transactions[-1] else [f"{call.text};"]
        )

    def _failing(self, step: Step, call: _Call) -> list[str]:
        """The last call, with what turns its ending into a failure of the test."""
        has_a_flag = any(each.signature == "failed()" for each in step.code.entries.values())
        match self._script.ending.how:
            case "returns false":
                result = f"abi.decode({call.text}, (bool))" if call.low_level else call.text
                return [f'require({result}, "{step.function} is false");']
            case "returns":
                return call.attempt(f'revert("{step.function} must fail, and does not");')
            case "reverts in a call-back":
                return [*call.attempt(""), "failAsTheCallBackDid();"]
            case "is marked as failed" if has_a_flag:
                return [
                    f"{call.text};",
                    f'require(!{self._variable}.failed(), "the test is marked as failed");',
                ]
        return [f"{call.text};"]

    def _callee(self, step: Step, door: str) -> str:
        if step.address == self._script.address:
            return self._variable if door == self._place(step.address) else self._cast(door)
        assert step.code.contract is not None
        return self._speller.instance(step.code.contract, door)

    # Values

    def _arguments(self, step: Step, is_typed: bool) -> list[str] | None:
        """`None` where only the raw data will do."""
        node = step.entry.node if step.entry else self._script.subject.node
        types = self._code.project.function_type(node).parameters
        syntax = (
            [each.type for each in node.parameters] if isinstance(node, n.Function) else [None] * len(types)
        )
        return self._values(list(zip(types, step.arguments.values(), syntax, strict=True)), is_typed)

    def _values(
        self, values: Sequence[tuple[t.Type, Example, n.Node | None]], is_typed: bool
    ) -> list[str] | None:
        if not all(found.is_whole for _, found, _ in values):
            return None
        speller = self._speller
        statements, variables = list(speller.statements), speller.variables
        try:
            texts = [speller.value(type_, found.json, syntax, is_typed) for type_, found, syntax in values]
            if speller.variables - variables <= _MOST_VARIABLES:
                return texts
        except CannotStage:
            pass
        speller.statements, speller.variables = statements, variables
        return None

    @staticmethod
    def _is_special(step: Step) -> bool:
        return step.signature in ("fallback", "receive")

    def _encoded_call(self, step: Step) -> str:
        arguments = None if self._is_special(step) else self._arguments(step, is_typed=True)
        if arguments is None:
            return hexadecimal(step.data or b"")
        return f"abi.encodeWithSignature({', '.join([quoted(step.signature.encode()), *arguments])})"

    def _encoded(self, payload: Payload) -> str:
        values = self._values([(*pair, None) for pair in payload.values], is_typed=True)
        return f"abi.encode({', '.join(values)})" if values else hexadecimal(payload.data or b"")

    # Unknown code

    def _stand_ins(self, transaction: Transaction) -> list[str]:
        lines = []
        for place, turns in transaction.turns.items():
            parts = [
                (f"standIn({address(place)})", ""),
                *(part for turn in turns for part in self._turn(turn)),
            ]
            parts[-1] = f"{parts[-1][0]};", parts[-1][1]
            lines += [f"{text} {comment(remark)}" if remark else text for text, remark in parts]
        return lines

    def _turn(self, turn: Exchange) -> Iterator[tuple[str, str]]:
        """The calls that teach it to a stand-in, each with a remark."""
        if turn.has_a_stipend:
            yield from [("    .symdbRefusesTransfers()", "")] if turn.succeeds is False else ()
            return
        selector, succeeds = (turn.selector or b"").hex(), "false" if turn.succeeds is False else "true"
        yield f"    .symdbAnswers(0x{selector}, {succeeds}, {self._encoded(turn.answer)})", turn.name
        for step in turn.call_backs:
            assert step.sender is not None
            parts = address(step.sender), self._place(step.address), str(step.value), self._encoded_call(step)
            yield f"    .symdbFirstCalls({', '.join(parts)})", ""


def _paid(value: int) -> str:
    return f"{{value: {value}}}" if value else ""
