/// Makes a call, and reverts as it does.
function rawCall(address callee, uint256 value, bytes memory data) returns (bytes memory answer) {
    bool succeeds;
    (succeeds, answer) = callee.call{value: value}(data);
    if (!succeeds) revertWith(answer);
}

function revertWith(bytes memory data) pure {
    assembly {
        revert(add(data, 32), mload(data))
    }
}
