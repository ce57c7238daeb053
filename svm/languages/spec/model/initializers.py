"""The heap that a program starts with: its globals and the objects that their initializers describe."""

from __future__ import annotations

from typing import Any

from svm.errors import InputError, suggestion
from svm.languages.spec.model.context import GlobalContext, Variable
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import BadLiteral, Literal, default_of, key_of, literal_of, value_of
from svm.languages.spec.model.state import ObjectState, ProgramState, VariableState
from svm.languages.spec.model.types import Container, ObjectType, Ref, ValueType


class BadInitializer(InputError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"the initializer of {name}: {cause}")
        self.name, self.cause = name, cause


def initial_state(context: GlobalContext) -> ProgramState:
    """Each object has the name of its global as its id."""
    reader = _InitializerReader(context)
    state = ProgramState()
    for name, variable in context.global_variables.items():
        try:
            value: Literal = name
            if (type_ := _object_type(variable)) is not None:
                state.objects[name] = ObjectState(name, type_, reader.contents(variable.initializer, type_))
            else:
                value = reader.value(variable.initializer, variable.type)
            state.global_variables[name] = VariableState(name, value)
        except BadLiteral as error:
            raise BadInitializer(name, str(error)) from None
    return state


def _object_type(variable: Variable) -> ObjectType | None:
    if isinstance(variable.type, Ref) and isinstance(variable.initializer, dict | list | tuple):
        return variable.type.target
    return None


class _InitializerReader:
    def __init__(self, context: GlobalContext) -> None:
        self._globals = context.global_variables
        self._hierarchy = Hierarchy(context)

    def value(self, literal: Any, type_: ValueType) -> Literal:
        if isinstance(type_, Ref) and isinstance(literal, str):
            return self._object_named(literal)
        return literal_of(default_of(type_) if literal is None else value_of(literal, type_), type_)

    def _object_named(self, name: str) -> str | None:
        seen = set()
        while name not in seen:
            seen.add(name)
            if name not in self._globals:
                raise BadLiteral(f"there is no global {name!r}{suggestion(name, self._globals)}")
            variable = self._globals[name]
            if not isinstance(variable.type, Ref):
                raise BadLiteral(f"the global {name!r} is not a reference")
            if not isinstance(variable.initializer, str):
                return name if _object_type(variable) else None
            name = variable.initializer
        raise BadLiteral(f"the global {name!r} is defined by itself")

    def contents(self, data: Any, type_: ObjectType) -> Any:
        if not isinstance(type_, Container):
            return self._fields(data, type_.name)
        if len(type_.items) == 1:
            if isinstance(data, dict):
                raise BadLiteral(f"expected a list for {type_}, found an object")
            return [self.value(item, type_.items[0]) for item in data]
        key_type, value_type = type_.items
        if isinstance(data, dict):
            return [[self._key(key, key_type), self.value(value, value_type)] for key, value in data.items()]
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in data):
            raise BadLiteral(f"expected an object or a list of pairs for {type_}")
        return [[self.value(key, key_type), self.value(value, value_type)] for key, value in data]

    def _key(self, key: Any, type_: ValueType) -> Literal:
        if isinstance(type_, Ref):
            return None if key == "null" and key not in self._globals else self.value(key, type_)
        return literal_of(key_of(key, type_), type_) if isinstance(key, str) else self.value(key, type_)

    def _fields(self, data: Any, structure: str) -> dict[str, Literal]:
        if not isinstance(data, dict):
            raise BadLiteral(f"expected an object for {structure}, found a list")
        slots = self._hierarchy.slots(structure)
        for name in data:
            if name not in slots:
                raise BadLiteral(f"{structure} has no field {name!r}{suggestion(name, slots)}")
        return {name: self.value(data.get(name), slot.type) for name, slot in slots.items()}
