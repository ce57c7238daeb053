/// Runs a constructor at a chosen address, which `new` cannot do for a chosen sender.
function deployAt(address place, uint256 value, bytes memory creation) returns (address) {
    return deployAt(place, place, value, creation);
}

/// The call goes to `door`, which passes it on to `place`.
function deployAt(address door, address place, uint256 value, bytes memory creation) returns (address) {
    vm.etch(place, creation);
    vm.setNonce(place, 1);
    vm.etch(place, rawCall(door, value, ""));
    return place;
}
