"""Terms and objects, as the debugger's panes show them."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import ClassVar

from svm.ir.function import UNSET
from svm.languages.spec.model import types
from svm.languages.spec.model.literals import show
from svm.languages.spec.model.types import Container, ObjectType, StructureType, ValueType
from svm.languages.spec.runtime.arrays import probes
from svm.languages.spec.runtime.heap import FAULT
from svm.languages.spec.runtime.intrinsics import EXCEPTION, GLOBALS, Runtime
from svm.languages.spec.runtime.unknowns import QUALIFIER
from svm.languages.spec.witness import object_under
from svm.machine.display import Display
from svm.machine.lazy_heap import settled, targets_of
from svm.machine.state import ExecutionState
from svm.terms.logic import ITE
from svm.terms.model import Model
from svm.terms.printing import NEGATION, PRIMARY, UNARY, Syntax, Text, fill, grouped
from svm.terms.references import Ref, is_null
from svm.terms.term import REF, Role, Symbol, Term, Value, sort_of

_MAX_ITEMS = 1000


class SpecSyntax(Syntax):
    and_, or_ = "and", "or"
    functions: ClassVar[dict[str, str]] = {"substring": "copy"}

    def __init__(self) -> None:
        # Paths share most of their conditions, and each report prints them all.
        self._cached = lru_cache(maxsize=4096)(super().text)

    def text(self, value: Value) -> str:
        return self._cached(value) if type(value) is Term else super().text(value)

    def negation(self, operand: Text) -> Text:
        return "not " + grouped(operand, UNARY), NEGATION

    def constant(self, value: Value) -> Text:
        if isinstance(value, str):
            return show(value, types.string), PRIMARY
        text, level = super().constant(value)
        return show(value, types.real) if isinstance(value, Fraction) else text, level

    def term(self, term: Term, done: dict[Term, Text]) -> Text:
        if term.op is ITE and _is_size(*term.args):
            return done[term.args[2]]
        if not isinstance(term.op, Symbol):
            return super().term(term, done)
        pattern = term.op.name.partition(QUALIFIER)[0]
        return fill(pattern, [self.operand(arg, done)[0] for arg in term.args]), PRIMARY


SYNTAX = SpecSyntax()


def _is_size(condition: Term, then: Value, otherwise: Value) -> bool:
    """Whether a conditional only says that the size of null is -1, as `size` does by itself."""
    is_size = type(otherwise) is Term and isinstance(otherwise.op, Symbol) and otherwise.op.role is Role.SIZE
    return is_size and then == -1 and condition is is_null(otherwise.args[0])


def type_under(runtime: Runtime, leaf: Value, model: Model) -> ObjectType:
    if type(leaf) is not Term:
        made: ObjectType = leaf.type
        return made
    family = runtime.heap.unknowns.family(leaf)
    found: ObjectType = family.members[model.evaluate(family.tag(leaf))]
    return found


def children(
    runtime: Runtime, state: ExecutionState, reference: Value, model: Model
) -> list[tuple[str, Value]]:
    """An object's fields or items. Where its type or size is open, the model decides which are listed."""
    heap = runtime.heap
    targets = [target for target in targets_of(state, reference) if target[1] is not None]
    if not targets or state.known(heap.is_freed(state, reference)) is True:
        return []
    leaf = object_under(model, reference)
    type_ = type_under(runtime, targets[0][1] if leaf is None else leaf, model)
    if isinstance(type_, StructureType):
        slots = heap.hierarchy.all_slots(type_.name)
        return [(name, heap.field(slot).read(state, targets)) for name, slot in slots.items()]
    cells = runtime.cells(type_)
    size = cells.sizes.read(state, targets)
    rows = [] if type_.kind == "transform" else [("size", size)]
    for key in _keys(runtime, state, type_, targets, model.evaluate(size)):
        present = True if type_.kind in ("array", "transform") else cells.members.read(state, targets, (key,))
        if state.known(present) is not False:
            value = present if type_.kind == "set" else cells.values.read(state, targets, (key,))
            rows.append((f"[{SYNTAX.text(key)}]", value))
    return rows


def _keys(
    runtime: Runtime, state: ExecutionState, type_: Container, targets: list[tuple[Value, Value]], size: int
) -> list[Value]:
    cells = runtime.cells(type_)
    column = cells.values if type_.kind in ("array", "transform") else cells.members
    leaves = [leaf for _, leaf in targets]
    keys: list[Value] = list(range(min(size, _MAX_ITEMS))) if type_.kind == "array" else []
    keys += [key for owner, key in probes(state, type_) if owner in leaves]
    for leaf in leaves:
        writes = column.table(state, leaf).writes()
        keys += [at[-1] for at, _, _ in writes if type(leaf) is not Term or at[0] is leaf]
    return list(dict.fromkeys(keys))[:_MAX_ITEMS]


class SpecDisplay(Display):
    lexer = "python"
    syntax = SYNTAX

    def __init__(
        self, runtime: Runtime, text: str, global_names: list[str], result_type: ValueType | None
    ) -> None:
        """A program file has no source, so `text` is its listing."""
        self._runtime, self._text = runtime, text
        self._global_names, self._result_type = global_names, result_type

    def result(self, state: ExecutionState, value: Value, model: Model) -> str | None:
        type_ = self._result_type
        if value is UNSET or type_ is None:
            return None
        return (
            self.example(state, value, model)
            if isinstance(type_, types.Ref)
            else show(model.evaluate(value), type_)
        )

    def source(self, file: str) -> str:
        return self._text

    def globals(self, state: ExecutionState) -> list[tuple[str, Value]]:
        named = [(name, state.memory.get(GLOBALS[name])) for name in self._global_names]
        registers = [("@exception", state.memory.get(EXCEPTION)), ("@fault", state.memory.get(FAULT))]
        shown = [(name, value) for name, value in named if value is not UNSET]
        return shown + [
            (name, value) for name, value in registers if value is not None and value is not False
        ]

    def describe(self, state: ExecutionState, value: Value) -> str:
        if value is UNSET:
            return "nothing"
        value = settled(state, value) if sort_of(value) is REF else value
        if type(value) is not Ref:
            return self.syntax.text(value)
        freed = self._runtime.heap.is_freed(state, value) is True
        return f"{value.type} {value!r}{' (freed)' if freed else ''}"

    def example(self, state: ExecutionState, value: Value, model: Model) -> str:
        if value is UNSET or sort_of(value) is not REF:
            return self.describe(state, model.evaluate(value))
        leaf = object_under(model, value)
        if leaf is None:
            return "null"
        rows = children(self._runtime, state, leaf, model)
        type_ = type_under(self._runtime, leaf, model)
        shown = [f"{name}: {self._brief(model, child)}" for name, child in rows[:20]]
        return f"{type_} {self._brief(model, leaf)} {{{', '.join(shown)}{', …' if rows[20:] else ''}}}"

    def _brief(self, model: Model, value: Value) -> str:
        return self.syntax.text(
            object_under(model, value) if sort_of(value) is REF else model.evaluate(value)
        )

    def children(self, state: ExecutionState, value: Value) -> list[tuple[str, Value]]:
        if self.identity(state, value) is None or state.known(is_null(value)) is True:
            return []
        return children(self._runtime, state, value, state.path.model)
