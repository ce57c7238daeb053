"""The intrinsic that carries out each operation of an expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn

from svm.ir.function import UNSET, Function
from svm.ir.instructions import Intrinsic, Shortcut
from svm.ir.source import NOWHERE, Span
from svm.languages.spec.model import types
from svm.languages.spec.model.literals import value_of
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.types import Container, StructureType, ValueType
from svm.languages.spec.runtime import arithmetic
from svm.languages.spec.runtime.arrays import Arrays, Cells, Transforms, copy_untyped
from svm.languages.spec.runtime.heap import FAULT, Heap
from svm.languages.spec.runtime.sets_maps import Keyed
from svm.languages.spec.statements.tree import Expr
from svm.machine.lazy_heap import settled
from svm.machine.memory import Slot, SlotFamily, slot
from svm.machine.signals import Invoke, Stop, Throw
from svm.machine.state import Ending, Outcome
from svm.machine.svm import SVM
from svm.terms.logic import ite, not_, or_
from svm.terms.references import Ref, is_null
from svm.terms.term import Value

GLOBALS: SlotFamily[str, Value] = SlotFamily("globals", UNSET)
EXCEPTION: Slot[Value] = slot("exception", None)
_THROWN: Slot[tuple[Value, Span]] = slot("thrown", (None, NOWHERE))
"""The exception that was thrown last, and where. A rethrow keeps that place."""
_CELLS: dict[str, type[Cells]] = {"array": Arrays, "set": Keyed, "map": Keyed, "transform": Transforms}
_SIGNS = {
    "ADD": "+",
    "SUB": "-",
    "EQ": "==",
    "NEQ": "!=",
    "LESS": "<",
    "LEQ": "<=",
    "GREATER": ">",
    "GEQ": ">=",
}
_ON_INTS = {op: (Shortcut((int, int), f"{{0}} {sign} {{1}}"),) for op, sign in _SIGNS.items()}


def cut(reason: str) -> Intrinsic:
    return Intrinsic(lambda svm, *_: svm.cut(reason))


def end(ending: Ending, kind: str | None = None) -> Intrinsic:
    def run(svm: SVM) -> NoReturn:
        raise Stop(Outcome(ending, kind, "", svm.span, UNSET))

    return Intrinsic(run, may_fail=ending == "failed")


def _throw(svm: SVM) -> NoReturn:
    """Throws the exception in the register. What unwinds is the place of the throw; the exception stays."""
    exception = svm.get(EXCEPTION)
    svm.assume(not_(is_null(exception)))
    earlier, place = svm.get(_THROWN)
    if earlier is not exception:
        place = svm.span
        svm.set(_THROWN, (exception, place))
    raise Throw(place)


THROW = Intrinsic(_throw, may_fail=True)
ASSUME = Intrinsic(lambda svm, condition: svm.assume(condition))
VANISH = Intrinsic(lambda svm: svm.drop("no case holds"))


class Runtime:
    """Gives the intrinsic for each operation of one program, and puts concrete heaps into a path."""

    def __init__(self, heap: Heap, functions: Mapping[str, Function]) -> None:
        self.heap = heap
        self.functions = functions
        self._cells: dict[Container, Any] = {}

    def cells(self, container: Container) -> Any:
        """The `Arrays`, `Keyed` or `Transforms` of this type."""
        if container not in self._cells:
            self._cells[container] = _CELLS[container.kind](self.heap, container)
        return self._cells[container]

    def intrinsic(self, expr: Expr) -> Intrinsic:
        op, detail, type_ = expr.op, expr.detail, expr.type or types.reference
        operand = (expr.args[0].type if expr.args else None) or types.reference
        family, _, name = op.rpartition(".")
        if family == "string":
            return Intrinsic(arithmetic.STRINGS[name], pure=True)
        if op.isupper():
            shortcuts = _ON_INTS.get(op, ()) if operand == types.integer else ()
            return Intrinsic(arithmetic.primitive(op, operand), shortcuts, pure=True)
        if op == "distinct":
            return Intrinsic(arithmetic.distinct, pure=True)
        if op == "diff":
            same, different = (arithmetic.number(each, type_) for each in (0, 1))
            return Intrinsic(lambda condition: ite(condition, same, different), pure=True)
        if op == "convert":
            return Intrinsic(partial(arithmetic.convert, operand, type_))
        if family:
            run = (
                partial(copy_untyped, self.heap)
                if detail is None
                else getattr(self.cells(detail), name.lower())
            )
        else:
            run = self._stateful(op, detail, type_)
        guarded = bool(family) or op in ("field", "set_field", "free")
        return Intrinsic(run, may_fail=guarded and self.heap.faults == "report")

    def _stateful(self, op: str, detail: Any, type_: ValueType) -> Callable[..., Any]:
        heap = self.heap
        match op:
            case "global":
                key = GLOBALS[detail]
                return lambda svm: svm.get(key)
            case "field":
                column = heap.field(detail)
                return lambda svm, owner: heap.admit(svm, column.read(svm, heap.use(svm, owner)), type_)
            case "set_field":
                column = heap.field(detail)
                return lambda svm, owner, value: column.write(svm, heap.use(svm, owner), (), value)
            case "new":
                return partial(SVM.create_object, type=StructureType(detail))
            case "symbolic":
                return lambda svm: heap.fresh(svm, "unknown", type_)
            case "instance_of":
                return self.instance_test(*detail)
            case "is_container":
                return partial(heap.is_of, kinds=frozenset([detail.erased]))
            case "virtual":
                return self._dispatcher(*detail)
        simple: dict[str, Callable[..., Any]] = {
            "size": heap.size,
            "free": heap.free,
            "fault": lambda svm: svm.get(FAULT),
            "clear_fault": lambda svm: svm.set(FAULT, False),
            "exception": lambda svm: svm.get(EXCEPTION),
            "set_exception": lambda svm, value: svm.set(EXCEPTION, value),
        }
        return simple[op]

    def instance_test(self, structure: str, exact: bool) -> Callable[[SVM, Value], Value]:
        kinds = (
            frozenset([StructureType(structure)]) if exact else self.heap.unknowns.kinds(types.ref(structure))
        )
        return partial(self.heap.is_of, kinds=kinds)

    def unwritten(self, name: str, type_: ValueType) -> Intrinsic:
        """Reads a local that may not have been written."""
        return Intrinsic(lambda svm, value: self.heap.fresh(svm, name, type_) if value is UNSET else value)

    def _dispatcher(self, structure: str, method: str) -> Callable[..., Invoke]:
        bodies = self.heap.hierarchy.dispatch(structure, method)
        cases = [(self.instance_test(exact, True), body.full_name) for exact, body in bodies.items()]

        def dispatch(svm: SVM, *args: Value) -> Invoke:
            receiver = settled(svm, args[0])
            svm.assume(not_(is_null(receiver)), "check")
            conditions = [(test(svm, receiver), name) for test, name in cases]
            svm.assume(or_(*[condition for condition, _ in conditions]), "choice")
            for condition, name in conditions:
                if svm.decide(condition):
                    return Invoke(self.functions[name], (settled(svm, receiver), *args[1:]))
            svm.drop("no body fits the receiver")

        return dispatch

    def install(self, svm: SVM, state: ProgramState, variables: Mapping[str, ValueType]) -> dict[str, Ref]:
        """Make a concrete heap the path's own, and give its objects by id."""
        made = {name: svm.create_object(item.type) for name, item in state.objects.items()}

        def value(literal: Any, type_: ValueType) -> Value:
            return made.get(literal) if isinstance(type_, types.Ref) else value_of(literal, type_)

        for name, variable in state.global_variables.items():
            svm.set(GLOBALS[name], value(variable.state, variables[name]))
        for name, item in state.objects.items():
            if isinstance(item.type, StructureType):
                slots = self.heap.hierarchy.all_slots(item.type.name)
                for field, literal in item.state.items():
                    held = value(literal, slots[field].type)
                    self.heap.field(slots[field]).write(svm, [(True, made[name])], (), held)
            else:
                rows = item.state if len(item.type.items) == 2 else ([each] for each in item.state)
                self.fill(svm, made[name], [list(map(value, row, item.type.items)) for row in rows])
        return made

    def fill(self, svm: SVM, container: Ref, rows: list[list[Value]]) -> None:
        """Give a container that was just allocated its items or pairs."""
        cells, kind = self.cells(container.type), container.type.kind
        cells.sizes.write(svm, [(True, container)], (), len(rows) if kind == "array" else 0)
        for index, row in enumerate(rows):
            if kind == "set":
                cells.add(svm, container, *row)
            elif kind == "array":
                cells.set(svm, container, index, *row)
            else:
                cells.set(svm, container, *row)
