"""A table of integers as a term."""

from __future__ import annotations

from collections.abc import Mapping

from svm.terms.integers import add, eq, lt, mod
from svm.terms.logic import ite
from svm.terms.term import Term, Value


class Offsets:
    """A map that moves some codes and leaves the rest. Neighbours mostly move alike, or alternately."""

    def __init__(self, table: Mapping[int, int]) -> None:
        self.table = table
        self._pieces: list[list[int]] = []
        """The start, stop, offset and stride of each stretch of codes that move alike."""
        for code in sorted(table):
            offset, last = table[code] - code, self._pieces[-1] if self._pieces else None
            gap = code - last[1] + 1 if last else 0
            if last and last[2] == offset and (gap == last[3] or (gap == 2 and last[1] - last[0] == 1)):
                last[1], last[3] = code + 1, gap
            else:
                self._pieces.append([code, code + 1, offset, 1])

    def apply(self, code: Value) -> Value:
        if type(code) is not Term:
            return self.table.get(code, code)
        steps: list[tuple[int, Value]] = []
        for start, stop, offset, stride in self._pieces:
            if not steps or steps[-1][0] < start:
                steps.append((start, 0))
            steps.append((stop, offset if stride == 1 else ite(eq(mod(code, 2), start % 2), offset, 0)))
        # ASCII is set apart at the root, so that a solver can ignore the rest.
        split = sum(stop <= 128 for stop, _ in steps)
        if 0 < split < len(steps) and type(steps[split][1]) is int and not steps[split][1]:
            low, high = _tree(code, steps[:split]), _tree(code, steps[split:])
            return add(code, ite(lt(code, 128), low, high))
        return add(code, _tree(code, steps))


def _tree(code: Term, steps: list[tuple[int, Value]]) -> Value:
    steps = [*steps, (0, 0)]
    while len(steps) > 1:
        pairs = zip(steps[::2], steps[1::2], strict=False)
        joined = [(stop, ite(lt(code, middle), low, high)) for (middle, low), (stop, high) in pairs]
        steps = joined + steps[len(joined) * 2 :]
    return steps[0][1]
