// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

type Price is uint64;

using {addPrices as +, samePrice as ==} for Price global;

function addPrices(Price a, Price b) pure returns (Price) {
    return Price.wrap(Price.unwrap(a) + Price.unwrap(b));
}

function samePrice(Price a, Price b) pure returns (bool) {
    return Price.unwrap(a) == Price.unwrap(b);
}

contract Arithmetic {
    enum Side { Buy, Sell, Hold }

    uint8 constant SMALL = 200;

    function add(uint8 a, uint8 b) public pure returns (uint8) { return a + b; }
    function divide(int8 a, int8 b) public pure returns (int8) { return a / b; }
    function remainder(int8 a, int8 b) public pure returns (int8) { return a % b; }
    function negate(int8 a) public pure returns (int8) { return -a; }
    function wrappingDivide(int8 a, int8 b) public pure returns (int8) { unchecked { return a / b; } }
    function lexical(uint8 a) public pure returns (uint8) { unchecked { return add(a, 1) + 200; } }
    function shiftLeft(uint8 a, uint256 n) public pure returns (uint8) { return a << n; }
    function shiftRight(int16 a, uint16 n) public pure returns (int16) { return a >> n; }
    function power(uint8 a, uint8 n) public pure returns (uint8) { return a ** n; }
    function cube(int16 a) public pure returns (int16) { return a ** 3; }
    function powerOfTen(uint8 n) public pure returns (uint256) { return 10 ** n; }
    function wrappingPower(uint8 n) public pure returns (uint256) { unchecked { return 2 ** (n + uint256(10)); } }
    function negativeSquare(int8 x) public pure returns (int8) { return -x ** 2; }
    function rationals() public pure returns (uint256) { return 5 / 2 * 2 + 2 ** 3 ** 2 + 1.5 ether; }
    function widened(uint8 a) public pure returns (uint256) { return a + 300; }
    function narrow(bool flag) public pure returns (uint256) { return 255 + (flag ? 1 : 0); }
    function literalShift(uint8 a) public pure returns (uint256) { return 1 << a; }
    function typedConstant(uint8 a) public pure returns (uint256) { return SMALL + a; }
    function signedCast(uint8 a) public pure returns (int8) { return int8(a); }
    function bytesCast(bytes4 a) public pure returns (bytes2, bytes8, uint32) { return (bytes2(a), a, uint32(a)); }
    function byteAt(bytes4 a, uint256 i) public pure returns (bytes1) { return a[i]; }
    function toSide(uint256 raw) public pure returns (Side) { return Side(raw); }
    function bits(uint8 a, uint8 b) public pure returns (bool) { return a & b == 4 && (a ^ ~b) | 1 > 7; }
    function signedBits(int8 a, int8 b) public pure returns (int8) { return (a & b) ^ ~a; }
    function rightFirst(uint8 a) public pure returns (uint8) { return ++a + a; }
    function whichPanic(uint256 z, uint256 big) public pure returns (uint256) { return 1 / z + (big + 1); }
    function firstWins() public pure returns (uint8 r) { (r, r) = (1, 2); }
    function swap(uint8 a, uint8 b) public pure returns (uint8, uint8) { (a, b) = (b, a); return (a, b); }
    function modular(uint256 a, uint256 m) public pure returns (uint256) { return addmod(a, a, m) + mulmod(3, 5, 4); }
    function prices(Price a, Price b) public pure returns (bool) { return a + b == Price.wrap(7); }
    function stepped(uint8 a) public pure returns (uint8, uint8) { uint8 b = a--; b *= 2; return (a, b); }

    function eagerMessage(uint8 a) public pure returns (uint8) {
        require(true, a + 250 > 0 ? "a" : "b");
        return a;
    }

    function loops(uint8 n) public pure returns (uint8 total) {
        require(n < 7);
        for (uint8 i; ; i++) {
            if (i == n) break;
            if (i % 2 == 0) continue;
            total += 40 * i;
        }
        do { total /= 2; } while (total > 50);
    }
}
