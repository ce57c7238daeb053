"""Asks z3: incrementally for linear integers, and otherwise through a portfolio of encodings."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from z3 import z3core as c
from z3.z3types import Z3Exception

from svm.solver.path import Claim, ContradictionError, PathConstraint, holds
from svm.solver.smt.bitvectors import BitEncoding, relaxed
from svm.solver.smt.encoding import Ast, Encoding, UnsupportedError
from svm.solver.smt.reals import RealEncoding
from svm.solver.stages.repair import own_object
from svm.terms.model import Key, Model, needed_atoms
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
    clamp,
)

Entries = dict[Key, Any]
Result = Entries | bool
"""New values for a slice's atoms; False for unsat; True where z3 did not find out."""

RLIMIT = 1_000_000
_REFINEMENTS = 3
_CONTEXT_LIFE = 100_000  # expressions made before the context is dropped, which bounds z3's memory
_NARROW = 140
_NOT_FOR_VECTORS = FLOATS | NONLINEAR | QUANTIFIED | THEORY


class _Reader(Model):
    """Our model, with a z3 model's values laid over it."""

    __slots__ = ("found",)

    def __init__(self, base: Model) -> None:
        super().__init__(base.entries)
        self.found: Entries = {}

    def lookup(self, unknown: Symbol, key: Key) -> Any:
        return self.found[key] if key in self.found else super().lookup(unknown, key)


def new_context() -> Any:
    config = c.Z3_mk_config()
    context = c.Z3_mk_context(config)
    c.Z3_del_config(config)
    _HANDLERS[context.value] = c.Z3_set_error_handler(context, _ignore_error)
    return context


_HANDLERS: dict[int, Any] = {}  # by the address of its context, which a ctypes callback must outlive


def _ignore_error(context: Any, code: int) -> None:
    """Without a handler z3 exits; with one, the bindings raise."""


class Backend:
    """Owns a z3 context. Only `interrupt` may be called from another thread."""

    def __init__(self, milliseconds: Callable[[], int]) -> None:
        """`milliseconds` gives the clock's limit for the next check; 0 stops the query."""
        self._milliseconds = milliseconds
        self._lock = threading.Lock()
        self._running: Any = None
        self._context: Any = None
        self._spent = 0

    def close(self) -> None:
        if self._context is not None:
            c.Z3_solver_dec_ref(self._context, self._solver)
            c.Z3_del_context(self._context)
            self._context = None

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        """A context takes megabytes. Any thread may free it, since nobody can be using it any more."""
        if not is_finalizing():  # at exit this module's globals may be gone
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

    def solve(self, path: PathConstraint, claims: list[Claim], features: int, effort: int) -> Result:
        if self._context is None or self._spent > _CONTEXT_LIFE:
            self._open()
        try:
            result = self._incremental(path, claims, effort) if features in (0, REFS) else True
        except Z3Exception:  # an interrupt or a limit that lands inside `push` leaves the scopes unknown
            self._open()
            result = True
        if result is True and not features & _NOT_FOR_VECTORS and (wider := relaxed(path, claims)):
            result = self._try_each(path, wider, features, effort) is not False
        return self._try_each(path, claims, features, effort) if result is True else result

    def _try_each(self, path: PathConstraint, claims: list[Claim], features: int, effort: int) -> Result:
        for encoding, make_solver in self._portfolio(path, claims, features):
            try:
                result = self._afresh(encoding, make_solver, path, claims, effort)
            except (Z3Exception, UnsupportedError):
                continue
            finally:
                self._spent += 50 + 10 * len(encoding.done)
            if result is not True or not self._milliseconds():
                return result
        return True

    def _incremental(self, path: PathConstraint, claims: list[Claim], effort: int) -> Result:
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
        if encoding.allocated:  # these need axioms about the whole query
            self._open()
            return True
        limits = RLIMIT * effort // 4, self._milliseconds()
        if limits != self._limits:
            self._limit(solver, *limits)
            self._limits = limits
        answer = self._check(solver) if limits[1] else 0
        return self._read(solver, encoding, path, claims).found if answer == 1 else answer == 0

    def _portfolio(
        self, path: PathConstraint, claims: list[Claim], features: int
    ) -> Iterator[tuple[Encoding, Any]]:
        context = self._context
        core, tactics = c.Z3_mk_simple_solver, c.Z3_mk_solver
        if features & FLOATS and not features & QUANTIFIED:
            with suppress(ContradictionError, Z3Exception, UnsupportedError):
                yield RealEncoding(context, path, claims), tactics
        vectors = None if features & (THEORY | QUANTIFIED) else BitEncoding(context, path, 32)
        if vectors is not None and (features & (BITS | CONVERTS) or features in (0, REFS)):
            try:
                for claim in claims:
                    vectors.claim(claim)
            except UnsupportedError:
                vectors = None
            if vectors is not None and not vectors.partial and vectors.widest <= _NARROW:
                yield vectors, tactics
                vectors = None
        if features not in (0, REFS) and not features & FLOATS:
            yield Encoding(context, path), core
        if vectors is not None and features & BITS:
            yield vectors, tactics
            vectors = None
        yield Encoding(context, path), tactics
        if vectors is not None and (features & CONVERTS or not features & FLOATS):
            yield vectors, tactics

    def _afresh(
        self, encoding: Encoding, make: Any, path: PathConstraint, claims: list[Claim], effort: int
    ) -> Result:
        context = self._context
        formulas = [encoding.claim(claim) for claim in claims]
        if encoding.allocated:
            others = [
                encoding.done[term] for term in encoding.done if term.sort is REF and type(term.op) is Symbol
            ]
            for other in (encoding.constant(None), *others):
                formulas.append(encoding.apply(c.Z3_mk_distinct, other, *encoding.allocated.values()))
        for _ in range(_REFINEMENTS):
            with self._fresh_solver(make, [*formulas, *encoding.axioms], effort) as solver:
                answer = self._check(solver) if self._milliseconds() else 0
                if answer != 1:
                    return answer == 0 or encoding.partial
                try:
                    model = self._read(solver, encoding, path, claims)
                    if all(holds(claim, model) for claim in claims):
                        return model.found
                except TooLargeError:
                    return True
            if not encoding.abstracted:
                break
            for term in encoding.abstracted:  # teach z3 the true value at the point that it chose
                at = [
                    encoding.compare("eq", arg, model.evaluate(arg)) for arg in term.args if type(arg) is Term
                ]
                value = encoding.compare("eq", term, model.evaluate(term))
                formulas.append(c.Z3_mk_implies(context, encoding.all_of(at), value))
        return True

    @contextmanager
    def _fresh_solver(self, make: Any, formulas: list[Ast], effort: int) -> Iterator[Any]:
        solver = make(self._context)
        c.Z3_solver_inc_ref(self._context, solver)
        try:
            self._limit(solver, RLIMIT * effort, self._milliseconds())
            for formula in formulas:
                c.Z3_solver_assert(self._context, solver, formula)
            yield solver
        finally:
            c.Z3_solver_dec_ref(self._context, solver)

    def _limit(self, solver: Any, rlimit: int, milliseconds: int) -> None:
        context, name = self._context, self._encoding.name
        params = c.Z3_mk_params(context)
        c.Z3_params_inc_ref(context, params)
        c.Z3_params_set_uint(context, params, name("rlimit"), min(rlimit, 2**32 - 1))
        c.Z3_params_set_uint(context, params, name("timeout"), max(milliseconds, 1))
        c.Z3_params_set_bool(context, params, name("ctrl_c"), False)  # else z3 swallows SIGINT
        c.Z3_solver_set_params(context, solver, params)
        c.Z3_params_dec_ref(context, params)

    def _check(self, solver: Any) -> int:
        self._running = solver
        try:
            return int(c.Z3_solver_check(self._context, solver))
        finally:
            with self._lock:
                self._running = None

    def _read(self, solver: Any, encoding: Encoding, path: PathConstraint, claims: list[Claim]) -> _Reader:
        context = self._context
        model = c.Z3_solver_get_model(context, solver)
        c.Z3_model_inc_ref(context, model)
        reader = _Reader(path.model)
        objects: dict[tuple[str, int], Any] = {}
        try:
            for atom in needed_atoms([subject for subject, _ in claims], reader):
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
