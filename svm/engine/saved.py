"""A state as plain data that outlives the process. `serialization` writes it; `replay` brings it back."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from attrs import frozen

from svm.machine.program import Program, Witness
from svm.options import Options, Target
from svm.terms.model import Key, Model
from svm.terms.references import InputObject
from svm.terms.term import BOOL, FLOAT, INT, REAL, REF, STRING, Sort, Symbol

_TYPES: dict[Sort, Any] = {
    BOOL: bool,
    INT: int,
    REAL: Fraction | int,
    FLOAT: float,
    STRING: str,
    REF: InputObject | None,
}


@frozen
class SavedChoice:
    """One step of the trail. Its ordinal is its place there, from 1."""

    line: int
    column: int
    side: bool
    condition: str
    pinned: Any = None
    """The scalar that a pin tried."""
    assumption: str | None = None
    events: int = 0
    """For an assumption: the line events since the choice before."""


@frozen(kw_only=True)
class Snapshot:
    """The state as text for people to read. Loading does not use it."""

    constraints: tuple[tuple[int, str], ...] = ()
    """Line and text."""
    decisions: tuple[tuple[int, str], ...] = ()
    """The same in the words of the source."""
    stack: tuple[tuple[str, int], ...] = ()
    """Function and line, innermost first."""
    variables: tuple[tuple[str, str, str], ...] = ()
    """Name, symbolic value and example."""
    heap: tuple[tuple[str, tuple[tuple[str, str, str], ...]], ...] = ()
    """Each object by an access path, with its fields as in `variables`."""
    lines: tuple[tuple[int, str], ...] = ()
    """The lines of the target's file that the path took, each once, with their text."""


@frozen(kw_only=True)
class SavedState:
    """One path of one program, in terms that a later release can still read.

    `values` alone decide the path, by the names of their unknowns. The trail gives the position, the pinned
    values and the user's assumptions, and is what a changed program is compared with.
    """

    language: str
    target: Target
    source_hash: str
    options: Options
    note: str = ""
    witness: Witness
    values: tuple[tuple[Key, Any], ...]
    """Values and arguments are None, or a bool, int, float, str, Fraction or InputObject."""
    trail: tuple[SavedChoice, ...]
    events: int | None
    """Line events since the trail's end, or `None` for a state that has ended."""
    line: int
    column: int
    outcome: str
    kind: str | None = None
    message: str = ""
    result: str | None = None
    snapshot: Snapshot = Snapshot()

    def model(self) -> Model:
        return _SavedModel().assign_all(self.values)


class _SavedModel(Model):
    """Saved values may not fit today's program, or may have been edited. Those are left at their default."""

    __slots__ = ()

    def assign(self, key: Key, value: Any) -> Model:
        return _SavedModel(super().assign(key, value).entries)

    def assign_all(self, entries: Iterable[tuple[Key, Any]]) -> Model:
        return _SavedModel(super().assign_all(entries).entries)

    def lookup(self, unknown: Symbol, key: Key) -> Any:
        value = super().lookup(unknown, key)
        if value is unknown.default or _fits(unknown, value):
            return value
        widens = unknown.sort is FLOAT and type(value) is int and abs(value) < 2**53
        # For whoever reads the entries directly.
        self.entries = self.entries.insert(key, float(value) if widens else unknown.default)
        return self.entries[key]


def _fits(unknown: Symbol, value: Any) -> bool:
    if not isinstance(value, _TYPES[unknown.sort]) or (type(value) is bool and unknown.sort is not BOOL):
        return False
    return (unknown.lo is None or unknown.lo <= value) and (unknown.hi is None or value <= unknown.hi)


def inputs_of(witness: Witness) -> dict[str, Any]:
    """A witness's arguments as its graph has them, in the order of the parameters."""
    inputs = witness.graph.get("inputs")
    return inputs if isinstance(inputs, dict) else {}


def source_hash(program: Program) -> str:
    """Of the text, so that line ends and encodings do not count."""
    text = program.display.source(program.function.span.file)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
