"""OOX values as text: conditions, a state's objects, and witnesses."""

from __future__ import annotations

from collections import deque
from typing import Any

from svm.ir.function import UNSET
from svm.languages.oox.heap import LENGTH, LENGTHS, Heap, is_array, read, type_of
from svm.machine.display import Display
from svm.machine.program import Witness
from svm.machine.state import ExecutionState
from svm.terms.logic import FORALL, NOT, not_
from svm.terms.model import Model
from svm.terms.printing import CONDITIONAL, PRIMARY, Syntax, Text, integer_text
from svm.terms.references import Ref, is_null, leaf_under
from svm.terms.term import REF, Term, Value, sort_of

MAX_ITEMS = 1_000
_SHOWN_ITEMS = 40
_SHOWN_DEPTH = 40


class OoxSyntax(Syntax):
    def constant(self, value: Value) -> Text:
        return (f"{value.type}{value}", PRIMARY) if type(value) is Ref else super().constant(value)

    def term(self, term: Term, done: dict[Term, Text]) -> Text:
        exists = term.op is NOT and term.args[0].op is FORALL
        if not exists and term.op is not FORALL:
            return super().term(term, done)
        index, count, body = term.args[0].args if exists else term.args
        word, text = ("exists", self.text(not_(body))) if exists else ("forall", self.text(body))
        if type(count) is Term and count.op is LENGTH:
            return f"{word} {self.text(count.args[0])}, {done[index][0]}, _ : {text}", CONDITIONAL
        return f"{word} {done[index][0]} < {self.text(count)} : {text}", CONDITIONAL


def is_object(value: Value) -> bool:
    return value is not None and value is not UNSET and sort_of(value) is REF


def children(heap: Heap, state: ExecutionState, value: Value, model: Model) -> list[tuple[str, Value]]:
    """An object's fields, or an array's length and as many items as the model gives it."""
    reference = leaf_under(model, value)
    if not is_object(reference):
        return []
    name = type_of(reference)
    if not is_array(name):
        fields = heap.classes[name].fields if name in heap.classes else {}
        return [(field, read(heap.field(name, field), state, reference)) for field in fields]
    length = read(LENGTHS, state, reference)
    items = range(min(model.evaluate(length), MAX_ITEMS))
    return [
        ("length", length),
        *((f"[{index}]", heap.cell(state, reference, name, index)) for index in items),
    ]


class Picture:
    """Values under a model. An object is written out once, and after that by its access path."""

    def __init__(self, heap: Heap, state: ExecutionState, model: Model, syntax: Syntax) -> None:
        self.heap, self.state, self.model, self.syntax = heap, state, model, syntax
        self._paths: dict[Any, str] = {}

    def _identity(self, value: Value) -> Any:
        """What tells an object from others, or `None` for null. An unread input array is still not null."""
        identity = self.model.evaluate(value)
        return value if identity is None and type(value) is Term and is_array(type_of(value)) else identity

    def text(self, value: Value, path: str, depth: int = 0) -> str:
        value = leaf_under(self.model, value)
        if not is_object(value) or self._identity(value) is None:
            return self.syntax.text(self.model.evaluate(value))
        identity, name = self._identity(value), type_of(value)
        if identity in self._paths:
            return self._paths[identity]
        self._paths[identity] = path
        parts = children(self.heap, self.state, value, self.model)
        if depth > _SHOWN_DEPTH:
            return "…"
        if not is_array(name):
            fields = (f"{field}: {self.text(child, f'{path}.{field}', depth + 1)}" for field, child in parts)
            return f"{name}{{{', '.join(fields)}}}"
        items = [self.text(child, path + label, depth + 1) for label, child in parts[1 : _SHOWN_ITEMS + 1]]
        length = self.model.evaluate(parts[0][1])
        if length > len(items):
            items.append(f"… {length} in all")
        return f"[{', '.join(items)}]"

    def graph(self, inputs: dict[str, Value]) -> dict[str, Any]:
        ids: dict[Any, str] = {}
        queue: deque[tuple[str, Value]] = deque()

        def tagged(value: Value) -> dict[str, Any]:
            concrete = self._identity(value) if is_object(value) else self.model.evaluate(value)
            if concrete is None:
                return {"_": "null"}
            if not is_object(value):
                return (
                    {"_": "bool", "value": concrete}
                    if type(concrete) is bool
                    else {"_": "int", "value": integer_text(concrete)}
                )
            if concrete not in ids:
                ids[concrete] = f"#{len(ids) + 1}"
                queue.append((ids[concrete], value))
            return {"_": "ref", "id": ids[concrete]}

        roots, objects = {name: tagged(value) for name, value in inputs.items()}, {}
        while queue:
            key, value = queue.popleft()
            parts = children(self.heap, self.state, value, self.model)
            objects[key] = {
                "_": "object",
                "type": type_of(value),
                "fields": {label: tagged(child) for label, child in parts},
            }
        return {"inputs": roots, "objects": objects}

    def witness(self, function: str, inputs: dict[str, Value]) -> Witness:
        texts = {name: self.text(value, name) for name, value in inputs.items()}
        args = [text for name, text in texts.items() if name != "this"]
        callee = f"{texts['this']}.{function.partition('.')[2]}" if "this" in texts else function
        return Witness(texts, f"{callee}({', '.join(args)})", graph=self.graph(inputs))


class OoxDisplay(Display):
    lexer = "java"
    syntax = OoxSyntax()

    def __init__(self, heap: Heap, text: str) -> None:
        self._heap, self._text = heap, text

    def source(self, file: str) -> str:
        return self._text

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        return None if value is UNSET else self.example(state, value, model)

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        return Picture(self._heap, state, model, self.syntax).text(value, "↻")

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        if is_object(value) and state.known(is_null(value)) is True:
            return []
        return children(self._heap, state, value, state.path.model)
