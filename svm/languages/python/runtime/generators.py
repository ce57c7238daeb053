"""Generators and coroutines: a suspended frame in the heap."""

from __future__ import annotations

from collections.abc import Sequence
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import NamedTuple

from svm.ir.function import Function
from svm.languages.python.runtime.registry import ValueOrCall
from svm.languages.python.runtime.routines import Routine
from svm.languages.python.values.base import (
    DONE,
    MISSING,
    Sentinel,
    Symbolic,
    Viewable,
    fields_of,
    is_a,
    set_field,
    type_of,
)
from svm.languages.python.values.exceptions import HANDLING, throw, throw_object, throw_unchained
from svm.languages.python.values.host_attributes import lookup
from svm.languages.python.values.set_order import note_effect
from svm.languages.python.values.views import View
from svm.machine.memory import Slot, slot
from svm.machine.signals import Invoke, Throw
from svm.machine.state import Frame, Reader
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

KINDS = (GeneratorType, CoroutineType)
_RUNNING, _BROKEN = -1, -2
MAY_GO_ON = Sentinel("may go on")
"""What a stand-in returns at its end, if the real iterator would take more when it is asked again."""
_UNFINISHED = "a generator was left inside `with` or `try`, and its cleanup was not run"
_AWAITING_CLEANUP: Slot[int] = slot("generators awaiting cleanup", 0)


class Resumption(NamedTuple):
    """What a frame is resumed with. It sits in the register after the parameters and free cells."""

    generator: Ref
    sent: Value
    thrown: Ref | None
    quiet: bool
    """The end is told by returning `DONE`, with no `StopIteration`."""
    handling: Ref | None


class Suspended(Viewable):
    """A generator's heap content: its frame between two runs.

    With no registers, it is finished (`pc` is 0), `_RUNNING`, or `_BROKEN`: a stand-in for a C iterator that
    has raised an exception, or has ended though the real one might go on.
    It `is_lent` while another generator is suspended in a `yield from` on it.
    """

    __slots__ = ("function", "is_lent", "pc", "registers")

    def __init__(
        self, function: Function, registers: Sequence[Value] | None, pc: int = 0, is_lent: bool = False
    ) -> None:
        self.is_lent = is_lent
        self.function = function
        self.registers = registers
        self.pc = pc

    def describe(self, view: View, cls: type) -> str:
        if not self.function.hidden:
            return f"<{cls.__name__} {self.function.name}>"
        first = self.registers[0] if self.registers else None
        source = getattr(first, "sequence", first)
        is_named = type(source) in (Ref, tuple, str) or isinstance(source, Symbolic)
        return f"<iterator over {view.describe(source)}>" if is_named else "<iterator>"

    def concrete(self, view: View, cls: type) -> Value:
        view.lossy = True
        return Sentinel("iterator" if self.function.hidden else f"{cls.__name__} {self.function.name}")


def create(svm: SVM, routine: Routine, args: Sequence[Value]) -> Ref:
    return svm.allocate(routine.makes, Suspended(routine.function, (*args, None)))


def is_stand_in(reader: Reader, value: Value) -> bool:
    """Whether the value is a generator of ours, which the program must take for a built-in iterator."""
    return type(value) is Ref and value.type is GeneratorType and reader.memory.load(value).function.hidden


def resume(
    svm: SVM, generator: Ref, sent: Value = None, thrown: Ref | None = None, quiet: bool = False
) -> ValueOrCall:
    """Runs a generator up to its next item. `Resumption` explains the arguments."""
    state: Suspended = svm.load(generator)
    if not (state.function.hidden or state.function.name.endswith("<genexpr>")):
        note_effect(svm)
    if state.is_lent:
        svm.mark("a generator was used after another was left inside `yield from` on it, and may be closed")
    if state.pc == _BROKEN:
        svm.hand_over("going on with a built-in iterator after its exception or its end is not modelled")
    if state.pc < 0:
        if is_stand_in(svm, generator):
            svm.hand_over("using a built-in iterator from inside its own step is not modelled")
        throw(svm, ValueError, f"{generator.type.__name__} already executing")
    if thrown is not None and state.pc == 0 and state.registers is not None and is_a(thrown, StopIteration):
        svm.hand_over("throwing StopIteration into a generator that has not started is not modelled")
    if state.registers is None or (thrown is not None and state.pc == 0):
        svm.store(generator, Suspended(state.function, None))
        if thrown is not None:
            throw_unchained(svm, thrown)
        if generator.type is CoroutineType:
            throw(svm, RuntimeError, "cannot reuse already awaited coroutine")
        return DONE if quiet else throw(svm, StopIteration)
    if state.pc == 0 and sent is not None:
        throw(svm, TypeError, f"can't send non-None value to a just-started {generator.type.__name__}")
    routine, registers = state.function.meta, list(state.registers)
    routine.was_resumed = True
    resumption = Resumption(generator, sent, thrown, quiet, svm.get(HANDLING))
    registers[len(routine.parameters) + len(routine.free)] = resumption
    svm.store(generator, Suspended(state.function, None, _RUNNING))
    return Invoke(state.function, registers, state.pc)


def suspend(svm: SVM, resumption: Resumption) -> None:
    """Saves the frame. The next instruction returns the yielded value, and the frame goes on after that."""
    svm.store(resumption.generator, Suspended(svm.function, tuple(svm.registers), svm.pc + 2))
    if svm.get(HANDLING) is not resumption.handling:
        svm.set(HANDLING, resumption.handling)


def stop_handling(svm: SVM, resumption: Resumption) -> None:
    """Outside its own handlers, a generator sees the exception of whoever resumed it last."""
    svm.set(HANDLING, resumption.handling)


def note_cleanup(svm: SVM, change: int) -> None:
    """Counts the generators that are suspended inside `with` or `try`.

    CPython closes a dropped generator and the VM does not, so a path is marked while one waits.
    """
    waiting = svm.get(_AWAITING_CLEANUP) + change
    svm.set(_AWAITING_CLEANUP, waiting)
    others = tuple(mark for mark in svm.marks if mark != _UNFINISHED)
    svm.marks = (*others, _UNFINISHED) if waiting > 0 else others


def note_delegate(svm: SVM, delegate: Value, change: int) -> None:
    """Notes that a generator starts (1) or stops (-1) waiting in `yield from` or `await`.

    Dropping it closes the delegate. If that is a generator, this shows only when someone else resumes it.
    """
    if type(delegate) is Ref and delegate.type in KINDS:
        state: Suspended = svm.load(delegate)
        if not is_stand_in(svm, delegate):
            svm.store(delegate, Suspended(state.function, state.registers, state.pc, change > 0))
    elif _may_have_close(svm, delegate):
        note_cleanup(svm, change)


def _may_have_close(svm: SVM, value: Value) -> bool:
    if type(value) is Ref and "close" in fields_of(svm.memory, value):
        return True
    return any(lookup(svm, type_of(value), name) is not MISSING for name in ("close", "__getattr__"))


def resumption_of(frame: Frame) -> Resumption | None:
    """What the frame was resumed with, if it is a generator's."""
    routine = frame.function.meta
    if not getattr(routine, "makes", None):
        return None
    resumption: Resumption = frame.registers[len(routine.parameters) + len(routine.free)]
    return resumption


def note_dropped_stop(svm: SVM, stop: Ref) -> None:
    """A `StopIteration` is taken for a plain end."""
    args = fields_of(svm.memory, stop).get("args", ())
    if stop.type is not StopIteration or type(args) is not tuple or args:
        _note_dropped_value(svm)


def _note_dropped_value(svm: SVM) -> None:
    """Most C iterators pass on their source's `StopIteration`, where a stand-in makes a new one."""
    for frame in svm.caller.stack() if svm.caller else ():
        if not frame.function.hidden:
            return
        resumption = resumption_of(frame)
        if resumption is not None and resumption.quiet is not True:
            svm.mark("the value of a StopIteration that passes through a built-in iterator is not modelled")


def received(svm: SVM, resumption: Resumption) -> Value:
    """The value of a `yield` expression, once its frame is resumed."""
    if resumption.thrown is None:
        return resumption.sent
    if svm.get(HANDLING) is resumption.handling:
        # Only an exception that the generator itself is handling becomes the context.
        throw_unchained(svm, resumption.thrown)
    throw_object(svm, resumption.thrown)


def finish(svm: SVM, resumption: Resumption, result: Value) -> Value:
    may_go_on = result is MAY_GO_ON or (is_stand_in(svm, resumption.generator) and _has_lively_source(svm))
    svm.store(resumption.generator, Suspended(svm.function, None, _BROKEN if may_go_on else 0))
    # A proof by induction may have made the flag an unknown.
    if svm.decide(resumption.quiet):
        if result is not None and not svm.function.hidden:
            _note_dropped_value(svm)
        return DONE
    stop = svm.create_object(StopIteration, {"args": () if result is None or may_go_on else (result,)})
    throw_object(svm, stop)


def _has_lively_source(svm: SVM) -> bool:
    """Whether the running stand-in reads an iterator that may give more after its end."""
    for argument in svm.registers[: len(svm.function.meta.parameters)]:
        for source in argument if type(argument) is tuple else (argument,):
            if is_stand_in(svm, source) and svm.load(source).pc == _BROKEN:
                return True
            # Of the iterators that the VM has, only the built-in ones are sure to stay at their end.
            is_iterator = type(source) is Ref and hasattr(source.type, "__next__")
            if is_iterator and source.type.__module__ != "builtins":
                return True
    return False


def abort(svm: SVM, resumption: Resumption, error: Ref) -> Value:
    """Lets an exception leave the frame. A hidden one stands for a C iterator, which could go on after."""
    stands_in = svm.function.hidden and resumption.generator.type is GeneratorType
    is_asynchronous = resumption.generator.type is AsyncGeneratorType
    ends = is_a(error, GeneratorExit) or not stands_in
    svm.store(resumption.generator, Suspended(svm.function, None, 0 if ends else _BROKEN))
    if is_a(error, StopIteration) and stands_in:
        if svm.decide(resumption.quiet):
            note_dropped_stop(svm, error)
            return DONE
    elif is_a(error, StopIteration) or (is_a(error, StopAsyncIteration) and is_asynchronous):
        stop = StopIteration if is_a(error, StopIteration) else StopAsyncIteration
        message = f"{resumption.generator.type.__name__} raised {stop.__name__}"
        fields = {"args": (message,), "__cause__": error, "__suppress_context__": True}
        replacement = svm.create_object(RuntimeError, fields)
        try:
            throw_object(svm, replacement)
        finally:
            # Throwing makes the context whatever the caller is handling.
            set_field(svm, replacement, "__context__", error)
    raise Throw(error)
