"""A contract that takes forge's place for the cheatcodes that only look at their arguments."""

from __future__ import annotations

from svm.languages.solidity.cheats.table import CHEATS, Cheat
from svm.languages.solidity.semantics import types as t

NAME = "SymdbCheatcodes"
BROKEN_ASSERTION = b"symdb: a broken assertion"
_ARE_EQUAL = "keccak256(abi.encode(x0)) == keccak256(abi.encode(x1))"
_ASSERTIONS = {
    "assertTrue": "x0",
    "assertFalse": "!x0",
    "assertEq": _ARE_EQUAL,
    "assertNotEq": f"!({_ARE_EQUAL})",
    "assertLt": "x0 < x1",
    "assertLe": "x0 <= x1",
    "assertGt": "x0 > x1",
    "assertGe": "x0 >= x1",
}
_BODIES = {"assume": "require(x0);", "label": ""} | {
    name: f'require({condition}, "{BROKEN_ASSERTION.decode()}");' for name, condition in _ASSERTIONS.items()
}
ANSWERED = frozenset(_BODIES)

_MOCK_CALL = """
    bytes32 private expected;

    function mockCall(address, bytes calldata, bytes calldata noted) external view {
        if (keccak256(abi.decode(noted, (bytes))) == expected) assembly { invalid() }
    }
"""
"""A stand-in reports a failed call-back so. A revert undoes all else, but not that gas has been burnt."""


def source(names: frozenset[str]) -> str:
    functions = (_function(cheat) for cheat in CHEATS.values() if cheat.name in names)
    return f"contract {NAME} {{{_MOCK_CALL}{''.join(functions)}}}\n"


def _function(cheat: Cheat) -> str:
    parameters = (
        f"{type_}{' memory' if t.location_of(type_) else ''} x{position}"
        for position, type_ in enumerate(cheat.parameters)
    )
    return f"    function {cheat.name}({', '.join(parameters)}) external pure {{ {_BODIES[cheat.name]} }}\n"
