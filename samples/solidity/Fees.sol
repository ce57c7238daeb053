// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Trading fees in basis points, cheaper for large trades.
contract Fees {
    uint16 constant BASIS = 10_000;
    uint16 constant MAX_RATE = 500;

    uint16 public rate;

    function setRate(uint16 newRate) external {
        require(newRate <= MAX_RATE, "rate too high");
        rate = newRate;
    }

    function fee(uint128 amount) public view returns (uint256) {
        require(rate <= MAX_RATE, "rate too high");
        uint256 charged = (uint256(amount) * rate) / BASIS;
        if (amount >= 1_000 ether) {
            charged -= charged / 4;
        }
        assert(charged <= amount);
        return charged;
    }

    /// The result is 256 bits wide, but the operands decide the width of a product.
    function lateFee(uint96 owed, uint8 daysLate) external view returns (uint256) {
        require(rate <= MAX_RATE, "rate too high");
        require(daysLate <= 180, "written off");
        uint256 penalty = rate * daysLate;
        return (owed * penalty) / BASIS;
    }
}
