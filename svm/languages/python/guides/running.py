"""Runs the target on one described input after another, in a guarded child."""

from __future__ import annotations

import importlib
import inspect
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from svm.languages.python.audit.watching import Conditions
from svm.languages.python.guides.parts import made
from svm.languages.python.guides.tracing import Tracer
from svm.languages.python.host import runner
from svm.languages.python.target.callee import Callee

_TICK_SECONDS = 0.02
_TICKS_TO_WARM_UP = 10
# C code does not see a tick, so a run that is stuck there ends the process after this much CPU time.
_STUCK_SECONDS = 0.15
# A process that is waiting for a busy machine has not overstayed, but one that sleeps has.
_SECONDS_TO_WAIT = 0.25


class Overstayed(BaseException):
    """Raised into a run that takes too long."""


class Ending(NamedTuple):
    error: BaseException | None


_RETURNED = Ending(None)


class Runs:
    """A run may see what an earlier one did to globals, so none is evidence."""

    def __init__(self, callee: Callee, conditions: Conditions, tracer: Tracer, refusals: list[str]) -> None:
        self._callee, self._conditions, self._tracer, self._refusals = callee, conditions, tracer, refusals
        self._assume = callee.types.options.assume
        self._names = [one.name for one in callee.inputs]
        self._kinds = [one.kind for one in callee.inputs]
        self._is_positional = all(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in self._kinds)
        self._is_running = self._has_overstayed = False
        self._count_at_tick: dict[int, int] = {}
        self._spare_ticks = 0
        self._trace: Callable[..., Any] | None = tracer.trace
        self.count = 0
        self.overstays = 0

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Within this, a run that lasts from one tick to the next is stopped."""
        timers = {signal.ITIMER_VIRTUAL: _TICK_SECONDS, signal.ITIMER_REAL: _SECONDS_TO_WAIT}
        set_timer = signal.setitimer  # A run may patch it.

        def on_tick(number: int, _: object) -> None:
            set_timer(signal.ITIMER_PROF, _STUCK_SECONDS)
            has_stayed, self._count_at_tick[number] = (
                self._count_at_tick.get(number) == self.count,
                self.count,
            )
            if has_stayed and self._spare_ticks and number == signal.SIGVTALRM:
                self._spare_ticks -= 1
            elif has_stayed and self._is_running:
                self._has_overstayed = True
                raise Overstayed

        time.sleep = lambda seconds: None  # The process is ours alone, and a retry would use up the round.
        for number in (signal.SIGVTALRM, signal.SIGALRM):
            signal.signal(number, on_tick)
        for timer, seconds in timers.items():
            set_timer(timer, seconds, seconds)
        try:
            yield
        finally:
            for timer in timers:
                set_timer(timer, 0)

    def warm_up(self, values: list[Any]) -> None:
        """A first call may compile patterns or import, which would overstay in each traced run."""
        self._spare_ticks, self._trace = _TICKS_TO_WARM_UP, None
        self.run(values)
        self._spare_ticks, self._trace = 0, self._tracer.trace
        self.count = self.overstays = 0
        self._count_at_tick.clear()

    def run(self, values: list[Any]) -> Ending | None:
        """How the call ended, with its steps in the tracer. `None` if it tells nothing."""
        self.count += 1
        self._has_overstayed = False
        self._refusals.clear()
        self._tracer.reset()
        try:
            try:
                self._is_running = True
                ending = self._ending(values)
            finally:
                self._is_running = False
        except BaseException:  # A constructor has refused its arguments, or the run has overstayed.
            ending = None
        self.overstays += self._has_overstayed
        return None if self._has_overstayed or self._refusals else ending

    def _ending(self, values: list[Any]) -> Ending | None:
        arguments = [made(value) for value in values]
        if self._assume and not self._meets_assumptions(arguments):
            return None
        args, keywords = (arguments, {}) if self._is_positional else self._spread(arguments)
        function, how = self._callee.callable, self._callee.drive
        try:
            with self._callee.types.loaded.stage.call():
                sys.settrace(self._trace)
                try:
                    result = function(*args, **keywords)
                    if how is not None:
                        drive(how, result)
                finally:
                    sys.settrace(None)
        except MemoryError:
            return None
        except BaseException as error:
            return Ending(error)
        return _RETURNED

    def _meets_assumptions(self, arguments: list[Any]) -> bool:
        inputs = dict(zip(self._names, arguments, strict=True))
        return all(self._conditions.holds(text, inputs) for text in self._assume)

    def _spread(self, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        args: list[Any] = []
        keywords: dict[str, Any] = {}
        for name, kind, value in zip(self._names, self._kinds, values, strict=True):
            if kind is inspect.Parameter.KEYWORD_ONLY:
                keywords[name] = value
            elif kind is inspect.Parameter.VAR_KEYWORD:
                keywords.update(value)
            else:
                args += value if kind is inspect.Parameter.VAR_POSITIONAL else [value]
        return args, keywords

    def place_of_failure(self, ending: Ending | None) -> tuple[str | None, str, int] | None:
        """The kind, file and line, if the run failed in a way that a verdict counts."""
        if ending is None or ending.error is None:
            return None
        types = self._callee.types
        run = runner.escaped(types.loaded, ending.error, types.options, has_small_inputs=True)
        return (run.kind, run.file, run.line) if runner.within_limits(run).ending == "failed" else None


def drive(how: str | None, result: Any) -> Any:
    async def items() -> list[Any]:
        return [item async for item in result]

    if how == "list":
        return list(result)
    return importlib.import_module("asyncio").run(result if how == "await" else items())


RunsMaker = Callable[[Callee, Conditions, Tracer, list[str]], Runs]
