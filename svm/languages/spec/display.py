"""Terms and objects, as the debugger's panes show them."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import ClassVar

from svm.languages.spec.model import types
from svm.languages.spec.model.literals import show
from svm.languages.spec.model.types import Container, ObjectType, StructureType
from svm.languages.spec.runtime.arrays import probes
from svm.languages.spec.runtime.heap import Frozen, targets_of
from svm.languages.spec.runtime.intrinsics import Runtime
from svm.languages.spec.runtime.unknowns import QUALIFIER
from svm.languages.spec.witness import leaf_under
from svm.machine.state import ExecutionState
from svm.terms.logic import ITE
from svm.terms.model import Model
from svm.terms.printing import NEGATION, PRIMARY, UNARY, Syntax, Text, fill, grouped
from svm.terms.references import is_null
from svm.terms.term import Role, Symbol, Term, Value

_MAX_ITEMS = 1000


class SpecSyntax(Syntax):
    and_, or_ = "and", "or"
    functions: ClassVar[dict[str, str]] = {"substring": "copy"}

    def __init__(self) -> None:
        # Paths share most of their conditions, and each report prints them all.
        self._cached = lru_cache(maxsize=4096)(super().text)

    def text(self, value: Value) -> str:
        return self._cached(value) if type(value) is Term else super().text(value)

    def negation(self, operand: Text) -> Text:
        return "not " + grouped(operand, UNARY), NEGATION

    def constant(self, value: Value) -> Text:
        if isinstance(value, str):
            return show(value, types.string), PRIMARY
        text, level = super().constant(value)
        return show(value, types.real) if isinstance(value, Fraction) else text, level

    def term(self, term: Term, done: dict[Term, Text]) -> Text:
        if term.op is ITE and _is_size(*term.args):
            return done[term.args[2]]
        if not isinstance(term.op, Symbol):
            return super().term(term, done)
        pattern = term.op.name.partition(QUALIFIER)[0]
        return fill(pattern, [self.operand(arg, done)[0] for arg in term.args]), PRIMARY


SYNTAX = SpecSyntax()


def _is_size(condition: Term, then: Value, otherwise: Value) -> bool:
    """Whether a conditional only says that the size of null is -1, as `size` does by itself."""
    is_size = type(otherwise) is Term and isinstance(otherwise.op, Symbol) and otherwise.op.role is Role.SIZE
    return is_size and then == -1 and condition is is_null(otherwise.args[0])


def type_under(machine: Runtime, leaf: Value, model: Model) -> ObjectType:
    if type(leaf) is not Term:
        made: ObjectType = leaf.type
        return made
    family = machine.heap.unknowns.family(leaf)
    found: ObjectType = family.members[model.evaluate(family.tag(leaf))]
    return found


def children(
    machine: Runtime, state: ExecutionState, reference: Value, model: Model
) -> list[tuple[str, Value]]:
    """Where the object's type or size is open, the model decides which fields and items are listed."""
    memory, heap = Frozen(state), machine.heap
    targets = [target for target in targets_of(memory, reference) if target[1] is not None]
    if not targets or memory.known(heap.is_freed(memory, reference)) is True:
        return []
    leaf = leaf_under(model, reference)
    type_ = type_under(machine, targets[0][1] if leaf is None else leaf, model)
    if isinstance(type_, StructureType):
        slots = heap.hierarchy.all_slots(type_.name)
        return [(name, heap.field(slot).read(memory, targets)) for name, slot in slots.items()]
    cells = machine.cells(type_)
    size = cells.sizes.read(memory, targets)
    rows = [] if type_.kind == "transform" else [("size", size)]
    for key in _keys(machine, memory, type_, targets, model.evaluate(size)):
        present = (
            True if type_.kind in ("array", "transform") else cells.members.read(memory, targets, (key,))
        )
        if memory.known(present) is not False:
            value = present if type_.kind == "set" else cells.values.read(memory, targets, (key,))
            rows.append((f"[{SYNTAX.text(key)}]", value))
    return rows


def _keys(
    machine: Runtime, memory: Frozen, type_: Container, targets: list[tuple[Value, Value]], size: int
) -> list[Value]:
    cells = machine.cells(type_)
    column = cells.values if type_.kind in ("array", "transform") else cells.members
    leaves = [leaf for _, leaf in targets]
    keys: list[Value] = list(range(min(size, _MAX_ITEMS))) if type_.kind == "array" else []
    keys += [key for owner, key in probes(memory, type_) if owner in leaves]
    for leaf in leaves:
        writes = column.table(memory, leaf).writes()
        keys += [at[-1] for at, _, _ in writes if type(leaf) is not Term or at[0] is leaf]
    return list(dict.fromkeys(keys))[:_MAX_ITEMS]
