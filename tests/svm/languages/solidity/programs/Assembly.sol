// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Assembly {
    uint256 constant MASK = 0xff00;

    function divide(uint256 a, uint8 b) public pure returns (uint256 r) { assembly { r := div(a, b) } }
    function toUint(bool b) public pure returns (uint256 r) { assembly { r := iszero(iszero(b)) } }
    function wraps(uint256 a) public pure returns (uint256 r) { assembly { r := sub(and(a, MASK), 1) } }
    function signed(int8 a, int8 b) public pure returns (int256 r, bool less) { assembly { r := sdiv(a, b) less := slt(a, b) } }
    function signedRemainder(int8 a) public pure returns (int256 r) { assembly { r := add(smod(a, 5), sar(1, a)) } }
    function narrow(uint256 a) public pure returns (uint8 r, int8 s) { assembly { r := a s := signextend(0, a) } }
    function leftAligned(bytes2 a) public pure returns (uint256 r, bytes1 s) { assembly { r := byte(0, a) s := shl(8, a) } }
    function high(uint256 a) public pure returns (uint256 r) { assembly { r := mulmod(a, 3, not(0)) } }

    function dirty(uint256 a) public pure returns (uint256 r) {
        uint8 small;
        assembly {
            small := a
            r := small
        }
    }

    function choose(uint8 a) public pure returns (uint256 r) {
        assembly {
            function triple(x) -> y {
                y := mul(x, 3)
                if gt(y, 20) { leave }
                y := add(y, 100)
            }
            switch mod(a, 3)
            case 0 { r := triple(a) }
            case 1 { for { let i := 0 } lt(i, 4) { i := add(i, 1) } { if eq(i, 2) { continue } r := add(r, exp(2, i)) } }
            default { r := xor(a, 0x0f) }
        }
    }

    function panics(uint8 code) public pure returns (uint8) {
        if (code == 0x12) {
            assembly {
                mstore(0x00, 0x4e487b71)
                mstore(0x20, code)
                revert(0x1c, 0x24)
            }
        }
        if (code == 1) {
            assembly { revert(0, 0) }
        }
        return code;
    }
}
