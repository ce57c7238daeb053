"""A path's constraints, kept as facts about subjects so that most questions need no solver."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from rpds import HashTrieMap

from svm.ir.source import Span
from svm.terms import intervals
from svm.terms.integers import BOUNDS, EQ, LE, LT, MEMBER, SUM, sub
from svm.terms.intervals import Interval
from svm.terms.logic import AND, ITE, NOT, OR
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, Op, Symbol, Term, Value, atoms_of, is_size

Origin: TypeAlias = Literal["branch", "check", "input", "assumption", "user", "pin", "choice", "definition"]
Fact: TypeAlias = RangeSet | bool
"""What is known of a *subject*: the values of an integer term, or the truth of a boolean one."""
Claim: TypeAlias = tuple[Term, Fact]

_REACH = 10  # The cheap reasoning looks this deep into a term.
T = TypeVar("T")
_Linked: TypeAlias = "tuple[T, _Linked[T]] | None"
"""A persistent list: the newest item, and the older ones."""


class Constraint(NamedTuple):
    term: Term
    span: Span
    origin: Origin


class ContradictionError(Exception):
    """A condition leaves some subject no value."""


def as_ranges(term: Term, reach: int = _REACH) -> tuple[Term, RangeSet] | None:
    """The condition as "this one integer term lies in this set", if it is that simple."""
    found = term.ranges
    if found is None:
        op, args = term.op, term.args
        found = False
        if op is LT or op is LE:
            found = args[0], RangeSet((-math.inf, args[1] + (op is LE)))
        elif op is EQ:
            found = args[0], RangeSet((args[1], args[1] + 1))
        elif op is MEMBER:
            found = args[0], args[1]
        elif op is NOT:
            inner = as_ranges(args[0], reach)
            found = (inner[0], ~inner[1]) if inner else False
        elif (op is AND or op is OR) and reach and (first := as_ranges(args[0], reach - 1)):
            subject, members = first
            for arg in args[1:]:
                part = as_ranges(arg, reach - 1)
                if part is None or part[0] is not subject:
                    found = False
                    break
                members = members & part[1] if op is AND else members | part[1]
                found = subject, members
        term.ranges = found
    return found or None


def holds(claim: Claim, model: Model) -> bool:
    value = model.evaluate(claim[0])
    return bool(value == claim[1]) if isinstance(claim[1], bool) else value in claim[1]


def features_of(claims: Iterable[Claim]) -> int:
    """What the claims need beyond linear integers, as the bits of `Term.features`."""
    features = 0
    for subject, _ in claims:
        features |= subject.features
    return features


def _linked(node: _Linked[T]) -> Iterator[T]:
    while node is not None:
        item, node = node
        yield item


class PathConstraint:
    """What must be true of the inputs to get here. It is immutable, and shares structure with its parent.

    It holds the same knowledge twice. The constraints are the conditions as the path met them, for people
    and for replay. The facts are what the solver works on: one for each subject, so that ten thousand turns
    of `i < n` are a single range of `n`.

    - `model` satisfies every constraint and every fact, except on a path that `suppose` gave.
    - The asserted facts together are equivalent to the constraints. A fact that is only implied speeds up
      `truth` and `bounds`, and is in no slice.
    - Every asserted subject is indexed under each of its atoms, so a slice misses no fact that bears on it.
    """

    __slots__ = ("_bounds", "_cells", "_chain", "_facts", "_serial", "_users", "least_size", "model", "size")

    model: Model
    size: int
    """How many constraints there are."""
    least_size: int
    """No input that takes this path is smaller than this: see `checked_up_to` in docs/search.md."""
    _chain: _Linked[Constraint]
    _facts: HashTrieMap[Term, tuple[Fact, int]]
    """Each subject's fact, with when it was last asserted, or 0 if it is only implied."""
    _serial: int
    """The latest of those times."""
    _users: HashTrieMap[Term | Op, _Linked[Term]]
    """The subjects that hold a ground atom, or that apply a symbol to symbolic arguments."""
    _cells: HashTrieMap[Op, _Linked[Term]]
    """The ground atoms of a symbol, such as `xs[3]`. A read of `xs[i]` may be any of them."""
    _bounds: dict[Term, Interval] | None
    """A memo of `bounds`, which no other path shares."""

    @staticmethod
    def empty(model: Model) -> PathConstraint:
        path = PathConstraint()
        path.model, path.size, path._chain, path._serial = model, 0, None, 0
        path._facts, path._users, path._cells = HashTrieMap(), HashTrieMap(), HashTrieMap()
        path._bounds, path.least_size = None, 0
        return path

    def with_model(self, model: Model) -> PathConstraint:
        path = PathConstraint()
        path.model, path.size, path._chain, path._serial = model, self.size, self._chain, self._serial
        path._facts, path._users, path._cells = self._facts, self._users, self._cells
        path._bounds, path.least_size = None, self.least_size
        return path

    def of_size(self, size: int) -> PathConstraint:
        """The same path, whose inputs have turned out to be at least this large."""
        path = self.with_model(self.model)
        path.least_size = max(size, self.least_size)
        return path

    def keeps_sizes_within(self, most: int) -> bool:
        """Whether the path has looked at some input's length, and each such length is at most this."""
        highest = [self.bounds(subject)[1] for subject in self._facts if is_size(subject)]
        return bool(highest) and all(each is not None and each <= most for each in highest)

    def constraints(self, start: int = 0) -> list[Constraint]:
        """Oldest first, leaving out `start` of them."""
        return list(islice(_linked(self._chain), max(0, self.size - start)))[::-1]

    def add(self, constraint: Constraint, model: Model) -> PathConstraint:
        """The path with one more constraint, given a model of both."""
        path = self.with_model(model)
        path._record(constraint.term, asserted=True)
        path._chain, path.size = (constraint, self._chain), self.size + 1
        return path

    def learn(self, implied: Term) -> PathConstraint:
        """The same path, remembering something that it implies."""
        path = self.with_model(self.model)
        path._record(implied, asserted=False)
        return path

    def suppose(self, condition: Term) -> tuple[PathConstraint, list[Term]]:
        """The path under a condition that its model may break, and the subjects that changed."""
        path = self.with_model(self.model)
        return path, path._record(condition, asserted=True)

    def _record(self, condition: Term, asserted: bool) -> list[Term]:
        """Split a condition into facts, and give their subjects. Only a path being made may call it."""
        subjects = []
        pending = [(condition, True)]
        while pending:
            term, truth = pending.pop()
            simple = as_ranges(term)
            fact: Fact = truth
            if simple is not None:
                term, fact = simple[0], simple[1] if truth else ~simple[1]
            elif term.op is NOT:
                pending.append((term.args[0], not truth))
                continue
            elif term.op is (AND if truth else OR):
                self._narrow(term, truth, asserted=False)
                pending += [(arg, truth) for arg in reversed(term.args)]
                continue
            self._narrow(term, fact, asserted)
            subjects.append(term)
        return subjects

    def _narrow(self, subject: Term, fact: Fact, asserted: bool) -> None:
        """Intersect a subject's fact with a new one. An asserted subject moves to the end of its slice."""
        known, serial = self._facts.get(subject) or (None, 0)
        if isinstance(fact, RangeSet):
            if known is not None or subject.lo is not None or subject.hi is not None:
                fact = fact & (
                    known if isinstance(known, RangeSet) else RangeSet.between(subject.lo, subject.hi)
                )
            if not fact:
                raise ContradictionError
            if is_size(subject):
                self.least_size = max(self.least_size, fact.edges[0])
        elif known is not None and known is not fact:
            raise ContradictionError
        if asserted:
            if not serial:
                self._register(subject)
            serial = self._serial = self._serial + 1
        self._facts = self._facts.insert(subject, (fact, serial))

    def _register(self, subject: Term) -> None:
        """Index a subject that is asserted for the first time, so that slices can find it."""
        users = self._users
        atoms = (subject,) if subject.depth == 1 and type(subject.op) is Symbol else atoms_of(subject)
        for key in dict.fromkeys(atom if atom.depth == 1 else atom.op for atom in atoms):
            older = users.get(key)
            if older is None and type(key) is Term and key.args:
                self._cells = self._cells.insert(key.op, (key, self._cells.get(key.op)))
            users = users.insert(key, (subject, older))
        self._users = users

    # Cheap answers

    def truth(self, condition: Term, reach: int = _REACH) -> bool | None:
        """The condition's truth, if facts and intervals settle it."""
        simple = as_ranges(condition)
        if simple is not None:
            possible = self.values(simple[0], reach)
            inside = (possible & simple[1]).edges
            return True if inside == possible.edges else None if inside else False
        known = self._facts.get(condition)
        if known is not None:
            return bool(known[0])
        op = condition.op
        if op is NOT:
            inner = self.truth(condition.args[0], reach)
            return None if inner is None else not inner
        if (op is AND or op is OR) and reach > 0:
            decisive, result = op is OR, op is AND
            settled = True
            for arg in condition.args:
                part = self.truth(arg, reach - 4)
                if part is decisive:
                    return decisive
                settled = settled and part is not None
            return result if settled else None
        return None

    def known(self, value: Value) -> Value:
        """The concrete value if facts and intervals fix it, else the value as it is."""
        if type(value) is not Term:
            return value
        if value.sort is BOOL:
            truth = self.truth(value)
            return value if truth is None else truth
        if value.sort is INT:
            lo, hi = self.bounds(value)
            if lo is not None and lo == hi:
                return lo
        return value

    def _ranges(self, subject: Term) -> RangeSet | None:
        entry = self._facts.get(subject)
        return entry[0] if entry is not None and isinstance(entry[0], RangeSet) else None

    def values(self, term: Term, reach: int = _REACH) -> RangeSet:
        """A set that holds every value of an integer term on this path."""
        known = self._ranges(term)
        if type(term.op) is Symbol:
            return known if known is not None else RangeSet.between(term.lo, term.hi)
        hull = RangeSet.between(*self.bounds(term, reach))
        return hull if known is None else known & hull

    def bounds(self, value: Value, reach: int = _REACH) -> Interval:
        if type(value) is not Term:
            return value, value
        known = self._ranges(value)
        result: Interval = (value.lo, value.hi) if known is None else known.hull()
        if type(value.op) is Symbol or reach <= 0:
            return result
        if self._bounds is None:
            self._bounds = {}
        derived = self._bounds.get(value)
        if derived is None:
            derived = self._bounds[value] = intervals.meet(result, self._derive(value, reach - 1))
        return derived

    def _derive(self, term: Term, reach: int) -> Interval:
        op, args = term.op, term.args
        if op is SUM:
            result = intervals.linear(args, lambda arg: self.bounds(arg, reach))
            if len(args) > 3 and (args[0] or args[1] < 0):
                # Comparisons keep their facts on the sum without its constant, first factor positive.
                sign = 1 if args[1] > 0 else -1
                body = self._ranges(sub(term, args[0]) if sign > 0 else sub(args[0], term))
                if body is not None:
                    known = intervals.linear((args[0], sign, 0), lambda _: body.hull())
                    result = intervals.meet(result, known)
            return result
        if op is ITE:
            side = self.truth(args[0], reach)
            if side is None:
                return intervals.join(self.bounds(args[1], reach), self.bounds(args[2], reach))
            return self.bounds(args[1 if side else 2], reach)
        if op.name == "wrap":
            inner = self.bounds(args[0], reach)
            return inner if intervals.meet(inner, (term.lo, term.hi)) == inner else intervals.EVERYTHING
        rule = BOUNDS.get(op.name)
        return (
            rule(self.bounds(args[0], reach), self.bounds(args[1], reach)) if rule else intervals.EVERYTHING
        )

    # Slicing

    def claim(self, subject: Term) -> Claim:
        return subject, self._facts[subject][0]

    def subjects_using(self, key: Term | Symbol) -> Iterator[Term]:
        """The asserted subjects that hold a ground atom, or apply a symbol to symbolic arguments."""
        return _linked(self._users.get(key))

    def slice(self, subjects: Iterable[Term]) -> list[Claim]:
        """The claims that share atoms with these subjects, directly or not, oldest first.

        Each atom's own range comes before the first claim that uses it.
        """
        users, facts = self._users, self._facts
        found = dict.fromkeys(subjects)
        pending = [atom for subject in found for atom in atoms_of(subject)]
        seen: set[Term | Op] = set()
        while pending:
            atom = pending.pop()
            keys: list[Term | Op] = [atom] if atom.depth == 1 else []
            if atom.args and atom.op not in seen and atom.op in users:
                keys.append(atom.op)
                pending += _linked(self._cells.get(atom.op))
            for key in keys:
                if key not in seen:
                    seen.add(key)
                    for subject in _linked(users.get(key)):
                        if subject not in found:
                            found[subject] = None
                            pending += atoms_of(subject)
        claims: list[Claim] = []
        stated = set(found)
        for subject in sorted(found, key=lambda subject: facts[subject][1]):
            for atom in atoms_of(subject):
                if atom not in stated and atom.sort is INT and (atom.lo is not None or atom.hi is not None):
                    stated.add(atom)
                    claims.append((atom, RangeSet.between(atom.lo, atom.hi)))
            claims.append((subject, facts[subject][0]))
        return claims
