"""Answers most quantified queries without a quantifier.

A model is sought among short ranges, where a quantifier is a conjunction. A refutation is sought from the
instances at the indices that the rest of the query reads.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, partial

from svm.solver.answer import GAVE_UP, UNSAT, Answer, Unknown
from svm.solver.path import Claim, PathConstraint
from svm.solver.rewrites import alphabets
from svm.solver.rewrites.common import HELPER, Ask, ask_about, condition_of, confirmed
from svm.terms.integers import ge, gt, le, lt, mul, sub
from svm.terms.logic import FORALL, and_, implies, instance, not_, or_, substitute
from svm.terms.model import Model
from svm.terms.term import BOOL, DERIVED, INT, QUANTIFIED, Op, Symbol, Term, Value, atoms_of, symbol

_SHORT, _LONG = 6, 40
_MAX_INSTANCES = 400
_HOLDS, _EXCEPTION = symbol(f"{HELPER}holds", BOOL), symbol(f"{HELPER}exception", INT)


@lru_cache(5000)
def _outermost(condition: Term) -> tuple[Term, ...]:
    """The quantifiers that lie in no other's body."""
    found: dict[Term, None] = {}
    seen, pending = {condition}, [condition]
    while pending:
        term = pending.pop()
        if term.op is FORALL:
            found[term] = None
        for arg in term.args[:2] if term.op is FORALL else term.args:
            if type(arg) is Term and arg.features & QUANTIFIED and arg not in seen:
                seen.add(arg)
                pending.append(arg)
    return tuple(found)


def _quantifiers(condition: Value) -> tuple[Term, ...]:
    return _outermost(condition) if type(condition) is Term and condition.features & QUANTIFIED else ()


@lru_cache(5000)
def _unrolled(condition: Term, size: int) -> Value:
    """A condition that implies this one: each range is at most `size` long, and is written out."""
    limits: list[Value] = []
    result: Value = condition
    while found := _quantifiers(result):
        written = {
            whole: and_(*[implies(lt(index, whole.args[1]), instance(whole, index)) for index in range(size)])
            for whole in found
        }
        limits += [le(whole.args[1], size) for whole in found]
        result = substitute(and_(result, *limits), written)
    return result


@lru_cache(5000)
def _reads(quantifier: Term) -> tuple[tuple[Op, int, int, Value], ...]:
    """Each argument of an unknown that is `sign * index + offset`, as (unknown, position, sign, offset)."""
    index, _, body = quantifier.args
    found = []
    for atom in atoms_of(body) if type(body) is Term else ():
        for position, arg in enumerate(atom.args):
            if type(arg) is Term and arg.sort is INT and index in atoms_of(arg):
                for sign in (1, -1):
                    offset = sub(arg, mul(index, sign))
                    if not _is_open(offset):
                        found.append((atom.op, position, sign, offset))
    return tuple(found)


def _is_open(value: Value) -> bool:
    return type(value) is Term and any(
        getattr(atom.op, "family", None) == "bound" for atom in atoms_of(value)
    )


class _Refutation:
    """Conditions that the query implies, with a flag in place of each quantifier."""

    def __init__(self, conditions: list[Value]) -> None:
        self.flags: dict[Term, Value] = {}
        self.ground: list[Value] = []
        self.read: dict[tuple[Op, int], dict[Value, None]] = {}
        self.done: set[tuple[Term, Value]] = set()
        self.surely = {condition for condition in conditions if type(condition) is Term}
        for condition in conditions:
            self.state(condition)

    def state(self, condition: Value) -> None:
        found = _quantifiers(condition)
        new = [whole for whole in found if whole not in self.flags]
        for whole in new:
            self.flags[whole] = _HOLDS(len(self.flags))
        flat = substitute(condition, {whole: self.flags[whole] for whole in found}) if found else condition
        self.ground.append(flat)
        self.note_reads(atoms_of(flat) if type(flat) is Term else ())
        for whole in new:
            if whole not in self.surely:
                at = _EXCEPTION(self.flags[whole].args[0])
                self.state(or_(whole, and_(ge(at, 0), lt(at, whole.args[1]), not_(instance(whole, at)))))

    def note_reads(self, atoms: Iterable[Term]) -> None:
        for atom in atoms:
            for position, arg in enumerate(atom.args):
                self.read.setdefault((atom.op, position), {})[arg] = None

    def instantiate(self) -> None:
        wanted: dict[tuple[Term, Value], None] = {}
        for whole in self.flags:
            if not_(whole) in self.surely:
                continue
            ends = (0, sub(whole.args[1], 1))
            matched = (
                mul(sub(arg, offset), sign)
                for unknown, position, sign, offset in _reads(whole)
                for arg in self.read.get((unknown, position), ())
            )
            wanted.update(((whole, at), None) for at in (*matched, *ends) if (whole, at) not in self.done)
        fresh = list(wanted)[: _MAX_INSTANCES - len(self.done)]
        for whole, at in fresh:
            self.done.add((whole, at))
            self.state(implies(and_(whole, ge(at, 0), lt(at, whole.args[1])), instance(whole, at)))


def ground_consequences(conditions: Iterable[Value], read: Iterable[Term]) -> list[Value]:
    """Conditions without quantifiers that these imply, with instances also for the unknowns in `read`."""
    refutation = _Refutation(list(conditions))
    refutation.note_reads(read)
    refutation.instantiate()
    return refutation.ground


def _plainest_confirmed(
    answer: Answer, quantifiers: list[Term], base: Model, claims: list[Claim]
) -> Model | None:
    """A `confirmed` model, if possible with defaults for the zeros that z3 gives to unimportant items."""
    if not isinstance(answer, Model):
        return None
    unknowns = {read[0] for whole in quantifiers for read in _reads(whole)}
    defaults = {
        op.name: op.default for op in unknowns if isinstance(op, Symbol) and op.sort is INT and op.default
    }
    changes = [
        (key, defaults[key[0]]) for key, value in answer.entries.items() if key[0] in defaults and value == 0
    ]
    plain = confirmed(answer.assign_all(changes), base, claims) if changes else None
    return confirmed(answer, base, claims) if plain is None else plain


def _sizes_to_try(path: PathConstraint, quantifiers: list[Term]) -> tuple[int, ...]:
    """The first is just past the least that the ranges can be, and past what the model has now."""
    least = max((path.bounds(whole.args[1])[0] or 0 for whole in quantifiers), default=0)
    present = max((path.model.evaluate(whole.args[1]) for whole in quantifiers), default=0)
    first = max(_SHORT, least + 1, min(present + 2, _LONG))
    return first, 2 * first + 8, 4 * first + _LONG


def _are_within(path: PathConstraint, quantifiers: list[Term], size: int) -> bool:
    highest = [path.bounds(whole.args[1])[1] for whole in quantifiers]
    return all(bound is not None and bound <= size for bound in highest)


def _reads_derived_unknowns(quantifiers: list[Term]) -> bool:
    unknowns = (read[0] for whole in quantifiers for read in _reads(whole))
    return any(isinstance(op, Symbol) and op.family == DERIVED for op in unknowns)


def solve(ask: Ask, path: PathConstraint, claims: list[Claim]) -> Answer:
    """For growing sizes, seeks a model with ranges that short, then a refutation. z3 is the last resort."""
    conditions = [condition_of(claim) for claim in claims]
    found = [whole for condition in conditions for whole in _quantifiers(condition)]
    nested = any(_quantifiers(whole.args[2]) for whole in found)
    seek = partial(alphabets.solve, ask, path.model)
    refute = partial(alphabets.solve, ask, path.model, refute_only=True)
    refutation = None
    for size in _sizes_to_try(path, found):
        short: Answer = GAVE_UP
        if size <= _MAX_INSTANCES:
            short = ask_about(
                seek, [_unrolled(part, size) if type(part) is Term else part for part in conditions]
            )
        if (model := _plainest_confirmed(short, found, path.model, claims)) is not None:
            return model
        needs_longer = short is UNSAT and not nested
        if needs_longer and _are_within(path, found, size):
            return UNSAT
        refutation = refutation or _Refutation(conditions)
        if needs_longer:
            refutation.state(or_(*[gt(whole.args[1], size) for whole in found]))
        refutation.instantiate()
        if ask_about(refute, refutation.ground) is UNSAT:
            return UNSAT
        if isinstance(short, Unknown):
            break
    # z3's own search for instances never ends well on an unknown that is defined by recursion.
    return GAVE_UP if _reads_derived_unknowns(found) else ask(claims)
