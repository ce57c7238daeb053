"""The two simple ways to drive a Traverser, for work that needs no selector and no budget."""

from __future__ import annotations

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator

from svm.machine.state import ExecutionState, SymbolicExecutionState
from svm.machine.traverser import Traverser


def follow(traverser: Traverser, state: ExecutionState) -> Iterator[ExecutionState]:
    """Each later state on the path that this one's model takes. The last has ended, if the path ever does."""
    while isinstance(state, SymbolicExecutionState):
        state = traverser.traverse(state)[0]
        yield state


def explore(
    traverser: Traverser,
    start: SymbolicExecutionState,
    *,
    depth_first: bool = False,
    max_polls: int | None = None,
    deadline: float = math.inf,
    stops: Callable[[SymbolicExecutionState], bool] = lambda state: False,
) -> Iterator[ExecutionState]:
    """The leaves of a state's tree: each state that has ended, or that `stops` picks out.

    If a limit runs out, the states that are still open come last. So the results always cover every run of
    `start`, and a caller that needs them all to end must treat an open one as a failure.
    """
    pending = deque([start])
    for _ in itertools.islice(itertools.count(), max_polls):
        if not pending or time.monotonic() >= deadline:
            break
        for state in traverser.traverse(pending.pop() if depth_first else pending.popleft()):
            if isinstance(state, SymbolicExecutionState) and not stops(state):
                pending.append(state)
            else:
                yield state
    yield from pending
