"""OOX values as text: conditions, a state's objects, and witnesses."""

from __future__ import annotations

from collections import deque
from typing import Any

from svm.ir.function import UNSET
from svm.languages.oox.heap import LENGTH, Heap, is_array, type_of
from svm.machine.program import Witness
from svm.machine.svm import SVM
from svm.terms.logic import FORALL, ITE, NOT, not_
from svm.terms.model import Model
from svm.terms.printing import CONDITIONAL, PRIMARY, Syntax, Text, integer_text
from svm.terms.references import Ref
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


def chosen(reference: Value, model: Model) -> Value:
    """The one object or null that a conditional reference is under the model."""
    while type(reference) is Term and reference.op is ITE:
        reference = reference.args[1 if model.evaluate(reference.args[0]) else 2]
    return reference


def children(heap: Heap, svm: SVM, value: Value, model: Model) -> list[tuple[str, Value]]:
    """An object's fields, or an array's length and as many items as the model gives it."""
    reference = chosen(value, model)
    if not is_object(reference):
        return []
    name = type_of(reference)
    if not is_array(name):
        fields = heap.classes[name].fields if name in heap.classes else {}
        return [
            (field, svm.read_field(reference, f"{name}.{field}", heap.field_unknown(name, field)))
            for field in fields
        ]
    length = svm.read_field(reference, "#", LENGTH)
    items = range(min(model.evaluate(length), MAX_ITEMS))
    return [("length", length), *((f"[{index}]", heap.cell(svm, reference, name, index)) for index in items)]


class Picture:
    """Values under a model. An object is written out once, and after that by its access path."""

    def __init__(self, heap: Heap, svm: SVM, model: Model, syntax: Syntax) -> None:
        self.heap, self.svm, self.model, self.syntax = heap, svm, model, syntax
        self._paths: dict[Any, str] = {}

    def _identity(self, value: Value) -> Any:
        """An input array that the path never read is still not null."""
        identity = self.model.evaluate(value)
        return value if identity is None and type(value) is Term and is_array(type_of(value)) else identity

    def text(self, value: Value, path: str, depth: int = 0) -> str:
        value = chosen(value, self.model)
        if not is_object(value) or self._identity(value) is None:
            return self.syntax.text(self.model.evaluate(value))
        identity, name = self._identity(value), type_of(value)
        if identity in self._paths:
            return self._paths[identity]
        self._paths[identity] = path
        parts = children(self.heap, self.svm, value, self.model)
        if depth > _SHOWN_DEPTH:
            return "…"
        if not is_array(name):
            fields = (f"{field}: {self.text(child, f'{path}.{field}', depth + 1)}" for field, child in parts)
            return f"{name}{{{', '.join(fields)}}}"
        items = [self.text(child, path + label, depth + 1) for label, child in parts[1 : _SHOWN_ITEMS + 1]]
        length = self.model.evaluate(parts[0][1])
        return f"[{', '.join(items + [f'… {length} in all'] * (length > len(items)))}]"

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
            parts = children(self.heap, self.svm, value, self.model)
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
