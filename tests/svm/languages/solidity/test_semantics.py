"""Known answers for the programs that `make test-evm` also runs on an EVM."""

import pytest

from svm import api
from tests.svm.languages.solidity.helpers import PATIENT, PROGRAMS, endings

MAX = 2**256 - 1


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("Arithmetic.add a=255 b=1", "0x11"),
        ("Arithmetic.divide a=-7 b=2", "-3"),
        ("Arithmetic.divide a=-128 b=-1", "0x11"),
        ("Arithmetic.remainder a=-7 b=2", "-1"),
        ("Arithmetic.remainder a=7 b=0", "0x12"),
        ("Arithmetic.wrappingDivide a=-128 b=-1", "-128"),
        ("Arithmetic.lexical a=255", "0x11"),
        ("Arithmetic.lexical a=100", "45"),
        ("Arithmetic.shiftLeft a=200 n=1", "144"),
        ("Arithmetic.shiftRight a=-7 n=1", "-4"),
        ("Arithmetic.shiftRight a=-7 n=300", "-1"),
        ("Arithmetic.power a=0 n=0", "1"),
        ("Arithmetic.power a=2 n=8", "0x11"),
        ("Arithmetic.cube a=-32", "-32768"),
        ("Arithmetic.cube a=32", "0x11"),
        ("Arithmetic.negativeSquare x=3", "9"),
        ("Arithmetic.rationals", "1500000000000000517"),
        ("Arithmetic.widened a=255", "555"),
        ("Arithmetic.narrow flag=true", "0x11"),
        ("Arithmetic.literalShift a=255", str(2**255)),
        ("Arithmetic.signedCast a=200", "-56"),
        ("Arithmetic.bytesCast a=0x01020304", "(0x0102, 0x0102030400000000, 16909060)"),
        ("Arithmetic.toSide raw=1", "Side.Sell"),
        ("Arithmetic.toSide raw=3", "0x21"),
        ("Arithmetic.rightFirst a=1", "3"),
        (f"Arithmetic.whichPanic z=0 big={MAX}", "0x11"),
        ("Arithmetic.firstWins", "1"),
        ("Arithmetic.eagerMessage a=6", "0x11"),
        ("Arithmetic.loops n=4", "40"),
        ("Data.sameKey a=1 b=1", "0x01"),
        ("Data.memoryAliases x=5", "(5, 5)"),
        ("Data.maybeSame i=1 j=1", "4"),
        ("Data.maybeSame i=1 j=3", "0x32"),
        ("Data.allocate size=2**71", "0x41"),
        ("Data.stringKeys value=9", "9"),
        ("Data.roundTrip a=-2 b=address(7)", "(-2, address(0x7))"),
        ("Calls.trace x=0", "123"),
        ("Calls.capped x=99", "40"),
        ("Calls.afterReturn x=4", "4"),
        ("Calls.afterReturn x=255", "0x11"),
        ("Calls.skipped go=false", "0"),
        ("Calls.repeated x=4", "8"),
        ("Calls.byName x=2", "7"),
        ("Calls.pointer x=1 which=0", "0x51"),
        ("Calls.custom x=101", "TooBig"),
        ("Calls.attempt x=3", "(5, 1)"),
        ("Calls.attempt x=4", "(51, 1)"),
        ("Calls.attempt x=5", "(100, 5)"),
        ("Assembly.divide a=1 b=0", "0"),
        ("Assembly.wraps a=0", str(MAX)),
        ("Assembly.dirty a=300", "300"),
        ("Assembly.choose a=3", "109"),
        ("Assembly.choose a=4", "11"),
        ("Assembly.panics code=18", "0x12"),
        ("Assembly.panics code=1", "revert"),
        ("Scopes.inherited", "(100, 100)"),
        ("Scopes.fileLevel", "(3, 4, 5)"),
        ("Scopes.builtIn", "2"),
        ("Scopes.typeNamedError", "2"),
        ("Scopes.pasted", "0"),
        ("Scopes.pastedChecked", "0x11"),
        ("Scopes.namespace", "0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500"),
        ("Scopes.commented", "1"),
        ("Words.decodedItems n=2**60", "0x41"),
        ("Words.decodedItems n=2**58", "revert"),
        ("Words.decodedBytes n=2**64-1", "0x41"),
        ("Words.decodedBytes n=2**63", "revert"),
    ],
)
def test_a_call_ends_as_on_the_evm(call, expected):
    function, *arguments = call.split()
    pins = tuple(tuple(argument.split("=")) for argument in arguments)
    assert endings(api.load(f"{PROGRAMS}/{function.split('.')[0]}.sol::{function}", args=pins)) == [expected]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("popped", "(3, 0)"),
        ("deleted", "3"),
        ("replaced", "3"),
        ("overwritten", "1"),
        ("poppedAgain", "0"),
        ("row", "3"),
        ("deep", "3"),
        ("midway", "1"),
    ],
)
def test_a_new_item_holds_what_a_dangling_pointer_wrote(function, expected):
    program = api.load(f"{PROGRAMS}/Dangling.sol::{function}", args={"v": "3"})
    assert set(endings(program)) == {expected, "require"}


@pytest.mark.parametrize("name", ["Arithmetic", "Data", "Calls", "Assembly", "Order", "Dangling"])
def test_every_path_is_explored_exactly(name):
    for target in api.functions(f"{PROGRAMS}/{name}.sol::{name}"):
        assert api.paths(api.load(target), PATIENT).complete, target
