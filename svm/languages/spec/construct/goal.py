"""The condition that a running program's heap is a given `ProgramState`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NoReturn

from svm.languages.spec.model import types
from svm.languages.spec.model.literals import Literal, value_of
from svm.languages.spec.model.state import ObjectState, ProgramState
from svm.languages.spec.model.types import Container, StructureType, ValueType
from svm.languages.spec.runtime.heap import allocated
from svm.languages.spec.runtime.intrinsics import GLOBALS, Runtime
from svm.languages.spec.runtime.unknowns import kind_of
from svm.machine.lazy_heap import targets_of
from svm.machine.svm import SVM
from svm.terms import integers
from svm.terms.logic import and_
from svm.terms.references import Ref, equal, is_null
from svm.terms.term import Value


def one_object(svm: SVM, reference: Value) -> Value:
    """Fork until the reference is one leaf."""
    *others, (_, last) = targets_of(svm, reference)
    return next((leaf for guard, leaf in others if svm.decide(guard)), last)


class Matcher:
    """Builds the condition that the heap is a wanted state, and forks on which instance each id stands for.

    An id always stands for one instance. Only with `allow_object_reuse` may one instance serve two ids.
    """

    def __init__(self, runtime: Runtime, svm: SVM, wanted: ProgramState) -> None:
        self._runtime = runtime
        self._svm = svm
        self._wanted = wanted
        self._conditions: list[Value] = []
        self._pending: list[ObjectState] = []
        self.instances: dict[str, Ref] = {}

    def condition(self, variables: Mapping[str, ValueType], held: Sequence[Ref]) -> Value:
        """The whole condition. Each expected object is one of those `held`, unless another leads to it."""
        for name, variable in self._wanted.global_variables.items():
            self._value(self._svm.get(GLOBALS[name]), variable.state, variables[name])
        self._follow()
        for name in sorted(self._wanted.expected_objects, key=lambda name: not self._candidates(name, held)):
            if name not in self.instances:
                self._choose(name, held)
                self._follow()
        return and_(*self._conditions)

    def _differs(self) -> NoReturn:
        self._svm.drop("the heap is another")

    def _require(self, condition: Value) -> None:
        if self._svm.known(condition) is False:
            self._differs()
        self._conditions.append(condition)

    def _candidates(self, name: str, among: Sequence[Ref]) -> list[Ref]:
        return [each for each in among if kind_of(each.type) == kind_of(self._wanted.objects[name].type)]

    def _choose(self, name: str, among: Sequence[Ref]) -> Ref:
        if name not in self.instances:
            candidates = self._candidates(name, among) or self._differs()
            self._bind(name, candidates[self._svm.choose(len(candidates), "instance")])
        return self.instances[name]

    def _bind(self, name: str, instance: Value) -> None:
        if name in self.instances:
            self._require(self.instances[name] == instance)
            return
        self._require(type(instance) is Ref and bool(self._candidates(name, [instance])))
        self._require(self._wanted.allow_object_reuse or instance not in self.instances.values())
        self._require(equal(self._runtime.heap.is_freed(self._svm, instance), False))
        self.instances[name] = instance
        self._pending.append(self._wanted.objects[name])

    def _value(self, value: Value, literal: Literal, type_: ValueType) -> None:
        if not isinstance(type_, types.Ref):
            self._require(equal(value, value_of(literal, type_)))
        elif literal is None:
            self._require(is_null(value))
        else:
            self._bind(str(literal), one_object(self._svm, value))

    def _follow(self) -> None:
        heap = self._runtime.heap
        while self._pending:
            item = self._pending.pop()
            instance = self.instances[item.id]
            if isinstance(item.type, StructureType):
                slots = heap.hierarchy.all_slots(item.type.name)
                for field, literal in item.state.items():
                    self._value(
                        heap.field(slots[field]).read_leaf(self._svm, instance), literal, slots[field].type
                    )
            else:
                self._container(instance, item.type, item.state)

    def _container(self, instance: Ref, type_: Container, rows: list[Literal] | list[list[Literal]]) -> None:
        svm, cells = self._svm, self._runtime.cells(type_)
        keys: set[Value] = set()
        for index, row in enumerate(rows):
            first, last = (row[0], row[-1]) if isinstance(row, list) else (row, row)
            key = index if type_.kind == "array" else self._key(first, type_.items[0])
            keys.add(key)
            if type_.kind in ("set", "map"):
                self._require(cells.members.read_leaf(svm, instance, (key,)))
            if type_.kind != "set":
                self._value(cells.values.read_leaf(svm, instance, (key,)), last, type_.items[-1])
        if type_.kind != "transform":
            # Two ids that share an instance would be one key, which is no longer the same container.
            self._require(len(keys) == len({str(row) for row in rows}) or type_.kind == "array")
            self._require(integers.eq(cells.sizes.read_leaf(svm, instance), len(keys)))

    def _key(self, literal: Literal, type_: ValueType) -> Value:
        if not isinstance(type_, types.Ref):
            return value_of(literal, type_)
        return None if literal is None else self._choose(str(literal), allocated(self._svm)[::-1])
