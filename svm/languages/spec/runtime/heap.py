"""The heap of a running program: its objects, their guards, and the columns that hold their fields."""

from __future__ import annotations

from svm.languages.spec.model import types
from svm.languages.spec.model.literals import default_of
from svm.languages.spec.model.types import Container, FieldSlot, ObjectType, StructureType, ValueType
from svm.languages.spec.runtime.unknowns import QUALIFIER, Kinds, Unknowns, kind_of
from svm.machine.lazy_heap import Column, Targets, initialize, settled, targets_of, without_null
from svm.machine.memory import Slot, slot
from svm.machine.state import Reader
from svm.machine.svm import SVM
from svm.terms.logic import and_, ite, map_cases, not_, or_
from svm.terms.references import Ref, is_null
from svm.terms.term import INT, REF, Role, Term, Value, symbol

FAULT: Slot[Value] = slot("fault", False)
"""The flag that a broken guard raises under `--faults store`."""
_HAS_FREED: Slot[bool] = slot("has freed", False)
FREED = Column("freed", lambda leaf: False)


def allocated(svm: SVM) -> list[Ref]:
    """The objects made so far, oldest first."""
    return [Ref(address, svm.memory.at(address).type) for address in range(1, svm.memory.allocated + 1)]


class Heap:
    """Guards each use of a reference, and holds the columns of fields and sizes.

    All paths share it: what a path wrote lies in that path's memory. `faults` is what a broken guard does:
    avoid, report, store or ignore.
    """

    def __init__(self, unknowns: Unknowns, faults: str) -> None:
        self.unknowns = unknowns
        self.hierarchy = unknowns.hierarchy
        self.faults = faults
        self._fields: dict[FieldSlot, Column] = {}
        self._sizes: dict[Container, Column] = {}

    def guard(self, svm: SVM, condition: Value, kind: str, message: str) -> None:
        if condition is True or self.faults == "ignore":
            return
        if self.faults == "avoid":
            svm.assume(condition, "check")
        elif self.faults == "report":
            svm.check(condition, kind, message)
        else:
            svm.set(FAULT, or_(svm.get(FAULT), not_(condition)))

    def is_freed(self, reader: Reader, reference: Value) -> Value:
        if not reader.memory.get(_HAS_FREED):
            return False
        return FREED.read(reader, targets_of(reader, reference))

    def is_of(self, reader: Reader, reference: Value, kinds: Kinds) -> Value:
        def test(leaf: Value) -> Value:
            return and_(reader.known(not_(is_null(leaf))), self.unknowns.is_of(leaf, kinds))

        made_so = or_(*[and_(guard, test(leaf)) for guard, leaf in targets_of(reader, reference)])
        return and_(made_so, not_(self.is_freed(reader, reference)))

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
        return without_null(targets)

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
        return initialize(svm, self.assume_typed(svm, value))

    def fresh(self, svm: SVM, name: str, type_: ValueType) -> Value:
        """A new unknown. A reference is null, an input object, or an object made so far."""
        count = svm.next_number(name)
        known = allocated(svm) if isinstance(type_, types.Ref) else []
        value = self.unknowns.make(f"{name}#{count}{QUALIFIER}{type_}", [type_], known=known)
        if isinstance(type_, types.Ref) and type_.target is not None:
            svm.assume(or_(is_null(value), not_(self.is_freed(svm, value))), "input")
        return self.admit(svm, value, type_)

    def free(self, svm: SVM, reference: Value) -> None:
        FREED.write(svm, self.use(svm, reference), (), True)
        svm.set(_HAS_FREED, True)

    def field(self, field: FieldSlot) -> Column:
        if field not in self._fields:
            name = f"{{0}}.{field.name}{QUALIFIER}{field.structure}"

            def initial(leaf: Value) -> Value:
                is_new = type(leaf) is Ref and isinstance(leaf.type, StructureType)
                if is_new and field.structure in self.hierarchy.lineage(leaf.type.name):
                    return default_of(field.type)
                return self.unknowns.make(name, [field.type], (leaf,))

            self._fields[field] = Column(name, initial)
        return self._fields[field]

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

    def size(self, reader: Reader, reference: Value) -> Value:
        def size_of(leaf: Value) -> Value:
            if leaf is None or not isinstance(kind := self.made_as(leaf), Container):
                return -1
            gone = reader.known(or_(is_null(leaf), self.is_freed(reader, leaf)))
            return ite(gone, -1, self.sizes(kind).read_leaf(reader, leaf))

        *others, (_, last) = targets_of(reader, reference)
        result = size_of(last)
        for guard, leaf in reversed(others):
            result = ite(guard, size_of(leaf), result)
        return result
