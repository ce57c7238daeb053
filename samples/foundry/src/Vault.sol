// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Shares {
    mapping(address => uint256) public balanceOf;
    uint256 public totalSupply;
    address public minter = msg.sender;

    function mint(address to, uint256 amount) external {
        require(msg.sender == minter, "not the minter");
        totalSupply += amount;
        balanceOf[to] += amount;
    }

    function burn(address from, uint256 amount) external {
        require(msg.sender == minter, "not the minter");
        balanceOf[from] -= amount;
        if (amount < 100) totalSupply -= amount;
    }
}

contract Vault {
    Shares public shares = new Shares();
    uint256 public held;

    function deposit(uint256 amount) external {
        held += amount;
        shares.mint(msg.sender, amount);
    }

    function withdraw(uint256 amount) external {
        shares.burn(msg.sender, amount);
        held -= amount;
    }
}
