"""Houdini on z3: drops each guess that some step breaks, until those that are left are invariants."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from z3 import z3core as c
from z3.z3consts import Z3_L_FALSE, Z3_L_TRUE
from z3.z3types import ModelObj, SolverObj, Z3Exception
from z3.z3types import Sort as SortType

from svm.solver.smt.context import new_context, set_limits
from svm.solver.smt.encoding import Ast, Encoding, array, from_decimal
from svm.solver.smt.horn import Holds
from svm.terms.logic import implies
from svm.terms.model import Model
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, REF, Sort, Term, Value, atoms_of, sort_of

_LONGEST_QUERY = 60.0


class Step(NamedTuple):
    """Where the premises and the conditions hold, so do the heads. With no head, that must never be."""

    premises: tuple[Holds, ...]
    conditions: tuple[Value, ...]
    heads: tuple[Holds, ...]


class Guesses:
    """What may hold of a predicate: each claim under each guard. They are terms over its `formals`."""

    def __init__(
        self, formals: Sequence[Term], known: list[Value], guards: list[Value], claims: list[Value]
    ) -> None:
        """`known` holds invariants, which are assumed and not checked."""
        self.formals = formals
        self.known = known
        self.guards = guards
        self.claims = dict.fromkeys(claims, (1 << len(guards)) - 1)
        """For each claim, a bit for each guard under which nothing has broken it."""

    def guards_in(self, bits: int) -> list[Value]:
        found = [guard for position, guard in enumerate(self.guards) if bits >> position & 1]
        return [True] if any(guard is True for guard in found) else found

    def drop_broken(self, model: Model) -> bool:
        """Whether these values of the formals broke any guess."""
        met = sum(1 << position for position, guard in enumerate(self.guards) if model.evaluate(guard))
        broken = [claim for claim, bits in self.claims.items() if bits & met and not model.evaluate(claim)]
        for claim in broken:
            self.claims[claim] &= ~met
            if not self.claims[claim]:
                del self.claims[claim]
        return bool(broken)

    def left(self) -> Iterator[Value]:
        return (
            implies(guard, claim) for claim, bits in self.claims.items() for guard in self.guards_in(bits)
        )


class UndecidedError(Exception):
    """Time ran out or z3 gave no answer, so the guesses that are left may not be invariants."""


def keep_to(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise UndecidedError


class _NumberedObjects(Encoding):
    """Null is 0, an allocated object is negative, and a lazy one is positive. So they need no axioms."""

    def sort(self, sort: Sort) -> SortType:
        return super().sort(INT if sort is REF else sort)

    def constant(self, value: Value) -> Ast:
        if sort_of(value) is not REF:
            return super().constant(value)
        return self.number(0 if value is None else -value.address)

    def ranges(self, values: list[Value]) -> list[Ast]:
        """What every atom in these values keeps to."""
        atoms = dict.fromkeys(atom for value in values if type(value) is Term for atom in atoms_of(value))
        return [
            self.member(atom, RangeSet.between(0 if atom.sort is REF else atom.lo, atom.hi))
            for atom in atoms
            if atom.sort is REF or atom.lo is not None or atom.hi is not None
        ]

    def value_in(self, model: ModelObj, value: Value) -> Value:
        ast = self.evaluated(model, self.lower(value))
        if sort_of(value) is BOOL:
            return c.Z3_get_bool_value(self.context, ast) == Z3_L_TRUE
        number = from_decimal(c.Z3_get_numeral_string(self.context, ast))
        return None if number == 0 and sort_of(value) is REF else number


class _Pruning:
    def __init__(self, encoding: _NumberedObjects, guesses: Mapping[str, Guesses], deadline: float) -> None:
        self._encoding, self._context = encoding, encoding.context
        self._guesses = guesses
        self._deadline = deadline
        self._guessed: dict[str, Ast] = {}
        self._known = {name: self._all(each.known) for name, each in guesses.items()}

    def _all(self, values: Sequence[Value]) -> Ast:
        return self._encoding.all_of([*map(self._encoding.lower, (True, *values))])

    def _guess(self, name: str) -> Ast:
        if name not in self._guessed:
            encoding, guesses, by_guards = self._encoding, self._guesses[name], defaultdict(list)
            for claim, bits in guesses.claims.items():
                by_guards[bits].append(claim)
            parts = [encoding.lower(True)]
            for bits, claims in by_guards.items():
                guard = encoding.apply(c.Z3_mk_or, *map(encoding.lower, guesses.guards_in(bits)))
                parts.append(c.Z3_mk_implies(self._context, guard, self._all(claims)))
            self._guessed[name] = encoding.all_of(parts)
        return self._guessed[name]

    def _applied(self, formula: Ast, holds: Holds) -> Ast:
        formals, args = (
            array([*map(self._encoding.lower, values)])
            for values in (self._guesses[holds.predicate].formals, holds.args)
        )
        return c.Z3_substitute(self._context, formula, len(holds.args), formals, args)

    def _solver_of(self, step: Step) -> SolverObj:
        context, encoding = self._context, self._encoding
        args = [arg for holds in (*step.premises, *step.heads) for arg in holds.args]
        facts = [self._all(step.conditions), *encoding.ranges([*step.conditions, *args])]
        for premise in step.premises:
            whole = encoding.all_of([self._known[premise.predicate], self._guess(premise.predicate)])
            facts.append(self._applied(whole, premise))
        solver = c.Z3_mk_simple_solver(context)
        c.Z3_solver_inc_ref(context, solver)
        c.Z3_solver_assert(context, solver, encoding.all_of(facts))
        return solver

    def _is_satisfiable(self, solver: SolverObj) -> bool:
        keep_to(self._deadline)
        seconds = min(self._deadline - time.monotonic(), _LONGEST_QUERY)
        set_limits(self._context, solver, rlimit=0, milliseconds=int(1000 * seconds))
        status = c.Z3_solver_check(self._context, solver)
        if status not in (Z3_L_TRUE, Z3_L_FALSE):
            raise UndecidedError
        return bool(status == Z3_L_TRUE)

    def _drop_broken(self, solver: SolverObj, heads: tuple[Holds, ...]) -> set[str]:
        model = c.Z3_solver_get_model(self._context, solver)
        c.Z3_model_inc_ref(self._context, model)
        args = dict.fromkeys((sort_of(arg), arg) for head in heads for arg in head.args)
        values = {key: self._encoding.value_in(model, key[1]) for key in args}
        c.Z3_model_dec_ref(self._context, model)
        weakened = set()
        for name, actuals in heads:
            pairs = zip(self._guesses[name].formals, actuals, strict=True)
            point = Model().assign_all(((formal.op.name,), values[formal.sort, arg]) for formal, arg in pairs)
            if self._guesses[name].drop_broken(point):
                weakened.add(name)
                self._guessed.pop(name, None)
        if not weakened:
            raise UndecidedError
        return weakened

    def weaken(self, step: Step) -> set[str]:
        """Drops what the step breaks under its premises as they now stand, and names those predicates."""
        solver, weakened = self._solver_of(step), set[str]()
        try:
            while True:
                # The heads only get weaker, so each denial implies those before it and none is taken back.
                heads = [self._applied(self._guess(head.predicate), head) for head in step.heads]
                denial = c.Z3_mk_not(self._context, self._encoding.all_of(heads))
                c.Z3_solver_assert(self._context, solver, denial)
                if not self._is_satisfiable(solver):
                    return weakened
                weakened |= self._drop_broken(solver, step.heads)
        finally:
            c.Z3_solver_dec_ref(self._context, solver)

    def can_take(self, step: Step) -> bool:
        solver = self._solver_of(step)
        try:
            return self._is_satisfiable(solver)
        finally:
            c.Z3_solver_dec_ref(self._context, solver)


def prune(steps: Sequence[Step], guesses: Mapping[str, Guesses], deadline: float) -> bool:
    """Leaves only invariants among the guesses, and says whether they rule out each step without a head."""
    context = new_context()
    try:
        pruning = _Pruning(_NumberedObjects(context), guesses, deadline)
        users = defaultdict(set)
        pending = {position for position, step in enumerate(steps) if step.heads}
        for position in pending:
            for premise in steps[position].premises:
                users[premise.predicate].add(position)
        position = -1
        while pending:
            position = min((later for later in pending if later > position), default=min(pending))
            pending.remove(position)
            for name in pruning.weaken(steps[position]):
                pending |= users[name]
        return not any(pruning.can_take(step) for step in steps if not step.heads)
    except Z3Exception as error:
        raise UndecidedError from error
    finally:
        c.Z3_del_context(context)
