pragma solidity ^0.8.20;

interface Vm {
    function prank(address) external;
    function randomUint() external returns (uint256);
}

interface Customer {
    function paid() external;
}

contract Till {
    uint256 public price = 1;
    uint256 public openedAt;
    bool busy;

    function open(uint8 cut) external payable {
        require(msg.value == 2 && block.timestamp > 9);
        openedAt = block.timestamp;
        price -= cut;
    }

    function share(uint256 total) external view returns (uint256) {
        return total / price;
    }

    function release() external {
        busy = false;
    }

    function serve(Customer customer) external {
        busy = true;
        customer.paid();
        assert(busy);
    }

    function lucky(uint256 ticket) external view {
        assert(uint256(keccak256(abi.encode(ticket, msg.sender))) % 3 != 0);
    }
}

contract TillTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Till till;

    function setUp() public {
        till = new Till();
    }

    function testFuzz_share(uint256 total) public {
        vm.prank(address(7));
        assert(till.share(total) != vm.randomUint() + 5);
    }

    /// @custom:halmos --invariant-depth 2
    function invariant_closed() public view {
        assert(till.openedAt() == 0);
    }
}
