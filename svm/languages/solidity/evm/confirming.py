"""Whether the compiled program fails on an EVM as a path says."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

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
        try:
            return self._perform(compiler, script_of(self._subject, state, model))
        except (CannotStage, ImportError):
            return None

    def _perform(self, compiler: str, script: Script) -> Confirmation | None:
        from svm.languages.solidity.evm.performance import WITNESS_SOURCE, Performance

        project, contract = self._subject.code.project, self._subject.code.contract
        if (
            script.cheatcodes
            or script.ending.how == "is marked as failed"
            or not project.compiler.checks_arithmetic
        ):
            return None
        sources = Sources(project)
        wrapper = wrappers.source_of(self._subject, _WRAPPER) if script.is_wrapped else ""
        imports, wrapper = with_imports(wrapper, sources.name_of, support.NAMES)
        stage = (
            f"pragma solidity >=0.8.0;\n{imports}{wrapper}{support.support_for('standIn(')}{WITNESS_SOURCE}"
        )
        subject = (STAGE, _WRAPPER)
        if contract is not None and not script.is_wrapped:
            subject = sources.name_of(contract.span.file), contract.name
        performance = Performance(script, compiled(compiler, sources.request(stage, contract)), subject)
        for transaction, reply in zip(script.transactions, performance.replies(), strict=True):
            if transaction is script.transactions[-1]:
                if script.ending.how == "reverts in a call-back":
                    return Confirmation(True) if performance.has_burnt_the_gas(reply) else None
                if _shows(script.ending, reply):
                    return Confirmation(True)
            elif reply.succeeds:
                continue
            # Where a stand-in took part, it may be what fell short, as when a call gives it little gas.
            is_doubtful = script.has_stand_ins or performance.has_burnt_the_gas(reply)
            return None if is_doubtful else Confirmation(False, f"{transaction.step.function} {_text(reply)}")
        return None


def _shows(ending: Ending, reply: Reply) -> bool:
    """A custom error's arguments are left out, since they may hold what no condition of the path pins."""
    if ending.how != "reverts":
        return reply.succeeds and (ending.how == "returns" or reply.data == bytes(32))
    if reply.succeeds or ending.data is None:
        return not reply.succeeds
    return reply.data == ending.data if ending.data.startswith(_PANIC) else reply.data[:4] == ending.data[:4]


def _text(reply: Reply) -> str:
    if reply.succeeds:
        return "returns"
    if reply.data.startswith(_PANIC):
        return f"fails with {int.from_bytes(reply.data[4:]):#04x}"
    return f"reverts with 0x{reply.data[:4].hex()}" if reply.data else "reverts"
