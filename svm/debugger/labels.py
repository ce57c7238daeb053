"""Nodes, endings and inputs in words."""

from __future__ import annotations

from pathlib import PurePath

from svm.debugger.session import Session
from svm.debugger.timeline import END
from svm.engine.entry_values import with_old_marked
from svm.engine.report import outcome_of
from svm.ir.function import UNSET
from svm.ir.source import Span
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.search.tree import Node
from svm.terms.logic import not_
from svm.terms.model import Model
from svm.terms.term import TooLargeError, Value

_REMEMBERED = 5_000


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place_text(session: Session, span: Span) -> str:
    is_here = span.file == session.program.function.span.file
    return f"line {span.line}" if is_here else f"{PurePath(span.file).name}:{span.line}"


def example_of(session: Session, node: Node) -> Model | None:
    """A plain example of a node, if there is one yet. On the selected path it is the other panes' one."""
    findings = session.findings()
    # The selected state may lie before its node's end, where its example may yet be dropped.
    is_taken = node in session.selected_nodes() and (
        node is not session.cursor.node or session.cursor.offset == END
    )
    if findings.shrunk and is_taken:
        return findings.model
    return session.witnesses.get(node) or session.examples.get(node)


def label(session: Session, node: Node, model: Model | None = None) -> str:
    """The condition under which a node is entered."""
    model = model or example_of(session, node)
    if session.exact or node.status == "cut":  # An undecided side may be taken up again.
        return _label(session, node, model)
    if node not in session.labels or session.labels[node][0] is not model:
        if len(session.labels) > _REMEMBERED:
            session.labels.clear()
        session.labels[node] = model, _label(session, node, model)
    return session.labels[node][1]


def _label(session: Session, node: Node, model: Model | None) -> str:
    parent, start = node.parent, node.start
    if parent is None:
        return session.program.target.function or session.program.function.name
    if isinstance(start, TerminalExecutionState) and start.refused is not None:
        return side_text(session, start, start.refused.term)
    if node in parent.sides and start.depth == parent.start.depth:
        other = parent.sides[1].start
        assert isinstance(other, TerminalExecutionState) and other.refused is not None
        return side_text(session, other, not_(other.refused.term))
    if node in parent.assumptions:
        if start.trail is not None and start.trail.assumption and start.depth > parent.start.depth:
            return f"assume {start.trail.assumption}"
        last = start.path.constraints(start.path.size - 1)
        return f"assume {side_text(session, start, last[0].term, model)}" if last else "replayed"
    assert start.trail is not None
    return side_text(session, start, start.trail.condition, model)


def side_text(session: Session, at: ExecutionState, condition: Value, model: Model | None = None) -> str:
    """One side of the branch that a state stands at, as the source wrote it."""
    decided = session.narrator.standing_at(at)
    if session.exact or decided is None:
        return session.text(condition)
    return session.narrator.side(decided, at, condition, model)


def ending(session: Session, state: ExecutionState, model: Model | None = None) -> str:
    """The result, failure or reason of a path's end; empty if it can go on."""
    outcome, display = outcome_of(state), session.program.display
    if outcome is None:
        return ""
    model = model or state.path.model
    if outcome.ending == "returned":
        try:
            nothing = outcome.value is None or outcome.value is UNSET
            if nothing and display.result(state, outcome.value, model) is None:
                return ""
            text = display.describe(state, outcome.value)
            is_plain = session.exact or session.narrator.words.is_plain(text, outcome.span.file)
            if not is_plain:
                example = display.example(state, outcome.value, model)
                return example if example == text else f"e.g. {example}"
            variables = {} if session.exact else dict(session.program.variables(state, state.frame))
            return with_old_marked(text, display, state, variables)
        except TooLargeError:
            return "a value too large to show"
    if outcome.ending not in ("failed", "raised"):
        return outcome.message
    message = outcome.message if session.exact else display.message(state, outcome, model)
    return (
        message
        if message.startswith(f"{outcome.kind}(")
        else ": ".join(filter(None, (outcome.kind, message)))
    )


def call_and_answers(session: Session, state: ExecutionState, model: Model) -> tuple[str, tuple[str, ...]]:
    """Source text that makes the call under a model, and what the outside world answers."""
    try:
        witness = session.program.witness(state, model)
    except TooLargeError as error:
        return f"(the inputs are too large to show: {error})", ()
    inputs = ", ".join(f"{name} = {text}" for name, text in witness.inputs.items())
    call = witness.call or witness.bare_call or "\n".join(witness.setup) or inputs
    return f"{call}  # when {', and '.join(witness.outside)}" if witness.outside else call, witness.outside


def call_text(session: Session, state: ExecutionState, model: Model) -> str:
    """The call for people to read."""
    return session.program.display.readable(call_and_answers(session, state, model)[0])


def one_line(text: str) -> str:
    return text.replace(";\n", "\n").replace("\n", "; ")
