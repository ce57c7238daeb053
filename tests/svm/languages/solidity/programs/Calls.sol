// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

library Counters {
    struct Counter { uint8 value; }

    function bump(Counter storage counter) internal returns (uint8) { return ++counter.value; }
    function double(uint8 x) internal pure returns (uint8) { return x * 2; }
    function double(int8 x) internal pure returns (int8) { return x + x; }
}

abstract contract Root {
    function trace(uint256 x) public pure virtual returns (uint256) { return x * 10 + 1; }
    function limit() internal pure virtual returns (uint8);
    function capped(uint8 x) public pure returns (uint8) { return x > limit() ? limit() : x; }
}

abstract contract Left is Root {
    function trace(uint256 x) public pure virtual override returns (uint256) { return super.trace(x) * 10 + 2; }
}

abstract contract Right is Root {
    function trace(uint256 x) public pure virtual override returns (uint256) { return super.trace(x) * 10 + 3; }
}

contract Calls is Left, Right {
    using Counters for *;

    Counters.Counter counter;
    uint8 public log;

    error TooBig(uint8 value);

    modifier thenCount() { _; log += 1; }
    modifier onlyIf(bool go) { if (go) _; }
    modifier twice() { _; _; }

    function limit() internal pure override returns (uint8) { return 40; }
    function trace(uint256 x) public pure override(Left, Right) returns (uint256) { return super.trace(x); }
    function direct(uint8 x) public pure returns (uint256) { return Left.trace(x); }
    function bumped() public returns (uint8) { return counter.bump().double(); }
    function overloaded(int8 x) public pure returns (int8) { return Counters.double(x); }
    function afterReturn(uint8 x) public thenCount returns (uint8) { log = x; return log; }
    function skipped(bool go) public pure onlyIf(go) returns (uint8) { return 7; }
    function repeated(uint8 x) public pure twice returns (uint8 total) { total += x; }
    function minus(uint8 a, uint8 b) internal pure returns (uint8) { return a - b; }
    function byName(uint8 x) public pure returns (uint8) { return minus({b: x, a: 9}); }
    function factorial(uint8 n) public pure returns (uint8) { require(n < 8); return n == 0 ? 1 : n * factorial(n - 1); }
    function custom(uint8 x) public pure { require(x < 200, TooBig(x)); if (x > 100) revert TooBig(x - 100); }
    function paid() public payable returns (uint256, address) { require(msg.value > 5); return (msg.value, msg.sender); }

    function pointer(uint8 x, uint8 which) public pure returns (uint8) {
        function(uint8) pure returns (uint8) chosen;
        if (which == 1) chosen = capped;
        if (which == 2) chosen = byName;
        return chosen(x);
    }

    function write(uint8 x) external returns (address) {
        log = x;
        require(x != 3, "three");
        assert(x != 4);
        return msg.sender;
    }

    function attempt(uint8 x) public returns (uint256, uint8) {
        log = 1;
        try this.write(x) returns (address caller) {
            return (caller == address(this) ? 100 : 0, log);
        } catch Error(string memory reason) {
            return (bytes(reason).length, log);
        } catch Panic(uint256 code) {
            return (code + 50, log);
        }
    }

    function throughGetter() public view returns (uint8) { return this.log(); }
}
