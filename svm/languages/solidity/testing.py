"""Tests and properties that were written for Foundry, halmos, Echidna or Medusa, and what fails them."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

from svm.errors import InputError
from svm.files import read_text
from svm.languages.solidity.cheats.assertions import noted_failure
from svm.languages.solidity.runtime import history, intentions
from svm.languages.solidity.runtime.reverts import ASSERTION, Reverted
from svm.languages.solidity.semantics import foundry
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.syntax import nodes as n
from svm.machine.signals import Stop, Throw
from svm.machine.state import Ending, Outcome
from svm.machine.svm import SVM
from svm.terms import integers as z
from svm.terms.logic import or_
from svm.terms.term import Value

Tool: TypeAlias = Literal["forge", "halmos", "Echidna"]
FALSE_PROPERTY = Reverted(keyword="property")

_FOR_ECHIDNA = ("echidna", "crytic_", "property_")
_PROPERTIES = (*_FOR_ECHIDNA, "invariant", "statefulFuzz")
_FOR_HALMOS = ("check", "prove")
_TESTS = ("test", *_FOR_HALMOS)
_MUST_FAIL = ("testFail", "proveFail", "echidna_revert")
_HOOKS = ("setUp", "setUpSymbolic", "afterInvariant", "beforeTestSetup")
_HALMOS_FILE = "halmos.toml"
_PANIC_CODES = re.compile(r"@custom:halmos[^@]*?--panic-error-codes[ =]+([\w*,]+)")
_INLINE_SETTING = re.compile(r"forge-config: *default\.([\w.-]+) *= *\"?(\w+)")
_INNER_REVERTS = "allow_internal_expect_revert"


@frozen
class Test:
    name: str
    tool: Tool
    is_property: bool
    """Whether it must hold after any sequence of calls."""
    is_predicate: bool
    """Whether it passes by returning true."""
    is_in_a_suite: bool
    """Whether its contract exists only to hold tests, and so runs in forge's world."""
    failing_panics: frozenset[int] | None = None
    """For halmos: the codes that fail it. `None` means all."""
    fails_on_revert: bool = False
    """Whether a call of the sequence fails it by reverting."""
    may_expect_inner_reverts: bool = False
    block: tuple[tuple[str, int], ...] = ()
    """The values of `block` and `tx` that the project sets."""
    not_modelled: tuple[str, ...] = ()
    """The settings and hooks with which its tool would run it otherwise."""
    is_result_ignored: bool = False
    """Whether the tool that its project uses would pass it even if it returns false."""

    @property
    def must_fail(self) -> bool:
        return self.name.startswith(_MUST_FAIL)

    def returned(self, svm: SVM, result: Value) -> None:
        intentions.require_met(svm)
        intentions.require_events(svm)
        failed_at = noted_failure(svm)
        if self.must_fail:
            if failed_at is None:
                svm.fail("property", "it must fail, and does not")
        elif failed_at is not None:
            raise Stop(Outcome("failed", "assertion", "the test is marked as failed", failed_at))
        elif self.is_predicate and not svm.decide(result, "check"):
            if self.is_result_ignored:
                svm.mark(f"{self.tool} ignores what an invariant returns, so assert it instead")
            raise Throw(FALSE_PROPERTY)

    def ending_of(self, svm: SVM, reverted: Reverted) -> Ending:
        """What a revert that nothing catches means."""
        if self.must_fail and history.has_reached_the_target(svm.memory):
            return "returned"
        if self.may_expect_inner_reverts and svm.get(intentions.INTENTIONS).expected is not None:
            svm.mark(f"`{_INNER_REVERTS}` is not modelled")
        if self.tool != "halmos" or reverted is FALSE_PROPERTY or reverted.keyword == intentions.EXPECTATION:
            return "failed"
        if not reverted.is_panic:
            return "raised"
        codes, code = self.failing_panics, reverted.arguments[0]
        fails = codes is None or or_(*(z.eq(code, each) for each in sorted(codes)))
        return "failed" if svm.decide(fails, "check") else "raised"

    def meaning(self) -> str:
        if self.must_fail:
            return "the test passes only by failing"
        if self.tool != "halmos":
            return f"as in {self.tool}, any revert fails the {'property' if self.is_property else 'test'}"
        codes = self.failing_panics
        panics = (
            "any Panic" if codes is None else "Panic " + ", ".join(f"{code:#04x}" for code in sorted(codes))
        )
        return (
            f"as in halmos, only an assertion or {panics} fails the test, and other reverts are passed over"
        )


def is_for_the_tool(name: str, tool: Tool) -> bool:
    """Whether a suite's function is one that its tool calls by name, and so is no step of a sequence."""
    is_for_others = tool == "forge" and name.startswith((*_FOR_HALMOS, *_FOR_ECHIDNA))
    return name in _HOOKS or (name.startswith((*_TESTS, *_PROPERTIES)) and not is_for_others)


def is_suite(project: Declarations, contract: n.Contract) -> bool:
    has_set_up = any(project.declarations(contract, name) for name in ("setUp", "IS_TEST"))
    return has_set_up or contract.name.endswith("Test") or foundry.is_among_tests(Path(contract.span.file))


def is_test(project: Declarations, contract: n.Contract | None, node: n.Function) -> bool:
    """It goes by the names that the tools look for."""
    if contract is None or contract.kind != "contract" or contract.is_abstract or not node.is_entry:
        return False
    if node.name.startswith(_PROPERTIES):
        return not node.returns or project.function_type(node).returns == (t.BOOL,)
    if node.name.startswith("check_") and any(name.startswith(_FOR_ECHIDNA) for name in _names(contract)):
        return True
    return node.name.startswith(_TESTS) and is_suite(project, contract)


def _names(contract: n.Contract) -> list[str]:
    return [member.name for member in contract.members if isinstance(member, n.Function)]


def test_of(project: Declarations, contract: n.Contract | None, node: n.Function) -> Test | None:
    if contract is None or not is_test(project, contract, node):
        return None
    source = Path(contract.span.file)
    comments = _comment_before(project, node) + _comment_before(project, contract)
    halmos_settings = _halmos_settings(source)
    tool: Tool = "forge"
    in_a_suite = is_suite(project, contract) or node.name.startswith(_TESTS)
    if node.name.startswith(_FOR_ECHIDNA):
        tool, in_a_suite = "Echidna", bool(project.declarations(contract, "setUp"))
    elif node.name.startswith(_FOR_HALMOS):
        tool = "halmos"
    elif node.name.startswith("invariant_"):
        uses_halmos = "@custom:halmos" in comments or any(
            base.name == "SymTest" for base in project.lineage(contract)
        )
        tool = "halmos" if uses_halmos or halmos_settings is not None else "forge"
    profile, is_property = foundry.profile_for(source), node.name.startswith(_PROPERTIES)
    # The function's own comment comes first, and wins.
    inline = {key.replace("-", "_"): value for key, value in reversed(_INLINE_SETTING.findall(comments))}
    fails_on_revert = inline.get("invariant.fail_on_revert", str(profile.fails_on_revert)).lower() == "true"
    hooks = ["beforeTestSetup"] if project.declarations(contract, "beforeTestSetup") else []
    not_modelled = [
        each
        for each in (*profile.not_modelled, *foundry.unusual(inline), *hooks)
        if is_property or not each.startswith("invariant.")
    ]
    return Test(
        node.name,
        tool,
        is_property,
        is_predicate=is_property and bool(node.returns),
        is_in_a_suite=in_a_suite,
        failing_panics=_failing_panics(comments, halmos_settings or {}, node),
        fails_on_revert=tool == "forge" and fails_on_revert,
        may_expect_inner_reverts=_INNER_REVERTS in comments or profile.expects_inner_reverts,
        block=profile.block if tool == "forge" else (),
        not_modelled=tuple(not_modelled) if tool == "forge" else (),
        is_result_ignored=in_a_suite and tool != "Echidna" and foundry.root_of(source) is not None,
    )


def _comment_before(project: Declarations, node: n.Node) -> str:
    lines = project.scope_of[node].unit.text.split("\n")[: node.span.line - 1]
    comment: list[str] = []
    while lines and (not lines[-1].strip() or lines[-1].lstrip().startswith(("//", "/*", "*"))):
        comment.insert(0, lines.pop())
    return "\n".join(comment)


def _halmos_settings(source: Path) -> dict[str, object] | None:
    root = foundry.root_of(source)
    if root is None or not os.path.isfile(root / _HALMOS_FILE):
        return None
    try:
        return foundry.table_in(tomllib.loads(read_text(root / _HALMOS_FILE)), "global")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{root / _HALMOS_FILE}: {error}") from None


def _failing_panics(comments: str, settings: dict[str, object], node: n.Function) -> frozenset[int] | None:
    found = _PANIC_CODES.search(comments)
    text = found[1] if found else str(settings.get("panic-error-codes", ASSERTION))
    try:
        return None if text == "*" else frozenset(int(code, 0) for code in text.split(","))
    except ValueError:
        raise InputError(f"{node.span.file}:{node.span.line}: `{text}` is no list of Panic codes") from None
