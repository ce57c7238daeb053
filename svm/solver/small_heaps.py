"""Models whose lazy inputs are as few objects, with as few items, as a path allows."""

from __future__ import annotations

from collections.abc import Iterator

from rpds import HashTrieMap

from svm.ir.source import NOWHERE
from svm.solver.chain import Solver
from svm.solver.path import Constraint, PathConstraint
from svm.terms import integers
from svm.terms.logic import and_, ite, not_, or_
from svm.terms.model import Model, RecordingModel, needed_atoms
from svm.terms.references import InputObject, identical, is_null
from svm.terms.term import REF, REFS, Symbol, Term, Value, is_size

_FEW = (1, 2, 4, 8)
_MOST_COMPARED = 32


def with_smallest_heap(solver: Solver, path: PathConstraint) -> PathConstraint:
    """The path, narrowed to the fewest objects that the solver finds, and then to the fewest items.

    It counts only the references whose symbols are `is_counted`, and the containers that those stand for.
    """
    atoms = list(needed_atoms([constraint.term for constraint in path.constraints()], None))
    inputs = [atom for atom in atoms if _is_counted(atom)]
    if not inputs:
        return path
    sizes = [atom for atom in atoms if is_size(atom) and atom.args and _is_counted(atom.args[0])]
    path = path.with_model(_folded(solver, path, inputs))
    least = _least(solver, path, integers.weighted_sum(_firsts(inputs, [1] * len(inputs))))
    least = _least(solver, least, integers.weighted_sum(_firsts([size.args[0] for size in sizes], sizes)))
    # The sums are large terms, so later queries get what the model made of them instead.
    model, first = least.model, dict[Value, Value]({None: None})
    shared = [identical(each, first.setdefault(model.evaluate(each), each)) for each in inputs]
    return _pinned(path, and_(*shared, *[integers.le(size, model.evaluate(size)) for size in sizes]), model)


def without_spare_objects(path: PathConstraint, model: Model) -> Model:
    """The model, less what it says of objects that the path does not ask. Other queries leave such values."""
    terms = [constraint.term for constraint in path.constraints()]
    if not any(term.features & REFS for term in terms):
        return model
    asked = RecordingModel(model)
    for term in terms:
        asked.evaluate(term)
    kept = {
        key: value
        for key, value in model.entries.items()
        if key in asked.seen or InputObject not in map(type, (*key, value))
    }
    return model if len(kept) == len(model.entries) else Model(HashTrieMap(kept))


def _is_counted(value: Value) -> bool:
    return type(value) is Term and value.sort is REF and type(value.op) is Symbol and value.op.is_counted


def _folded(solver: Solver, path: PathConstraint, inputs: list[Term]) -> Model:
    """A model in which every input is null or one of the first few, or else the path's own.

    To count objects takes a comparison for each pair, which the solver cannot bear for a long chain.
    """
    is_large = len(set(map(path.model.evaluate, inputs))) > _MOST_COMPARED
    for few in _FEW if is_large else ():
        among = [or_(*[identical(each, first) for first in (None, *inputs[:few])]) for each in inputs[few:]]
        answer = solver.solve(path, and_(*among))
        if isinstance(answer, Model):
            return answer
    return path.model


def _firsts(references: list[Term], amounts: list[Term] | list[int]) -> Iterator[tuple[int, Value]]:
    """Each object's amount, once however many references lead to it."""
    for position, (reference, amount) in enumerate(zip(references, amounts, strict=True)):
        apart = [not_(identical(reference, earlier)) for earlier in references[:position]]
        yield 1, ite(and_(not_(is_null(reference)), *apart), amount, 0)


def _least(solver: Solver, path: PathConstraint, total: Value) -> PathConstraint:
    """The path, narrowed to the least value of `total` that the solver finds."""
    model, low = path.model, 0
    while low < (high := model.evaluate(total)):
        # Most models are the least already, and one query shows it. The others tend to shrink to very little.
        middle = high - 1 if model is path.model else min(2 * low + 1, (low + high - 1) // 2)
        answer = solver.solve(path.with_model(model), integers.le(total, middle))
        model, low = (answer, low) if isinstance(answer, Model) else (model, middle + 1)
    return _pinned(path, integers.le(total, model.evaluate(total)), model)


def _pinned(path: PathConstraint, condition: Value, model: Model) -> PathConstraint:
    if type(condition) is not Term:
        return path.with_model(model)
    return path.add(Constraint(condition, NOWHERE, "pin"), model)
