"""A check that is split between processes: the check of one part, and the verdict from all of them."""

from __future__ import annotations

import functools
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from svm.engine.coverage import Coverage
from svm.engine.engine import Engine
from svm.engine.report import PathReport
from svm.engine.scenarios.check import Check, CheckResult, statistics
from svm.engine.scenarios.subtrees import Subtrees, give_away, take_on
from svm.errors import InputError
from svm.machine.state import ExecutionState

_LATE_INDUCTION_SHARE = 0.4


class PartCheck(Check):
    """Checks `subtrees`, or else the whole function less what it gives away. Its verdict is on that part.

    `on_result` gets the result so far whenever that has gained something worth keeping.
    """

    def __init__(
        self,
        engine: Engine,
        subtrees: Subtrees | None,
        on_result: Callable[[CheckResult], None],
        *,
        find_all: bool = False,
        save: bool = False,
    ) -> None:
        super().__init__(engine, find_all, save)
        self._subtrees = subtrees
        self._on_result = on_result
        self._is_split = subtrees is not None
        self._tried_induction = False

    def share(self) -> Subtrees | None:
        given = give_away(self.engine)
        self._is_split |= given is not None
        return given

    def visit(self, state: ExecutionState) -> bool:
        known = len(self.failures)
        done = super().visit(state)
        if len(self.failures) > known and not done:
            self._on_result(self.result())
        return done

    def run(self) -> CheckResult:
        engine = self.engine
        try:
            if self._subtrees is not None:
                take_on(engine, self._subtrees)
                engine.run(self)
                self._audit(makes_up_inputs=False)  # The part that has the root does that.
                return self.result()
            result = super().run()
            if not self._is_split or self._tried_induction or result.verdict != "verified":
                return result
            # The endless part of the tree may be among those given away.
            self._on_result(result)
            self._induct(time.monotonic() + _LATE_INDUCTION_SHARE * engine.budget.timeout)
        except KeyboardInterrupt:
            engine.interrupt()
        except MemoryError:
            engine.exhausted = engine.budget.out_of_memory
        return self.result()

    def _induct(self, deadline: float) -> None:
        self._tried_induction = True
        super()._induct(deadline)

    def result(self) -> CheckResult:
        try:
            return super().result()
        except InputError:
            if not self._is_split:
                raise
        program = self.engine.program  # The assumptions leave no path in this part, but may in another.
        return CheckResult(
            target=str(program.target),
            function=program.target.function or program.function.name,
            verdict="verified",
            reason="every path was explored, and none fails",
            cpu_seconds=self.engine.cpu_seconds,
            assumptions=tuple(program.assumptions()),
            proof="exhaustion",
            coverage=self.engine.coverage(),
            guard=program.guard(),
            stats=statistics(self.engine),
        )


def _weight(result: CheckResult) -> int:
    if result.failures:
        return 4
    if result.possible_failures:
        return 3
    return 2 if result.proof == "induction" else int(result.verdict == "unknown")


def combine(parts: Sequence[CheckResult], find_all: bool) -> CheckResult:
    """`parts` must cover the whole tree: one that never finished stands in as `unknown`."""
    whole = max(parts, key=_weight)
    paths = sum(part.paths for part in parts)
    if whole.proof == "exhaustion" and not paths:
        raise InputError(f"{whole.target}: the assumptions leave no path at all")
    found: dict[object, tuple[PathReport, tuple[Any, ...]]] = {}
    for part in parts if find_all else [whole]:
        for index, failure in enumerate(part.failures):
            found.setdefault(
                (failure.kind, failure.file, failure.line), (failure, part.saved[index : index + 1])
            )
    possible = {
        place: each
        for part in parts
        for each in part.possible_failures
        if (place := (each.kind, each.file, each.line)) not in found
    }
    stats: Counter[str] = Counter()
    for part in parts:
        stats.update(part.stats)
    coverages = [part.coverage for part in parts if part.coverage is not None]
    return evolve(
        whole,
        coverage=functools.reduce(Coverage.joined, coverages) if coverages else None,
        paths=paths,
        cpu_seconds=sum(part.cpu_seconds for part in parts),
        failures=tuple(failure for failure, _ in found.values()),
        saved=tuple(state for _, saved in found.values() for state in saved),
        possible_failures=tuple(possible.values()),
        stats=dict(stats),
    ).unless_hollow()
