"""Conditions as an SMT-LIB script, for other solvers and for bug reports."""

from __future__ import annotations

from collections.abc import Sequence

from z3 import z3core as c

from svm.solver.smt.context import new_context
from svm.solver.smt.encoding import Encoding
from svm.terms.rangeset import RangeSet
from svm.terms.term import INT, REF, Symbol, Term, is_atom, postorder


def smtlib(conditions: Sequence[Term]) -> str:
    """Operators that have no encoding in integers become unknown functions, and a comment names them."""
    context = new_context()
    try:
        encoding, solver = Encoding(context), c.Z3_mk_simple_solver(context)
        c.Z3_solver_inc_ref(context, solver)
        atoms = [term for term in postorder(conditions) if is_atom(term)]
        formulas = [
            encoding.member(atom, RangeSet.between(atom.lo, atom.hi))
            for atom in atoms
            if atom.sort is INT and (atom.lo, atom.hi) != (None, None) and not _is_bound(atom)
        ]
        formulas += [encoding.lower(condition) for condition in conditions]
        if encoding.allocated:
            for other in (None, *(atom for atom in atoms if atom.sort is REF)):
                objects = (encoding.lower(other), *encoding.allocated.values())
                formulas.append(encoding.apply(c.Z3_mk_distinct, *objects))
        for formula in (*formulas, *encoding.axioms):
            c.Z3_solver_assert(context, solver, formula)
        script = c.Z3_solver_to_string(context, solver)
        c.Z3_solver_dec_ref(context, solver)
    finally:
        c.Z3_del_context(context)
    loose = ", ".join(sorted({term.op.name for term in encoding.abstracted}))
    return (f"; left uninterpreted: {loose}\n" if loose else "") + f"{script}(check-sat)\n"


def _is_bound(atom: Term) -> bool:
    return isinstance(atom.op, Symbol) and atom.op.family == "bound"
