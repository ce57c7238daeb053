"""Inheritance: ancestors, field slots and method lookup, all depth-first in `parents` order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from svm.languages.spec.model.context import Function, GlobalContext
from svm.languages.spec.model.types import Container, FieldSlot, ObjectType, Ref, StructureType


class Hierarchy:
    """Answers questions about a program's inheritance. It keeps its answers, so make a new one after a
    change.
    """

    def __init__(self, context: GlobalContext) -> None:
        self.structures = context.structures
        self._methods: dict[str, dict[str, Function]] = defaultdict(dict)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._lineages: dict[str, dict[str, None]] = {}
        self._slots: dict[str, dict[str, FieldSlot]] = {}
        for function in context.functions.values():
            if function.structure is not None and not function.is_static:
                self._methods[function.structure][function.original_name] = function
        for structure in self.structures.values():
            for parent in structure.parents:
                self._children[parent].append(structure.name)

    def circular(self) -> str | None:
        """A structure that inherits from itself, if there is one."""
        waiting = {name: len(structure.parents) for name, structure in self.structures.items()}
        ready = [name for name, count in waiting.items() if not count]
        while ready:
            name = ready.pop()
            del waiting[name]
            for child in self._children[name]:
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
        return next((name for name in waiting if self._inherits_itself(name)), None)

    def _inherits_itself(self, name: str) -> bool:
        return any(name in self.lineage(parent) for parent in self.structures[name].parents)

    def lineage(self, name: str) -> dict[str, None]:
        """The structure and its ancestors, as an ordered set."""
        if name not in self._lineages:
            found: dict[str, None] = {}
            pending = [name]
            while pending:
                if (current := pending.pop()) not in found:
                    found[current] = None
                    pending.extend(reversed(self.structures[current].parents))
            self._lineages[name] = found
        return self._lineages[name]

    def family(self, name: str) -> list[str]:
        """The structure and its descendants."""
        found: dict[str, None] = {}
        pending = [name]
        while pending:
            if (current := pending.pop()) not in found:
                found[current] = None
                pending.extend(reversed(self._children[current]))
        return list(found)

    def _topmost_first(self, name: str) -> Iterator[str]:
        seen = {name}
        pending = [(name, iter(self.structures[name].parents))]
        while pending:
            current, parents = pending[-1]
            parent = next((parent for parent in parents if parent not in seen), None)
            if parent is None:
                yield current
                pending.pop()
            else:
                seen.add(parent)
                pending.append((parent, iter(self.structures[parent].parents)))

    def slots(self, name: str) -> dict[str, FieldSlot]:
        """What each field name means in this structure, inherited fields first."""
        if name not in self._slots:
            slots = self._slots[name] = {}
            for owner in self._topmost_first(name):
                for field in self.structures[owner].fields.values():
                    slots.setdefault(field.name, FieldSlot(owner, field.name, field.type))
        return self._slots[name]

    def all_slots(self, name: str) -> dict[str, FieldSlot]:
        """Every slot of an instance. One that an earlier parent's field hides is called `Parent.field`."""
        slots = dict(self.slots(name))
        for ancestor in self.lineage(name):
            for field in self.structures[ancestor].fields:
                if (slot := self.slots(ancestor)[field]) != slots[field]:
                    slots[f"{slot.structure}.{field}"] = slot
        return slots

    def own_methods(self, name: str) -> dict[str, Function]:
        return self._methods[name]

    def is_abstract(self, name: str) -> bool:
        return any(method.implementation is None for method in self._methods[name].values())

    def body_of(self, name: str, method: str) -> Function | None:
        """The implementation that the structure has or inherits. An abstract method hides those above it."""
        seen = set()
        pending = [name]
        while pending:
            if (current := pending.pop()) in seen:
                continue
            seen.add(current)
            function = self._methods[current].get(method)
            if function is None:
                pending.extend(reversed(self.structures[current].parents))
            elif function.implementation is not None:
                return function
        return None

    def dispatch(self, name: str, method: str) -> dict[str, Function]:
        """The body that a virtual call runs, for each exact type that its receiver can have."""
        bodies = {s: self.body_of(s, method) for s in self.family(name) if not self.is_abstract(s)}
        return {structure: body for structure, body in bodies.items() if body is not None}

    def declaration_of(self, name: str, method: str) -> Function | None:
        """A function that gives the method's signature."""
        own = (self._methods[s][method] for s in self.lineage(name) if method in self._methods[s])
        return next(own, None) or next(iter(self.dispatch(name, method).values()), None)

    def fits(self, actual: ObjectType, declared: Ref) -> bool:
        target = declared.target
        if isinstance(target, StructureType):
            return isinstance(actual, StructureType) and target.name in self.lineage(actual.name)
        return target is None or (isinstance(actual, Container) and actual.erased == target.erased)
