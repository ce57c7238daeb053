"""Turns the pieces of a program into steps between predicates, and seeks their invariants.

An invariant about all objects or indices is assumed of those that a piece reads. It is then proved of one
that may be any, and of each object that the piece has made. So no step has a quantifier. What a piece reads
may be null, so the one that may be any may be null too.
"""

from __future__ import annotations

from collections.abc import Iterable

from svm.engine.induction.clauses import NotEncodableError
from svm.languages.oox.heap import is_array, type_of
from svm.languages.oox.proofs.cuts import Cut, Piece, pieces_of
from svm.languages.oox.proofs.features import Invariant
from svm.languages.oox.proofs.general_heap import WRITES, GeneralHeap, is_item
from svm.machine.program import Program
from svm.solver.chain import Solver
from svm.solver.guessing.predicates import Problem
from svm.solver.guessing.stages import is_safe
from svm.solver.rewrites.quantifiers import ground_consequences
from svm.solver.smt.horn import Holds
from svm.solver.smt.pruning import Step, keep_to
from svm.terms import integers
from svm.terms.logic import not_
from svm.terms.references import is_null
from svm.terms.term import REF, Term, TooLargeError, Value, atoms_of


def prove(
    program: Program, heap: GeneralHeap, inputs: Iterable[str], solver: Solver, deadline: float
) -> bool:
    """Whether no run fails. The program was loaded on this heap, and `inputs` are its parameters' types."""
    try:
        pieces = pieces_of(program, heap, solver, deadline)
        cuts = dict.fromkeys(piece.end.cut for piece in pieces if piece.end)
        references = [type_of(each) for cut in cuts for each in cut.variables if each.sort is REF]
        if not references:
            return False  # Spacer does better on integers alone, and needs the time.
        classes = _classes_within(heap, references)

        def problem_of(quantifies: bool) -> Problem:
            invariants = {cut: Invariant(heap, cut, classes if quantifies else None) for cut in cuts}
            return _Translation(heap, invariants, classes, inputs).problem(pieces, deadline)

        return is_safe(problem_of, deadline)
    except (NotEncodableError, TooLargeError):
        return False


def _classes_within(heap: GeneralHeap, types: Iterable[str]) -> list[str]:
    """The classes of the objects that values of these types can lead to."""
    found: list[str] = []
    pending = list(types)
    while pending:
        name = pending.pop().replace("[]", "")
        if name in heap.classes and name not in found:
            found.append(name)
            pending += heap.classes[name].fields.values()
    return found


def _atoms(values: Iterable[Value]) -> list[Term]:
    return list(dict.fromkeys(atom for value in values if type(value) is Term for atom in atoms_of(value)))


class _Translation:
    def __init__(
        self, heap: GeneralHeap, invariants: dict[Cut, Invariant], classes: list[str], inputs: Iterable[str]
    ) -> None:
        self._invariants = invariants
        self._any_index = heap.unknown("<any index>", "int")()
        self._any_object = [heap.unknown("<any object>", name)() for name in classes]
        input_classes = _classes_within(heap, inputs)
        self._at_entry = [is_null(each) for each in self._any_object if type_of(each) not in input_classes]
        """A class that no input leads to has no objects at the entry."""

    def problem(self, pieces: list[Piece], deadline: float) -> Problem:
        problem = Problem({}, [], [])
        for invariant in self._invariants.values():
            problem.predicates.update(invariant.predicates())
        for piece in pieces:
            keep_to(deadline)
            problem.steps.append(self._step(piece))
            if piece.end is not None:
                written = [index for write in piece.end.view.state.memory.get(WRITES) for index in write.keys]
                problem.examples.extend(self._invariants[piece.end.cut].instances(piece.end, (), written)[1:])
        return problem

    def _heads(self, piece: Piece) -> list[Holds]:
        if piece.end is None:
            return []
        objects = [*self._any_object, *piece.end.view.new_objects()]
        return self._invariants[piece.end.cut].instances(piece.end, objects, [self._any_index])

    def _step(self, piece: Piece) -> Step:
        heads = self._heads(piece)
        asked = _atoms(arg for head in heads for arg in head.args)
        conditions = ground_consequences(piece.conditions, asked)
        atoms = list(dict.fromkeys([*_atoms(conditions), *asked]))
        objects = [atom for atom in atoms if atom.sort is REF]
        if not piece.starts:
            conditions += self._at_entry
            conditions += [not_(is_null(each)) for each in objects if is_array(type_of(each))]
        indices = dict.fromkeys(atom.args[1] for atom in atoms if is_item(atom))
        # The instance at an index already speaks of the item after it.
        indices.pop(integers.add(self._any_index, 1), None)
        premises: list[Holds] = []
        for visit in piece.starts:
            # What held of all objects before a call says nothing of those that the call has made.
            existing = () if visit.is_before_a_call else objects
            premises += self._invariants[visit.cut].instances(visit, existing, list(indices))
        return Step(tuple(premises), tuple(conditions), tuple(heads))
