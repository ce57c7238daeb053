"""Exploring with every length a number, so that text is a row of small integers and needs no quantifier."""

from __future__ import annotations

from collections.abc import Iterator

from svm.machine.svm import SVM
from svm.solver.path import Origin, as_ranges
from svm.terms.integers import le
from svm.terms.logic import is_bound
from svm.terms.term import Term, Value, atoms_of, is_size


def sizes_in(value: Value) -> Iterator[Term]:
    """The lengths of inputs that a value depends on, but for those that vary under a quantifier."""
    for atom in atoms_of(value) if type(value) is Term else ():
        if is_size(atom) and not (atom.depth > 1 and any(map(is_bound, atoms_of(atom)))):
            yield atom


class SizingSVM(SVM):
    """Forks on the length of an input, shortest first, as soon as more than a test of it is needed.

    It has endlessly many paths where a plain `SVM` may have a few, but each is cheap. Its models name the
    same unknowns, so a plain `SVM` can follow them.
    """

    spells_out = True

    def split(self, condition: Term, origin: Origin, pinned: Value) -> bool:
        simple = as_ranges(condition)
        if simple is None or simple[0].depth > 1:
            self.fix_sizes(condition)
            if (known := self.path.truth(condition)) is not None:
                return known
        return super().split(condition, origin, pinned)

    def fix_sizes(self, value: Value) -> None:
        for size in sizes_in(value):
            least, most = self.bounds(size)
            length = least or 0
            while length != most and not self._is_at_most(size, length):
                length += 1

    def _is_at_most(self, size: Term, length: int) -> bool:
        condition = self.known(le(size, length))
        return super().split(condition, "input", None) if type(condition) is Term else bool(condition)
