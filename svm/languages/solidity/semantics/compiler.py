"""Which solc compiles a project, and with which code generator. One run compiles a file and its imports."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import nodesemver

from svm.languages.solidity.semantics.foundry import Profile
from svm.languages.solidity.syntax import nodes as n

Version: TypeAlias = tuple[int, ...]

# The numbers run past the last release of each series, so that a new release needs no change here.
_NEWEST_FIRST = [(0, minor, patch) for minor in range(9, 3, -1) for patch in range(63, -1, -1)]
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


class Compiler(NamedTuple):
    version: Version
    via_ir: bool
    fits_all: bool
    """Whether every file's pragma allows the version."""

    @property
    def checks_arithmetic(self) -> bool:
        return self.version >= (0, 8)

    def validates_decoding(self, source: n.Source) -> bool:
        """Whether the file has the second ABI coder. The first accepts data that the second refuses."""
        if self.version >= (0, 8):
            return "v1" not in _pragmas(source, "abicoder")
        return "v2" in _pragmas(source, "abicoder") or "ABIEncoderV2" in _pragmas(source, "experimental")


def choose_compiler(sources: Sequence[n.Source], profile: Profile) -> Compiler:
    """The version that the profile names, if the pragmas allow it; else the newest that all of them allow.

    Where none does, the first source decides alone, because programs are read leniently.
    """
    named = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)", profile.solc)
    preferred = [tuple(map(int, named.groups()))] if named else []
    for heeded in (sources, sources[:1]):
        ranges = {wanted for source in heeded for wanted in _pragmas(source, "solidity")}
        for version in (*preferred, *_NEWEST_FIRST):
            if all(_allows(wanted, version) for wanted in ranges):
                return Compiler(version, profile.via_ir, fits_all=heeded is sources)
    return Compiler(_NEWEST_FIRST[0], profile.via_ir, fits_all=False)


def _pragmas(source: n.Source, name: str) -> list[str]:
    """What follows the name in each pragma of that name."""
    texts = (_COMMENT.sub(" ", pragma).removeprefix("pragma").strip() for pragma in source.pragmas)
    return [" ".join(text[len(name) : -1].split()) for text in texts if text.startswith(name)]


def _allows(wanted: str, version: Version) -> bool:
    versions = _range(wanted)
    return versions is not None and bool(versions.test(".".join(map(str, version))))


@functools.cache
def _range(wanted: str) -> nodesemver.Range | None:
    # Unlike npm, solc allows quotes, and needs no space between two bounds.
    spaced = re.sub(r"(?<=[\dxX*])(?=[<>=^~])|[\"']", " ", wanted)
    try:
        return nodesemver.make_range(spaced.strip(), loose=False)
    except ValueError:
        return None
