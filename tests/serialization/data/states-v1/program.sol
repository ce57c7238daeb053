// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Vault {
    mapping(address => uint256) balances;

    function deposit(uint256 amount) public {
        require(amount > 1 ether);
        balances[msg.sender] += amount;
    }
}
