// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Data {
    struct Account { uint64 balance; bool frozen; uint8[] history; }
    struct Point { int16 x; int16 y; }
    struct Line { Point from; Point to; }

    mapping(address => Account) public accounts;
    mapping(uint256 => uint8) counts;
    mapping(string => uint8) named;
    uint8[] stack;
    uint16[3] fixedSize;
    Point origin;
    Point[] points;
    string label;

    function sameKey(uint256 a, uint256 b) public returns (uint8) {
        counts[a] = 1;
        counts[b] = 2;
        assert(counts[a] == 1);
        return counts[a] + counts[b];
    }

    function pointer(address who, uint64 amount) public returns (uint64) {
        Account storage account = accounts[who];
        require(!account.frozen, "frozen");
        account.balance += amount;
        return accounts[who].balance;
    }

    function copyIsApart(int16 x) public returns (int16, int16) {
        Point memory copy = origin;
        copy.x = x;
        origin.y = 9;
        return (origin.x, copy.y);
    }

    function memoryAliases(int16 x) public pure returns (int16, int16) {
        Point memory p = Point({y: 2, x: 1});
        Line memory line = Line(p, p);
        line.from.x = x;
        return (p.x, line.to.x);
    }

    function pushPop(uint8 value) public returns (uint8) {
        require(stack.length < 5);
        stack.push(value);
        stack.push() = 7;
        stack.pop();
        return stack[stack.length - 1];
    }

    function popClears() public returns (uint8) {
        require(stack.length < 5);
        stack.pop();
        stack.push();
        return stack[stack.length - 1];
    }

    function at(uint256 i, uint16 value) public returns (uint16) {
        fixedSize[i] = value;
        return fixedSize[1];
    }

    function wipe(address who) public returns (uint256, uint64) {
        require(accounts[who].history.length < 4);
        delete accounts[who];
        return (accounts[who].history.length, accounts[who].balance);
    }

    function sum(uint8[] calldata values) public pure returns (uint8 total) {
        require(values.length <= 3);
        for (uint256 i = 0; i < values.length; i++) total += values[i];
    }

    function store(Point[] memory given, uint256 i) public returns (int16) {
        require(given.length < 3 && points.length < 3);
        for (uint256 k; k < given.length; k++) points.push(given[k]);
        if (given.length > 0) given[0].x = 5;
        return points[i].x;
    }

    function maybeSame(uint256 i, uint256 j) public pure returns (int16) {
        Point[] memory all = new Point[](3);
        all[i].x = 4;
        return all[j].x;
    }

    function allocate(uint256 size) public pure returns (uint256) {
        require(size < 4 || size > 2 ** 70);
        uint256[] memory fresh = new uint256[](size);
        return fresh[2] + fresh.length;
    }

    function literal(uint256 i) public pure returns (uint16) { return [1, 300, 7][i]; }

    function assignArray(uint8[] memory values) public returns (uint256, uint8) {
        require(values.length < 4 && stack.length < 4);
        stack = values;
        return (stack.length, stack[1]);
    }

    function text(bytes calldata data) public returns (string memory, bytes1, bytes memory) {
        require(data.length < 6 && bytes(label).length < 9);
        label = string.concat("ab", "c");
        bytes memory joined = bytes.concat(hex"01", data[1:]);
        return (label, joined[1], joined);
    }

    function stringKeys(uint8 value) public returns (uint8) {
        named["a"] = value;
        named["b"] = 3;
        return named["a"];
    }

    function undone(uint8 value) public {
        counts[1] = value;
        require(value > 9, "small");
    }

    function indexAfterValue(uint8 i) public returns (uint16, uint16) {
        require(i < 2);
        fixedSize[i] = ++i;
        return (fixedSize[1], fixedSize[2]);
    }

    function packed(uint16 a, bool b) public pure returns (bytes memory, bytes memory, bytes4) {
        return (abi.encodePacked(a, b, "x"), abi.encode(a, "hi"), this.at.selector);
    }

    function roundTrip(int16 a, address b) public pure returns (int16, address) {
        return abi.decode(abi.encode(a, b), (int16, address));
    }

    function listTrip(uint8[] memory values) public pure returns (uint8[] memory, string memory) {
        require(values.length < 3);
        return abi.decode(abi.encode(values, "ok"), (uint8[], string));
    }

    function forged(uint256 size) public pure returns (bytes memory) {
        require(size < 100 || size >= 2 ** 64);
        return abi.decode(abi.encode(32, size, 7), (bytes));
    }

    function forgedList(uint256 size, uint256 item) public pure returns (uint8[] memory) {
        require(size < 100 || size >= 2 ** 64);
        return abi.decode(abi.encode(32, size, item), (uint8[]));
    }

    function hashed() public pure returns (bytes32) { return keccak256("symbolic"); }
}
