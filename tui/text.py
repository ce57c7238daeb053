"""Makes program and file text safe to put on a terminal."""

from __future__ import annotations

import re

# Controls, bidi marks and overrides, invisible spaces, line separators, and lone surrogates, which no
# encoder accepts. Zero-width joiners stay: scripts and emoji need them.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)


def printable(text: str, *, keep: str = "") -> str:
    """`text` with each control or bidi character, except those in `keep`, written as its escape."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
