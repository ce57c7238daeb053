"""Which values may have *dirty bits*: bits of their word that the type does not use, and that are not clean.

solc cleans a value only where Solidity could tell the difference, so assembly may see such bits. Which ones
it sees depends on the code generator. Lowering therefore only records where each value comes from.
"""

from __future__ import annotations


class Origin:
    """A variable or an expression, with the origins of all the values that it may take."""

    def __init__(self, *sources: Origin) -> None:
        self._sources = set(sources)

    def add(self, source: Origin) -> None:
        self._sources.add(source)

    def may_be_dirty(self) -> bool:
        seen, pending = {self}, [self]
        while pending:
            found = pending.pop()._sources - seen
            seen |= found
            pending += found
        return DIRTY in seen


DIRTY = Origin()
CLEAN = Origin()
