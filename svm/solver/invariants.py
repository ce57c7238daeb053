"""Simple invariants of Horn clauses, by Houdini: guess many, and drop each one that some clause breaks.

Spacer can diverge on facts as plain as `i >= 0`, and gives up on products, so it starts from these.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.solver.smt.horn import Clause, Holds
from svm.terms.integers import ge, le, lt
from svm.terms.logic import and_, not_, substitute
from svm.terms.model import Model
from svm.terms.term import INT, Term, Value, atoms_of, is_atom, sort_of

Guess = Callable[[Sequence[Value]], Value]
_MAX_PAIRED = 10


def _compared(
    relation: Callable[[Value, Value], Value], first: int, second: int | None, constant: int = 0
) -> Guess:
    return lambda args: relation(args[first], constant if second is None else args[second])


def _guesses(holds: Holds) -> list[Guess]:
    integers = [position for position, arg in enumerate(holds.args) if sort_of(arg) is INT]
    bounds = [
        _compared(*rule)
        for at in integers
        for rule in ((ge, at, None, -1), (ge, at, None), (ge, at, None, 1), (le, at, None))
    ]
    pairs = itertools.permutations(integers[-_MAX_PAIRED:], 2)
    return [
        lambda args: False,
        *bounds,
        *(_compared(relation, *pair) for pair in pairs for relation in (le, lt)),
    ]


def _never_taken(clause: Clause, premise: Holds) -> Guess:
    """That the clause's conditions on this premise's arguments never hold: induction on the claim itself."""
    places = {arg: position for position, arg in enumerate(premise.args) if is_atom(arg)}
    taken = and_(*[term for term in clause.conditions if all(atom in places for atom in atoms_of(term))])
    return lambda args: not_(substitute(taken, {atom: args[position] for atom, position in places.items()}))


def strengthened(solver: Solver, clauses: list[Clause]) -> list[Clause]:
    """Clauses that derive the same facts, with invariants among their conditions. Dead ones are left out."""
    guesses = {
        holds.predicate: _guesses(holds) for clause in clauses for holds in (clause.head, *clause.premises)
    }
    for clause in clauses:
        for premise in clause.premises:
            guesses[premise.predicate].append(_never_taken(clause, premise))
    empty = PathConstraint.empty(Model())

    def known(clause: Clause) -> Value:
        return and_(
            *clause.conditions, *[guess(args) for name, args in clause.premises for guess in guesses[name]]
        )

    pending = dict.fromkeys(range(len(clauses)))
    while pending:
        position = next(iter(pending))
        name, args = clauses[position].head
        claims = [guess(args) for guess in guesses[name]]
        answer = solver.solve(empty, and_(known(clauses[position]), not_(and_(*claims))))
        if answer is UNSAT:
            del pending[position]
            continue
        pairs = zip(guesses[name], claims, strict=True)
        guesses[name] = [
            guess for guess, claim in pairs if isinstance(answer, Model) and answer.evaluate(claim)
        ]
        pending.update(
            {
                at: None
                for at, clause in enumerate(clauses)
                if any(p.predicate == name for p in clause.premises)
            }
        )
    conditions = [(clause, known(clause)) for clause in clauses]
    return [
        clause._replace(conditions=(term,) if type(term) is Term else ())
        for clause, term in conditions
        if solver.solve(empty, term) is not UNSAT
    ]
