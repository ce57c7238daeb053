"""The hidden code that calls both versions, and fails where the VM finds them to differ."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

from svm.ir.builder import Builder
from svm.ir.function import Function
from svm.ir.instructions import Handler, Intrinsic, Label, Register
from svm.languages.python.comparing import yields
from svm.languages.python.comparing.parts import (
    ITEMS,
    Form,
    drained,
    is_iterator,
    kind_of,
    may_hide_state,
    parts_of,
)
from svm.languages.python.comparing.sides import change_sides, note_lines_run, other_side
from svm.languages.python.inputs.defaults import declared_shape
from svm.languages.python.lowering.intrinsics import call_positional
from svm.languages.python.runtime.registry import interpreted, lazy_primitive, primitive
from svm.languages.python.runtime.routines import LAST_FRAME
from svm.languages.python.sequences.lists import LongTuple
from svm.languages.python.sequences.seq import EMPTY
from svm.languages.python.tables.table import Table
from svm.languages.python.target import harness
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.base import fields_of, force, type_of
from svm.languages.python.values.effects import EFFECTS, PRINTED
from svm.languages.python.values.exceptions import ORIGIN
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import MADE, MADE_AT, Lazy, Place
from svm.machine.signals import Stop
from svm.machine.state import Outcome
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

if TYPE_CHECKING:
    from svm.ir.source import Span

DIFFERENCE = "Difference"
_DEEPEST = 30


def build_entry(old: Callee, new: Callee, span: Span) -> Function:
    code = Builder(span=span)
    broken = Handler(Label(), code.register())
    new_inputs = _emit_inputs(code, new)
    harness.emit_assumptions(code, new, new_inputs, broken)
    code.apply(Intrinsic(change_sides))
    old_inputs = _emit_inputs(code, old, is_named=False)
    code.apply(Intrinsic(note_lines_run))
    old_ending = _emit_call(code, old, old_inputs)
    code.apply(Intrinsic(note_lines_run))
    code.apply(Intrinsic(change_sides))
    new_ending = _emit_call(code, new, new_inputs)
    pack = Intrinsic(lambda svm, *values: values)
    arguments = [code.apply(pack, *each.values()) for each in (old_inputs, new_inputs)]
    result = code.apply(
        Intrinsic(call_positional), code.constant(_compare), old_ending, new_ending, *arguments
    )
    code.return_(code.apply(Intrinsic(harness.end_in_target), result))
    harness.emit_broken_assumption(code, broken)
    body = code.finish()
    return Function("<entry>", span, lambda: body, hidden=True)


def _emit_inputs(code: Builder, callee: Callee, is_named: bool = True) -> dict[str, Register]:
    """Which arguments are one object is decided as they are made, so both runs make them in order."""
    inputs = harness.emit_inputs(code, callee, is_named)
    shapes = {name: declared_shape(shape) for name, shape, _ in callee.inputs}
    classes = {
        name: {
            cls for option in getattr(shape, "given", (shape,)) if option.mutable for cls in option.classes
        }
        for name, shape in shapes.items()
    }
    for name in inputs if callee.types.options.alias != "none" else ():
        if any(other != name and classes[other] & classes[name] for other in inputs):
            code.apply(Intrinsic(force), inputs[name], into=inputs[name])
    return inputs


def _emit_call(code: Builder, callee: Callee, inputs: dict[str, Register]) -> Register:
    """Gives a register with how the call ended, and with what."""
    ending, thrown, done = code.register(), Handler(Label(), code.register()), Label()
    with code.protected(thrown):
        result = harness.emit_call(code, callee, inputs, None if callee.drive == "list" else callee.drive)
        code.apply(Intrinsic(call_positional), code.constant(_returned), result, into=ending)
    code.jump(done)
    code.place(thrown.label)
    code.apply(Intrinsic(lambda svm, error: ("raises", error)), thrown.register, into=ending)
    code.place(done)
    return ending


@interpreted
def _returned(result: Any) -> tuple[str, Any]:
    if not is_iterator(result):
        return "returns", result
    items = drained(result, _note_item)
    _note_end()
    if items[1] == "...":
        _mark("only the first items of an iterator were compared")
    return ITEMS, items


@interpreted
def _compare(old: tuple[str, Any], new: tuple[str, Any], old_inputs: Any, new_inputs: Any) -> Any:
    try:
        how = _how_they_differ(old, new, old_inputs, new_inputs)
    except BaseException:
        how = "comparing them raises an exception"
    if how is not None:
        _differ(how, new)
    if new[0] == "raises":
        raise new[1]
    return _Unshown() if new[0] == ITEMS else new[1]


@interpreted
def _how_they_differ(
    old: tuple[str, Any], new: tuple[str, Any], old_inputs: Any, new_inputs: Any
) -> str | None:
    seen: list[tuple[Any, Any]] = []
    if old[0] != new[0]:
        return "only one raises, or gives an iterator"
    if new[0] == "raises":
        if kind_of(old[1]) != kind_of(new[1]):
            return "they raise different exceptions"
    elif not _same(old[1], new[1], seen, 0):
        return "the results differ"
    _forget_items()
    if not _same(old_inputs, new_inputs, seen, 0):
        return "they change the arguments differently"
    old_printed, old_effects, new_printed, new_effects = _effects()
    if "".join(old_printed) != "".join(new_printed):
        return "they print different text"
    return None if _same(old_effects, new_effects, seen, 0) else "they act differently on the outside world"


class _Unshown:
    """Stands for an iterator that has been used up."""


@interpreted
def _same(old: Any, new: Any, seen: list[tuple[Any, Any]], depth: int) -> bool:
    """Only a real run's word counts for a difference, so this may see one where there is none."""
    if _are_untouched(old, new):
        return True
    _change_sides()
    try:
        old = _forced(old)
    finally:
        _change_sides()
    new = _forced(new)
    if _are_unchanged_tables(old, new):
        return True
    _change_sides()
    try:
        old_name, (form, old_parts) = _class_name(old), _parts(old)
    finally:
        _change_sides()
    new_form, new_parts = _parts(new)
    if form != new_form or old_name != _class_name(new):
        return False
    if form != "opaque" and (_may_hide_state(old, form) or _may_hide_state(new, form)):
        _mark(f"not all that a value of the type {old_name} holds was compared")
    if form == "atom":
        return bool(old_parts == new_parts) or bool(old_parts != old_parts and new_parts != new_parts)
    if form == "opaque" or depth > _DEEPEST:
        _mark(f"two values of the type {old_name} were not compared")
        return True
    if form == "fields":
        if any(one is old and other is new for one, other in seen):
            return True
        seen.append((old, new))
        return _same_fields(dict(old_parts), dict(new_parts), seen, depth + 1)
    if form == "row" and _are_untouched(old_parts, new_parts):
        return True
    if len(old_parts) != len(new_parts):
        return False
    if form == "set":
        return all(item in new for item in old_parts)
    if form == "table":
        return all(key in new and _same(item, new[key], seen, depth + 1) for key, item in old_parts)
    if _are_plain_rows(old_parts, new_parts):
        return bool(old_parts == new_parts)
    for at in range(len(old_parts)):  # noqa: SIM110 (`all` would try to build one term)
        if not _same(old_parts[at], new_parts[at], seen, depth + 1):
            return False
    return True


@interpreted
def _parts(value: Any) -> tuple[str, Any]:
    """The runs are over, so what is left in an iterator can be taken out. A real run passes that over."""
    return (
        ("row", _returned(value)[1])
        if is_iterator(value) and not _is_own(value)
        else parts_of(value, _is_own(value))
    )


@interpreted
def _same_fields(old: dict[str, Any], new: dict[str, Any], seen: list[tuple[Any, Any]], depth: int) -> bool:
    if len(old) != len(new) or not all(name in new for name in old):
        _mark("a field that only one version has was not compared")
    for name in old:  # noqa: SIM110 (`all` would try to build one term)
        if name in new and not _same(old[name], new[name], seen, depth):
            return False
    return True


_change_sides = lazy_primitive(change_sides)
_note_item, _note_end = lazy_primitive(yields.note_item), lazy_primitive(yields.note_end)
_forget_items = lazy_primitive(yields.forget_items)
_mark = primitive(lambda svm, reason: svm.mark(reason))


@primitive
def _forced(svm: SVM, value: Value) -> Value:
    yields.check_is_as_given(svm, value)
    return value


@lazy_primitive
def _may_hide_state(svm: SVM, value: Value, form: Form) -> bool:
    cls = type_of(value)
    return not hasattr(cls, "__next__") and may_hide_state(cls, form)


@lazy_primitive
def _are_untouched(svm: SVM, old: Value, new: Value) -> bool:
    """Whether both are the same input, of which neither run has made anything."""
    if type(old) is LongTuple and type(new) is LongTuple:
        return _are_untouched_rows(svm, old, new)
    if (
        type(old) is not Lazy
        or type(new) is not Lazy
        or old.place != new.place
        or hasattr(old.shape, "own_default")
    ):
        return False
    return not any(
        memory.get(MADE[lazy.shape, lazy.place]) or memory.get(MADE_AT[lazy.shape, lazy.place.name])
        for lazy, memory in ((old, other_side(svm.memory)), (new, svm.memory))
    )


def _are_untouched_rows(svm: SVM, old: LongTuple, new: LongTuple) -> bool:
    """Whether both are one whole input, and no run has made one of its items."""
    places = [_whole_input(each) for each in (old, new)]
    return places[0] is not None and places[0] == places[1] and _has_no_made_item(svm, places[0])


@lazy_primitive
def _are_unchanged_tables(svm: SVM, old: Value, new: Value) -> bool:
    """Whether both are one input dict or set, which the runs have at most read."""
    tables = [svm.load(each) for each in (old, new) if type(each) is Ref]
    places = [
        each.input.place
        for each in tables
        if type(each) is Table
        and each.input
        and not each.changes
        and not each.version
        and each.entries is EMPTY
    ]
    return (
        len(places) == 2
        and places[0] == places[1]
        and old.type is new.type
        and _has_no_made_item(svm, places[0])
    )


def _has_no_made_item(svm: SVM, container: Place) -> bool:
    """An item that was made may have been changed."""
    memories = (svm.memory, other_side(svm.memory))
    made = (place.name for memory in memories for (_, place), _ in memory.entries_of(MADE))
    return not any(f"{container.name}[" in name for name in made)


def _whole_input(row: LongTuple) -> Place | None:
    window: Any = row.seq.segments[0] if len(row.seq.segments) == 1 else None
    is_whole = getattr(window, "is_whole", False) and window.source.is_input
    return getattr(window.source, "place", None) if is_whole else None


@lazy_primitive
def _are_plain_rows(svm: SVM, old: Value, new: Value) -> bool:
    """Whether `==` says all about them, so that their length need not be spelled out."""
    if type(old) is not LongTuple or type(new) is not LongTuple:
        return False
    return any(old.seq.holds_only(cls) and new.seq.holds_only(cls) for cls in (int, str, bytes))


@primitive
def _is_own(svm: SVM, value: Value) -> bool:
    return python_of(svm).loaded.world.is_project_class(type_of(value))


@primitive
def _class_name(svm: SVM, value: Value) -> str:
    cls = type_of(value)
    return "the receiver's class" if cls is python_of(svm).callee.owner else str(cls.__name__)


@lazy_primitive
def _effects(svm: SVM) -> tuple[Value, ...]:
    def in_order(effects: tuple[tuple[str, Value, Value], ...]) -> tuple[Value, ...]:
        return tuple(sorted(effects, key=lambda each: (each[0], each[1] if type(each[1]) is str else "")))

    memories = (other_side(svm.memory), svm.memory)
    for reason in python_of(svm).outside.untold(svm.memory):
        svm.mark(reason)
    return tuple(part for each in memories for part in (each.get(PRINTED), in_order(each.get(EFFECTS))))


@lazy_primitive
def _differ(svm: SVM, how: str, ending: tuple[str, Value]) -> NoReturn:
    if (frame := svm.get(LAST_FRAME)) is not None:
        svm.enter(frame)
    is_thrown = ending[0] == "raises" and type(ending[1]) is Ref
    span = fields_of(svm.memory, ending[1])[ORIGIN].span if is_thrown else svm.span
    raise Stop(Outcome("failed", DIFFERENCE, how, span))
