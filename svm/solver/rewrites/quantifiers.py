"""Answers most quantified queries without a quantifier.

A model is sought among short ranges, where a quantifier is a conjunction. A refutation is sought from the
instances at the indices that the rest of the query reads.
"""

from __future__ import annotations

from functools import lru_cache, partial

from svm.solver.path import Claim, PathConstraint
from svm.solver.rewrites import alphabets
from svm.solver.rewrites.common import HELPER, Ask, Result, ask_about, condition_of, confirmed
from svm.terms.integers import ge, gt, le, lt, mul, sub
from svm.terms.logic import FORALL, and_, implies, instance, not_, or_, substitute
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
        for atom in atoms_of(flat) if type(flat) is Term else ():
            for position, arg in enumerate(atom.args):
                self.read.setdefault((atom.op, position), {})[arg] = None
        for whole in new:
            if whole not in self.surely:
                at = _EXCEPTION(self.flags[whole].args[0])
                self.state(or_(whole, and_(ge(at, 0), lt(at, whole.args[1]), not_(instance(whole, at)))))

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


def _with_defaults(result: Result, quantifiers: list[Term]) -> Result:
    """The result with defaults for its zeros, which z3 gives to the items that it does not care about."""
    if isinstance(result, bool):
        return result
    unknowns = {read[0] for whole in quantifiers for read in _reads(whole)}
    defaults = {
        op.name: op.default for op in unknowns if isinstance(op, Symbol) and op.sort is INT and op.default
    }
    changes = {key: defaults[key[0]] for key, value in result.items() if key[0] in defaults and value == 0}
    return {**result, **changes} if changes else True


def solve(ask: Ask, path: PathConstraint, claims: list[Claim]) -> Result:
    conditions = [condition_of(claim) for claim in claims]
    found = [whole for condition in conditions for whole in _quantifiers(condition)]
    bounds = [path.bounds(whole.args[1]) for whole in found]
    least = max((lo or 0 for lo, _ in bounds), default=0)
    present = max((path.model.evaluate(whole.args[1]) for whole in found), default=0)
    nested = any(_quantifiers(whole.args[2]) for whole in found)
    first = max(_SHORT, least + 1, min(present + 2, _LONG))
    refutation = None
    for size in (first, 2 * first + 8, 4 * first + _LONG):
        result: Result = True
        if size <= _MAX_INSTANCES:
            short = [_unrolled(part, size) if type(part) is Term else part for part in conditions]
            result = ask_about(partial(alphabets.solve, ask, path.model), short)
            for candidate in (_with_defaults(result, found), result):
                if (entries := confirmed(candidate, path.model, claims)) is not None:
                    return entries
            if result is False and not nested and all(hi is not None and hi <= size for _, hi in bounds):
                return False
        refutation = refutation or _Refutation(conditions)
        if result is False and not nested:
            refutation.state(or_(*[gt(whole.args[1], size) for whole in found]))
        refute = partial(alphabets.solve, ask, path.model, refute_only=True)
        refutation.instantiate()
        if ask_about(refute, refutation.ground) is False:
            return False
        if result is True:
            break
    # z3's own search for instances never ends well on an unknown that is defined by recursion.
    is_recursive = any(
        getattr(read[0], "family", None) == DERIVED for whole in found for read in _reads(whole)
    )
    return is_recursive or ask(claims)
