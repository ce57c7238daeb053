// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Small functions for `symdb ranges`.
contract Ranges {
    function forks(uint256 x) public pure returns (uint256) {
        if (x < 10) {
            return 10;
        } else {
            return x;
        }
    }

    /// Narrowing `x` narrows its earlier copy too.
    function copies(uint8 x) public pure returns (uint8) {
        uint8 before = x;
        require(x < 100 && x != 5);
        x += 20;
        return x - before / 2;
    }

    /// Products and quotients: each end of the result comes with an input.
    function ratio(uint256 x, uint256 y, uint256 z) public pure returns (uint256) {
        require(x > 100 && x < 1_000_000);
        require(y > 100 && y < 1_000_000);
        require(z > 100 && z < 1_000_000);
        return ((x * x) * (x / y)) / (z * y);
    }
}
