"""Tests and properties that were written for Foundry, Halmos, Echidna or Medusa.

Those tools deploy the contract first, and have their own idea of a failure. symdb starts from any storage,
so it marks each path on which it might disagree with them.
"""

from __future__ import annotations

import re

from attrs import frozen

from svm.languages.solidity.runtime import storage
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.syntax import nodes as n
from svm.machine.signals import Throw
from svm.machine.state import Ending
from svm.machine.svm import SVM
from svm.terms.term import Value

FALSE_PROPERTY = Reverted(keyword="property")

_PROPERTY = re.compile(r"echidna|crytic_|property_|invariant|statefulFuzz")
_TEST = re.compile(r"test|check|prove")
_MAY_REVERT = ("check", "prove")
_MUST_FAIL = ("testFail", "proveFail", "echidna_revert")
_FAILURE_FLAGS = ("failed", "_failed")
"""Where the assertions of ds-test and forge-std note a failure, instead of reverting."""


@frozen
class Test:
    name: str
    is_predicate: bool
    """Whether it passes by returning true."""

    def returned(self, svm: SVM, result: Value) -> None:
        if self.name.startswith(_MUST_FAIL):
            svm.mark("the test passes only by failing")
        elif self.is_predicate and not svm.decide(result, "check"):
            raise Throw(FALSE_PROPERTY)
        if any(root.name.rpartition(".")[2] in _FAILURE_FLAGS for root in svm.get(storage.WRITES)):
            svm.mark("an assertion of the test's library may have noted a failure")

    def reverted(self, svm: SVM, ending: Ending) -> None:
        if self.name.startswith(_MUST_FAIL):
            svm.mark("the test passes only by failing")
        elif ending != "failed":
            if not self.name.startswith(_MAY_REVERT):
                svm.mark("the test reverts, which its own tool may count as a failure")
        elif storage.touched(svm.memory, reads_only=True):
            svm.mark("deployment and `setUp` are not run, so the test may never meet this state")


def test_of(project: Declarations, contract: n.Contract | None, node: n.Function) -> Test | None:
    """The test that a function is, going by the names that the tools look for."""
    if contract is None or contract.kind != "contract" or not node.is_entry:
        return None
    if _PROPERTY.match(node.name):
        returns = project.function_type(node).returns
        return Test(node.name, is_predicate=returns == (t.BOOL,)) if returns in ((), (t.BOOL,)) else None
    has_set_up = any(project.declarations(contract, name) for name in ("setUp", "IS_TEST"))
    is_suite = has_set_up or contract.span.file.endswith(".t.sol") or contract.name.endswith("Test")
    return Test(node.name, is_predicate=False) if is_suite and _TEST.match(node.name) else None
