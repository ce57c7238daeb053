"""What a program supplies if its inputs are a sequence of calls, of any length."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from svm.machine.state import ExecutionState, Outcome

if TYPE_CHECKING:
    from svm.solver.chain import Solver


class Sequences(Protocol):
    def length(self, state: ExecutionState) -> int:
        """How many calls the path has started before the target."""

    def call_backs(self, state: ExecutionState) -> int:
        """How many more calls the outside has made in the middle of others."""

    def forks_in_call(self, state: ExecutionState) -> int:
        """How often it has forked since the last of them began."""

    def prove(self, solver: Solver, deadline: float, is_failure: Callable[[Outcome], bool]) -> str | None:
        """Why no sequence fails, if that can be shown by the deadline, which is by `time.monotonic`."""
