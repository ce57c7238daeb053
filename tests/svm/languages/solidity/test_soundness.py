"""Code that must not be `verified`, or must not be `failed`, beside its near twins that must."""

import pytest
from attrs import evolve

from svm import api
from svm.engine.replay import restore
from svm.solver.chain import Solver
from tests.svm.languages.solidity.helpers import PATIENT, PROGRAMS, endings, load


def verdict(*arguments, **settings):
    return api.check(load(*arguments, **settings), PATIENT).verdict


@pytest.mark.parametrize(
    "setup",
    [
        "uint8 x; assembly { x := n }",
        "bool x; assembly { x := n }",
        "uint8 x = uint8(n);",
        "int8 x = int8(small);",
        "address x = address(uint160(n));",
        "bytes4 x = bytes4(bytes32(n));",
        "bytes1 x = bytes1(small) >> 1;",
        "uint8 x = ~small;",
        "uint8 x = small << 1;",
        "uint8 x = small | uint8(n);",
        "uint8 x = small; unchecked { x++; }",
        "uint8 x = n > 9 ? uint8(n) : small;",
        "(uint8 x, ) = (uint8(n), 1);",
        "uint8 x = same(uint8(n));",
        "function(uint8) returns (uint8) g = same; uint8 x = g(uint8(n));",
        "Small x = Small.wrap(uint8(n));",
    ],
)
def test_assembly_may_see_dirty_bits(tmp_path, setup):
    members = f"""type Small is uint8;
        function same(uint8 a) internal returns (uint8) {{ return a; }}
        function f(uint n, uint8 small) public returns (uint r) {{ {setup} assembly {{ r := x }} }}"""
    result = api.check(load(tmp_path, members), PATIENT)
    assert (result.verdict, result.reason) == (
        "unknown",
        "assembly reads `x`, whose unused bits may be dirty",
    )


@pytest.mark.parametrize(("visibility", "expected"), [("public", "verified"), ("internal", "unknown")])
def test_only_a_message_cleans_its_arguments(tmp_path, visibility, expected):
    body = "uint r; assembly { r := x } assert(r < 256);"
    assert verdict(tmp_path, f"function f(uint8 x) {visibility} {{ {body} }}") == expected


def test_clean_words_stay_exact():
    for target in api.functions(f"{PROGRAMS}/Words.sol::Words"):
        if not target.function.startswith(("Words.raw", "Words.decoded")):
            assert api.paths(api.load(target), PATIENT).complete, target


def test_a_decoded_length_near_the_limit_is_not_verified(tmp_path):
    body = "require(n < 2**59 - 9); abi.decode(abi.encode(32, n), (uint[]));"
    assert verdict(tmp_path, f"function f(uint n) public {{ {body} }}") == "unknown"


def test_deleting_around_a_dangling_write_is_cut(tmp_path):
    body = "uint[1] storage p = a.push(); a.pop(); p[0] = 1; delete a;"
    assert endings(load(tmp_path, f"uint[1][] a; function f() public {{ {body} }}")) == ["unsupported"]


@pytest.mark.parametrize(
    ("state", "parameters", "other", "call"),
    [
        ("P one;", "P storage p", "one", "f(one)"),
        ("", "P storage q, P storage p", "q", "f(q, q)"),
        ("mapping(uint => P) m;", "P storage p", "m[7]", "f(m[7])"),
        ("Pair[3] pairs;", "P storage p", "pairs[2].right", "f(pairs[2].right)"),
        ("", "P storage p, Pair storage pair", "pair.left", "f(pair.left, pair)"),
        ("", "P memory q, P memory p", "q", "f(q, q)"),
        ("", "P memory p, P[2] memory ps", "ps[1]", "f(ps[1], ps)"),
    ],
)
def test_a_reference_argument_may_be_shared(tmp_path, state, parameters, other, call):
    members = f"""struct P {{ uint x; }} struct Pair {{ P left; P right; }} {state}
        function f({parameters}) internal {{ {other}.x = 1; p.x = 0; assert({other}.x == 1); }}"""
    (failure,) = api.check(load(tmp_path, members), PATIENT).failures
    assert (failure.call or failure.setup[-1]) == call
    assert verdict(tmp_path, members, alias="none") == "verified"


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("function f(P memory p, P memory q) public { q.x = 1; p.x = 0; assert(q.x == 1); }", "verified"),
        ("P q; function f(P memory p) internal { q.x = 1; p.x = 0; assert(q.x == 1); }", "verified"),
        ("P q; function f(P storage p) internal { q.x = 1; p.x = 1; assert(q.x == 1); }", "verified"),
        ("struct N { P p; N[] more; } N n; function f(P storage p) internal { p.x = 1; }", "unknown"),
        (
            "function f(P storage p) internal { P storage q; assembly { q.slot := shl(200, 1) }"
            "q.x = 1; p.x = 0; assert(q.x == 1); }",
            "unknown",
        ),
    ],
)
def test_the_limits_of_sharing(tmp_path, members, expected):
    assert verdict(tmp_path, "struct P { uint x; }" + members) == expected


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("echidna_f", "() public returns (bool) { return false; }", "failed"),
        ("property_f", "(uint a) public returns (bool) { return a != 3; }", "failed"),
        ("invariant_f", "() public returns (bool) { return total < 10; }", "failed"),
        ("echidna_f", "() public returns (bool) { require(total < 10); return true; }", "failed"),
        ("echidna_f", "() public returns (bool) { return total / 2 <= total; }", "verified"),
        ("isSmall", "() public returns (bool) { return total < 10; }", "verified"),
        ("check_f", "() public { assert(total == 100); }", "verified"),
        ("check_f", "(uint a) public { assert(a != 3); }", "failed"),
        ("check_f", "(uint a) public { require(a != 3); }", "verified"),
        ("test_f", "(uint a) public { require(a != 3); }", "failed"),
        ("test_f", "(uint a) public { if (a == 3) _failed = true; }", "failed"),
        ("testFail_f", "() public { assert(false); }", "verified"),
        ("testFail_f", "(uint a) public { assert(a == 3); }", "failed"),
    ],
)
def test_tests_and_properties(tmp_path, name, rest, expected):
    suite = "uint total; bool _failed; bool IS_TEST; function setUp() public { total = 100; }"
    members = f"{suite} function {name}{rest}"
    assert verdict(tmp_path, members, name) == expected


def test_an_assumption_may_name_what_a_base_keeps_private(tmp_path):
    (tmp_path / "C.sol").write_text(
        "contract B { uint8 private n; function f() public { n++; } } contract C is B {}"
    )
    assert api.check(api.load(f"{tmp_path}/C.sol::C.f", assume=("n < 9",)), PATIENT).verdict == "verified"


def test_bases_of_one_name_have_their_own_variables(tmp_path):
    for file in "ab":
        (tmp_path / f"{file}.sol").write_text(
            f"contract B {{ uint private n; function {file}() public returns (uint) {{ return n; }} }}"
        )
    (tmp_path / "C.sol").write_text(
        'import {B as A} from "./a.sol"; import {B} from "./b.sol";'
        "contract C is A, B { function f() public { assert(a() == b()); } }"
    )
    assert api.check(api.load(f"{tmp_path}/C.sol::C.f"), PATIENT).verdict == "failed"


@pytest.mark.parametrize(
    ("members", "default", "via_ir"),
    [
        ("function f() public returns (uint8) { uint8 a = 1; return ++a + a; }", "3", "4"),
        ("function f() public returns (uint) { return new uint[](2**60).length; }", str(2**60), "0x41"),
    ],
)
def test_foundry_chooses_the_code_generator(tmp_path, members, default, via_ir):
    assert endings(load(tmp_path, members)) == [default]
    (tmp_path / "foundry.toml").write_text("[profile.default]\nvia_ir = true")
    assert endings(load(tmp_path, members)) == [via_ir]


def test_via_ir_runs_a_base_before_the_heirs_initial_values(tmp_path):
    (tmp_path / "foundry.toml").write_text("[profile.default]\nvia_ir = true")
    (tmp_path / "C.sol").write_text(
        "contract B { uint x; constructor() { x = 4; } }"
        "contract C is B { uint y = x; constructor() { assert(y == 0); } }"
    )
    assert endings(api.load(f"{tmp_path}/C.sol::C.constructor")) == ["0x01"]


def test_via_ir_marks_a_modifier_that_repeats(tmp_path):
    members = "modifier twice() { _; _; } function f() public twice returns (uint8 r) { r++; }"
    assert verdict(tmp_path, members) == "verified"
    (tmp_path / "foundry.toml").write_text("[profile.default]\nvia_ir = true")
    assert verdict(tmp_path, members) == "unknown"


@pytest.mark.parametrize(
    ("body", "is_exact"),
    [
        ("if (c) return; require(total < 5);", False),
        ("if (c) total = 0;", False),
        ("if (c) total = 0; else require(total < 5);", True),
    ],
)
def test_a_range_of_storage_is_exact_only_if_every_path_uses_it(tmp_path, body, is_exact):
    program = load(tmp_path, f"uint total; function f(bool c) public {{ {body} }}")
    assert api.ranges(program, PATIENT).to_json()["union"]["total"]["exact"] is is_exact


@pytest.mark.parametrize(("alias", "choices"), [("none", 1), (None, 2)])
def test_a_state_meets_the_choice_of_sharing_only_if_it_was_saved_with_it(tmp_path, alias, choices):
    members = "uint[] a; function f(uint[] storage p, uint n) internal { assert(n != 3); }"
    saved = api.check(load(tmp_path, members, alias=alias, edition=1), PATIENT, save=True).saved[0]
    api.save_state(tmp_path / "f.state.json", evolve(saved, options=evolve(saved.options, alias=None)))
    loaded = api.load_state(tmp_path / "f.state.json")
    assert restore(api.load_program(loaded), Solver(), loaded).depth == len(saved.trail) == choices
