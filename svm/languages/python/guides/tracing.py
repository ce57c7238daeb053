"""Notes the steps between lines that a real run takes."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, NamedTuple

from svm.languages.python.host.definitions import OWN_FOLDER
from svm.languages.python.host.importer import Loaded

Trace = Callable[[FrameType, str, Any], Any]


class FirstCall(NamedTuple):
    code: CodeType
    scope: dict[str, Any]
    cls: type | None
    """For a method, the class of its receiver."""


def _receivers_class(frame: FrameType) -> type | None:
    names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
    if not names or names[0] not in ("self", "cls"):
        return None
    receiver: Any = frame.f_locals.get(names[0])
    return receiver if issubclass(type(receiver), type) else type(receiver)


class Tracer:
    """`trace` is for `sys.settrace`. A step is a number that is the same in every process.

    Steps in the target's package go to `own`, and those in other Python code to `foreign`.
    With `is_fine`, a step in the package is one instruction, which tells apart the ways through a line but
    is several times as slow.
    """

    def __init__(self, loaded: Loaded, is_fine: bool, traces_foreign: bool) -> None:
        self.own: list[int] = []
        self.foreign: set[int] = set()
        self.first_calls: list[FirstCall] = []
        """The functions of the package that have been entered. The list is the caller's to empty."""
        # A code object is slow to hash. Keeping it keeps its id its own.
        known: dict[int, tuple[Trace | None, bool, CodeType]] = {}
        last = 0

        def line_tracer(code: CodeType) -> Trace:
            base = zlib.crc32(ascii((code.co_filename, code.co_qualname, code.co_firstlineno)).encode())
            add = self.own.append if loaded.owns(code.co_filename) else self.foreign.add

            def on_line(frame: FrameType, event: str, _: Any) -> Trace:
                nonlocal last
                here = base + frame.f_lasti
                add(here + last)
                last = here * 1021
                return on_line

            return on_line

        def trace(frame: FrameType, event: str, _: Any) -> Trace | None:
            code = frame.f_code
            found = known.get(id(code))
            if found is None:
                is_own = loaded.owns(code.co_filename)
                if not is_own and code.co_filename.startswith("<"):
                    return None  # Such code may be made anew in each run.
                # Our own code handles a timer, at any moment.
                is_traced = is_own or (traces_foreign and not code.co_filename.startswith(OWN_FOLDER))
                found = known[id(code)] = line_tracer(code) if is_traced else None, is_own and is_fine, code
                if is_own:
                    self.first_calls.append(FirstCall(code, frame.f_globals, _receivers_class(frame)))
            if found[1]:
                frame.f_trace, frame.f_trace_opcodes = found[0], True
            return found[0]

        def reset() -> None:
            nonlocal last
            last = 0
            self.own.clear()
            self.foreign.clear()

        self.trace, self.reset = trace, reset

    def note_kind(self, error: type) -> None:
        """One line can raise several kinds of exception, with the same steps."""
        self.foreign.add(zlib.crc32(ascii(error.__name__).encode()) + sum(self.own[-1:]))
