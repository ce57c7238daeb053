// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Vault {
    enum Phase { Open, Paused, Closed }
    struct Grant { address holder; uint64 amount; }

    address owner;
    Phase phase;
    uint256 immutable cap;
    uint256[] queue;
    Grant[] grants;
    mapping(address => uint256) balances;
    mapping(address => mapping(address => uint8)) allowed;
    mapping(string => Grant) named;

    constructor(uint256 limit) {
        assert(limit != 3);
        cap = limit;
    }

    function zeroSender() public view {
        assert(msg.sender != address(0));
    }

    function anySender(uint256 amount) public {
        balances[msg.sender] += amount;
    }

    function unreadSender(uint256 parts) public pure returns (uint256) {
        return 100 / parts;
    }

    function onlyOwner(uint8 count) public view returns (uint8) {
        require(msg.sender == owner, "not the owner");
        return count - 1;
    }

    function knownSender(address spender) public view {
        assert(!(msg.sender == address(0xBEEF) && spender == address(7) && allowed[msg.sender][spender] == 9));
    }

    function environment() public payable {
        assert(!(msg.value == 5 && block.timestamp == 1000 && block.number == 12 && tx.origin == address(8)
            && address(this).balance == 70 && cap == 4));
    }

    function phases(Phase next, int16 delta, bytes4 tag, bool flag) public view {
        assert(!(phase == Phase.Paused && next == Phase.Closed && delta == -300 && tag == 0xdeadbeef && flag));
    }

    function stored(uint256 at) public view returns (uint256) {
        if (grants.length == 2 && grants[1].amount == 6 && queue.length == 3 && queue[2] == 8) return queue[at];
        return 0;
    }

    function passed(uint256[] calldata items, uint8[2] memory pair, Grant memory grant) public pure {
        assert(!(items.length == 2 && items[1] == 5 && pair[1] == 6 && grant.amount == 7));
    }

    function texts(bytes memory data, string memory name) public view {
        assert(!(data.length == 2 && data[1] == 0xff && bytes(name).length == 1 && named["k"].amount == 2));
    }

    function sameKey(address from, address to) public {
        balances[from] = 1;
        balances[to] = 2;
        assert(balances[from] == 1);
    }
}
