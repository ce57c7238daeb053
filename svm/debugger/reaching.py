"""Searches for an input that gets to a line, and brings its path into the tree."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.explorer import MAX_STEPS
from svm.debugger.labels import call_text, one_line
from svm.debugger.saving import graft
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer
from svm.engine.engine import Budget
from svm.engine.scenarios.reach import Reach

REACH_SECONDS = 60.0
_PROOF_SECONDS = 0.25


@handlers.of(commands.reach)
def reach(session: Session, file: str = "", line: int = 0, condition: str = "") -> Answer:
    """Search from the entry, and bring the path that is found into the tree."""
    program, solver, condition = session.program, session.solver, condition.strip()
    budget = Budget(timeout=REACH_SECONDS, max_steps=MAX_STEPS, seed=session.explorer.seed)
    search = Reach(program, line or None, condition or None, budget, file=file or None, solver=solver)
    search.engine.on_progress = lambda engine: solver.attend()
    result = search.run(save=True, proof_seconds=_PROOF_SECONDS)
    goal = (f"line {line}" if line else "a return") + (f" with {condition}" if condition else "")
    if result.saved is None or search.found is None:
        if result.verdict == "unknown":
            return Answer(f"Found no input that reaches {goal}, but there may be one: {result.reason}")
        if line and not condition:
            session.unreachable.add((search.file, line))
        return Answer(f"No input reaches {goal} ({result.reason})")
    point, state = graft(session, result.saved)
    session.go(point)
    return Answer(f"Reached {goal}: {one_line(call_text(session, state, state.path.model))}")
