// SPDX-License-Identifier: MIT
pragma solidity /* not 0.7; */ >=0.8.35<1.0.0;

uint8 constant OUTER = 3;
function outer() pure returns (uint8) { return 4; }
function twin() pure returns (uint8) { return 5; }

contract Shown { uint8 internal constant LIMIT = 100; }

contract Hidden {
    uint8 private constant LIMIT = 1;
    uint8 private constant OUTER = 1;
    function outer() private pure returns (uint8) { return 1; }
    function addmod(uint256, uint256, uint256) private pure returns (uint256) { return 0; }
}

contract Scopes is Shown, Hidden {
    struct error { uint8 code; }
    error last;
    uint8 constant TOP = 255;
    uint8 constant WRAP = TOP + 1;

    function inherited() public pure returns (uint8, uint8) { return (LIMIT, Shown.LIMIT); }
    function fileLevel() public pure returns (uint8, uint8, uint8) { return (OUTER, outer(), twin()); }
    function builtIn() public pure returns (uint256) { return addmod(4, 5, 7); }
    function twin() external pure returns (uint8) { return 1; }
    function typeNamedError() public returns (uint8) { last = error(2); return last.code; }
    function pasted() public pure returns (uint8) { unchecked { return WRAP; } }
    function pastedChecked() public pure returns (uint8) { return WRAP; }
    function namespace() public pure returns (bytes32) { return bytes32(erc7201("example.main")); }
    function commented() public view returns (uint8) { return this.twin{ /* plenty */ gas /* of it */ : 50000 }(); }
}
