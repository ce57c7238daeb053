"""The heap at entry under a model, as a `ProgramState`, as text, and as a tagged object graph."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from svm.languages.spec.model import types
from svm.languages.spec.model.context import Function
from svm.languages.spec.model.hierarchy import Hierarchy
from svm.languages.spec.model.literals import (
    MAX_CODE_POINT,
    Literal,
    default_of,
    literal_of,
    printable,
    show,
    value_of,
    wrap,
)
from svm.languages.spec.model.state import ObjectState, ProgramState
from svm.languages.spec.model.types import Container, ObjectType, StructureType, ValueType, encode_type
from svm.languages.spec.runtime.arrays import probes
from svm.languages.spec.runtime.intrinsics import Runtime
from svm.machine.program import HEAP_KEY, Witness
from svm.machine.state import Reader
from svm.terms.model import Model
from svm.terms.references import Ref, leaf_under
from svm.terms.term import Term, TooLargeError, Value

MAX_WITNESS_ITEMS = 100_000
_SHOWN_ITEMS = 50


class Call(NamedTuple):
    """Concrete arguments, and the heap that they point into."""

    arguments: dict[str, Literal]
    state: ProgramState


def object_under(model: Model, reference: Value) -> Value:
    """The leaf that a reference selects under the model, or `None` if that is an input which is null."""
    leaf = leaf_under(model, reference)
    return None if model.evaluate(leaf) is None else leaf


class EntryReader:
    """Reads the inputs as they were at entry. `reader` only says which keys the path asked about."""

    def __init__(self, runtime: Runtime, start: ProgramState, reader: Reader, model: Model) -> None:
        self._runtime = runtime
        self._unknowns = runtime.heap.unknowns
        self._start = start
        self._reader = reader
        self._model = model
        self._state = ProgramState(allow_object_reuse=start.allow_object_reuse)
        self._ids: dict[Any, str] = {}
        self._pending: deque[tuple[Term, ObjectState]] = deque()
        self._items = 0

    def read(self, function: Function, values: Sequence[Value], variables: Mapping[str, ValueType]) -> Call:
        state = self._state
        arguments = {
            name: self._literal(v, t)
            for (name, t), v in zip(function.parameters.items(), values, strict=True)
        }
        known = {
            name: self._literal(each, types.reference)
            for name, each in zip(self._start.objects, self._unknowns.start, strict=True)
        }
        if variables or known:
            start = self._start.renamed(variables, self._unknowns.hierarchy, lambda name: str(known[name]))
            state.global_variables = start.global_variables
            state.objects.update(start.objects)
        while self._pending:
            leaf, item = self._pending.popleft()
            item.state = self._contents(leaf, item.type)
        for name, type_ in function.parameters.items():
            if isinstance(type_, types.Ref) and isinstance(held := arguments[name], str):
                state.expected_objects[held] = state.objects[held]
        return Call(arguments, state)

    def _add(self, identity: Any, type_: ObjectType, state: Any = None) -> ObjectState:
        name = self._ids[identity] = f"#{len(self._ids):03x}"
        item = self._state.objects[name] = ObjectState(name, type_, state)
        return item

    def _literal(self, value: Value, type_: ValueType) -> Literal:
        if not isinstance(type_, types.Ref):
            return literal_of(self._model.evaluate(value), type_)
        leaf = object_under(self._model, value)
        # Only an input that the path never read can be ill-typed, and null serves as well there.
        if leaf is None or (type(leaf) is Term and not self._model.evaluate(self._unknowns.well_typed(leaf))):
            return None
        identity = self._model.evaluate(leaf)
        if identity not in self._ids:
            item = self._add(identity, self._type_of(leaf))
            if type(leaf) is Term:
                self._pending.append((leaf, item))
        return self._ids[identity]

    def _type_of(self, leaf: Value) -> ObjectType:
        if type(leaf) is Ref:
            made: ObjectType = leaf.type
            return made
        family = self._unknowns.family(leaf)
        kind = family.members[self._model.evaluate(family.tag(leaf))]
        if isinstance(kind, StructureType):
            return kind
        declared = [self._unknowns.item_types(kind, position) for position in range(len(kind.items))]
        return Container(
            kind.kind, tuple(each[0] if len(each) == 1 else types.reference for each in declared)
        )

    def _contents(self, leaf: Term, type_: ObjectType) -> Any:
        heap = self._runtime.heap
        if isinstance(type_, StructureType):
            slots = heap.hierarchy.all_slots(type_.name)
            return {name: self._literal(heap.field(s).initial(leaf), s.type) for name, s in slots.items()}
        cells = self._runtime.cells(type_)
        size = self._model.evaluate(cells.sizes.initial(leaf))
        self._items += size
        if self._items > MAX_WITNESS_ITEMS:
            raise TooLargeError(f"they hold more than {MAX_WITNESS_ITEMS} items")
        if type_.kind == "array":
            return [self._literal(cells.values.initial(leaf, i), type_.items[0]) for i in range(size)]
        key_type, value_type = type_.items[0], type_.items[-1]
        asked: dict[Any, Value] = {}
        for owner, key in probes(self._reader, type_):
            if self._model.evaluate(owner) == self._model.evaluate(leaf):
                asked.setdefault(self._model.evaluate(key), key)
        is_total = type_.kind == "transform"
        keys = [
            key
            for key in asked.values()
            if is_total or self._model.evaluate(cells.members.initial(leaf, key))
        ]
        literals = [self._literal(key, key_type) for key in keys]
        spare = self._unasked(key_type, asked)
        while len(literals) < size:
            literals.append(next(spare))
        if type_.kind == "set":
            return literals
        values = [self._literal(cells.values.initial(leaf, key), value_type) for key in keys]
        values += [literal_of(default_of(value_type), value_type)] * (len(literals) - len(keys))
        return [list(pair) for pair in zip(literals, values, strict=True)]

    def _unasked(self, type_: ValueType, asked: Mapping[Any, Value]) -> Iterator[Literal]:
        """Keys that the path never looked for, to bring a set or map to its size."""
        if isinstance(type_, types.Ref):
            if None not in asked:
                yield None
            kinds = self._unknowns.kinds(type_)
            kind = type_.target if isinstance(type_.target, Container) else min(kinds, key=str)
            while True:
                yield self._add(object(), kind, {} if isinstance(kind, StructureType) else []).id
        limit = {"boolean": 2, "char": MAX_CODE_POINT + 1}.get(
            type_.name, 1 << type_.bits if type_.bits else None
        )
        for number in count() if limit is None else range(limit):
            key: int | str = wrap(number, type_.bits) if type_.bits else number
            if type_ == types.string:
                key = str(number)
            if key not in asked:
                yield literal_of(key, type_)
        raise TooLargeError(f"a container has more keys than {type_} has values")


@lru_cache(maxsize=1024, typed=True)
def literal_text(literal: Literal, type_: ValueType) -> str:
    if isinstance(type_, types.Ref):
        return "null" if literal is None else printable(str(literal))
    return show(value_of(literal, type_), type_)


def object_text(item: ObjectState, hierarchy: Hierarchy) -> str:
    texts = item.mapped(hierarchy, literal_text)
    rows = texts.items() if isinstance(texts, dict) else texts
    parts = [row if isinstance(row, str) else ": ".join(row) for row in rows]
    shown = ", ".join(parts[:_SHOWN_ITEMS]) + (
        f", … {len(parts)} in all" if len(parts) > _SHOWN_ITEMS else ""
    )
    is_array = isinstance(item.type, Container) and item.type.kind == "array"
    return f"{item.type} [{shown}]" if is_array else f"{item.type} {{{shown}}}"


def call_text(function: Function, arguments: Sequence[Literal]) -> str:
    return _call_text(function, list(map(literal_text, arguments, function.parameters.values())))


def _call_text(function: Function, texts: list[str]) -> str:
    if function.is_static or not texts:
        return f"{function.full_name}({', '.join(texts)})"
    return f"{texts[0]}.{function.original_name}({', '.join(texts[1:])})"


def _tagged(literal: Literal, type_: ValueType) -> dict[str, Any]:
    if isinstance(type_, types.Ref):
        return {"_": "ref", "id": literal}
    if type_ is types.integer:
        return {"_": type_.name, "value": literal_text(literal, type_)}
    value = value_of(literal, type_)
    is_number = isinstance(value, Fraction) or (type(value) is int and type_ != types.char)
    return {"_": type_.name, "value": str(value) if is_number else literal_of(value, type_)}


def witness_of(function: Function, call: Call, hierarchy: Hierarchy) -> Witness:
    state, parameters = call.state, function.parameters
    graph = {
        "inputs": {name: _tagged(value, parameters[name]) for name, value in call.arguments.items()},
        "objects": {
            name: {"_": "typed", "type": encode_type(item.type), "state": item.mapped(hierarchy, _tagged)}
            for name, item in state.objects.items()
        },
        HEAP_KEY: state.to_json(),
    }
    inputs = {name: literal_text(value, parameters[name]) for name, value in call.arguments.items()}
    text = _call_text(function, list(inputs.values()))
    if not state.expected_objects:
        return Witness(inputs, text, graph=graph)
    lines = {name: f"{name} = {object_text(item, hierarchy)}" for name, item in state.objects.items()}
    inputs = {name: lines.get(shown, shown) for name, shown in inputs.items()}
    return Witness(inputs, None, (*lines.values(), text), graph)
