// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

type Wad is uint8;

using {plus as +} for Wad global;

function plus(Wad a, Wad b) pure returns (Wad) { return Wad.wrap(Wad.unwrap(a) * 10 + Wad.unwrap(b)); }

library Pairs {
    function pair(uint8 a, uint8 b) internal pure returns (uint8) { return a * 10 + b; }
}

/// The order of evaluation, and what is copied when.
contract Order {
    using Pairs for uint8;

    struct Item { uint8 id; bytes2 tag; int8[] marks; }

    uint8 constant NEARLY = 255;
    Item first;
    Item second;
    uint8[][] grid;
    bytes blob;
    uint8 left;
    uint8 right;
    mapping(bool => mapping(bytes2 => int8)) table;
    uint8[4] padded;

    event Seen(uint8 plain, uint8 indexed a, uint8 indexed b);

    modifier bumping(uint8 by) { left += by; _; right = left; }
    modifier early(bool stop) { if (stop) return; _; }

    function receiverLast(uint8 i) public pure returns (uint8) { require(i < 5); return (i++).pair(i++); }
    function named(uint8 i) public pure returns (uint8) { require(i < 5); return Pairs.pair({b: i++, a: i++}); }
    function operands(uint8 i) public pure returns (Wad) { require(i < 5); return Wad.wrap(i++) + Wad.wrap(i++); }
    function modular(uint8 i) public pure returns (uint256) { require(i < 5); return addmod(i *= 2, i += 3, 7 + i++); }
    function emitted(uint8 i) public returns (uint8) { require(i < 5); emit Seen(i += 1, i *= 2, i += 3); return i; }
    function compound(uint8 i) public pure returns (uint8) { i += i++; return i; }
    function members(uint8 i) public pure returns (uint8, uint8) { require(i < 5); uint8[2] memory a = [i++, i++]; return (a[0], a[1]); }
    function swapValues() public returns (uint8, uint8) { (left, right) = (right, left); return (left, right); }
    function chained(uint8 x) public returns (uint16 wide) { wide = left = right = x; wide += 1; }
    function wrapped(uint8 x) public bumping(x++) early(x > 9) bumping(x) returns (uint8) { return x; }
    function uncheckedConstant() public pure returns (uint8) { unchecked { return NEARLY + 2; } }
    function keys(bool a, bytes2 b) public returns (int8) { table[a][b] = -3; return table[true][0x0102]; }
    function shorter(uint256 i) public returns (uint8) { padded = [1, 2]; return padded[i]; }
    function prefix(bytes memory b) public pure returns (bytes3) { require(b.length < 6); return bytes3(b); }
    function wideShift(bytes2 b, uint8 n) public pure returns (bytes2, bool) { return (~b >> n, b < 0x0100); }
    function signedPower(int8 a, uint8 n) public pure returns (int8) { return a ** n; }
    function literalBase(uint8 n) public pure returns (int256) { return (-2) ** n; }

    function swapStructs() public returns (uint8, uint8) {
        require(first.marks.length < 2 && second.marks.length < 2);
        (first, second) = (second, first);
        return (first.id, second.id);
    }

    function either(bool which) public returns (uint8, uint8) {
        Item storage chosen = which ? first : second;
        chosen.id = 9;
        return (first.id, second.id);
    }

    function deepCopy(Item calldata given) public returns (Item memory, int8) {
        require(given.marks.length < 3 && first.marks.length < 3);
        Item memory copy = given;
        first = copy;
        copy.marks[0] = -1;
        return (first, copy.marks[0]);
    }

    function rows(uint256 i, uint256 j) public returns (uint256, uint8) {
        require(grid.length < 3 && grid[i].length < 3 && grid[j].length < 3);
        grid[i].push(4);
        return (grid[j].length, grid[j][0]);
    }

    function deleted(uint8[] memory a) public pure returns (uint256, uint256) {
        require(a.length < 3);
        uint8[] memory b = a;
        delete a;
        return (a.length, b.length);
    }

    function storedBytes(bytes1 b) public returns (bytes memory) {
        require(blob.length < 34);
        blob.push(b);
        blob[0] ^= 0x0f;
        return blob;
    }
}
