"""What needs no compiler. forge.py has the real forge run the tests."""

import json
import os
import subprocess
import sys

import pytest

from svm import api
from svm.languages.solidity.evm.compiler import compiler_for
from tests.svm.languages.solidity.export.project import BUDGET, DEPLOYED, PROJECT

OVERFLOW = "contract C { function f(uint8 x) public pure { x + 1; } }"


def statements(exported):
    return [line.strip() for line in exported.text.partition("\n}\n")[0].splitlines()]


def written(folder, source, function="", options=None):
    (folder / "C.sol").write_text(source)
    return api.write_tests(f"{folder / 'C.sol'}{function}", options, BUDGET, folder=folder / "test")


def symdb(*words, folder):
    command = [sys.executable, "-m", "tui", "tests", *words]
    return subprocess.run(command, cwd=folder, text=True, capture_output=True)


def test_a_sequence_is_typed_calls_with_their_senders_ether_and_times():
    exported = api.write_tests(
        f"{PROJECT}/src/Deployed.sol::Auction.settle", DEPLOYED, BUDGET, folder=PROJECT / "test"
    )
    wanted = [
        'import {Auction} from "../src/Deployed.sol";',
        "vm.deal(address(0x2), 3000000000000000000);",
        "vm.prank(address(0x2));",
        "auction.bid{value: 3000000000000000000}();",
        "vm.warp(86400);",
        "auction.settle();",
    ]
    assert [line for line in statements(exported) if line in wanted] == wanted
    assert (exported.tests, exported.xfails) == (1, 1)


def test_given_storage_is_packed_as_solc_packs_it(tmp_path):
    source = "contract C { uint8 a; int8 b; function f() public view { assert(a != 1 || b != -1); } }"
    lines = statements(written(tmp_path, source))
    assert f"vm.store(address(c), bytes32(uint256(0)), bytes32(uint256({0xFF01})));" in lines


def test_a_file_holds_only_the_support_that_it_uses(tmp_path):
    assert "SymdbStandIn" not in written(tmp_path, OVERFLOW).text
    assert (
        "contract SymdbStandIn"
        in api.write_tests(f"{PROJECT}/src/Strangers.sol::twoPrices", None, BUDGET).text
    )


def test_text_of_the_program_stays_inside_comments_and_strings(tmp_path):
    folder = tmp_path / 'a"b\n}'
    folder.mkdir()
    (folder / "C\n.sol").write_text(OVERFLOW)
    text = api.write_tests(str(folder / "C\n.sol"), None, BUDGET, folder=tmp_path).text
    assert r'import {C} from "./a\x22b\x0a}/C\x0a.sol";' in text
    assert r"// C.f fails with 0x11 at C\n.sol:1" in text


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("contract C { uint8 immutable a; function f() public view { a + 1; } }", "the immutable `a`"),
        ("contract C { function f(uint8 x) private pure { x + 1; } }", "a private function"),
        ("abstract contract C { function f(uint8 x) public pure { x + 1; } }", "C is abstract"),
        ("contract C { function f() public view { assert(block.gaslimit != 5); } }", "`block.gaslimit`"),
        ("contract C { function f() public view { assert(gasleft() != 5); } }", "only possible"),
        (
            "contract C { function f() public view { assert(address(this) == A || A.code.length != 5); } }"
            "address constant A = address(0xABCDE);",
            "the size of unknown code",
        ),
    ],
)
def test_what_cannot_be_reproduced_gets_a_note_and_no_test(tmp_path, source, reason):
    exported = written(tmp_path, source)
    (note,) = exported.notes.values()
    assert reason in note and (exported.tests, exported.text) == (0, "")


def test_the_command_takes_a_project_and_replaces_only_its_own_file(tmp_path):
    for name in ("src/A.sol", "src/B.sol", "lib/Theirs.sol"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(OVERFLOW)
    (tmp_path / "src/Broken.sol").write_text("contract {")
    (tmp_path / "foundry.toml").write_text("")
    output = tmp_path / "test" / "Found.t.sol"
    for _ in range(2):
        summary = json.loads(symdb(".", "-o", output, "--json", folder=tmp_path).stdout)
        assert summary["tests"] == 2 and list(summary["notes"]) == ["src/Broken.sol"]
    assert 'import {C as C_} from "../src/B.sol";' in output.read_text()
    output.write_text(edited := output.read_text() + "// Mine.\n")
    assert symdb(".", "-o", output, folder=tmp_path).returncode == 2 and output.read_text() == edited


def test_a_compiler_that_the_project_holds_is_never_run(tmp_path, monkeypatch):
    own, other = tmp_path / "project" / "bin", tmp_path / "tools"
    for folder in (own, other):
        folder.mkdir(parents=True)
        (folder / "solc").touch(0o755)
    (own.parent / "foundry.toml").write_text(f'[profile.default]\nsolc = "{own / "solc"}"')
    source = str(own.parent / "src" / "C.sol")
    monkeypatch.setenv("PATH", str(own))
    assert compiler_for(source) is None
    monkeypatch.setenv("PATH", f"{own}{os.pathsep}{other}")
    assert compiler_for(source) == str(other / "solc")
