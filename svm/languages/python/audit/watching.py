"""Watches one real run of an audit from inside its process."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import FrameType
from typing import Any

from attrs import evolve

from svm.errors import InputError
from svm.ir.function import Function
from svm.languages.python.audit.footprints import NotingCopies, RealFootprints
from svm.languages.python.host.runner import Observer
from svm.languages.python.target.callee import Callee
from svm.languages.python.target.harness import compile_expression
from svm.machine.auditing import Watch
from svm.machine.program import Program
from svm.machine.state import TerminalExecutionState
from svm.machine.traverser import Traverser, entry_frame, initial_state
from svm.machine.walks import follow
from svm.solver.chain import Solver
from svm.terms.model import Model

_LARGEST_BITS = 10_000


class OutsideAssumptions(Exception):
    """The inputs do not meet `--assume`, so the call is not made."""


class Conditions:
    """Tests the user's conditions on real values. One may come from a state file, so the VM runs it."""

    def __init__(self, program: Program, scope: dict[str, Any]) -> None:
        self._scope = scope
        self._traverser = Traverser(program, Solver())
        self._start = initial_state(program, Model())
        self._functions: dict[tuple[str, ...], Function] = {}

    def holds(self, text: str, values: dict[str, Any]) -> bool:
        """False also where the VM cannot tell."""
        names = [name for name in values if name.isidentifier()]
        key = (text, *names)
        if key not in self._functions:
            try:
                self._functions[key] = compile_expression(text, names, self._scope, True)
            except InputError:
                return False
        frame = entry_frame(self._functions[key], [values[name] for name in names])
        *_, end = follow(self._traverser, evolve(self._start, frame=frame))
        return isinstance(end, TerminalExecutionState) and not end.marks and end.outcome.value is True


class Watcher(Observer):
    """Its details are whether the run met the goal, the numbers that it ended with, and its footprints."""

    def __init__(
        self,
        callee: Callee,
        conditions: Conditions,
        copies: NotingCopies,
        watch: Watch,
        assume: tuple[str, ...],
    ) -> None:
        self._function = callee.function
        self._conditions, self._watch, self._assume = conditions, watch, assume
        self._loaded, self._fewest_callers = callee.types.loaded, sys.maxsize
        self._arrived = False
        self._variables: dict[str, Any] = {}
        self._footprints = RealFootprints(copies) if watch.footprints else None

    def around(self) -> AbstractContextManager[None]:
        return nullcontext() if self._footprints is None else self._footprints.noting()

    @contextmanager
    def watching(self, inputs: dict[str, Any]) -> Iterator[None]:
        if not all(self._conditions.holds(text, inputs) for text in self._assume):
            raise OutsideAssumptions
        if self._footprints is not None:
            self._footprints.begin_call()
        if self._watch.goal is not None or self._watch.numbers:
            sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        goal, code = self._watch.goal, frame.f_code
        is_in_goal_file = goal is not None and goal.line is not None and code.co_filename == goal.file
        return self._on_line if is_in_goal_file or code is self._function.__code__ else None

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        goal, code = self._watch.goal, frame.f_code
        if event == "return" and code is self._function.__code__ and self._is_outermost(frame):
            self._variables = dict(frame.f_locals)  # The outermost call returns last.
        if goal is not None and event == "line" and (code.co_filename, frame.f_lineno) == goal[:2]:
            self._note_arrival(dict(frame.f_locals))
        return self._on_line

    def _is_outermost(self, frame: FrameType) -> bool:
        """A postcondition may call the target again, after the call that counts has returned."""
        if not self._loaded.stage.around_call:
            return True
        callers = sum(self._loaded.owns(each.f_code.co_filename) for each, _ in traceback.walk_stack(frame))
        self._fewest_callers = min(self._fewest_callers, callers)
        return callers == self._fewest_callers

    def _note_arrival(self, variables: dict[str, Any]) -> None:
        goal = self._watch.goal
        if goal is not None and not self._arrived:
            self._arrived = goal.where is None or self._conditions.holds(goal.where, variables)

    def details(self, result: Any, error: BaseException | None) -> Any:
        goal = self._watch.goal
        variables = {} if error is not None else {**self._variables, "result": result}
        if goal is not None and goal.line is None and error is None:
            self._note_arrival(variables)
        numbers = {
            name: value
            for name, value in variables.items()
            if self._watch.numbers and type(value) is int and value.bit_length() < _LARGEST_BITS
        }
        return self._arrived, numbers, self._footprints.to_json() if self._footprints else []
