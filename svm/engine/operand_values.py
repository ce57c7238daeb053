"""The operands of the expression that a frame is working out, with their values in an example."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeAlias

from svm.engine.source_words import SourceWords, contains, is_comparison, names_in
from svm.ir.function import Body
from svm.ir.instructions import Apply, Call, Line, Move, Register
from svm.ir.source import Span
from svm.machine.program import Program
from svm.machine.state import ExecutionState, Frame
from svm.terms.term import TooLargeError, Value

Values: TypeAlias = tuple[tuple[str, str], ...]
"""Each operand as the source has it, and its value."""

_MOST_VALUES, _LONGEST_VALUE, _LONGEST_OPERAND = 4, 70, 44


def listed(values: Values) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values)


def names_in_scope(program: Program, state: ExecutionState, frame: Frame) -> dict[str, Value]:
    return dict([*program.display.globals(state), *program.variables(state, frame)])


class Operands:
    """Of one frame. The state has the memory of that moment, and its model is the example."""

    def __init__(self, program: Program, words: SourceWords, state: ExecutionState, frame: Frame) -> None:
        self._display, self._words, self._state, self._frame = program.display, words, state, frame
        self._variables = names_in_scope(program, state, frame)

    def values(self, only_known: bool = False) -> Values:
        """With `only_known`, those that are the same for all inputs."""
        found = []
        for name, value in self._largest_parts():
            example = self._example(value)
            # A long constant, such as a table, is better read in the source.
            is_wanted = not only_known if self._varies(value) else len(example) <= _LONGEST_VALUE
            if is_wanted and example != name:
                found.append((name, _shortened(example)))
        return tuple(found[:_MOST_VALUES])

    def _example(self, value: Value) -> str:
        try:
            return self._display.example(self._state, value, self._state.path.model)
        except TooLargeError:
            return "(too large to show)"

    def _varies(self, value: Value) -> bool:
        try:
            return self._display.describe(self._state, value) != self._example(value)
        except TooLargeError:
            return True

    def _largest_parts(self) -> list[tuple[str, Value]]:
        """They are in the order of the source. A variable counts if no larger part holds it."""
        text, span = self._words.instruction(self._frame)
        found: dict[str, Value] = {}
        taken: list[Span] = []
        rest = text
        for part, register in _parts_in_registers(self._frame.function.body, self._frame.pc, span):
            written, value = self._words.at(part), self._frame.registers[register]
            is_new = written != text and written in rest and not any(contains(each, part) for each in taken)
            if is_new and self._is_telling(written, value):
                taken.append(part)
                found[written] = self._display.as_variable(value, self._variables.get(written))
                rest = re.sub(rf"(?<![\w.]){re.escape(written)}(?!\w)", " ", rest)
        found |= dict(filter(None, map(self._looked_up, names_in(rest))))
        return sorted(found.items(), key=lambda pair: text.find(pair[0]))

    def _is_telling(self, written: str, value: Value) -> bool:
        """The operands of a comparison say more than its result, and so do those of a long expression."""
        if len(written) > _LONGEST_OPERAND or is_comparison(written):
            return False
        names = names_in(written)
        is_named = names == [written] or any(name.partition(".")[0] in self._variables for name in names)
        return self._display.is_data(self._state, value) and (is_named or self._varies(value))

    def _looked_up(self, name: str) -> tuple[str, Value] | None:
        """A variable, with as many of the fields after it as are there."""
        path, *fields = name.split(".")
        if path not in self._variables:
            return None
        value = self._variables[path]
        for field in fields:
            parts = dict(self._display.children(self._state, value))
            if field not in parts:
                break
            path, value = f"{path}.{field}", parts[field]
        return (path, value) if self._display.is_data(self._state, value) else None


def _parts_in_registers(body: Body, pc: int, whole: Span) -> Iterator[tuple[Span, Register]]:
    """The parts of an expression that have been worked out by this instruction, each before its own parts."""
    seen = {whole}
    for earlier in reversed(range(pc)):
        instruction, span = body.code[earlier], body.spans[earlier]
        if isinstance(instruction, Line):
            return
        if isinstance(instruction, Apply | Call | Move) and span not in seen and contains(whole, span):
            seen.add(span)
            yield span, instruction.target


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_VALUE:
        return text
    known = re.search(r"… \([\d,]+ characters\)$", text)
    return text[: _LONGEST_VALUE * 2 // 3] + (known[0] if known else f"… ({len(text):,} characters)")
