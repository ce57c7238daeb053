/// Puts a stand-in for unknown code at an address. It has no answers until it is given some.
function standIn(address place) returns (SymdbStandIn code) {
    vm.etch(place, type(SymdbStandIn).runtimeCode);
    code = SymdbStandIn(payable(place));
    code.symdbForgets();
}

address constant SYMDB_MAILBOX = address(bytes20(keccak256("symdb mailbox")));

contract SymdbStandIn {
    struct CallBack {
        address sender;
        address callee;
        uint256 value;
        bytes data;
    }

    struct Turn {
        bytes4 selector;
        bool succeeds;
        bytes answer;
        CallBack[] callBacks;
    }

    bool private refusesTransfers;
    uint256 private firstTurn;
    Turn[] private turns;
    mapping(uint256 => uint256) private marks;

    function symdbForgets() external {
        (firstTurn, refusesTransfers) = (turns.length, false);
    }

    /// Adds the answer to one call. The selector 0 stands for any.
    function symdbAnswers(bytes4 selector, bool succeeds, bytes memory answer) external returns (SymdbStandIn) {
        Turn storage turn = turns.push();
        (turn.selector, turn.succeeds, turn.answer) = (selector, succeeds, answer);
        return this;
    }

    /// Adds a call that comes before the latest answer.
    function symdbFirstCalls(address sender, address callee, uint256 value, bytes memory data)
        external
        returns (SymdbStandIn)
    {
        turns[turns.length - 1].callBacks.push(CallBack(sender, callee, value, data));
        return this;
    }

    function symdbRefusesTransfers() external returns (SymdbStandIn) {
        refusesTransfers = true;
        return this;
    }

    function symdbRelay(address callee, uint256 value, bytes memory data) external {
        finish(rawCall(callee, value, data));
    }

    receive() external payable {
        play();
    }

    fallback() external payable {
        play();
    }

    function play() private {
        if (gasleft() < 2300) {
            require(!refusesTransfers);
            return;
        }
        for (uint256 number = firstTurn; number < turns.length; number++) {
            Turn storage turn = turns[number];
            if ((turn.selector == 0 || turn.selector == msg.sig) && takes(number)) {
                for (uint256 each = 0; each < turn.callBacks.length; each++) {
                    callBack(turn.callBacks[each]);
                }
                if (!turn.succeeds) revertWith(turn.answer);
                finish(turn.answer);
            }
        }
        revert("the stand-in has no answer to this call");
    }

    /// A static call cannot write that a turn is over. But only the first read of a slot costs much gas.
    function takes(uint256 number) private view returns (bool) {
        uint256 before = gasleft();
        return marks[number] == 0 && before - gasleft() > 2000;
    }

    /// The caller may hide a revert, so its data also goes to forge, where no revert undoes it.
    function callBack(CallBack memory call) private {
        if (call.sender.code.length == 0) {
            vm.prank(call.sender);
        } else {
            call.data = abi.encodeWithSelector(this.symdbRelay.selector, call.callee, call.value, call.data);
            (call.callee, call.value) = (call.sender, 0);
        }
        (bool succeeds, bytes memory answer) = call.callee.call{value: call.value}(call.data);
        if (succeeds) return;
        vm.mockCall(SYMDB_MAILBOX, "", abi.encode(answer));
        revertWith(answer);
    }

    function finish(bytes memory answer) private pure {
        assembly {
            return(add(answer, 32), mload(answer))
        }
    }
}
