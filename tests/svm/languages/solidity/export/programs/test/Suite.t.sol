// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

interface Vm {
    function startPrank(address sender) external;
    function stopPrank() external;
    function expectRevert() external;
    function assertEq(uint256 left, uint256 right) external pure;
}

interface Symbols { function createUint256(string memory name) external view returns (uint256); }

contract Door {
    address public last;
    uint8 public knocks;

    function knock(uint8 times) external {
        require(times != 13, "unlucky\n*/");
        (last, knocks) = (msg.sender, times);
    }
}

// Each test fails.
contract DoorTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Symbols constant svm = Symbols(0xF3993A62377BCd56AE39D773740A5390411E8BC9);
    Door door;

    function setUp() public { door = new Door(); }

    function testFuzz_knock(uint8 times) external { door.knock(times); }

    function testFuzz_asserts(uint8 times) public pure { vm.assertEq(times / 200, 0); }

    function testFuzz_expects(uint8 times) public {
        vm.expectRevert();
        door.knock(times);
    }

    function testFuzz_pranks(address visitor) public {
        vm.startPrank(visitor);
        door.knock(1);
        vm.stopPrank();
        assert(door.last() != address(0xBEEF) || msg.sender != tx.origin);
    }

    function testFail_knock(uint8 times) public { door.knock(times); }

    function check_drawn() public view { assert(svm.createUint256("a") != 3 || svm.createUint256("b") != 4); }

    function invariant_quiet() public view { assert(door.knocks() != 99); }
}
