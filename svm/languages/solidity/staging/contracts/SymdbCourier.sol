/// Gives an address that passes calls on to `callee` from `sender`.
/// Under `vm.prank`, forge would refuse the callee's own `vm.startPrank`.
function sentBy(address sender, address callee, uint256 value) returns (address courier) {
    courier = address(bytes20(keccak256("symdb courier")));
    vm.etch(courier, type(SymdbCourier).runtimeCode);
    SymdbCourier(courier).symdbAim(sender, callee, value);
}

contract SymdbCourier {
    address private sender;
    address private callee;
    uint256 private value;

    function symdbAim(address from, address to, uint256 amount) external {
        (sender, callee, value) = (from, to, amount);
    }

    /// It runs at the sender's address, and first puts the sender's own code back.
    function symdbDeliver(bytes memory code, address to, uint256 amount, bytes memory data) external {
        vm.etch(address(this), code);
        finish(rawCall(to, amount, data));
    }

    fallback() external {
        bytes memory code = sender.code;
        vm.etch(sender, address(this).code);
        finish(rawCall(sender, 0, abi.encodeWithSelector(this.symdbDeliver.selector, code, callee, value, msg.data)));
    }

    function finish(bytes memory answer) private pure {
        assembly {
            return(add(answer, 32), mload(answer))
        }
    }
}
