"""Values as rows, with what is known of which are one object."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from svm.debugger.session import Session
from svm.debugger.views import ValueRow, access_path
from svm.engine.entry_values import with_old_marked
from svm.engine.ranges import Range, cheap_range
from svm.engine.source_words import LONGEST_PLAIN
from svm.ir.function import UNSET
from svm.machine.raising import as_at_the_raise
from svm.machine.state import ExecutionState, Frame, TerminalExecutionState
from svm.solver.answer import UNSAT
from svm.terms.logic import and_, not_
from svm.terms.model import Model
from svm.terms.references import identical, is_null
from svm.terms.term import Term, TooLargeError, Value

Key = tuple[str, ...]
VARIABLES, HEAP = "variables", "heap"
_MAX_OBJECTS = 40
_MAX_CHILDREN = 50
_MAX_ALIASES = 6
_MAX_TEXT = 440
_LONGEST_PLAIN = 120


def _short(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"


class _Object(NamedTuple):
    identity: Value
    value: Value
    names: list[Key]
    """The access paths that lead to it, shortest first."""


class Scope:
    """What one frame of one state can name, under one model."""

    def __init__(self, session: Session, state: ExecutionState, frame: Frame, model: Model) -> None:
        self.program, self.solver, self.toggled = session.program, session.solver, session.toggled
        self._words, self._frame = None if session.exact else session.narrator.words, frame
        self.state, self.model = as_at_the_raise(evolve(state, path=state.path.with_model(model))), model
        self.roots = {} if frame.function.hidden else dict(self.program.variables(self.state, frame))
        if isinstance(state, TerminalExecutionState) and state.outcome.ending == "returned":
            innermost = frame is next(state.frame.visible(), frame)
            if innermost and state.outcome.value is not None and state.outcome.value is not UNSET:
                self.roots["(returned)" if "result" in self.roots else "result"] = state.outcome.value
        shared = [pair for pair in self.program.display.globals(self.state) if pair[0] not in self.roots]
        self.roots.update(shared)
        self.globals = {name for name, _ in shared}
        self.numbers: dict[Term, None] = {}
        """The symbolic integers in the rows made so far."""
        self.ranges: dict[Term, Range] = {}
        self.has_more_objects = False

    def children(self, value: Value) -> list[tuple[str, Value]]:
        if self._is_null(self.program.display.identity(self.state, value)) and type(value) is Term:
            return []
        return self.program.display.children(self.state, value)

    def lookup(self, labels: Key) -> tuple[Value] | None:
        """The value at an access path, in a tuple since it may itself be `None`."""
        if labels[0] not in self.roots:
            return None
        value = self.roots[labels[0]]
        for label in labels[1:]:
            parts = dict(self.children(value))
            if label not in parts:
                return None
            value = parts[label]
        return (value,)

    def describe(self, value: Value) -> str:
        try:
            return _short(self.program.display.describe(self.state, value))
        except TooLargeError:
            return "(too large to show)"

    def example(self, value: Value) -> str:
        try:
            return _short(self.program.display.example(self.state, value, self.model))
        except TooLargeError:
            return "(too large to show)"

    def put_first(self, names: list[str]) -> None:
        """Have these variables lead the others, where a pane has no room for all."""
        wanted = {name.partition(".")[0] for name in names}
        self.roots = dict(sorted(self.roots.items(), key=lambda root: root[0] not in wanted))

    def variables(self) -> Iterator[ValueRow]:
        for name, value in self.roots.items():
            yield from self.rows((VARIABLES, name), name, value, 0)

    def shown(self, parts: list[tuple[str, Value]]) -> list[tuple[str, Value]]:
        return parts[:_MAX_CHILDREN]

    def rows(self, key: Key, name: str, value: Value, depth: int) -> Iterator[ValueRow]:
        """A value's row, and those of the parts that the user has opened."""
        stack = [(key, name, value, depth)]
        while stack:
            key, name, value, depth = stack.pop()
            parts = self.children(value)
            expanded = bool(parts) and key in self.toggled
            yield self.row(key, name, value)._replace(depth=depth, expandable=bool(parts), expanded=expanded)
            if expanded:
                stack += [((*key, label), label, part, depth + 1) for label, part in self.shown(parts)][::-1]

    def plainly(self, text: str, example: str) -> str | None:
        """A description as the user would write it, or `None` if it is in words that only the VM has."""
        if self._words is None or text == example:
            return text
        if not self._words.is_plain(text, self._frame.function.span.file, _LONGEST_PLAIN):
            return None
        return with_old_marked(text, self.program.display, self.state, self.roots)

    def _origin(self, key: Key, value: Value) -> str:
        """Where a variable got its value. An object may have changed since, so it has only its example."""
        is_object = self.program.display.identity(self.state, value) is not None
        if self._words is None or len(key) != 2 or is_object:
            return ""
        written = self._words.assigned(self._frame, key[1], self.state.visits)
        return f"← {written}" if written else ""

    def row(self, key: Key, name: str, value: Value) -> ValueRow:
        text, example = self.describe(value), self.example(value)
        example = (
            text if example.startswith("<") and text.startswith("<") else example
        )  # It has no host form.
        plain = self.plainly(text, example)
        path = access_path(key[1:])
        if self._words and re.fullmatch(rf"\w+\(({re.escape(path)}\.\w+(, )?)+\)", text):
            plain = path  # It is an input such as a date, and is described by its own parts.
        if len(plain or "") > LONGEST_PLAIN and self.program.display.identity(self.state, value) is None:
            plain = None if example != text else plain
        row = ValueRow(
            key,
            name,
            self._origin(key, value) if plain is None else plain,
            "" if example == text else example,
        )
        tags = ["global"] if len(key) == 2 and key[1] in self.globals else []
        identity = self.program.display.identity(self.state, value)
        if text == self.program.display.syntax.null or (identity is not None and self._is_null(identity)):
            tags.append("null")
        elif identity is not None:
            if type(identity) is Term:
                tags.append("lazy")
            if self._is_null(identity) is None:
                tags.append("maybe null")
            relations, aliases = self._aliases(key[1:], identity)
            row, tags = row._replace(aliases=aliases), tags + relations
        elif type(value) is Term and (cheap := cheap_range(self.state, value)):
            self.numbers[value] = None
            found = self.ranges.get(value, cheap)
            row = row._replace(bounds=str(found), exact=found.exact)
        return row._replace(tags=tuple(tags))

    def _truth(self, condition: Value) -> bool | None:
        return self.state.path.truth(condition) if type(condition) is Term else bool(condition)

    def _is_null(self, identity: Value) -> bool | None:
        return self._truth(is_null(identity))

    def _are_one(self, one: Value, other: Value) -> bool:
        same = identical(one, other)
        truth = self._truth(same)
        return self.solver.solve(self.state.path, not_(same)) is UNSAT if truth is None else truth

    def _same(self, identity: Value, objects: list[_Object]) -> _Object | None:
        return next((one for one in objects if self._are_one(one.identity, identity)), None)

    def number_of(self, value: Value) -> int | None:
        """Which of `objects` a value surely is."""
        identity = self.program.display.identity(self.state, value)
        found = None if identity is None or self._is_null(identity) else self._same(identity, self.objects)
        return None if found is None else next(at for at, one in enumerate(self.objects) if one is found)

    @cached_property
    def objects(self) -> list[_Object]:
        """They are found breadth first. Lazy inputs have no end, so a field that may be null is left."""
        objects: list[_Object] = []
        queue: deque[tuple[Key, Value]]
        queue = deque(((name,), value) for name, value in self.roots.items())
        for _ in range(_MAX_OBJECTS * _MAX_CHILDREN):
            if not queue:
                break
            name, value = queue.popleft()
            identity = self.program.display.identity(self.state, value)
            if identity is None:
                parts = self.children(value)[:_MAX_CHILDREN] if len(name) < 4 else []
                queue += [((*name, label), part) for label, part in parts]
            elif (null := self._is_null(identity)) or (null is None and len(name) > 1):
                continue
            elif known := self._same(identity, objects):
                known.names.append(name)
            elif len(objects) < _MAX_OBJECTS:
                objects.append(_Object(identity, value, [name]))
                queue += [((*name, label), part) for label, part in self.children(value)[:_MAX_CHILDREN]]
            else:
                self.has_more_objects = True
        return objects

    def _aliases(self, name: Key, identity: Value) -> tuple[list[str], str]:
        found, tags, phrases = self._same(identity, self.objects), [], []
        if found is not None and (others := [other for other in found.names if other != name]):
            first = found.names[0]
            cyclic = any(other[: len(first)] == first for other in (name, *found.names) if other != first)
            tags.append("cycle" if cyclic else "shared")
            phrases.append("is " + ", ".join(map(access_path, others[:_MAX_ALIASES])))
        maybe: list[str] = []
        for other in self.objects:
            same = and_(identical(other.identity, identity), not_(is_null(identity)))
            wanted = other is not found and len(maybe) < _MAX_ALIASES
            if wanted and same is not False and self.solver.solve(self.state.path, same) is not UNSAT:
                maybe.append(access_path(other.names[0]))
        return tags, "; ".join(phrases + (["may be " + ", ".join(maybe)] if maybe else []))


def same_call(state: ExecutionState, frame: Frame) -> Frame | None:
    """The frame of an earlier state that is this one's call, if that call had begun."""
    found = next((other for other in state.frame.visible() if other.depth <= frame.depth), None)
    return found if found and found.depth == frame.depth and found.function is frame.function else None
