"""What a proof needs to know of a program."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from svm.languages.solidity.cheats.assertions import noted_failure
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.runtime import flow, messaging, packets
from svm.languages.solidity.runtime.accounts import Entry
from svm.languages.solidity.runtime.packets import Data, Packet
from svm.languages.solidity.starts.start import Deployment
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.testing import test_of
from svm.machine.program import Program
from svm.machine.signals import Invoke
from svm.machine.svm import SVM


class Subject(NamedTuple):
    program: Program
    start: Deployment
    code: Linker
    call: flow.Step
    """Makes the target's inputs, and calls it."""
    from_any_storage: Callable[[], Program] | None
    """`None` for a test."""

    def properties(self) -> list[Entry]:
        """The contract's own invariants that have no parameters."""
        found = []
        for entry in self.code.entries.values():
            if isinstance(entry.node, n.Function) and not entry.type.parameters:
                test = test_of(self.code.project, self.code.contract, entry.node)
                if test and test.is_property and not test.must_fail:
                    found.append(entry)
        return found

    def evaluate(self, entry: Entry, svm: SVM) -> Invoke:
        """The path fails if the property does."""
        message = self.start.message(svm, takes_ether=False)._replace(data=Packet(selector=entry.selector))
        return flow.then(flow.giving(messaging.run(svm, message, entry, ())), partial(_require_truth, entry))


def _require_truth(entry: Entry, svm: SVM, data: Data) -> None:
    for truth in packets.unpack(svm, data, entry.type.returns):
        svm.check(truth, "property")
    if noted_failure(svm) is not None:
        svm.fail("property")
