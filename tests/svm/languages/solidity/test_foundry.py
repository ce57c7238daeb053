"""Tests that were written for forge and halmos, with their cheatcodes."""

import json

import pytest

from svm import api
from tests.svm.languages.solidity.helpers import PATIENT
from tests.tui.cli.running import symdb

LIBRARY = """
interface Vm {
    function assume(bool) external; function prank(address) external; function startPrank(address) external;
    function prank(address, address) external; function stopPrank() external;
    function deal(address, uint) external; function warp(uint) external; function roll(uint) external;
    function store(address, bytes32, bytes32) external;
    function load(address, bytes32) external returns (bytes32);
    function expectRevert() external; function expectRevert(bytes4) external;
    function expectRevert(bytes calldata) external; function label(address, string calldata) external;
    function assertEq(uint, uint) external; function assertEq(string calldata, string calldata) external;
    function assertApproxEqRel(uint, uint, uint) external; function addr(uint) external returns (address);
    function sign(uint, bytes32) external returns (uint8, bytes32, bytes32);
    function ffi(string[] calldata) external returns (bytes memory);
    function randomUint() external returns (uint); function fee(uint) external;
    function assertEq(uint, uint, string calldata) external;
    function expectEmit() external; function expectEmit(address) external;
    function expectEmit(bool, bool, bool, bool) external;
    function record() external;
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function computeCreateAddress(address, uint) external returns (address);
}
interface SVM {
    function createUint(uint, string memory) external returns (uint);
    function createBytes(uint, string memory) external returns (bytes memory);
    function createCalldata(string memory) external returns (bytes memory);
    function enableSymbolicStorage(address) external;
}
abstract contract Test {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    SVM constant svm = SVM(address(uint160(uint256(keccak256("svm cheat code")))));
    struct Selectors { address addr; bytes4[] selectors; }
    address[] contracts; address[] senders; Selectors[] selected;
    function targetContracts() public view returns (address[] memory) { return contracts; }
    function targetSenders() public view returns (address[] memory) { return senders; }
    function targetSelectors() public view returns (Selectors[] memory) { return selected; }
    function fail() internal { vm.store(address(vm), "failed", bytes32(uint(1))); }
    function _bound(uint x, uint low, uint high) internal pure returns (uint) {
        require(low <= high);
        return x < low ? low + x : low + (x - low) % (high - low + 1);
    }
    function lastRead(address at) internal returns (bytes32) {
        (bytes32[] memory reads,) = vm.accesses(at);
        return reads[reads.length - 1];
    }
    function bytesToBytes32(bytes memory data, uint start) internal pure returns (bytes32 found) {
        for (uint i; i < 32; i++) found |= bytes32(data[start + i]) >> 8 * i;
    }
}
"""
BOX = """
contract Box {
    error Empty();
    address public owner = msg.sender; uint8 public small; mapping(address => uint) public owed;
    uint public n;
    function who() public view returns (address, address) { return (msg.sender, tx.origin); }
    function take(uint x) public { if (x == 0) revert Empty(); require(x != 1, "not one"); small = uint8(x); }
    function up() public { require(msg.sender == address(7)); n++; }
    function reset() public { n = 0; }
    event Told(address indexed by, uint x); event Named(string indexed name, string text);
    function tell(uint x) public { emit Told(msg.sender, x); emit Named("a", "b"); }
    function tellRaw() public {
        bytes32 t = Told.selector; assembly { mstore(0, 1) log2(0, 32, t, caller()) }
    }
}
"""


def write_project(folder, members, settings="", set_up=""):
    for name, text in {
        "foundry.toml": f"[profile.default]\n{settings}",
        "lib/forge-std/src/Test.sol": LIBRARY,
        "src/Box.sol": BOX,
        "test/Box.t.sol": f"""import "forge-std/Test.sol"; import "../src/Box.sol";
            contract BoxTest is Test {{ Box box; function setUp() public {{ box = new Box(); {set_up} }}
            {members}\n}}""",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "test" / "Box.t.sol"


def check(folder, members, **project):
    (target,) = api.functions(str(write_project(folder, members, **project)))
    return api.check(api.load(target), PATIENT)


@pytest.mark.parametrize(
    "body",
    [
        "assert(box.owner() == address(this) && address(box) == 0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f);",
        "vm.assume(x > 5); assert(x > 4);",
        "vm.prank(a); (address s,) = box.who(); (address t,) = box.who(); "
        "assert(s == a && t == address(this));",
        "vm.prank(a, a); (, address o) = box.who(); assert(o == a && tx.origin == msg.sender);",
        "vm.startPrank(a); box.who(); (address s,) = box.who(); vm.stopPrank(); assert(s == a);",
        "vm.deal(a, x); vm.label(a, 'a'); assert(a.balance == x);",
        "vm.warp(x); vm.roll(7); assert(block.timestamp == x && block.number == 7);",
        "vm.store(address(box), keccak256(abi.encode(a, 1)), bytes32(x)); assert(box.owed(a) == x);",
        "box.take(3); assert(uint(vm.load(address(box), 0)) == 3 << 160 | uint160(address(this)));",
        "vm.expectRevert(Box.Empty.selector); box.take(0); vm.expectRevert('not one'); box.take(1);",
        "vm.expectRevert(); box.up();",
        "vm.assertApproxEqRel(101, 100, 0.01e18); vm.assertEq('a', 'a');",
        "(uint8 v, bytes32 r, bytes32 s) = vm.sign(5, bytes32(x)); "
        "assert(ecrecover(bytes32(x), v, r, s) == vm.addr(5));",
        "vm.assertApproxEqRel(2 ** 254, 2 ** 255, 0.5e18);",
        "payable(msg.sender).transfer(1); assert(msg.sender.balance == 2 ** 96);",
        "vm.prank(a); sha256(''); (address s,) = box.who(); assert(s == address(this));",
        "assert(vm.computeCreateAddress(address(this), 1) == address(box));",
        "vm.record(); box.owed(a); vm.store(address(box), lastRead(address(box)), bytes32(x)); "
        "assert(bytesToBytes32(abi.encode(0, box.owed(a)), 32) == bytes32(x));",
        "uint y = _bound(x, 5, 9); assert(5 <= y && y <= 9 && (y == x || x < 5 || x > 9));",
        "assert(vm.addr(1) == 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf);",
    ],
)
def test_a_test_that_passes(tmp_path, body):
    result = check(tmp_path, f"function testFuzz_it(uint x, address a) public {{ {body} }}")
    assert result.verdict == "verified", result.reason


@pytest.mark.parametrize(
    ("body", "in_forge", "in_halmos"),
    [
        ("assert(x != 3);", "0x01", "0x01"),
        ("x + 1;", "0x11", None),
        ("box.take(x | 1);", "require", None),
        ("vm.assertEq(x, 3);", "assertion", "assertion"),
        ("if (x == 3) fail();", "assertion", "assertion"),
        ("try this.inner(x) {} catch {}", None, "assertion"),
        ("vm.expectRevert(); box.take(x);", "expectRevert", "expectRevert"),
        ("vm.expectRevert('not two'); box.take(1);", "expectRevert", "expectRevert"),
        ("if (x == 3) vm.expectRevert();", "expectRevert", "expectRevert"),
        ("vm.expectRevert(); ecrecover(0, 27, 0, 0); box.up();", "expectRevert", "expectRevert"),
        ("vm.deal(address(99), x); payable(address(99)).transfer(1);", "revert", None),
        ("vm.fee(x);", "revert", None),
    ],
)
def test_each_tool_has_its_own_idea_of_a_failure(tmp_path, body, in_forge, in_halmos):
    for name, expected in (("test_it", in_forge), ("check_it", in_halmos)):
        inner = "function inner(uint x) public { vm.assertEq(x, 3); }"
        result = check(tmp_path, f"{inner} function {name}(uint x) public {{ {body} }}")
        assert [failure.kind for failure in result.failures] == ([expected] if expected else [])
        assert result.verdict == ("failed" if expected else "verified")


TOLD, NAMED = (
    "vm.expectEmit(); emit Box.Told(address(this), 1);",
    "vm.expectEmit(); emit Box.Named('a', 'b');",
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (TOLD + NAMED + "box.n(); box.tell(1); box.reset();", "verified"),
        (NAMED + "box.tell(x);", "verified"),
        (TOLD + "box.tellRaw();", "verified"),
        (
            "vm.expectEmit(true, false, false, false); emit Box.Told(address(this), 1); box.tell(x);",
            "verified",
        ),
        (TOLD + "box.tell(x);", "expectEmit"),
        (TOLD + "vm.prank(address(5)); box.tell(1);", "expectEmit"),
        (NAMED + TOLD + "box.tell(1);", "expectEmit"),
        (TOLD + "box.reset(); box.tell(1);", "expectEmit"),
        (TOLD, "expectEmit"),
        ("vm.expectEmit(); emit Box.Named('c', 'b'); box.tell(1);", "expectEmit"),
        ("vm.expectEmit(address(5)); emit Box.Named('a', 'b'); box.tell(1);", "expectEmit"),
        (TOLD + "try box.up() {} catch {} box.tell(1);", "unknown"),
    ],
)
def test_the_next_call_must_emit_the_expected_events_in_order(tmp_path, body, expected):
    result = check(tmp_path, f"function test_it(uint x) public {{ {body} }}")
    assert (result.failures[0].kind if result.failures else result.verdict) == expected


def test_bound_is_one_path_and_has_its_true_value_in_a_witness(tmp_path):
    assert check(tmp_path, "function test_it(uint x) public { _bound(x, 5, 9); }").paths == 1
    members = (
        "function test_it(uint x) public { vm.assume(x > 100 && x < 106); assert(_bound(x, 5, 9) != 7); }"
    )
    assert check(tmp_path, members).failures[0].call == "test_it(102)"


def test_a_failure_in_the_library_is_placed_on_the_line_of_the_test(tmp_path):
    (failure,) = check(tmp_path, "function test_it() public {\nfail();\nbox.reset(); }").failures
    assert (failure.file.endswith("Box.t.sol"), failure.line) == (True, 4)


def test_a_comment_chooses_the_panics_that_halmos_counts(tmp_path):
    members = (
        "\n/// @custom:halmos --panic-error-codes 0x11,0x12\nfunction check_it(uint x) public { x + 1; }"
    )
    assert check(tmp_path, members).failures[0].kind == "0x11"


def test_a_revert_in_set_up_fails_a_forge_test(tmp_path):
    (failure,) = check(tmp_path, "function test_it() public {}", set_up="box.take(1);").failures
    assert (failure.call, failure.message) == ("setUp()", '"not one"')


def test_another_cheatcode_cuts_the_path_by_name_and_runs_nothing(tmp_path):
    trace = tmp_path / "ran"
    command = f"string[] memory c = new string[](2); c[0] = 'touch'; c[1] = '{trace}'; vm.ffi(c);"
    result = check(tmp_path, f"function test_it() public {{ {command} }}", settings="ffi = true")
    assert (result.verdict, trace.exists()) == ("unknown", False)
    assert "the cheatcode `ffi` is not modelled" in result.reason


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("assert(svm.createUint(8, 'n') != 200);", "svm.n#1 = 200"),
        ("assert(svm.createBytes(2, 'b')[1] != 0x07);", 'svm.b#1 = hex"0007"'),
        ("assert(vm.randomUint() != 9);", "vm.randomUint#1 = 9"),
        ("svm.enableSymbolicStorage(address(box)); assert(box.n() != 4);", "Box.n@any#1 = 4"),
        (
            "address(box).call(svm.createCalldata('Box')); assert(box.small() != 9);",
            f'calldata#1 = hex"4fd9efc4{9:064x}"',
        ),
    ],
)
def test_the_witness_has_what_a_cheatcode_made_up(tmp_path, body, line):
    (failure,) = check(tmp_path, f"function check_it() public {{ {body} }}").failures
    assert failure.setup == (line, "check_it()")


ONLY_RESET = (
    "selected.push(); selected[0].addr = address(box); selected[0].selectors.push(Box.reset.selector);"
)


@pytest.mark.parametrize(
    ("set_up", "expected"),
    [
        ("", "failed"),
        ("senders.push(address(7));", "failed"),
        ("senders.push(address(8)); senders.push(address(9));", "verified"),
        ("contracts.push(address(new Box()));", "verified"),
        (ONLY_RESET, "verified"),
        ("selected.push(); selected[0].addr = address(box);", "failed"),
        (ONLY_RESET + "selected[0].selectors.push(0x12345678);", "unknown"),
        ("contracts.push(address(5));", "unknown"),
    ],
)
def test_an_invariant_has_targets(tmp_path, set_up, expected):
    result = check(tmp_path, "function invariant_it() public { assert(box.n() < 2); }", set_up=set_up)
    assert result.verdict == expected, result.reason
    if expected == "failed":
        assert result.failures[0].setup == (*["Box.up() from address(0x7)"] * 2, "invariant_it()")


def test_a_call_that_reverts_fails_an_invariant_only_if_the_project_says_so(tmp_path):
    members = "function invariant_it() public { assert(box.owner() == address(this)); }"
    assert check(tmp_path, members).verdict == "verified"
    assert check(tmp_path, members, settings="[invariant]\nfail_on_revert = true").verdict == "failed"


def test_time_passes_between_calls_in_halmos_alone(tmp_path):
    members = "function invariant_it() public { assert(block.timestamp == 1); }"
    assert check(tmp_path, members).verdict == "verified"
    (tmp_path / "halmos.toml").write_text("")
    assert check(tmp_path, members).verdict == "failed"


def test_a_handler_that_warps_is_part_of_the_proof(tmp_path):
    members = """uint n; function tick() public { if (++n == 1000) vm.warp(0); }
        function invariant_it() public { assert(block.timestamp == 1); }"""
    (target,) = api.functions(str(write_project(tmp_path, members, set_up="contracts.push(address(this));")))
    assert api.check(api.load(target), api.Budget(timeout=60, max_paths=20)).verdict == "unknown"


def check_a_handler(folder, body, invariant="", settings=""):
    members = f"function step(uint x) public {{ {body} }} function invariant_it() public {{ {invariant} }}"
    return check(folder, members, set_up="contracts.push(address(this));", settings=settings)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert(x != 3);", "failed"),
        ("vm.assertEq(x, 3);", "failed"),
        ("require(x != 3, 'assertion failed');", "failed"),
        ("vm.assertEq(x, 3, 'words of its own');", "verified"),
        ("x + 1;", "verified"),
    ],
)
def test_an_assertion_in_a_handler_fails_a_forge_invariant(tmp_path, body, expected):
    assert check_a_handler(tmp_path, body).verdict == expected


def test_setting_the_same_time_again_may_turn_it_back(tmp_path):
    (tmp_path / "halmos.toml").write_text("")
    members = """uint seen; function see() public { seen = block.timestamp; }
        function back() public { vm.warp(9); }
        function invariant_it() public { assert(seen <= block.timestamp); }"""
    (failure,) = check(tmp_path, members, set_up="vm.warp(9); contracts.push(address(this));").failures
    assert [line.partition("(")[0] for line in failure.setup] == ["see", "back", "invariant_it"]


def test_forge_keeps_the_time_that_a_call_set_before_it_reverted(tmp_path):
    result = check_a_handler(tmp_path, "vm.warp(5); revert();", "assert(block.timestamp == 1);")
    assert result.verdict == "unknown"
    assert "`step` reverts, but forge keeps the block that it set" in result.reason


@pytest.mark.parametrize(
    ("inner", "settings", "reason"),
    [
        ("vm.startPrank(address(7));", "", "a call returns during its prank"),
        ("vm.deal(address(7), 1); revert();", "", "forge does not undo `deal`"),
        ("vm.assume(x > 5);", "", "`assume` reverts in forge"),
        ("vm.record(); vm.accesses(address(box));", "", "`accesses` is modelled only for forge-std"),
        ("", "isolate = true", "`isolate` is not modelled"),
        ("} function beforeTestSetup(bytes4) public {", "", "`beforeTestSetup` is not modelled"),
    ],
)
def test_where_forge_would_do_otherwise_nothing_is_proved(tmp_path, inner, settings, reason):
    test = "function test_it(uint x) public { try this.inner(x) {} catch {} }"
    result = check(tmp_path, f"function inner(uint x) public {{ {inner} }} {test}", settings=settings)
    assert (result.verdict, reason in result.reason) == ("unknown", True)


def test_choosing_targets_by_artifact_cuts_the_path(tmp_path):
    artifacts = "function targetArtifacts() public returns (string[] memory) { return new string[](1); }"
    result = check(tmp_path, artifacts + "function invariant_it() public {}")
    assert (result.verdict, "`targetArtifacts` is not modelled" in result.reason) == ("unknown", True)


def test_the_project_sets_the_block(tmp_path):
    members = "function test_it() public { assert(block.timestamp == 1000 && block.chainid == 5); }"
    settings = "block_timestamp = 1_000\nchain_id = 5\nisolate = false"
    assert check(tmp_path, members, settings=settings).verdict == "verified"


def test_forge_ignores_what_an_invariant_returns(tmp_path):
    path = write_project(tmp_path, "function invariant_it() public returns (bool) { return false; }")
    result = api.check(api.load(f"{path}::invariant_it"), api.Budget(timeout=60, max_paths=10))
    assert (result.verdict, "forge ignores what an invariant returns" in result.reason) == ("unknown", True)


def test_the_folder_of_tests_stands_for_its_tests(tmp_path):
    write_project(tmp_path, "function helper() public { assert(false); } function test_it() public {}")
    (tmp_path / "test" / "Mock.sol").write_text("contract Mock { function f() public { assert(false); } }")
    run = symdb("check", str(tmp_path / "test"), "--json")
    results = json.loads(run.out)["results"]
    assert [(each["function"], each["verdict"]) for each in results] == [("BoxTest.test_it", "verified")]
