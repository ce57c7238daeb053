"""Whether the compiled program fails on an EVM as a path says."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterator
from typing import TYPE_CHECKING

from svm.languages.solidity.evm import cheatcodes
from svm.languages.solidity.evm.compiler import STAGE, Sources, compiled, compiler_for
from svm.languages.solidity.runtime.reverts import PANIC_SELECTOR
from svm.languages.solidity.staging import support, wrappers
from svm.languages.solidity.staging.planning import script_of
from svm.languages.solidity.staging.script import CannotStage, Ending, Script, Staged
from svm.languages.solidity.staging.spelling import with_imports
from svm.machine.program import Confirmation
from svm.machine.state import ExecutionState
from svm.terms.model import Model

if TYPE_CHECKING:
    from svm.languages.solidity.evm.chain import Reply

_WRAPPER = "SymdbWrapper"
_PANIC = PANIC_SELECTOR.to_bytes(4)


class EvmConfirmer:
    """It looks for the tools, and compiles, only once there is a failure."""

    def __init__(self, subject: Staged) -> None:
        self._subject = subject

    def confirm(self, state: ExecutionState, model: Model) -> Confirmation | None:
        project = self._subject.code.project
        compiler = compiler_for(project.main.span.file)
        if compiler is None or importlib.util.find_spec("pyrevm") is None:
            return None
        if (
            self._subject.test and self._subject.test.block
        ):  # The EVM would not start from the project's block.
            return None
        try:
            script = script_of(self._subject, state, model)
            if not script.cheatcodes <= cheatcodes.ANSWERED or not project.compiler.checks_arithmetic:
                return None
            return _judge(script, self._replies(compiler, script))
        except (CannotStage, ImportError):
            return None

    def _replies(self, compiler: str, script: Script) -> Iterator[Reply]:
        from svm.languages.solidity.evm.performance import Performance

        sources, contract = Sources(self._subject.code.project), self._subject.code.contract
        wrapper = wrappers.source_of(self._subject, _WRAPPER) if script.is_wrapped else ""
        imports, wrapper = with_imports(wrapper, sources.name_of, support.NAMES)
        # All of them or none, so that the tests of a suite share one compilation.
        answers = cheatcodes.source(cheatcodes.ANSWERED if script.cheatcodes else frozenset())
        stage = f"pragma solidity >=0.8.0;\n{imports}{wrapper}{support.support_for('standIn(')}{answers}"
        subject = (STAGE, _WRAPPER)
        if contract is not None and not script.is_wrapped:
            subject = sources.name_of(contract.span.file), contract.name
        return Performance(script, compiled(compiler, sources.request(stage, contract)), subject).replies()


def _judge(script: Script, replies: Iterator[Reply]) -> Confirmation | None:
    for transaction, reply in zip(script.transactions, replies, strict=True):
        is_last = transaction is script.transactions[-1]
        if is_last and _shows(script.ending, reply):
            return Confirmation(True)
        if is_last or not reply.succeeds:
            break
    # What fell short may be one of our own contracts, as when a call gives a stand-in little gas.
    is_doubtful = script.has_stand_ins or script.cheatcodes or reply.has_burnt_the_gas
    if is_doubtful or script.ending.how == "is marked as failed":
        return None
    return Confirmation(False, f"{transaction.step.function} {_text(reply)}")


def _shows(ending: Ending, reply: Reply) -> bool:
    """Only a Panic's arguments count, since another error's may hold what no condition of the path pins."""
    match ending.how:
        case "returns":
            return reply.succeeds
        case "returns false":
            return reply.succeeds and reply.data == bytes(32)
        case "reverts in a call-back":
            return reply.has_burnt_the_gas
        case "breaks an assertion":
            return not reply.succeeds and cheatcodes.BROKEN_ASSERTION in reply.data
        case "reverts" if ending.data is not None and not reply.succeeds:
            size = len(ending.data) if ending.data.startswith(_PANIC) else len(_PANIC)
            return reply.data[:size] == ending.data[:size]
    return ending.how == "reverts" and not reply.succeeds


def _text(reply: Reply) -> str:
    if reply.succeeds:
        return "returns"
    if reply.data.startswith(_PANIC):
        return f"fails with {int.from_bytes(reply.data[4:]):#04x}"
    return f"reverts with 0x{reply.data[:4].hex()}" if reply.data else "reverts"
