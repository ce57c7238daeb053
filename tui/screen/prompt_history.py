"""The lines that were typed at the prompt, kept between runs in the user's state folder."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import platformdirs

from svm.errors import InputError
from svm.files import Write
from svm.jsonio import dump_json, read_json

VERSION = 1
_MOST_LINES = 200


def _path() -> Path:
    return platformdirs.user_state_path("symdb") / "prompt.json"


def read() -> list[str]:
    """Oldest first. A missing or damaged file gives none."""
    try:
        return [each.string() for each in read_json(_path())["lines"].items()]
    except InputError:
        return []


def add(line: str, earlier: list[str]) -> list[str]:
    """Store one more line. That is a convenience, so a folder that cannot be written stops nothing."""
    lines = [*(old for old in earlier[-_MOST_LINES:] if old != line), line]
    with suppress(InputError, OSError):
        text = dump_json({"version": VERSION, "lines": lines})
        Write(str(_path()), text, overwrite=True, makes_folder=True).perform()
    return lines
