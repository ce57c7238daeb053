"""The settings of a Foundry project."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError
from svm.files import read_text
from svm.languages.solidity.syntax import nodes as n

_FILE = "foundry.toml"
_TEST_LIBRARIES = frozenset({"forge-std", "ds-test", "halmos-cheatcodes"})
_BLOCK_SETTINGS = {
    "block_timestamp": "block.timestamp",
    "block_number": "block.number",
    "block_base_fee_per_gas": "block.basefee",
    "chain_id": "block.chainid",
    "gas_price": "tx.gasprice",
}
SENDER = 0x1804C8AB1F12E6BBF3894D4083F33E07309D1F38
FUNDS = 2**96 - 1
"""What the test contract has, and so does the sender once the constructor has run."""
CHAIN_ID = 31337
_USUAL = {
    "isolate": "false",
    "legacy_assertions": "false",
    "assertions_revert": "true",
    "sender": f"{SENDER:#042x}",
    "tx_origin": f"{SENDER:#042x}",
    "initial_balance": f"{FUNDS:#x}",
    "block_coinbase": f"{0:#042x}",
    "block_prevrandao": f"{0:#066x}",
    "eth_rpc_url": "",
    "invariant.max_time_delay": "0",
    "invariant.max_block_delay": "0",
    "invariant.call_override": "false",
    **dict.fromkeys(_BLOCK_SETTINGS, ""),
}
"""The settings that change what a test does, each with the one value that symdb knows what to do with."""


class Profile(NamedTuple):
    """What symdb uses of the default profile."""

    remappings: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ("lib",)
    """The folders that hold dependencies."""
    sources: str = "src"
    solc: str = ""
    via_ir: bool = False
    tests: str = "test"
    fails_on_revert: bool = False
    """Whether a call that reverts breaks an invariant test."""
    expects_inner_reverts: bool = False
    """Whether `expectRevert` also takes a revert of the test's own message."""
    block: tuple[tuple[str, int], ...] = ()
    """The values of `block` and `tx` that it sets."""
    not_modelled: tuple[str, ...] = ()
    """Its other settings that change what a test does."""


def profile_in(folder: Path) -> Profile:
    """The profile that the folder declares, or Foundry's defaults."""
    path = folder / _FILE
    if not os.path.isfile(path):
        return Profile()
    try:
        whole: object = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    section = table_in(whole, "profile", "default")
    invariant = table_in(whole, "invariant") | table_in(section, "invariant")
    numbers = {key: number for key, number in section.items() if type(number) is int}
    block = {key: numbers[key] for key in _BLOCK_SETTINGS if key in numbers}
    settings = section | {f"invariant.{key}": value for key, value in invariant.items()}
    return Profile(
        remappings=_texts(section.get("remappings")),
        libraries=_texts(section.get("libs")) or Profile().libraries,
        sources=str(section.get("src", Profile().sources)),
        solc=str(section.get("solc", section.get("solc_version", ""))),
        via_ir=any(section.get(key) is True for key in ("via_ir", "via-ir", "viaIR")),
        tests=str(section.get("test", Profile().tests)),
        fails_on_revert=invariant.get("fail_on_revert") is True,
        expects_inner_reverts=section.get("allow_internal_expect_revert") is True,
        block=tuple((_BLOCK_SETTINGS[key], number) for key, number in block.items()),
        not_modelled=unusual({key: value for key, value in settings.items() if key not in block}),
    )


def unusual(settings: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(
        key for key, value in settings.items() if key in _USUAL and str(value).lower() != _USUAL[key]
    )


def table_in(table: object, *keys: str) -> dict[str, object]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def root_of(source: Path) -> Path | None:
    """The folder of the nearest project above a source file."""
    return next(
        (folder for folder in Path(os.path.abspath(source)).parents if os.path.isfile(folder / _FILE)), None
    )


def profile_for(source: Path) -> Profile:
    """The profile of the nearest project above a source file."""
    root = root_of(source)
    return profile_in(root) if root else Profile()


def is_among_tests(source: Path) -> bool:
    root = root_of(source)
    is_in_the_folder = root is not None and Path(os.path.abspath(source)).is_relative_to(
        root / profile_in(root).tests
    )
    return is_in_the_folder or source.name.endswith(".t.sol")


def is_of_a_test_library(node: n.Node) -> bool:
    return not _TEST_LIBRARIES.isdisjoint(Path(node.span.file).parts)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
