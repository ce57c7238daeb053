"""A check that is split between processes: the check of one part, and the verdict from all of them."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from svm.engine.coverage import Coverage
from svm.engine.engine import Engine
from svm.engine.report import PathReport, rank_order
from svm.engine.scenarios.check import Check
from svm.engine.scenarios.check_result import CheckResult, statistics
from svm.engine.scenarios.subtrees import Subtrees, give_away, take_on
from svm.errors import InputError
from svm.machine.program import RANKS, Program
from svm.machine.state import ExecutionState
from svm.terms.model import Model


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
        self._subtrees, self.is_a_part = subtrees, subtrees is not None
        self._on_result = on_result

    def share(self) -> Subtrees | None:
        # The length that is ruled out is known only where all the open sequences are.
        return None if self.engine.program.sequences else give_away(self.engine)

    def visit(self, state: ExecutionState) -> bool:
        engine = self.engine
        done = super().visit(state)
        # The part that has the root goes on with the other searches, which cover the whole function.
        if engine.has_given_away and self._subtrees is None and engine.finished and not done:
            self._audit()
            self._on_result(self.result())
        return self.done

    def _keep_failure(
        self, program: Program, state: ExecutionState, model: Model, report: PathReport
    ) -> None:
        super()._keep_failure(program, state, model, report)
        if not self.done:
            self._on_result(self.result())

    def run(self) -> CheckResult:
        engine = self.engine
        try:
            if self._subtrees is None:
                return super().run()
            take_on(engine, self._subtrees)
            engine.run(self)
            self._confirm()
            self._audit(makes_up_inputs=False)  # The part that has the root does that.
        except KeyboardInterrupt:
            engine.interrupt()
        except MemoryError:
            engine.exhausted = engine.budget.out_of_memory
        return self.result()

    def result(self) -> CheckResult:
        try:
            return super().result()
        except InputError:
            if self._subtrees is None and not self.engine.has_given_away:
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
        return 4 + len(RANKS) - rank_order(result.failures[0])
    if result.possible_failures:
        return 3
    return 2 if result.covers_all_parts else int(result.verdict == "unknown")


def combine(parts: Sequence[CheckResult], find_all: bool) -> CheckResult:
    """`parts` must cover the whole tree: one that never finished stands in as `unknown`."""
    whole = max(parts, key=_weight)
    is_proved_apart = whole.covers_all_parts and whole.proof == "exhaustion"
    paths = whole.paths if is_proved_apart else sum(part.paths for part in parts)
    if whole.proof == "exhaustion" and not paths:
        raise InputError(f"{whole.target}: the assumptions leave no path at all")
    found: dict[object, tuple[PathReport, tuple[Any, ...]]] = {}
    for part in parts if find_all else [whole]:
        for index, failure in enumerate(part.failures):
            found.setdefault(
                (failure.kind, failure.file, failure.line), (failure, part.saved[index : index + 1])
            )
    found = dict(sorted(found.items(), key=lambda item: rank_order(item[1][0])))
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
        unchecked_model=next(filter(None, (part.unchecked_model for part in parts)), None),
        checked_up_to=next((part.checked_up_to for part in parts if part.checked_up_to is not None), None),
        cpu_seconds=sum(part.cpu_seconds for part in parts),
        failures=tuple(failure for failure, _ in found.values()),
        saved=tuple(state for _, saved in found.values() for state in saved),
        possible_failures=tuple(possible.values()),
        stats=dict(stats),
    ).unless_hollow()
