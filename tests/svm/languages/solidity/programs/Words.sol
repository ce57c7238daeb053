// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// Assembly reads narrow values that solc has cleaned, or ignores the bits that it has not.
contract Words {
    type Small is uint8;
    enum Side { Buy, Sell }
    int8 stored;
    bytes2 tag;

    function raw(uint16 x) internal pure returns (uint256 r) { assembly { r := x } }
    function widened(uint256 n) public pure returns (uint256) { return raw(uint8(n)); }
    function widenedSigned(int256 n) public pure returns (uint256 r) { int16 x = int8(n); assembly { r := x } }
    function widenedBytes(bytes32 n) public pure returns (uint256 r) { bytes4 x = bytes2(n); assembly { r := x } }
    function otherEnd(uint256 n) public pure returns (uint256 r, uint256 s) { bytes1 x = bytes1(uint8(n)); uint8 y = uint8(bytes1(bytes32(n))); assembly { r := x s := y } }
    function checked(uint256 n) public pure returns (uint256 r) { uint8 x = uint8(n) + 1; assembly { r := x } }
    function shifted(uint256 n) public pure returns (uint256 r) { uint8 x = uint8(n) >> 1; assembly { r := x } }
    function loaded(int256 n) public returns (uint256 r, uint256 s) { stored = int8(n); int8 x = stored; bytes2 y = tag; assembly { r := x s := y } }
    function fromMemory(uint256 n) public pure returns (uint256 r) { uint8 x = [uint8(n)][0]; assembly { r := x } }
    function member(uint256 n) public pure returns (uint256 r) { Side x = Side(uint8(n)); assembly { r := x } }
    function negated(uint256 n) public pure returns (uint256 r) { bool b; assembly { b := n } bool x = !b; assembly { r := x } }
    function wrapped(uint8 n) public pure returns (uint256 r) { Small x = Small.wrap(n & 7); assembly { r := x } }
    function masked(uint256 n) public pure returns (uint256 r, uint256 s) { uint8 x = uint8(n); assembly { r := and(x, 0xff) s := shl(248, x) } }

    function decodedItems(uint256 n) public pure returns (uint256) { return abi.decode(abi.encode(32, n), (uint256[])).length; }
    function decodedBytes(uint256 n) public pure returns (uint256) { return abi.decode(abi.encode(32, n), (bytes)).length; }
}
