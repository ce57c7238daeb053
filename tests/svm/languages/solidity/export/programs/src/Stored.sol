// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {Cents, Halves, Oracle, Parcel} from "./Shapes.sol";

// Each function fails from some storage, and needs another part of what a test can set.
contract Stored {
    enum Phase { Open, Paused, Closed }
    struct Grant { address holder; int24 amount; bytes3 tag; }

    address owner;
    Phase phase;
    bool paused;
    uint32[] queue;
    Grant[3] grants;
    string motto;
    mapping(int8 => mapping(bytes2 => Grant)) nested;
    mapping(string => uint256) named;

    function packed() external view {
        assert(!(msg.sender == owner && phase == Phase.Closed && paused));
    }

    function arrays() external view {
        assert(!(queue.length == 11 && queue[9] == 7 && grants[2].amount == -5 && grants[2].tag == "abc"));
    }

    function keys(string calldata name) external view {
        assert(!(nested[-3]["hi"].amount == 9 && bytes(name).length == 2 && named[name] == 4));
    }

    function longText() external view {
        assert(!(bytes(motto).length == 40 && bytes(motto)[35] == "!"));
    }

    function spareSlot() external view {
        uint256 held;
        assembly { held := sload(777) }
        assert(held != 5);
    }

    function surroundings(address other) external payable {
        assert(!(msg.value == 5 && block.timestamp == 1000 && block.number == 12 && block.chainid == 10
            && block.coinbase == address(0xC01) && block.prevrandao == 6
            && address(this).balance == 70 && other != address(this) && other.balance == 8));
    }

    function fees() external view { assert(tx.gasprice != 3 || block.basefee != 2 || block.blobbasefee != 1); }

    function phished() external view {
        assert(!(tx.origin == owner && msg.sender != owner && msg.sender > address(0xFFFF) && owner != address(0)));
    }

    function literals(Parcel calldata parcel, Cents price, Phase next, int16[2] memory pair, bytes20 tag)
        external
        pure
    {
        assert(!(parcel.weights.length == 2 && parcel.weights[1] == 5 && Cents.unwrap(price) == 3
            && next == Phase.Paused && pair[1] == -6 && tag[0] == 0xff && parcel.to > address(2 ** 159)));
    }

    function quotes(string memory text) external pure {
        bytes memory raw = bytes(text);
        assert(!(raw.length == 3 && raw[0] == '"' && raw[1] == "\n" && raw[2] == "\\"));
    }

    function notText(string memory text) external pure {
        assert(!(bytes(text).length == 1 && bytes(text)[0] == 0xff));
    }

    function manyItems(uint8[] calldata items) external pure {
        assert(!(items.length == 300 && items[299] == 1));
    }

    function twice(uint8 amount) external pure returns (uint8) { return amount * 2; }
    function twice(uint16 amount) external pure returns (uint16) { return amount * 2; }

    function linked(uint8 amount) external pure { assert(Halves.half(amount) != 21); }

    function hidden(uint32 index) internal view returns (uint32) { return queue[index]; }

    fallback() external { assert(msg.data.length != 5); }
    receive() external payable { assert(msg.value != 9); }
}

contract Picky {
    constructor(uint256[] memory limits) payable {
        assert(!(limits.length == 1 && limits[0] == 3 && msg.sender == address(0xBEEF) && msg.value == 2));
    }
}
