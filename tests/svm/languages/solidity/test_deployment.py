"""Sequences of calls from deployment, and the proofs that cover all of them."""

from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.solidity.helpers import PATIENT, load

FAULTS = Path(__file__).parents[3] / "data" / "faults" / "solidity"
COUNTED = api.Budget(timeout=60, max_paths=60)
HOOK = "interface Hook { function call() external; function peek() external view returns (uint); }"


def check(folder, members, before="", budget=PATIENT, **settings):
    return api.check(load(folder, members, before=HOOK + before, deployed=True, **settings), budget)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("foundry.sol::check_setUp", "verified"),
        ("foundry.sol::check_assume", "verified"),
        ("foundry.sol::check_call", "verified"),
        ("foundry.sol::check_new", "failed"),
        ("property.sol::echidna_never_true", "failed"),
        ("property.sol::echidna_small", "failed"),
        ("property.sol::check_always_reverts", "unknown"),
        ("sequence_harness.sol::Gate.echidna_shut", "failed"),
        ("sequence_harness.sol::Harness.constructor", "failed"),
        ("viewcall.sol::held", "verified"),
        ("viewcall.sol::id", "verified"),
        ("viewcall.sol::isContract", "verified"),
        ("zero_sender.sol::f", "verified"),
        *(
            (f"reports.sol::{each.function}", "failed" if ".bug_" in each.function else "verified")
            for each in api.functions(str(FAULTS / "reports.sol"))
        ),
    ],
)
def test_the_reported_faults(target, expected):
    program = api.load(f"{FAULTS}/{target}", deployed=True)
    assert api.check(program, api.Budget(timeout=20)).verdict == expected


def test_without_a_proof_the_length_that_was_ruled_out_is_given():
    result = api.check(api.load(f"{FAULTS}/unreachable.sol::forgive", deployed=True), COUNTED)
    assert result.verdict == "unknown"
    assert result.checked_up_to >= 3
    assert result.reason.endswith(f"any sequence of calls up to length {result.checked_up_to}")


def test_the_witness_is_the_shortest_sequence():
    (failure,) = api.check(api.load(f"{FAULTS}/sequence_harness.sol::Gate.echidna_shut"), PATIENT).failures
    assert failure.setup == (
        "new Gate() from address(0x30000)",
        "knock(7) from address(0x1)",
        "push() from address(0x1)",
        "echidna_shut() from address(0x1)",
    )


def test_the_witness_names_senders_ether_and_time(tmp_path):
    members = """
        address owner = msg.sender; uint since;
        function pay() public payable { require(msg.sender != owner && msg.value == 5);
        since = block.timestamp; }
        function f() public { assert(since != 9 || block.timestamp < 20); }"""
    (failure,) = check(tmp_path, members).failures
    assert failure.setup == (
        "new C() from address(0x1)",
        "pay{value: 5}() from address(0x2) with block.timestamp = 9",
        "f() from address(0x1) with block.timestamp = 20",
    )


def test_the_witness_names_a_call_back():
    program = api.load(f"{FAULTS}/reports.sol::bug_count_unchanged")
    (failure,) = api.check(program, PATIENT).failures
    assert failure.outside == ("Visitor.greet at address(0x10000) calls back admit() from address(0x10000)",)


GUARD = "bool busy; modifier guarded { require(!busy); busy = true; _; busy = false; }"
TWO_STEPS = "uint a; uint b; function step(Hook h) public {} {{ a = 1; h.call(); a = 0; }}"


@pytest.mark.parametrize(
    "members",
    [
        "uint period = 30; uint n; function g() public { n++; } function f(uint d) public { d % period; }",
        "uint p; constructor(uint q) { require(q > 0); p = q; } uint n; function g() public { n++; }"
        "function f() public { n / p; }",
        "uint fee; function g(uint x) public { require(x <= 100); fee = x; } "
        "function f() public { 100 - fee; }",
        "uint lo; uint hi; function up(uint8 x) public { hi += x; } "
        "function g() public { if (lo < hi) lo++; }"
        "function f() public { hi - lo; }",
        "uint held; function g() public payable { held += msg.value; }"
        "function f() public { assert(held <= address(this).balance); }",
        "uint last; function g() public { last = block.timestamp; } "
        "function f() public { block.timestamp - last; }",
        "bool on; uint rate; function g(uint r) public { require(r > 0); rate = r; on = true; }"
        "function f() public { if (on) 1 / rate; }",
        "uint a = 10; uint b; function g(uint x) public { a -= x; b += x; } "
        "function f() public { assert(b <= 10); }",
        # The user's own invariant is the hypothesis.
        "uint a; uint b; function g(uint8 x) public { a += x; b += 3 * uint(x); }"
        "function invariant_thrice() public view returns (bool) { return b % 3 == 0 && b / 3 == a; }"
        "function f() public { assert(b % 3 != 1); }",
        # The loop in the call has no bound, but it writes nothing that matters.
        "uint p = 3; uint n; function g(uint[] memory xs) public { for (uint i; i < xs.length; "
        "i++) n += xs[i]; }"
        "function f() public { n / p; }",
        GUARD + TWO_STEPS.format("guarded") + "function f() public guarded { assert(a == 0); }",
        "uint transient t; uint n; function g() public { t = 1; n++; } "
        "function f() public { assert(t == 0); }",
    ],
)
def test_what_no_sequence_breaks_is_proved(tmp_path, members):
    result = check(tmp_path, members)
    assert result.verdict == "verified", result.reason


FAR = "uint n; function g() public { n++; }"
DEEP = [
    FAR + "function f() public { assert(n != 1000); }",
    FAR + "uint p = 1; function h() public { if (n == 1000) p = 0; } function f() public { 1 / p; }",
    FAR + "uint p = 1; function h() public { if (n == 1000) assembly { sstore(1, 0) } } "
    "function f() public { 1 / p; }",
    FAR + "uint p = 1; fallback() external { if (n == 1000) p = 0; } function f() public { 1 / p; }",
    FAR
    + "uint p = 1; receive() external payable { if (n == 1000) delete p; } function f() public { 1 / p; }",
    FAR + "function h() public payable { require(n == 1000); } "
    "function f() public { assert(address(this).balance == 0); }",
    FAR + "uint p = 1; function h(address a) public { if (n == 1000) a.delegatecall(''); } "
    "function f() public { 1 / p; }",
    FAR + "mapping(uint => uint) m; function h(uint k) public { if (n == 1000) m[k] = 1; } "
    "function f() public { assert(m[7] == 0); }",
    FAR + "function h() public { if (n == 1000) assembly { sstore(99, 1) } }"
    "function f() public { uint v; assembly { v := sload(99) } assert(v == 0); }",
    # The storage is only wrong while unknown code runs.
    FAR + "uint a; function h(Hook k) public { require(n == 1000); a = 1; k.call(); a = 0; } "
    "function f() public { assert(a == 0); }",
    FAR + "uint a; function h(Hook k) public { require(n == 1000); a = 1; k.peek(); a = 0; } "
    "function f() public view { assert(a == 0); }",
    FAR + "uint transient a; function h(Hook k) public { require(n == 1000); a = 1; k.call(); } "
    "function f() public { assert(a == 0); }",
    FAR
    + GUARD
    + "uint a; uint b; function h(Hook k) public guarded { require(n == 1000); a = 1; k.call(); a = 0; }"
    "function copy() public { b = a; } function f() public guarded { assert(b == 0); }",
    # It takes many call-backs.
    FAR + "function f(Hook k) public { uint was = n; k.call(); assert(n < was + 1000); }",
    FAR + "Part part; function h() public { if (n == 1000) part = new Part(); } "
    "function f() public { if (address(part) != address(0)) part.fail(); }",
    FAR + "Part part = new Part(); function f() public { assert(part.count() != 1000); }",
    # A false invariant of the user's is no hypothesis.
    FAR + "function invariant_small() public view returns (bool) { return n < 1000; } "
    "function f() public { assert(n < 1000); }",
    "uint n; constructor(bool high) { if (high) n = 5; } function g() public { if (n > 0) n++; } "
    "function f() public { assert(n != 1000); }",
    # A call-back leaves transient storage as it is.
    FAR + "uint transient t; function h() public { require(n == 1000); t = 1; } "
    "function f(Hook k) public { uint was = t; k.call(); assert(t == was); }",
    # Only the deployment names the function that writes.
    FAR + "uint p = 1; Job job = Job(zero); function zero() internal { p = 0; } "
    "function h() public { if (n == 1000) job.run(); } function f() public { 1 / p; }",
    FAR + "uint p = 1; function() run = L.zero; function h() public { if (n == 1000) run(); } "
    "function f() public { 1 / p; }",
    FAR + "function h() public { this.f(n); } "
    "function f(uint x) public { require(msg.sender == address(this)); assert(x != 1000); }",
    FAR + "function h() public { require(n == 1000); new Part{salt: 0}(); } "
    "function f() public { try new Part{salt: 0}() {} catch { assert(false); } }",
    "address far = address(uint160(uint(keccak256(abi.encodePacked(hex'd694', address(this), hex'70'))))); "
    "function f() public { assert(address(new Part()) != far); }",
    # One call names the slot by its number, and another through a pointer.
    FAR + "function h() public { if (n == 1000) assembly { sstore(99, 1) } } "
    "function f() public { assert(L.cell(99).value == 0); }",
    FAR + "uint p = 1; function h() public { if (n == 1000) assembly { sstore(99, 1) } } "
    "function k() public { require(L.cell(99).value == 1); p = 0; } function f() public { 1 / p; }",
]
PART = """
contract Part {
    uint public count; function up() public { count++; } function fail() public { assert(false); }
}
library L {
    struct Cell { uint value; }
    function cell(uint at) internal pure returns (Cell storage found) { assembly { found.slot := at } }
    function zero() internal { assembly { sstore(1, 0) } }
}"""


@pytest.mark.parametrize("members", DEEP)
def test_a_failure_too_deep_to_find_is_never_proved_away(tmp_path, members):
    job = "struct Job { function() run; }" if "Job" in members else ""
    program = load(tmp_path, members, before=HOOK + PART + job, deployed=True)
    solver = api.Engine(program).solver
    assert program.sequences.prove(solver, 1e18, lambda outcome: outcome.ending == "failed") is None


def test_the_target_may_fail_where_one_of_our_contracts_calls_it(tmp_path):
    members = "Kid kid = new Kid(); function f(uint x) public { require(msg.sender == address(kid)); 5 - x; }"
    kid = "contract Kid { C c = C(msg.sender); function go(uint x) public { c.f(x); } }\n"
    (failure,) = check(tmp_path, members, before=kid).failures
    assert (failure.kind, failure.line, failure.setup[-1]) == ("0x11", 3, "Kid.go(6) from address(0x1)")
    assert check(tmp_path, members, before=kid.replace("(x)", "(x % 6)")).verdict == "verified"
    caught = check(tmp_path, members, before=kid.replace("c.f(x);", "try c.f(x) {} catch {}"))
    assert (caught.verdict, "may catch the failure" in caught.reason) == ("unknown", True)
    assumed = check(tmp_path, members, before=kid, assume=["x != 6"])
    assert (assumed.verdict, "against --assume" in assumed.reason) == ("unknown", True)


@pytest.mark.parametrize(("call", "expected"), [("call", "unknown"), ("peek", "verified")])
def test_a_call_back_may_change_the_storage_that_a_library_is_given(tmp_path, call, expected):
    function = f"function f(uint[1] storage a, Hook h) internal {{ a[0] = 1; h.{call}(); 1 / a[0]; }}"
    (tmp_path / "L.sol").write_text(f"{HOOK} library L {{ {function} }}")
    assert api.check(api.load(f"{tmp_path}/L.sol::L.f"), PATIENT).verdict == expected


@pytest.mark.parametrize(("body", "kinds"), [("", []), ("assert(bytes(text).length != 3);", ["0x01"])])
def test_the_text_that_is_caught_from_unknown_code_needs_no_memory(tmp_path, body, kinds):
    members = (
        f"function f(Hook h) public {{ try h.call() {{}} catch Error(string memory text) {{ {body} }} }}"
    )
    result = api.check(load(tmp_path, members, before=HOOK), PATIENT, find_all=True)
    assert ([each.kind for each in result.failures], result.possible_failures) == (kinds, ())


@pytest.mark.parametrize(("item", "expected"), [("uint160(x)", "verified"), ("x", "unknown")])
def test_assembly_may_take_words_for_addresses(tmp_path, item, expected):
    members = f"""function f(uint x) public {{
        uint[] memory words = new uint[](1); words[0] = {item}; address[] memory those;
        assembly {{ those := words }}
        assert(those[0] == address(uint160(x))); }}"""
    assert api.check(load(tmp_path, members), PATIENT).verdict == expected


def test_a_parameter_is_apart_from_the_others_whatever_its_name(tmp_path):
    members = "uint n = 1; function g(uint value, uint value_) public { if (value != value_) n = 0; }"
    assert check(tmp_path, members + "function f() public { 1 / n; }").verdict == "failed"


def test_no_transaction_starts_at_one_of_our_contracts(tmp_path):
    members = "function f() public { assert(tx.origin != address(this)); }"
    assert check(tmp_path, members).verdict == "verified"


def test_from_any_storage_a_salt_may_have_been_used(tmp_path):
    members = "function f(bytes32 s) public { try new Part{salt: s}() {} catch { assert(false); } }"
    result = api.check(load(tmp_path, members, before=PART), PATIENT)
    assert (result.verdict, "the salt may have been used" in result.reason) == ("unknown", True)


def test_the_target_may_fail_as_a_call_back(tmp_path):
    (failure,) = check(
        tmp_path, TWO_STEPS.format("") + "function f() public view { assert(a == 0); }"
    ).failures
    assert failure.setup[1:] == ("step(address(0x10000)) from address(0x1)",)
    assert failure.outside == ("Hook.call at address(0x10000) calls back f() from address(0x10000)",)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("uint n = 1; function g() public { n = 0; }", "reached by new C() from address(0x1); g() from"),
        ("uint n = 1; function g() public { n = 2; }", "no sequence of calls reaches it"),
        ("uint n = 500; function g() public { n--; }", "no sequence of up to "),
    ],
)
def test_a_failure_from_any_storage_says_whether_a_sequence_reaches_it(tmp_path, members, expected):
    program = load(tmp_path, members + "function f() public view { 1 / n; }")
    (failure,) = api.check(program, api.Budget(timeout=2)).failures
    assert failure.deployment.startswith(expected)


def test_an_internal_function_cannot_be_reached_from_deployment(tmp_path):
    result = check(tmp_path, "uint n = 1; function f() internal view { 1 / n; }")
    assert result.verdict == "unknown"
    assert "no transaction can call an internal function" in result.reason


def test_a_constructor_that_always_reverts_proves_nothing(tmp_path):
    result = check(tmp_path, "constructor() { revert(); } function f() public { assert(false); }")
    assert (result.verdict, "reverts" in result.reason) == ("unknown", True)
