"""Inputs that reach new code, for a scenario that lists paths and does not soon have them all."""

from __future__ import annotations

from svm.engine.engine import Engine, Scenario
from svm.engine.portfolio import Portfolio
from svm.machine.program import Witness
from svm.machine.state import ExecutionState


class _PlainStatesOnly:
    def __init__(self, scenario: Scenario) -> None:
        self.visit = scenario.visit

    def visit_variant(self, state: ExecutionState) -> bool:
        return False


def guided_examples(engine: Engine, scenario: Scenario, share: float) -> list[Witness]:
    """What real runs keep, failures first, within that share of the timeout. The engine runs meanwhile."""
    if engine.program.auditor() is None or engine.budget.max_runs == 0 or engine.exhausted:
        return []
    failures: list[Witness] = []

    def on_failure(witness: Witness) -> bool:
        failures.append(witness)
        return False

    portfolio = Portfolio(engine, _PlainStatesOnly(scenario), on_failure=on_failure)
    portfolio.scout(until=engine.started + share * engine.budget.timeout)
    return [*failures, *(portfolio.guides.kept if portfolio.guides else ())]
