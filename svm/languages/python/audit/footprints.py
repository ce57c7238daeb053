"""The footprints of a real run in the target's package, in the form that the VM notes its own."""

from __future__ import annotations

import dis
import sys
from types import CodeType, FrameType

from svm.ir.source import Span
from svm.languages.python.host.importer import Loaded

_MOST_EVENTS = 3_000  # Tracing each instruction is slow, and the start of a run is evidence enough.
# These carry the span of the very expression that they work out. Jumps and clean-up may carry any.
_COMPUTING = frozenset(
    code
    for name, code in dis.opmap.items()
    if name.startswith(("BINARY_", "UNARY_", "COMPARE_OP", "CONTAINS_OP", "IS_OP", "LOAD_ATTR"))
    or name == "CALL"
)
# Containers and messages call these as often, and in whatever order, they like.
_CALLED_AT_WILL = frozenset(
    f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "hash", "len", "repr", "str", "del")
)


class RealFootprints:
    def __init__(self, loaded: Loaded, target: CodeType) -> None:
        self._loaded, self._target = loaded, target
        self._events = 0
        self._lines: set[tuple[str, int]] = set()
        self._offsets: dict[int, tuple[CodeType, set[int]]] = {}

    @property
    def has_enough(self) -> bool:
        return self._events >= _MOST_EVENTS

    def wants(self, frame: FrameType) -> bool:
        """Whether to trace a frame that starts or resumes. If so, it is set to report each instruction."""
        code = frame.f_code
        is_wanted = code is self._target or (
            self._loaded.owns(code.co_filename) and code.co_name not in _CALLED_AT_WILL
        )
        frame.f_trace_opcodes = is_wanted = is_wanted and not self.has_enough
        if is_wanted and sys.version_info >= (3, 12):
            frame.f_trace = sys.gettrace()  # From 3.12 on, only a frame that has a tracer takes up the flag.
        return is_wanted

    def note(self, frame: FrameType, event: str) -> None:
        self._events += 1
        code = frame.f_code
        if self.has_enough:
            frame.f_trace_opcodes = False
        elif event == "line":
            self._lines.add((code.co_filename, frame.f_lineno))
        elif event == "opcode":
            self._offsets.setdefault(id(code), (code, set()))[1].add(frame.f_lasti)

    def spans(self) -> set[Span]:
        spans = {Span(*line) for line in self._lines}
        for code, offsets in self._offsets.values():
            positions, instructions = list(code.co_positions()), code.co_code
            for offset in offsets:
                line, end_line, column, end_column = positions[offset // 2]
                if instructions[offset] in _COMPUTING and line and end_line and end_column:
                    spans.add(Span(code.co_filename, line, column or 0, end_line, end_column))
        return spans
