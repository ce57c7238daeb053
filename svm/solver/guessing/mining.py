"""Takes guesses from the steps themselves: what the program tests, assigns, and must never meet."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from svm.solver.guessing.predicates import Problem
from svm.solver.smt.horn import Holds
from svm.solver.smt.pruning import Step, keep_to
from svm.terms import integers
from svm.terms.logic import AND, ITE, NOT, OR, and_, not_, split_cases, substitute
from svm.terms.term import INT, Term, Value, atoms_of, is_atom, postorder

_MOST = 40


class Mined:
    """For each predicate, conditions on its formals."""

    def __init__(self, problem: Problem, deadline: float) -> None:
        self._predicates, steps, examples = problem
        self.tests: dict[str, dict[Term, None]] = defaultdict(dict)
        """What a path from there asks."""
        self.facts: dict[str, dict[Term, None]] = defaultdict(dict)
        """What has held at some predicate, or would have to."""
        self._new: deque[tuple[str, Term]] = deque()
        self._renamings: dict[str, dict[tuple[str, tuple[tuple[Term, Term], ...]], None]] = defaultdict(dict)
        """For each predicate, those that a step joins it to, with the formals that keep their values."""
        for holds in (*examples, *(head for step in steps for head in step.heads)):
            keep_to(deadline)
            self._add(holds.predicate, self._definitions(holds))
        # A predicate keeps only so many facts, and those of the failures matter most.
        for step in sorted(steps, key=lambda step: bool(step.heads)):
            keep_to(deadline)
            self._mine(step)
        while self._new:
            keep_to(deadline)
            self._carry(*self._new.popleft())

    def _mine(self, step: Step) -> None:
        tests = [test for condition in step.conditions for test in _comparisons(condition)]
        premises, heads = (
            [(h.predicate, self._names(h)) for h in part] for part in (step.premises, step.heads)
        )
        for name, names in premises:
            asked = self._expressed(tests, name, names)
            self.tests[name].update(dict.fromkeys(asked))
            if not step.heads:
                self._add(name, [not_(and_(*self._expressed(step.conditions, name, names)))])
            self._add(name, asked)
        for name, names in heads:
            self._add(name, self._expressed(tests, name, names))
            for source, theirs in premises:
                pairs = [(theirs[atom], formal) for atom, formal in names.items() if atom in theirs]
                self._renamings[source][name, tuple(pairs)] = None
                self._renamings[name][source, tuple((after, before) for before, after in pairs)] = None

    def _carry(self, name: str, fact: Term) -> None:
        """What may hold at one end of a step may hold at the other."""
        atoms = atoms_of(fact)
        for other, pairs in self._renamings[name]:
            renaming: dict[Term, Value] = {before: after for before, after in pairs if before in atoms}
            if len(renaming) == len(atoms):
                self._add(other, [substitute(fact, renaming)])

    def _add(self, name: str, facts: Iterable[Value]) -> None:
        base, kept = self._predicates[name].base, self.facts[name]
        shared = self._predicates[base].formals if base else {}
        for fact in facts:
            is_new = type(fact) is Term and len(kept) < _MOST and fact not in kept
            if is_new and any(atom not in shared for atom in atoms_of(fact)):
                kept[fact] = None
                self._new.append((name, fact))

    def _pairs(self, holds: Holds) -> Iterator[tuple[Term, Value]]:
        return zip(self._predicates[holds.predicate].formals, holds.args, strict=True)

    def _names(self, holds: Holds) -> dict[Term, Term]:
        """The formal that each unknown is passed for. A cell that may have been written keeps its own."""
        unwritten = ((split_cases(arg)[-1][1], formal) for formal, arg in self._pairs(holds))
        return {arg: formal for arg, formal in unwritten if is_atom(arg)}

    def _expressed(self, values: Sequence[Value], name: str, names: dict[Term, Term]) -> list[Term]:
        """Those of the values that can be written with a predicate's formals alone, written so."""
        formals = self._predicates[name].formals
        written = (substitute(value, names) for value in values if type(value) is Term)
        return [
            term
            for term in written
            if type(term) is Term
            and all(atom in formals for atom in atoms_of(term))
            # A conditional may name an allocated object, which means nothing in another step.
            and all(part.op is not ITE for part in postorder([term]))
        ]

    def _definitions(self, holds: Holds) -> list[Value]:
        """That an integer is what was assigned to it, such as the product of two others."""
        names = self._names(holds)
        return [
            integers.eq(formal, value)
            for formal, arg in self._pairs(holds)
            if formal.sort is INT
            for value in (self._expressed([arg], holds.predicate, names) if type(arg) is Term else [arg])
        ]


def _comparisons(condition: Value) -> Iterator[Term]:
    pending = [condition]
    while pending:
        part = pending.pop()
        if type(part) is Term and part.op in (NOT, AND, OR):
            pending += part.args
        elif type(part) is Term:
            yield part
