"""Where a traced path first threw each exception. Handlers and cleanups that pass it on leave that place."""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from svm.machine.memory import Memory, SlotFamily
from svm.machine.state import ExecutionState, Frame, TerminalExecutionState
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value


class _Raise(NamedTuple):
    frame: Frame
    heap: Memory


_RAISES: SlotFamily[int, _Raise | None] = SlotFamily("where exceptions were raised", None, is_memo=True)


def note_throw(svm: SVM, thrown: Value) -> None:
    if type(thrown) is Ref and svm.get(_RAISES[thrown.address]) is None:
        svm.set(_RAISES[thrown.address], _Raise(svm.frame(), svm.memory.heap_alone()))


def _raise_of(state: ExecutionState) -> _Raise | None:
    if not isinstance(state, TerminalExecutionState) or state.outcome.ending not in ("failed", "raised"):
        return None
    thrown = state.outcome.value
    return state.memory.get(_RAISES[thrown.address]) if type(thrown) is Ref else None


def with_frames_of_the_raise(state: TerminalExecutionState) -> TerminalExecutionState:
    """A path that an exception has ended keeps the frames of its traceback."""
    raised = _raise_of(state)
    return state if raised is None or not raised.frame.depth else evolve(state, frame=raised.frame)


def as_at_the_raise(state: ExecutionState) -> ExecutionState:
    """The state to show: its objects are as they were before any cleanup ran. Make no witness of it."""
    raised, memory = _raise_of(state), state.memory
    if raised is None:
        return state
    for address in state.memory.changed_since(raised.heap):
        memory = memory.with_content(address, raised.heap.at(address))
    return evolve(state, memory=memory)
