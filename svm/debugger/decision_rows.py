"""The rows of the Constraints pane, in the words of the source."""

from __future__ import annotations

from svm.debugger.labels import side_text
from svm.debugger.session import Session
from svm.debugger.views import DecisionRow
from svm.engine.decisions import Decision
from svm.machine.state import ExecutionState, TerminalExecutionState

_MOST_ROWS = 100


def _row(decision: Decision, changed: bool = False) -> DecisionRow:
    text, outcome, file, line, _, is_implied = decision
    return DecisionRow(text, outcome, decision.example, file, line, is_implied, changed)


def decision_rows(session: Session, earlier: ExecutionState | None) -> tuple[DecisionRow, ...]:
    findings = session.findings()
    basis = findings.model, earlier
    if findings.decisions is None or findings.decisions[0] != basis:
        findings.decisions = basis, _rows(session, earlier)
    return findings.decisions[1]


def _rows(session: Session, earlier: ExecutionState | None) -> tuple[DecisionRow, ...]:
    state, model, narrator = session.state, session.findings().model, session.narrator
    decisions = (earlier or state).decisions
    known = 0 if decisions is None else decisions.noted
    entries = narrator.entries(state)
    refused = state.refused if isinstance(state, TerminalExecutionState) else None
    if refused is not None and entries and entries[-1].span.line == refused.span.line:
        entries.pop()  # That is the side which was taken.
    rows = list(map(_row, narrator.assumed()))
    for entry in entries[-_MOST_ROWS:]:
        if decision := narrator.decision(entry, state, model):
            rows.append(_row(decision, changed=entry.decided.order >= known))
    if refused is not None:
        text = side_text(session, state, refused.term)
        rows.append(DecisionRow(text, "", "", *refused.span[:2], changed=True, refused=True))
    return tuple(rows)
