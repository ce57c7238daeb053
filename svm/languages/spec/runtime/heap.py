"""The heap of a running program: columns of cells, objects, their guards and their fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

from svm.languages.spec.model import types
from svm.languages.spec.model.literals import default_of
from svm.languages.spec.model.types import Container, ObjectType, Slot, StructureType, ValueType
from svm.languages.spec.runtime.unknowns import QUALIFIER, Kinds, Unknowns, kind_of
from svm.machine.memory import Keys, Table
from svm.machine.state import ExecutionState
from svm.machine.svm import SVM
from svm.terms.logic import ITE, and_, ite, map_cases, not_, or_, split_cases
from svm.terms.references import Ref, is_null
from svm.terms.term import BOOL, INT, REF, Role, Term, Value, symbol

# The objects that a reference may be, each under its condition. A *leaf* is one of them.
Targets: TypeAlias = list[tuple[Value, Value]]

_UNWRITTEN: Any = object()
FAULT = "fault"
_OBJECTS = "objects"
_HAS_FREED = "has freed"


class Reader(Protocol):
    """The part of an `SVM` that reading needs."""

    def get(self, key: Any, default: Any = None) -> Any: ...

    def known(self, value: Value) -> Value: ...


class Frozen:
    """Reads a state that is not running."""

    def __init__(self, state: ExecutionState) -> None:
        self._state = state

    def get(self, key: Any, default: Any = None) -> Any:
        return self._state.memory.get(key, default)

    def known(self, value: Value) -> Value:
        truth = self._state.path.truth(value) if type(value) is Term and value.sort is BOOL else None
        return value if truth is None else truth


class Column(NamedTuple):
    """One field, or one part of one kind of container, across all objects.

    Input objects may be the same, so they share a table, keyed by the object first. Every other object
    has its own.
    """

    name: str
    initial: Callable[..., Value]

    def home(self, leaf: Value) -> Any:
        return (self.name, None if type(leaf) is Term else 0 if leaf is None else leaf.address)

    def table(self, memory: Reader, leaf: Value) -> Table:
        table: Table | None = memory.get(self.home(leaf))
        if table is not None:
            return table
        return Table(self.initial if type(leaf) is Term else lambda *keys: self.initial(leaf, *keys))

    def read_leaf(self, memory: Reader, leaf: Value, keys: Keys = ()) -> Value:
        if type(leaf) is Term:
            return self.table(memory, leaf).read((leaf, *keys), memory.known)
        if keys:
            return self.table(memory, leaf).read(keys, memory.known)
        value = memory.get(self.home(leaf), _UNWRITTEN)
        return self.initial(leaf) if value is _UNWRITTEN else value

    def read(self, memory: Reader, targets: Targets, keys: Keys = ()) -> Value:
        result = self.read_leaf(memory, targets[-1][1], keys)
        for guard, leaf in reversed(targets[:-1]):
            result = ite(guard, self.read_leaf(memory, leaf, keys), result)
        return result

    def write(self, svm: SVM, targets: Targets, keys: Keys, value: Value) -> None:
        for guard, leaf in targets:
            if type(leaf) is Term:
                held = self.table(svm, leaf).write((leaf, *keys), value, guard)
            elif keys:
                held = self.table(svm, leaf).write(keys, value, guard)
            else:
                held = value if guard is True else ite(guard, value, self.read_leaf(svm, leaf))
            svm.set(self.home(leaf), held)


FREED = Column("freed", lambda leaf: False)


def targets_of(memory: Reader, reference: Value) -> Targets:
    if type(reference) is not Term or reference.op is not ITE:
        return [(True, reference)]
    return _narrowed([(memory.known(guard), leaf) for guard, leaf in split_cases(reference)])


def settled(memory: Reader, reference: Value) -> Value:
    """The reference, without the alternatives that the path has ruled out if that leaves one."""
    targets = targets_of(memory, reference)
    return targets[0][1] if len(targets) == 1 else reference


def _narrowed(targets: Targets) -> Targets:
    left = [target for target in targets if target[0] is not False] or targets[:1]
    certain = [leaf for guard, leaf in left if guard is True or len(left) == 1]
    return [(True, certain[0])] if certain else left


def allocated(memory: Reader) -> Iterator[Ref]:
    """The objects made so far, newest first."""
    link = memory.get(_OBJECTS)
    while link is not None:
        newest, link = link
        yield newest


class Heap:
    """`faults` is what a broken guard does: avoid, report, store or ignore."""

    def __init__(self, unknowns: Unknowns, faults: str) -> None:
        self.unknowns = unknowns
        self.hierarchy = unknowns.hierarchy
        self.faults = faults
        self._fields: dict[Slot, Column] = {}
        self._sizes: dict[Container, Column] = {}

    def allocate(self, svm: SVM, type_: ObjectType) -> Ref:
        link = svm.get(_OBJECTS)
        made = Ref(1 if link is None else link[0].address + 1, type_)
        svm.set(_OBJECTS, (made, link))
        return made

    def guard(self, svm: SVM, condition: Value, kind: str, message: str) -> None:
        if condition is True or self.faults == "ignore":
            return
        if self.faults == "avoid":
            svm.assume(condition, "check")
        elif self.faults == "report":
            svm.check(condition, kind, message)
        else:
            svm.set(FAULT, or_(svm.get(FAULT, False), not_(condition)))

    def is_freed(self, memory: Reader, reference: Value) -> Value:
        if not memory.get(_HAS_FREED):
            return False
        return FREED.read(memory, targets_of(memory, reference))

    def is_of(self, memory: Reader, reference: Value, kinds: Kinds) -> Value:
        def test(leaf: Value) -> Value:
            return and_(memory.known(not_(is_null(leaf))), self.unknowns.is_of(leaf, kinds))

        made_so = or_(*[and_(guard, test(leaf)) for guard, leaf in targets_of(memory, reference)])
        return and_(made_so, not_(self.is_freed(memory, reference)))

    def use(self, svm: SVM, reference: Value, container: Container | None = None) -> Targets:
        """Guard a use of the reference, as that kind of container if one is given."""
        reference = settled(svm, reference)
        if type(reference) is not Ref:
            self.guard(svm, not_(is_null(reference)), "#null-reference", "the reference is null")
        self.guard(svm, not_(self.is_freed(svm, reference)), "#freed-reference", "the object was freed")
        if container is not None and not (type(reference) is Ref and reference.type == container):
            kinds = frozenset([container.erased])
            fits = map_cases(reference, lambda leaf: leaf is None or self.unknowns.is_of(leaf, kinds))
            self.guard(svm, fits, "#wrong-container", f"the object is no {container.erased}")
        targets = targets_of(svm, reference)
        if len(targets) == 1 or self.faults not in ("avoid", "report"):
            return targets
        return _narrowed([(leaf is not None and guard, leaf) for guard, leaf in targets])

    def assume_typed(self, svm: SVM, value: Value) -> Value:
        """Give a value that was just read, assuming that any input in it has its declared type."""
        if type(value) is Term and value.sort is REF:
            for _, leaf in targets_of(svm, value):
                if type(leaf) is Term and (allowed := self.unknowns.is_allowed(leaf)) is not True:
                    svm.assume(or_(svm.known(is_null(leaf)), allowed), "input")
        return value

    def admit(self, svm: SVM, value: Value, type_: ValueType) -> Value:
        """Hand a value that was just read to the program."""
        if type(value) is not Term or not isinstance(type_, types.Ref):
            return value
        return svm.initialize(self.assume_typed(svm, value))

    def fresh(self, svm: SVM, name: str, type_: ValueType) -> Value:
        """A new unknown. A reference is null, an input object, or an object made so far."""
        count = svm.get(("fresh", name), 0) + 1
        svm.set(("fresh", name), count)
        known = list(allocated(svm))[::-1] if isinstance(type_, types.Ref) else []
        value = self.unknowns.make(f"{name}#{count}{QUALIFIER}{type_}", [type_], known=known)
        if isinstance(type_, types.Ref) and type_.target is not None:
            svm.assume(or_(is_null(value), not_(self.is_freed(svm, value))), "input")
        return self.admit(svm, value, type_)

    def free(self, svm: SVM, reference: Value) -> None:
        FREED.write(svm, self.use(svm, reference), (), True)
        svm.set(_HAS_FREED, True)

    def field(self, slot: Slot) -> Column:
        if slot not in self._fields:
            name = f"{{0}}.{slot.name}{QUALIFIER}{slot.structure}"

            def initial(leaf: Value) -> Value:
                is_new = type(leaf) is Ref and isinstance(leaf.type, StructureType)
                if is_new and slot.structure in self.hierarchy.lineage(leaf.type.name):
                    return default_of(slot.type)
                return self.unknowns.make(name, [slot.type], (leaf,))

            self._fields[slot] = Column(name, initial)
        return self._fields[slot]

    def sizes(self, container: Container) -> Column:
        if container not in self._sizes:
            kind = container.erased
            key = kind.items[0]
            bits = 1 if key == types.boolean else types.width(key)
            most = 1 << bits if bits and kind.kind != "array" else None
            unknown = symbol(f"size({{0}}){QUALIFIER}{kind}", INT, 0, most, role=Role.SIZE)
            is_sized = kind.kind != "transform"
            self._sizes[container] = Column(
                unknown.name, lambda leaf: unknown(leaf) if is_sized and type(leaf) is Term else -1
            )
        return self._sizes[container]

    def made_as(self, leaf: Value) -> ObjectType:
        """The exact type of a container; for a structure, some member of its family."""
        return kind_of(leaf.type) if type(leaf) is Ref else self.unknowns.family(leaf).members[0]

    def size(self, memory: Reader, reference: Value) -> Value:
        def size_of(leaf: Value) -> Value:
            if leaf is None or not isinstance(kind := self.made_as(leaf), Container):
                return -1
            gone = memory.known(or_(is_null(leaf), self.is_freed(memory, leaf)))
            return ite(gone, -1, self.sizes(kind).read_leaf(memory, leaf))

        *others, (_, last) = targets_of(memory, reference)
        result = size_of(last)
        for guard, leaf in reversed(others):
            result = ite(guard, size_of(leaf), result)
        return result
