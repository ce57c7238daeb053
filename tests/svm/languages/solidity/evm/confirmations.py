"""Failures, confirmed on the EVM with solcjs on `PATH`. `make test-evm` runs this file."""

import json
import os
import subprocess
import sys

import pytest

from svm import api
from svm.languages.solidity.runtime import reverts
from tests.svm.languages.solidity.evm.oracle import SOLC
from tests.svm.languages.solidity.export.project import BUDGET, FAILING, PROJECT
from tests.svm.languages.solidity.helpers import load

NEEDS_FORGE = {
    "Stored.fees",
    "PeopleOnly.sneaked",
    "DoorTest.testFuzz_expects",
    "DoorTest.testFuzz_pranks",
}
QUICK = (
    "src/Strangers.sol",
    "src/Deployed.sol::Auction.settle",
    "src/Deployed.sol::Till.audit",
    "src/Stored.sol",
)
ROWS = [pytest.param(*row, id=row[0], marks=() if row[0] in QUICK else pytest.mark.slow) for row in FAILING]


@pytest.fixture(autouse=True)
def _compiler(monkeypatch):
    monkeypatch.setenv("PATH", f"{SOLC.parent / '.bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(("target", "options", "count"), ROWS)
def test_each_failure_is_confirmed_unless_it_needs_cheatcodes(target, options, count):
    results = (api.check(api.load(each, options), BUDGET) for each in api.functions(f"{PROJECT}/{target}"))
    confirmed = {result.function: result.failures[0].confirmed for result in results if result.failures}
    assert len(confirmed) == count
    assert confirmed == {name: None if name in NEEDS_FORGE else True for name in confirmed}


@pytest.mark.slow
def test_immutables_are_set_in_the_code(tmp_path):
    members = """
    int8 immutable low; uint8 immutable digits = 18;
    constructor(int8 given) { low = given; }
    function f() public view { assert(low != -4 || digits != 18); }"""
    assert api.check(load(tmp_path, members), BUDGET).failures[0].confirmed


def test_a_wrong_prediction_is_only_possible(tmp_path, monkeypatch):
    monkeypatch.setattr(reverts, "panic", lambda svm, code, panic=reverts.panic: panic(svm, reverts.BAD_ENUM))
    result = api.check(load(tmp_path, "function f(uint8 x) public pure { x + 1; }"), BUDGET)
    assert result.verdict == "unknown" and result.possible_failures[0].confirmed is False
    assert "predicted failed 0x21, but in the real run f fails with 0x11" in result.reason


def test_paths_confirms_only_failures(tmp_path):
    (tmp_path / "C.sol").write_text("contract C { function f(uint8 x) public pure { x + 1; } }")
    command = [sys.executable, "-m", "tui", "paths", "--json", tmp_path / "C.sol"]
    paths = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["paths"]
    assert {path["outcome"]: path["confirmed"] for path in paths} == {"failed": True, "returned": None}


@pytest.mark.slow
def test_a_program_for_another_compiler_stays_unconfirmed(tmp_path):
    program = load(tmp_path, "function f(uint8 x) public pure { x + 1; }", before="pragma solidity 0.8.1;")
    result = api.check(program, BUDGET)
    assert result.verdict == "failed" and result.failures[0].confirmed is None
