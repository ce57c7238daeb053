"""Searches for an input that gets to a line, and brings its path into the tree."""

from __future__ import annotations

from svm.debugger import commands
from svm.debugger.explorer import MAX_STEPS
from svm.debugger.labels import call_text, one_line, place_text
from svm.debugger.saving import graft, graft_run
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer
from svm.engine.engine import Budget
from svm.engine.placing import end_of
from svm.engine.report import has_witness, report_path
from svm.engine.scenarios.reach import Reach
from svm.errors import InputError
from svm.ir.source import Span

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
    goal = (place_text(session, Span(search.file, line)) if line else "a return") + (
        f" with {condition}" if condition else ""
    )
    if result.saved is None or search.found is None:
        if result.verdict == "unknown":
            return Answer(f"Found no input that reaches {goal}, but there may be one: {result.reason}")
        if line and not condition:
            session.unreachable.add((search.file, line))
        return Answer(f"No input reaches {goal} ({result.reason})")
    point, state = graft(session, result.saved)
    session.go(point)
    return Answer(f"Reached {goal}: {one_line(call_text(session, state, state.path.model))}")


def follow_call(session: Session, text: str) -> Answer | None:
    """Select the end of a call's one path. `None` if the text is no call of the target on plain values."""
    program = session.program
    model = program.model_of_call(text)
    if model is None:
        return None
    end = end_of(program, session.solver, model, REACH_SECONDS, solver_share=0, attend=session.solver.attend)
    if not has_witness(end):
        raise InputError(f"{text} does not meet the assumptions")
    known = len(session.tree.nodes)
    point = graft_run(session, end, report_path(program, end, model, confirm=False))
    session.outline.tuck_away(set(session.tree.nodes[known:]).difference(point.node.ancestry()))
    session.go(point)
    return Answer(f"The path of {one_line(call_text(session, session.state, session.findings().model))}")
