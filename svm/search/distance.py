"""How many instructions lie between a state and a goal. A heuristic: it orders states, and drops none."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import islice

from svm.ir.function import Body, Function
from svm.ir.instructions import Apply, Call, Line, Raise, Return
from svm.machine.state import SymbolicExecutionState
from svm.machine.traverser import QUANTUM

Goal = Callable[[Body, int], bool]
FAR = 1_000
_FRAMES = 16  # This many callers are looked at, and callees looked into.


def is_exit(body: Body, pc: int) -> bool:
    return isinstance(body.code[pc], Return)


def may_fail(body: Body, pc: int) -> bool:
    instruction = body.code[pc]
    return isinstance(instruction, Raise) or (
        isinstance(instruction, Apply) and instruction.intrinsic.may_fail
    )


def at_line(file: str | None, line: int) -> Goal:
    def goal(body: Body, pc: int) -> bool:
        span = body.spans[pc]
        return isinstance(body.code[pc], Line) and span.line == line and file in (None, span.file)

    return goal


class Distance:
    """A rank for `Ranked`. With no goal it measures the way out of the entry function."""

    def __init__(self, goal: Goal | None = None) -> None:
        self._goal = goal
        self._tables: dict[tuple[Function, Goal], list[int]] = {}

    def __call__(self, state: SymbolicExecutionState) -> int:
        nearest, travelled = FAR, 0
        for frame in islice(state.frame.stack(), _FRAMES):
            if self._goal is not None:
                nearest = min(nearest, travelled + self._table(frame.function, self._goal, 0)[frame.pc])
            travelled += self._table(frame.function, is_exit, _FRAMES)[frame.pc]
        # The way already gone counts too, so that no loop near the goal starves the rest.
        return (nearest if self._goal else travelled) + 2 * state.depth + state.steps // QUANTUM

    def _table(self, function: Function, goal: Goal, nesting: int) -> list[int]:
        table = self._tables.get((function, goal))
        if table is not None:
            return table
        body = function.body
        table = self._tables[function, goal] = [FAR] * len(body.code)
        sources: list[list[int]] = [[] for _ in body.code]
        queue = []
        for pc, instruction in enumerate(body.code):
            for successor in body.successors(pc):
                sources[successor].append(pc)
            if goal(body, pc):
                queue.append((0, pc))
            elif isinstance(instruction, Call) and nesting < _FRAMES:
                queue.append((1 + self._table(instruction.function, goal, nesting + 1)[0], pc))
        heapq.heapify(queue)
        while queue:
            distance, pc = heapq.heappop(queue)
            if distance < table[pc]:
                table[pc] = distance
                for source in sources[pc]:
                    heapq.heappush(queue, (distance + 1, source))
        return table
