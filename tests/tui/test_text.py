import sys
import unicodedata

import pytest

from tui.text import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a[i] [/] :smile: größe 名", "a[i] [/] :smile: größe 名"),
        ("\x1b[2J", "\\x1b[2J"),
        ("\x9b31m", "\\x9b31m"),
        ("a\u202eb", "a\\u202eb"),
        ("a\nb\tc", "a\\nb\\tc"),
        ("\ud800", "\\ud800"),
    ],
)
def test_controls_become_escapes(text, shown):
    assert printable(text) == shown


def test_line_ends_can_be_kept():
    assert printable("a\nb\r", keep="\n") == "a\nb\\r"


def test_no_control_or_bidi_override_survives():
    overrides = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    for character in set(printable("".join(map(chr, range(min(sys.maxunicode, 0x10000)))))):
        assert unicodedata.category(character) not in {"Cc", "Cs", "Zl", "Zp"}
        assert unicodedata.bidirectional(character) not in overrides
