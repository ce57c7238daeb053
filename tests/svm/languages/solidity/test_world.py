"""Calls between contracts, storage by slot, hashes and signatures, from any storage."""

import hashlib

import pytest

from svm import api
from tests.svm.languages.solidity.helpers import PATIENT, endings, load

OTHERS = """
interface Hook { function call() external; function peek() external view returns (uint); }
contract Part {
    uint public n;
    function set(uint x) public payable { n = x; require(x != 3, "three"); }
}"""


def check(folder, members):
    return api.check(load(folder, members, before=OTHERS), PATIENT)


@pytest.mark.parametrize(
    "members",
    [
        "function f(uint x) public { Part p = new Part(); try p.set(x) { assert(p.n() == x); }"
        "catch { assert(x == 3 && p.n() == 0); } }",
        "function f() public payable { Part p = new Part(); uint had = address(p).balance;"
        "p.set{value: msg.value}(1); assert(address(p).balance == had + msg.value); }",
        "uint own; function f() public { Part p = new Part();"
        "address(p).delegatecall(abi.encodeCall(p.set, (7))); assert(own == 7 && p.n() == 0); }",
        "function f() public { (bool ok,) = address(new Part()).staticcall(abi.encodeCall(Part.set, (1)));"
        "assert(!ok); }",
        "uint n; function up() public { n = 2; } "
        "function f(Hook h) public { n = 1; h.peek(); assert(n == 1); }",
        "uint8 a; uint16 b; function f() public { assembly { "
        "sstore(0, 0x030201) } assert(a == 1 && b == 0x302); }",
        "mapping(uint => uint) m; "
        "function f(uint k) public { uint v; bytes32 at = keccak256(abi.encode(k, 0));"
        "assembly { v := sload(at) } assert(v == m[k]); }",
        "function f(string memory a, string memory b) public { if (bytes(a).length != bytes(b).length)"
        "assert(keccak256(bytes(a)) != keccak256(bytes(b))); }",
        "function f(uint x) public { uint[] memory a; assembly { a := mload(0x40) mstore(a, 1)"
        "mstore(add(a, 32), x) mstore(0x40, add(a, 64)) } assert(a.length == 1 && a[0] == x); }",
    ],
)
def test_what_holds_is_verified(tmp_path, members):
    result = check(tmp_path, members)
    assert result.verdict == "verified", result.reason


@pytest.mark.parametrize(("option", "verdict"), [("", "failed"), ("{gas: 2300}", "unknown")])
def test_a_call_back_needs_gas(tmp_path, option, verdict):
    call = f"function f(Hook h) public {{ n = 1; h.call{option}(); assert(n == 1); }}"
    assert check(tmp_path, "uint n; function up() public { n = 2; }" + call).verdict == verdict


def test_a_decision_shows_an_address_as_one(tmp_path):
    (failure,) = check(tmp_path, "function f(address a) public { assert(a != address(9)); }").failures
    assert failure.decisions[0].values == (("a", "address(0x9)"),)


def test_a_failure_has_inputs_on_which_each_hash_is_true(tmp_path):
    (failure,) = check(
        tmp_path, "function f(uint x) public { assert(uint(sha256(abi.encode(x))) % 2 == 1); }"
    ).failures
    digest = hashlib.sha256(int(failure.inputs["x"]).to_bytes(32)).digest()
    assert digest[-1] % 2 == 0


def test_a_failure_that_needs_a_preimage_is_only_possible(tmp_path):
    result = check(
        tmp_path, "function f(uint x) public { assert(uint(keccak256(abi.encode(x))) != 2**255); }"
    )
    assert result.verdict == "unknown"
    assert "no inputs were found for which keccak256" in result.reason


@pytest.mark.parametrize(
    "operation", ["return(0, exp(2, 100))", "log0(exp(2, 100), 1)", "mstore(exp(2, 40), 1)"]
)
def test_memory_that_no_gas_pays_for_cuts_the_path(tmp_path, operation):
    assert endings(load(tmp_path, f"function f() public {{ assembly {{ {operation} }} }}")) == ["unsupported"]


def test_an_array_of_two_types_takes_no_write(tmp_path):
    cast = "bytes32[] memory a = new bytes32[](1); address[] memory b; assembly { b := a }"
    program = load(tmp_path, f"function f() public returns (address) {{ {cast} a[0] = ~a[0]; return b[0]; }}")
    assert endings(program) == ["unsupported"]
