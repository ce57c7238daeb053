"""The project whose failures are exported and confirmed."""

from pathlib import Path

from svm import api

PROJECT = Path(__file__).parent / "programs"
BUDGET = api.Budget(timeout=60, max_paths=150)
DEPLOYED = api.Options(deployed=True)
FAILING = [
    ("src/Shapes.sol", api.Options(), 2),
    ("src/Stored.sol", api.Options(), 19),
    ("src/Strangers.sol", api.Options(), 6),
    ("src/Strangers.sol::Strangers.calledBack", DEPLOYED, 1),
    ("src/Deployed.sol::Auction.settle", DEPLOYED, 1),
    ("src/Deployed.sol::Safe.echidna_never_armed", api.Options(), 1),
    ("src/Deployed.sol::Till.audit", DEPLOYED, 1),
    ("src/Deployed.sol::Purse.withdraw", DEPLOYED, 1),
    ("src/Deployed.sol::Ledger.close", DEPLOYED, 1),
    ("src/Deployed.sol::Lock.enter", DEPLOYED, 1),
    ("test/Suite.t.sol", api.Options(), 7),
]
"""Each target, with how many of its functions fail."""
