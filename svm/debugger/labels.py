"""Nodes, endings and inputs in words."""

from __future__ import annotations

from svm.debugger.session import Session
from svm.engine.report import outcome_of
from svm.ir.function import UNSET
from svm.ir.instructions import Branch
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.search.tree import Node
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.printing import CONDITIONAL
from svm.terms.term import TooLargeError, Value

_ROW = 40


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label(session: Session, node: Node) -> str:
    """The condition under which a node is entered."""
    parent, start = node.parent, node.start
    if parent is None:
        return session.program.target.function or session.program.function.name
    if isinstance(start, TerminalExecutionState) and start.refused is not None:
        return _condition(session, start, start.refused.term)
    if node in parent.sides and start.depth == parent.start.depth:
        other = parent.sides[1].start
        assert isinstance(other, TerminalExecutionState) and other.refused is not None
        return _condition(session, other, not_(other.refused.term))
    if node in parent.assumptions:
        if start.trail is not None and start.trail.assumption and start.depth > parent.start.depth:
            return f"assume {start.trail.assumption}"
        last = start.path.constraints(start.path.size - 1)
        return f"assume {session.text(last[0].term)}" if last else "replayed"
    assert start.trail is not None
    return _condition(session, start, start.trail.condition)


def _condition(session: Session, at: ExecutionState, condition: Value) -> str:
    """A condition in terms of the inputs; or, where that is too long for a row, as it was written."""
    text, frame = session.text(condition), at.frame
    branch = frame.function.body.code[frame.pc]
    if len(text) <= _ROW or frame.function.hidden or not isinstance(branch, Branch) or branch.caption is None:
        return text
    written, tested = branch.caption(), frame.registers[branch.condition]
    if tested is condition:
        return written
    if not_(tested) is condition:
        return session.program.display.syntax.negation((written, CONDITIONAL))[0]
    return text


def ending(session: Session, state: ExecutionState) -> str:
    """The result, failure or reason of a path's end; empty if it can go on."""
    outcome = outcome_of(state)
    if outcome is None:
        return ""
    if outcome.ending == "returned":
        program = session.program
        try:
            nothing = outcome.value is None or outcome.value is UNSET
            if nothing and program.display.result(state, outcome.value, state.path.model) is None:
                return ""
            return program.display.describe(state, outcome.value)
        except TooLargeError:
            return "a value too large to show"
    if outcome.ending in ("failed", "raised") and not outcome.message.startswith(f"{outcome.kind}("):
        return ": ".join(filter(None, (outcome.kind, outcome.message)))
    return outcome.message


def call_text(session: Session, state: ExecutionState, model: Model) -> str:
    """Source text that makes the call, under a model."""
    try:
        witness = session.program.witness(state, model)
    except TooLargeError as error:
        return f"(the inputs are too large to show: {error})"
    inputs = ", ".join(f"{name} = {text}" for name, text in witness.inputs.items())
    call = witness.call or witness.bare_call or "\n".join(witness.setup) or inputs
    return f"{call}  # when {', and '.join(witness.outside)}" if witness.outside else call


def one_line(text: str) -> str:
    return text.replace(";\n", "\n").replace("\n", "; ")
