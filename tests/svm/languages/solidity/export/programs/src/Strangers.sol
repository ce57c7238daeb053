// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {Oracle} from "./Shapes.sol";

interface Guest { function greet() external; }

// Each of the functions that assert fails once unknown code does its part.
contract Strangers {
    uint8 visits;

    function visit() external { visits = 7; }

    function twoPrices(Oracle oracle) external view { assert(oracle.price() <= oracle.price()); }

    function calledBack(Guest guest) external {
        visits = 1;
        guest.greet();
        assert(visits == 1);
    }

    function refused(Guest guest) external {
        try guest.greet() {} catch { assert(address(guest) == address(this)); }
    }

    function unpaid(address payable heir) external payable {
        require(heir != address(this) && msg.value == 1);
        assert(heir.send(1));
    }

    function hasCode(address other) external view { assert(other == address(this) || other.code.length == 0); }
}

// A contract has no code while its constructor runs, and may call back from there.
contract PeopleOnly {
    bool entered;

    function enter() external { entered = msg.sender.code.length == 0; }

    function sneaked(Guest guest) external {
        entered = false;
        guest.greet();
        assert(!entered);
    }
}
