"""The predicates whose invariants are sought, and the steps between them."""

from __future__ import annotations

from typing import NamedTuple

from svm.solver.smt.horn import Holds
from svm.solver.smt.pruning import Step
from svm.terms.logic import and_, implies
from svm.terms.term import Term, Value, atoms_of


class Formal(NamedTuple):
    """What a predicate knows of one argument."""

    needs: tuple[Value, ...] = ()
    """Conditions on other formals, without which it has no meaning: `x != null` for a field of `x`."""
    owner: Term | None = None
    """The reference that it is read through."""
    follows: Term | None = None
    """For the item after another: that other, which is all that it is compared with."""


class Predicate(NamedTuple):
    """Its formals are unknowns without arguments, each with a name of its own."""

    formals: dict[Term, Formal]
    base: str | None = None
    """The predicate whose formals come first. The others range over all objects or indices."""
    any_index: Term | None = None
    """The formal that ranges over all indices, if one does."""

    def where_defined(self, claim: Value) -> Value:
        """The claim, wherever its formals have a meaning. Anything may be passed for them elsewhere."""
        atoms = atoms_of(claim) if type(claim) is Term else ()
        return implies(and_(*[need for atom in atoms for need in self.formals[atom].needs]), claim)


class Problem(NamedTuple):
    predicates: dict[str, Predicate]
    steps: list[Step]
    examples: list[Holds]
    """Arguments that only suggest guesses, such as an item just after it was written."""
