// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Owned} from "./Owned.sol";

/// A capped token. `airdrop` forgets the supply, so `burn` can underflow it.
contract Token is Owned {
    uint256 public constant CAP = 1_000_000 ether;

    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    error InsufficientBalance(uint256 held, uint256 wanted);

    function mint(address to, uint256 amount) external onlyOwner {
        require(amount <= CAP && totalSupply <= CAP - amount, "over the cap");
        totalSupply += amount;
        _credit(to, amount);
        emit Transfer(address(0), to, amount);
    }

    function airdrop(address to, uint256 amount) external onlyOwner {
        require(amount <= 100 ether, "too generous");
        _credit(to, amount);
    }

    function burn(uint256 amount) external {
        _debit(msg.sender, amount);
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        _move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        if (allowed != type(uint256).max) {
            require(allowed >= amount, "not allowed");
            allowance[from][msg.sender] = allowed - amount;
        }
        _move(from, to, amount);
        return true;
    }

    function _move(address from, address to, uint256 amount) private {
        require(to != address(0), "no recipient");
        _debit(from, amount);
        _credit(to, amount);
        emit Transfer(from, to, amount);
    }

    function _debit(address from, uint256 amount) private {
        uint256 held = balanceOf[from];
        if (held < amount) revert InsufficientBalance(held, amount);
        balanceOf[from] = held - amount;
    }

    function _credit(address to, uint256 amount) private {
        require(amount <= CAP && balanceOf[to] <= CAP - amount, "over the cap");
        balanceOf[to] += amount;
    }
}
