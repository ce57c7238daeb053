"""Arrays and transforms: total functions, whose keys are never checked."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from svm.languages.spec.model import types
from svm.languages.spec.model.types import Container, ValueType
from svm.languages.spec.runtime.heap import Heap
from svm.languages.spec.runtime.unknowns import QUALIFIER
from svm.machine.lazy_heap import Column, Targets, targets_of
from svm.machine.memory import Memory, Slot, SlotFamily, slot
from svm.machine.state import Reader
from svm.machine.svm import SVM
from svm.machine.table import Table
from svm.terms import integers
from svm.terms.logic import and_, bound_index, forall, implies, ite, not_
from svm.terms.references import Ref, equal, identical, is_null
from svm.terms.term import Term, Value

# Ranges up to this long are handled cell by cell.
_SHORT = 512
# Each longer or symbolic copy adds a level to every later read.
MAX_STACKED_COPIES = 60
_PROBES: SlotFamily[Container, tuple[tuple[Term, Value], ...]] = SlotFamily("probes", ())
_COMPARISONS: Slot[int] = slot("quantified comparisons", 0)
_STACKED_COPIES: SlotFamily[str, int] = SlotFamily("stacked copies", 0)


def probes(reader: Reader, container: Container) -> tuple[tuple[Term, Value], ...]:
    """Each input of this kind and key that the path has asked about; its witness lists those keys."""
    return reader.memory.get(_PROBES[container.erased])


def probe(svm: SVM, container: Container, leaf: Term, key: Value) -> bool:
    """Note a question about an input's key, and say whether it is new."""
    asked = probes(svm, container)
    is_new = (leaf, key) not in asked
    if is_new:
        svm.set(_PROBES[container.erased], (*asked, (leaf, key)))
    return is_new


class Cells:
    """The operations of one container type.

    `Runtime.intrinsic` finds a method by its operation's name in lower case, such as `set_size` for
    `SET_SIZE`, so some have no other caller.
    """

    def __init__(self, heap: Heap, container: Container) -> None:
        self.heap = heap
        self.container = container
        self.sizes = heap.sizes(container)
        self.values = Column(f"{{0}}[{{1}}]{QUALIFIER}{container.erased}", self._initial)

    def declared(self, leaf: Value, position: int) -> list[ValueType]:
        if type(leaf) is Ref and self.heap.made_as(leaf) == self.container.erased:
            return [leaf.type.items[position]]
        return self.heap.unknowns.item_types(self.container, position)

    def _initial(self, leaf: Value, key: Value) -> Value:
        if type(leaf) is Ref and self.container.kind != "array" and self.container.items[1] == types.boolean:
            return False
        return self.heap.unknowns.make(self.values.name, self.declared(leaf, -1), (leaf, key))

    def use(self, svm: SVM, reference: Value) -> Targets:
        return self.heap.use(svm, reference, self.container)

    def admit(self, svm: SVM, value: Value, position: int) -> Value:
        """Hands a key or value that was just read to the program, as `Heap.admit` does.

        Of several declarations of this kind of container, the one that the operation names holds.
        """
        type_, unknowns = self.container.items[position], self.heap.unknowns
        if (
            type(value) is Term
            and isinstance(type_, types.Ref)
            and type_ in unknowns.item_types(self.container, position)
        ):
            for guard, leaf in targets_of(svm, value):
                if (
                    type(leaf) is Term
                    and leaf.op.name.split(QUALIFIER)[1] == str(self.container.erased)
                    and leaf.args
                ):
                    present = and_(guard, not_(is_null(leaf)))
                    svm.assume(implies(present, unknowns.is_of(leaf, unknowns.kinds(type_))), "input")
        return self.heap.admit(svm, value, type_)

    def get(self, svm: SVM, reference: Value, key: Value) -> Value:
        return self.admit(svm, self.values.read(svm, self.use(svm, reference), (svm.known(key),)), -1)

    def set(self, svm: SVM, reference: Value, key: Value, value: Value) -> None:
        self.values.write(svm, self.use(svm, reference), (svm.known(key),), value)


class Transforms(Cells):
    def new(self, svm: SVM) -> Ref:
        return svm.create_object(self.container)

    def get(self, svm: SVM, reference: Value, key: Value) -> Value:
        for _, leaf in self.use(svm, reference):
            if type(leaf) is Term:
                probe(svm, self.container, leaf, key)
        return super().get(svm, reference, key)


class Arrays(Cells):
    def new(self, svm: SVM, size: Value) -> Ref:
        self.heap.guard(svm, integers.ge(size, 0), "#negative-size", "the array's size is negative")
        made = svm.create_object(self.container)
        self.sizes.write(svm, [(True, made)], (), size)
        return made

    def set_size(self, svm: SVM, reference: Value, size: Value) -> None:
        self.sizes.write(svm, self.use(svm, reference), (), size)

    def equals_range(
        self, svm: SVM, a: Value, a_start: Value, b: Value, b_start: Value, count: Value
    ) -> Value:
        first, second, count = self.use(svm, a), self.use(svm, b), svm.known(count)

        def same_at(offset: Value) -> Value:
            sides = ((first, a_start), (second, b_start))
            pair = [self.values.read(svm, side, (integers.add(start, offset),)) for side, start in sides]
            return equal(
                *(self.heap.assume_typed(svm, item) if type(offset) is int else item for item in pair)
            )

        most = svm.bounds(count)[1]
        if most is not None and most <= (_SHORT if type(count) is int else 16):
            return and_(*[implies(integers.lt(offset, count), same_at(offset)) for offset in range(most)])
        # Its operands may hold an earlier comparison, whose variable must be another.
        serial = svm.get(_COMPARISONS) + 1
        svm.set(_COMPARISONS, serial)
        index = bound_index(f"i{serial}")
        return forall(index, count, same_at(index))

    def copy(self, svm: SVM, source: Value, start: Value, target: Value, to: Value, count: Value) -> None:
        self.move(svm, self.use(svm, source), start, self.use(svm, target), to, svm.known(count))

    def move(self, svm: SVM, source: Targets, start: Value, target: Targets, to: Value, count: Value) -> None:
        if type(count) is int and count <= _SHORT:
            items = [self.values.read(svm, source, (integers.add(start, offset),)) for offset in range(count)]
            for offset, item in enumerate(items):
                self.values.write(svm, target, (integers.add(to, offset),), item)
            return
        stacked = svm.get(_STACKED_COPIES[self.values.name]) + 1
        if stacked > MAX_STACKED_COPIES:
            svm.cut(f"more than {MAX_STACKED_COPIES} array copies of long or unknown length", "limit")
        svm.set(_STACKED_COPIES[self.values.name], stacked)
        before = _Snapshot(svm.memory)
        for guard, leaf in target:
            self._overlay(
                svm, before, source, integers.sub(start, to), (guard, leaf), (to, integers.add(to, count))
            )

    def _overlay(
        self,
        svm: SVM,
        reader: Reader,
        source: Targets,
        shift: Value,
        target: tuple[Value, Value],
        span: tuple[Value, Value],
    ) -> None:
        """Lays the source's items, as `reader` has them, over a span of one target's indices."""
        guard, leaf = target
        older = self.values.table(svm, leaf)

        @cache
        def cell(*keys: Value) -> Value:
            index = keys[-1]
            mine = identical(keys[0], leaf) if type(leaf) is Term else True
            inside = and_(guard, mine, integers.le(span[0], index), integers.lt(index, span[1]))
            if inside is False:
                return older.read(keys)
            copied = self.values.read(reader, source, (integers.add(index, shift),))
            return copied if inside is True else ite(inside, copied, older.read(keys))

        self.values.replace(svm, leaf, Table(cell))


class _Snapshot(NamedTuple):
    """Memory as it was at a copy. Any later path may read it, so it settles nothing."""

    memory: Memory

    def known(self, value: Value) -> Value:
        return value


def copy_untyped(
    heap: Heap, svm: SVM, source: Value, start: Value, target: Value, to: Value, count: Value
) -> None:
    """Copies items of no stated type. It has no guard, and does something only between arrays of one kind."""
    for guard, leaf in targets_of(svm, source):
        if leaf is None or not isinstance(kind := heap.made_as(leaf), Container) or kind.kind != "array":
            continue
        alike = [
            (and_(guard, not_(is_null(leaf)), other_guard), other)
            for other_guard, other in targets_of(svm, target)
            if other is not None and heap.made_as(other) == kind
        ]
        if alike:
            Arrays(heap, kind).move(svm, [(True, leaf)], start, alike, to, svm.known(count))
