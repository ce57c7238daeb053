"""The Solidity that stages a script. Each part is a file in `contracts`, which needs only earlier ones."""

from __future__ import annotations

import re
from pathlib import Path

_FOLDER = Path(__file__).parent / "contracts"
_PARTS = {
    "SymdbVm": "vm",
    "rawCall": "rawCall",
    "deployAt": "deployAt",
    "SymdbCourier": "sentBy",
    "SymdbStandIn": "standIn",
    "failAsTheCallBackDid": "failAsTheCallBackDid",
}
"""By file, the name through which it is used."""
NAMES = frozenset({*_PARTS, *_PARTS.values(), "revertWith", "FORGE_SENDER", "SYMDB_MAILBOX"})


def support_for(text: str) -> str:
    """The parts that a text uses, with those that they use."""
    parts: list[str] = []
    for file, name in reversed(_PARTS.items()):
        if any(re.search(rf"(?<![\w.]){name}[.(]", user) for user in (text, *parts)):
            parts.insert(0, (_FOLDER / f"{file}.sol").read_text())
    return "\n".join(parts)
