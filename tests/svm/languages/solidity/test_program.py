import pytest

from svm import api
from svm.errors import InputError
from tests.svm.debugger.user import User
from tests.svm.languages.solidity.helpers import PATIENT, PROGRAMS, SAMPLES, endings, load


def test_the_samples_fail_only_where_they_are_meant_to():
    results = [
        api.check(api.load(t), PATIENT) for file in SAMPLES.glob("*.sol") for t in api.functions(str(file))
    ]
    others = {result.function: result.verdict for result in results if result.verdict != "verified"}
    assert others == {"Fees.lateFee": "failed", "Token.burn": "failed"}


def test_a_failure_states_the_storage_it_starts_from():
    (failure,) = api.check(api.load(f"{SAMPLES}/Token.sol::Token.burn"), PATIENT).failures
    assert failure.kind == "0x11"
    assert failure.setup == (
        "msg.sender = address(0x1)",
        "balanceOf[address(0x1)] = 1",
        "totalSupply = 0",
        "burn(1)",
    )


def test_a_revert_undoes_storage_writes():
    program = api.load(f"{PROGRAMS}/Data.sol::undone")
    shown = {}
    for state in api.SymbolicAnalyzer(program):
        if isinstance(state, api.TerminalExecutionState):
            ((_, count),) = program.display.children(state, dict(program.display.globals(state))["counts"])
            shown[state.outcome.ending] = program.display.describe(state, count)
    assert shown == {"returned": "value", "raised": "counts[1]"}


def test_what_is_not_modelled_cuts_only_its_own_path(tmp_path):
    program = load(
        tmp_path,
        "function f(bool b) public returns (uint) { if (b) {\nassembly { pop(msize()) } } return 1; }",
    )
    cut, returned = sorted(api.paths(program, PATIENT).paths, key=lambda path: path.outcome)
    assert (cut.outcome, cut.message, cut.line) == ("cut", "`msize` in assembly is not modelled", 3)
    assert returned.result == "1"


def test_a_hash_is_injective_by_a_printed_assumption(tmp_path):
    body = "if (a != b) assert(keccak256(abi.encode(a)) != keccak256(abi.encode(b)));"
    result = api.check(load(tmp_path, f"function f(uint a, uint b) public {{ {body} }}"), PATIENT)
    assert (result.verdict, result.possible_failures) == ("verified", ())
    assert any("hashes are equal exactly when" in each for each in result.assumptions)


def test_a_known_hash_is_computed(tmp_path):
    program = load(
        tmp_path,
        'function f() public returns (bytes4) { return bytes4(keccak256("transfer(address,uint256)")); }',
    )
    assert endings(program) == ["0xa9059cbb"]


def test_a_failure_names_the_answer_of_unknown_code(tmp_path):
    interface = "interface I { function g() external returns (uint8); }"
    result = api.check(load(tmp_path, "function f(I i) public { i.g() + 1; }", before=interface), PATIENT)
    (failure,) = result.failures
    assert failure.outside == ("I.g at address(0x10000) returns 255",)
    assert failure.inputs["I.g()#1"] == "255"


def test_a_constructor_starts_from_empty_storage_and_runs_its_bases(tmp_path):
    base = "contract B { uint8 a = 2; uint8 z; constructor(uint8 x) { a *= x; } }"
    path = tmp_path / "C.sol"
    path.write_text(base + "contract C is B { constructor(uint8 y) B(y / 2) { assert(z == 0 && a != 6); } }")
    (failure,) = api.check(api.load(f"{path}::C.constructor"), PATIENT).failures
    assert (failure.kind, failure.call) == ("0x01", "constructor(6)")


@pytest.mark.parametrize(
    "members",
    [
        "function f() public payable { assert(address(this).balance >= msg.value); }",
        "function f() public { assert(msg.sig == this.f.selector && block.timestamp + 1 days > 0); }",
        "uint immutable K = 5; function f() public { assert(K == 5); }",
        "mapping(uint => uint) m;"
        "function f(uint k) public { uint v = m[k]; m[k ^ 1] = 0; assert(m[k] == v); }",
        "uint a; function f(uint a) public { C.a = 1; assert(g() == 1); }"
        "function g() internal returns (uint) { return a; }",
        "struct S { uint a; mapping(uint => uint) m; } S s;"
        "function f() public { s.m[1] = 2; delete s; assert(s.a == 0 && s.m[1] == 2); }",
        "uint16[] a; function f() public { a = [1, 2]; assert(a.length == 2 && a[1] == 2); }",
        "struct S { uint a; } function s() private returns (S storage r) {"
        "assembly { r.slot := shl(200, 1) } }"
        "function f() public { s().a = 3; assert(s().a == 3); }",
    ],
)
def test_true_facts_are_verified(tmp_path, members):
    assert api.check(load(tmp_path, members), PATIENT).verdict == "verified"


def test_arithmetic_wraps_before_0_8(tmp_path):
    program = load(
        tmp_path, "function f() public returns (uint8 a) { a--; }", before="pragma solidity ^0.7.0;"
    )
    assert endings(program) == ["255"]


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"assume": ("rate * daysLate < 65536",)}, "verified"),
        ({"args": (("rate", "300"),)}, "verified"),
        ({"allow": ("0x11",)}, "verified"),
        ({"args": (("rate", "600"),), "fail_on": ("require",)}, "failed"),
    ],
)
def test_options(settings, verdict):
    assert api.check(api.load(f"{SAMPLES}/Fees.sol::lateFee", **settings), PATIENT).verdict == verdict


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("Counters.double", {}, r"name one function.*Counters.double\(uint8\), Counters.double\(int8\)"),
        ("Calls.byname", {}, "did you mean Calls.byName"),
        ("Calls.byName", {"assume": ("y > 1",)}, "y > 1: `y` is not declared"),
        ("Calls.byName", {"args": (("x", "256"),)}, "256 does not fit in `uint8`"),
        ("Calls.byName", {"args": (("q", "1"),)}, "has no parameter q"),
    ],
)
def test_bad_targets_and_options_name_the_cause(target, settings, message):
    with pytest.raises(InputError, match=message):
        api.load(f"{PROGRAMS}/Calls.sol::{target}", **settings)


def test_an_edited_import_is_read_again(tmp_path):
    for value in (1, 2):
        (tmp_path / "K.sol").write_text(f"uint constant K = {value};")
        program = load(
            tmp_path, "function f() public returns (uint) { return K; }", before='import "./K.sol";'
        )
        assert endings(program) == [str(value)]


def test_the_debugger_steps_through_a_modifier_and_shows_storage():
    user = User(api.load(f"{SAMPLES}/Token.sol::Token.mint", assume=("msg.sender == owner",)))
    assert user.line == 18
    user.step_into()
    assert (user.view.source.file, user.line) == (str(SAMPLES / "Owned.sol"), 10)
    assert {"storage", "totalSupply", "balanceOf"} <= {row.name for row in user.view.heap}


def test_cheap_bounds_stay_within_the_type():
    user = User(api.load(f"{SAMPLES}/Token.sol::Token._debit", assume=("amount <= balanceOf[from]",)))
    user.resume()
    assert [row.bounds for row in user.view.heap if row.name == "[from]"] == ["[0, 2**256 - 1]"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("mstore8(add(b, 33), 0x41) r := mload(b)", '(hex"00410000", 4)'),
        ("mstore8(add(b, 32), 7) r := byte(0, mload(add(b, 32))) mstore(b, 1)", '(hex"07", 7)'),
        ("mstore8(add(b, 36), 1)", "unsupported"),
    ],
)
def test_assembly_reaches_an_array_by_its_address(tmp_path, code, expected):
    members = (
        f"function f() public returns (bytes memory b, uint r) {{ b = new bytes(4); assembly {{ {code} }} }}"
    )
    assert endings(load(tmp_path, members)) == [expected]
