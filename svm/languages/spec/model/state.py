"""A concrete heap, as a Micro-SVM state file holds it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from attrs import Factory, define

from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import Literal
from svm.languages.spec.model.types import ObjectType, Ref, StructureType, ValueType, encode_type


@define
class VariableState:
    """A global's value: a literal, or for a reference an object id or None."""

    name: str
    state: Literal


@define
class ObjectState:
    """One object of a concrete heap.

    `state` is a dict of fields, a list of items (array, set) or a list of pairs (map, transform).
    """

    id: str
    type: ObjectType
    state: Any

    def contents(self, hierarchy: Hierarchy) -> Iterator[tuple[Literal, ValueType]]:
        """Every value that the object holds, with its declared type."""
        if isinstance(self.type, StructureType):
            slots = hierarchy.all_slots(self.type.name)
            yield from ((value, slots[name].type) for name, value in self.state.items())
        elif len(self.type.items) == 1:
            yield from ((item, self.type.items[0]) for item in self.state)
        else:
            for pair in self.state:
                yield from zip(pair, self.type.items, strict=True)

    def mapped(self, hierarchy: Hierarchy, change: Callable[[Literal, ValueType], Any]) -> Any:
        """The object's state, with each value changed."""
        values = (change(value, type_) for value, type_ in self.contents(hierarchy))
        if isinstance(self.type, StructureType):
            return dict(zip(self.state, values, strict=True))
        return list(values) if len(self.type.items) == 1 else [[key, next(values)] for key in values]


@define
class ProgramState:
    """A concrete heap. A reference is an object's id or `None`, and each expected object is in `objects`."""

    global_variables: dict[str, VariableState] = Factory(dict)
    objects: dict[str, ObjectState] = Factory(dict)
    expected_objects: dict[str, ObjectState] = Factory(dict)
    allow_object_reuse: bool = True

    def to_json(self) -> dict[str, Any]:
        """The four keys of a state file, whether Micro-SVM's or symdb's own."""
        return {
            "global-variables": {name: item.state for name, item in self.global_variables.items()},
            "expected-objects": list(self.expected_objects),
            "allow-object-reuse": self.allow_object_reuse,
            "all-objects": {
                name: {"type": encode_type(item.type), "state": item.state}
                for name, item in self.objects.items()
            },
        }

    def prune(self, context: GlobalContext) -> None:
        """Drop the objects that neither the globals nor the expected objects reach."""
        hierarchy = Hierarchy(context)
        pending: list[Literal] = list(self.expected_objects)
        for name, variable in self.global_variables.items():
            if isinstance(context.global_variables[name].type, Ref):
                pending.append(variable.state)
        reached = set()
        while pending:
            current = pending.pop()
            if isinstance(current, str) and current not in reached:
                reached.add(current)
                contents = self.objects[current].contents(hierarchy)
                pending.extend(value for value, type_ in contents if isinstance(type_, Ref))
        self.objects = {name: item for name, item in self.objects.items() if name in reached}

    def renamed(
        self, variables: Mapping[str, ValueType], hierarchy: Hierarchy, rename: Callable[[str], str]
    ) -> ProgramState:
        """The same heap under other ids. `variables` has the types of the globals."""

        def change(value: Literal, type_: ValueType) -> Literal:
            return rename(value) if isinstance(type_, Ref) and isinstance(value, str) else value

        state = ProgramState(allow_object_reuse=self.allow_object_reuse)
        for name, variable in self.global_variables.items():
            state.global_variables[name] = VariableState(name, change(variable.state, variables[name]))
        for name, item in self.objects.items():
            state.objects[rename(name)] = ObjectState(rename(name), item.type, item.mapped(hierarchy, change))
        state.expected_objects = {name: state.objects[name] for name in map(rename, self.expected_objects)}
        return state
