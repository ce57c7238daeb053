// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

// Each contract fails after some sequence of calls.
contract Auction {
    address immutable seller = msg.sender;
    uint256 immutable closes = block.timestamp + 1 days;
    uint256 best;

    function bid() external payable {
        require(msg.sender != seller && block.timestamp < closes);
        best = msg.value;
    }

    function settle() external view {
        require(msg.sender == seller && block.timestamp >= closes);
        assert(best != 3 ether || address(this).balance != best);
    }
}

contract Dial {
    uint8 public turns;

    function turn(uint8[] calldata by) external { if (by.length == 1) turns = by[0]; }
}

contract Safe {
    Dial dial = new Dial();
    bool armed;

    function arm() external { armed = dial.turns() == 42; }

    function echidna_never_armed() external view returns (bool) { return !armed; }
}

contract Till {
    bool paying;

    function pay() external {
        paying = true;
        (bool isPaid,) = msg.sender.call("");
        isPaid;
        paying = false;
    }

    // Only a call-back fails it, and `pay` hides that from its own caller.
    function audit() external view { assert(!paying); }
}

contract Purse {
    mapping(address => uint256) owed;
    uint256 total;

    function deposit() external payable {
        owed[msg.sender] += msg.value;
        total += msg.value;
    }

    function withdraw() external {
        uint256 amount = owed[msg.sender];
        require(amount > 0 && msg.sender.code.length > 0);
        (bool isPaid,) = msg.sender.call{value: amount}("");
        require(isPaid);
        owed[msg.sender] = 0;
        unchecked { total -= amount; }
        assert(address(this).balance == total);
    }
}

contract Ledger {
    uint8 opening;

    constructor(uint8[] memory amounts) { opening = amounts.length == 1 ? amounts[0] : 0; }

    function close(uint8[] memory amounts) external view { assert(amounts.length != 1 || opening != 2 || amounts[0] != 3); }
}

contract Lock {
    bool transient entered;
    uint8 calls;

    function enter() external {
        require(!entered);
        entered = true;
        assert(++calls < 2);
    }
}
