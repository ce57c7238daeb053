// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

struct Parcel { address payable to; uint16[] weights; string label; }
type Cents is uint32;

interface Oracle { function price() external view returns (uint256); }

library Halves {
    function half(uint8 amount) public pure returns (uint8) { return amount / 2; }
    function share(uint8 amount, uint8 parts) internal pure returns (uint8) { return amount / parts; }
}

function below(int8 level) pure returns (int8) { return level - 1; }
