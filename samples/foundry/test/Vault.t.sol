// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Vault} from "../src/Vault.sol";

// A real project gets these from forge-std.
interface Vm {
    function assume(bool condition) external pure;
    function prank(address sender) external;
}

contract VaultTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Vault vault;

    function setUp() public {
        vault = new Vault();
    }

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(vault);
    }

    function testFuzz_deposit(address user, uint256 amount) public {
        vm.assume(user != address(0));
        vm.prank(user);
        vault.deposit(amount);
        assert(vault.shares().balanceOf(user) == amount);
    }

    function invariant_backed() public view {
        assert(vault.shares().totalSupply() == vault.held());
    }
}
