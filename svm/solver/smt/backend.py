"""Asks z3: incrementally for linear integers, and otherwise through a portfolio of encodings."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeAlias

from z3 import z3core as c
from z3.z3consts import Z3_L_FALSE, Z3_L_TRUE, Z3_L_UNDEF
from z3.z3types import ContextObj, SolverObj, Z3Exception

from svm.solver.answer import GAVE_UP, UNSAT, Answer, Unknown
from svm.solver.path import Claim, ContradictionError, PathConstraint, features_of, holds
from svm.solver.smt.bitvectors import BitEncoding, relaxed
from svm.solver.smt.context import new_context, set_limits
from svm.solver.smt.encoding import Ast, Encoding, UnsupportedError
from svm.solver.smt.reals import RealEncoding
from svm.solver.stages.repair import own_object
from svm.terms.model import Key, Model, needed_atoms
from svm.terms.references import InputObject
from svm.terms.term import (
    BITS,
    CONVERTS,
    FLOATS,
    INT,
    NONLINEAR,
    QUANTIFIED,
    REF,
    REFS,
    THEORY,
    Symbol,
    Term,
    TooLargeError,
    Value,
    clamp,
)

RLIMIT = 1_000_000
_REFINEMENTS = 3
_CONTEXT_LIFE = 100_000  # Dropping the context after this many expressions bounds z3's memory.
_NARROW = 140
_NOT_FOR_VECTORS = FLOATS | NONLINEAR | QUANTIFIED | THEORY

_LINEAR = (0, REFS)

MakeSolver: TypeAlias = Callable[[ContextObj], SolverObj]


class Problem(NamedTuple):
    """Claims of a path, and what z3 may spend on them."""

    path: PathConstraint
    claims: list[Claim]
    effort: int
    milliseconds: Callable[[], int]
    """Gives the clock's limit for the next check, or 0 to stop."""


class _Reader(Model):
    """Our model, with a z3 model's values laid over it."""

    __slots__ = ("found",)

    def __init__(self, base: Model) -> None:
        super().__init__(base.entries)
        self.found: dict[Key, Value] = {}

    def lookup(self, unknown: Symbol, key: Key) -> Value:
        return self.found[key] if key in self.found else super().lookup(unknown, key)

    def values_found(self) -> Model:
        return Model().assign_all(self.found.items())


class Backend:
    """Owns a z3 context, and replaces it when it has grown.

    A `Model` that it gives assigns only the unknowns of the claims. `UNSAT` comes only from an encoding that
    left no value out, and a portfolio's model only counts once our own evaluator has accepted it. Only
    `interrupt` may be called from another thread.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: SolverObj | None = None
        self._context: ContextObj | None = None
        self._spent = 0

    def close(self) -> None:
        if self._context is not None:
            c.Z3_solver_dec_ref(self._context, self._solver)
            c.Z3_del_context(self._context)
            self._context = None

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        """A context takes megabytes. Any thread may free it, since nobody can be using it any more."""
        if not is_finalizing():  # At exit this module's globals may be gone.
            self.close()

    def interrupt(self) -> None:
        with self._lock:
            if self._running is not None:
                c.Z3_solver_interrupt(self._context, self._running)

    def _open(self) -> None:
        self.close()
        self._context, self._spent = new_context(), 0
        self._encoding = Encoding(self._context)
        self._solver = c.Z3_mk_simple_solver(self._context)
        c.Z3_solver_inc_ref(self._context, self._solver)
        self._asserted: list[Claim] = []
        self._limits = (0, 0)

    def solve(
        self, path: PathConstraint, claims: list[Claim], effort: int, milliseconds: Callable[[], int]
    ) -> Answer:
        problem, features = Problem(path, claims, effort, milliseconds), features_of(claims)
        self.context()
        if features in _LINEAR:
            try:
                answer = self._incremental(problem)
            except Z3Exception:  # An interrupt or a limit that lands inside `push` leaves the scopes unknown.
                self._open()
            else:
                if not isinstance(answer, Unknown):
                    return answer
        wider = None if features & _NOT_FOR_VECTORS else relaxed(path, claims)
        if wider and self._try_each(problem._replace(claims=wider), features) is UNSAT:
            return UNSAT
        return self._try_each(problem, features)

    def context(self) -> ContextObj:
        """The context that an encoding for `solve_with` must be made in. The next `solve` may replace it."""
        if self._context is None or self._spent > _CONTEXT_LIFE:
            self._open()
        return self._context

    def _try_each(self, problem: Problem, features: int) -> Answer:
        for encoding, make_solver in self._portfolio(problem.path, problem.claims, features):
            try:
                answer = self.solve_with(encoding, make_solver, problem)
            except (Z3Exception, UnsupportedError):
                continue
            finally:
                self._spent += 50 + 10 * len(encoding.done)
            if not isinstance(answer, Unknown) or not problem.milliseconds():
                return answer
        return GAVE_UP

    def _incremental(self, problem: Problem) -> Answer:
        """Keeps a scope for each claim, and pops only back to what this query shares with the last."""
        claims = problem.claims
        context, solver, encoding, asserted = self._context, self._solver, self._encoding, self._asserted
        common = 0
        for old, new in zip(asserted, claims, strict=False):
            if old[0] is not new[0] or (old[1] is not new[1] and old[1] != new[1]):
                break
            common += 1
        if common < len(asserted):
            c.Z3_solver_pop(context, solver, len(asserted) - common)
            del asserted[common:]
        for claim in claims[common:]:
            c.Z3_solver_push(context, solver)
            asserted.append(claim)
            c.Z3_solver_assert(context, solver, encoding.claim(claim))
        self._spent += len(claims) - common
        if encoding.allocated:  # These need axioms about the whole query.
            self._open()
            return GAVE_UP
        milliseconds = problem.milliseconds()
        limits = RLIMIT * problem.effort // 4, milliseconds
        if limits != self._limits:
            set_limits(self._context, solver, *limits)
            self._limits = limits
        status = self._check(solver) if milliseconds else Z3_L_UNDEF
        if status == Z3_L_TRUE:
            return self._read(solver, encoding, problem).values_found()
        return UNSAT if status == Z3_L_FALSE else GAVE_UP

    def _portfolio(
        self, path: PathConstraint, claims: list[Claim], features: int
    ) -> Iterator[tuple[Encoding, MakeSolver]]:
        """The encodings that suit these features, the likeliest first, each with its kind of solver."""
        context = self._context
        core, tactics = c.Z3_mk_simple_solver, c.Z3_mk_solver
        if features & FLOATS and not features & QUANTIFIED:
            with suppress(ContradictionError, Z3Exception, UnsupportedError):
                yield RealEncoding(context, path, claims), tactics
        vectors = None if features & (THEORY | QUANTIFIED) else BitEncoding(context, path, 32)
        if vectors is not None and (features & (BITS | CONVERTS) or features in _LINEAR):
            try:
                for claim in claims:
                    vectors.claim(claim)
            except UnsupportedError:
                vectors = None
            if vectors is not None and not vectors.partial and vectors.widest <= _NARROW:
                yield vectors, tactics
                vectors = None
        if features not in _LINEAR and not features & FLOATS:
            yield Encoding(context, path), core
        if vectors is not None and features & BITS:
            yield vectors, tactics
            vectors = None
        yield Encoding(context, path), tactics
        if vectors is not None and (features & CONVERTS or not features & FLOATS):
            yield vectors, tactics

    def solve_with(self, encoding: Encoding, make: MakeSolver, problem: Problem) -> Answer:
        """Asks a fresh solver about one encoding, and refines it while its models are not real ones."""
        context, claims = self._context, problem.claims
        formulas = [encoding.claim(claim) for claim in claims]
        if encoding.allocated:
            others = [
                encoding.done[term] for term in encoding.done if term.sort is REF and type(term.op) is Symbol
            ]
            for other in (encoding.constant(None), *others):
                formulas.append(encoding.apply(c.Z3_mk_distinct, other, *encoding.allocated.values()))
        for _ in range(_REFINEMENTS):
            with self._fresh_solver(make, [*formulas, *encoding.axioms], problem) as solver:
                status = self._check(solver) if problem.milliseconds() else Z3_L_UNDEF
                if status != Z3_L_TRUE:
                    # A partial encoding left values out, so its failure to find one proves nothing.
                    return UNSAT if status == Z3_L_FALSE and not encoding.partial else GAVE_UP
                try:
                    model = self._read(solver, encoding, problem)
                    if all(holds(claim, model) for claim in claims):
                        return model.values_found()
                except TooLargeError:
                    return GAVE_UP
            if not encoding.abstracted:
                break
            for term in encoding.abstracted:  # Teach z3 the true value at the point that it chose.
                at = [
                    encoding.compare("eq", arg, model.evaluate(arg)) for arg in term.args if type(arg) is Term
                ]
                value = encoding.compare("eq", term, model.evaluate(term))
                formulas.append(c.Z3_mk_implies(context, encoding.all_of(at), value))
        return GAVE_UP

    @contextmanager
    def _fresh_solver(self, make: MakeSolver, formulas: list[Ast], problem: Problem) -> Iterator[SolverObj]:
        solver = make(self._context)
        c.Z3_solver_inc_ref(self._context, solver)
        try:
            set_limits(self._context, solver, RLIMIT * problem.effort, problem.milliseconds())
            for formula in formulas:
                c.Z3_solver_assert(self._context, solver, formula)
            yield solver
        finally:
            c.Z3_solver_dec_ref(self._context, solver)

    def _check(self, solver: SolverObj) -> int:
        self._running = solver
        try:
            return int(c.Z3_solver_check(self._context, solver))
        finally:
            with self._lock:
                self._running = None

    def _read(self, solver: SolverObj, encoding: Encoding, problem: Problem) -> _Reader:
        context = self._context
        model = c.Z3_solver_get_model(context, solver)
        c.Z3_model_inc_ref(context, model)
        reader = _Reader(problem.path.model)
        objects: dict[tuple[str, int], InputObject] = {}
        try:
            for atom in needed_atoms([subject for subject, _ in problem.claims], reader):
                key = reader.key(atom)
                if key not in reader.found:
                    value = encoding.read(model, atom)
                    assert isinstance(atom.op, Symbol)
                    if atom.sort is INT:
                        value = clamp(value, atom.lo, atom.hi)
                    elif atom.sort is REF and value is not None:
                        own, family = own_object(key), atom.op.family
                        value = own if family is None else objects.setdefault((family, value), own)
                    reader.found[key] = value
        finally:
            c.Z3_model_dec_ref(context, model)
        return reader
