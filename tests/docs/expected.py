"""Each `symdb` command in the docs, with its exit status and a text that it must print or write.

A command that opens the debugger has the text that its screen must show.
"""

CHECKOUT = "samples/python/checkout.py"
CHECKOUT_STATE = "samples/python/checkout.state.json"
CHECKOUT_STATES = "states/checkout.points_rate.0-ZeroDivisionError.state.json"
FAILING_CALL = "points_rate(Order(subtotal=1, coupon=1, tier=Tier.GOLD), 1)"
SPEC = "samples/spec/collections.spec.json"

EXPECTED = {
    "--demo": (0, "points_rate"),
    f"{CHECKOUT}::points_rate": (0, "points_rate"),
    CHECKOUT_STATE: (0, "ZeroDivisionError"),
    "samples/foundry/test/Vault.t.sol::invariant_backed": (0, "invariant_backed"),
    f"check {CHECKOUT}": (1, FAILING_CALL),
    f"check {CHECKOUT} --save states": (1, "3 functions: 1 failed, 2 verified, 0 unknown."),
    "check samples/python/ports.py::port_of": (1, "ValueError: invalid literal for int()"),
    "check samples/python/warehouse.py::Shelf.restock": (0, "every path was explored, and none fails"),
    "check samples/python/pages.py::page_count": (1, "does not hold: __return__ * per_page >= items"),
    "diff samples/python/pages.py::page_of samples/python/pages.py::page_of_rewritten": (
        1,
        "the results differ",
    ),
    "check samples/python/settings.py": (1, "WORKERS="),
    "check samples/oox/bank.oox": (1, "the assertion does not hold  at samples/oox/bank.oox:31"),
    "check samples/oox/bank.oox --alias none": (0, "no two input references are one object"),
    "check samples/oox/bank.oox --format sarif > symdb.sarif": (1, '"startLine": 31'),
    "check samples/oox/bank.oox samples/oox/shapes.oox --format junit --jobs 2 > symdb.xml": (1, "<failure"),
    "check samples/oox/recursion.oox": (0, "proved by induction"),
    "check samples/foundry/test": (1, "Vault.withdraw(100) from address(0x10000)"),
    "check samples/foundry/src/Vault.sol::withdraw --deployed": (1, "withdraw(1) from address(0x1)"),
    "tests samples/solidity/Fees.sol --timeout 3": (0, "function test_Fees_lateFee_0x11"),
    'check samples/solidity/Token.sol::burn --assume "balanceOf[msg.sender] <= totalSupply"': (
        0,
        "none fails",
    ),
    f"construct samples/spec/pop-from-empty.state.json --program {SPEC}": (0, "stack1 = new Stack(1)"),
    "paths calendar::isleap --type year=int": (0, "3 paths: 3 returned."),
    f"paths {CHECKOUT}::points_rate": (0, "10 paths: 6 returned, 3 raised, 1 failed."),
    "paths samples/python/ports.py::checked_port_of": (0, "5 paths: 5 returned."),
    "paths samples/oox/search.oox": (0, "9 paths: 6 returned, 3 failed."),
    f"paths {SPEC}::Stack.pop": (0, "2 paths: 1 failed, 1 returned."),
    "ranges samples/solidity/Ranges.sol::Ranges.forks": (0, "x ∈ [0, 9]"),
    "ranges samples/solidity/Ranges.sol::copies": (0, "x ∈ [0, 99] ∉ {5}"),
    "ranges samples/solidity/Ranges.sol::ratio": (0, "x ∈ [101, 999999]"),
    f"replay {CHECKOUT_STATE}": (1, "still failed ZeroDivisionError at line 42"),
    "replay states": (1, "still failed ZeroDivisionError at line 42"),
    f"show {CHECKOUT_STATE}": (0, "A coupon and free shipping leave nothing to pay."),
    f"show {CHECKOUT_STATES}": (0, FAILING_CALL),
    f"tests {CHECKOUT}::amount_due -o test_checkout.py": (0, "Wrote 6 tests to test_checkout.py"),
    f"tests {CHECKOUT}::points_rate --timeout 3": (0, "raises=ZeroDivisionError"),
}
