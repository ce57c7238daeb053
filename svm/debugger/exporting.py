"""Text to take elsewhere: the call, the constraints, and the tree as Mermaid or DOT."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from svm.debugger import commands
from svm.debugger.commands import Copyable, TreeFormat
from svm.debugger.idle_work import shrink_example
from svm.debugger.labels import call_and_answers, ending, label
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer
from svm.engine.report import has_witness
from svm.errors import InputError
from svm.files import Write
from svm.machine.state import TerminalExecutionState
from svm.search.tree import Node
from svm.terms.logic import and_

_COLOURS = {
    "returned": "#2e7d32",
    "raised": "#b26a00",
    "failed": "#c62828",
    "cut": "#6a1b9a",
    "dead": "#757575",
}
# Mermaid refuses a diagram of more than 500 edges or 50,000 characters, and the diagram cannot lift that.
_MERMAID_EDGES = 500
_MERMAID_CHARACTERS = 49_000
_MERMAID_LABEL = 500


@handlers.of(commands.copy)
def copy(session: Session, what: Copyable) -> Answer:
    state = session.state
    if what == "call":
        if not has_witness(state):
            raise InputError("no known input reaches this state")
        shrink_example(session)
        return Answer("The call", text=call_and_answers(session, state, session.findings().model)[0])
    terms = [constraint.term for constraint in state.path.constraints()]
    if isinstance(state, TerminalExecutionState) and state.refused is not None:
        terms.append(state.refused.term)
    if what == "constraints":
        return Answer("The constraints", text=session.text(and_(*terms)))
    if what != "smtlib":
        raise InputError(f"cannot copy {what!r}; there are call, constraints and smtlib")
    from svm.solver.smt.smtlib import smtlib

    return Answer("The constraints as SMT-LIB", text=smtlib(terms))


def _boxes(session: Session) -> Iterator[tuple[Node, Node | None, str, str]]:
    """The rows as folded and filtered, each with its parent, its text and that of the edge to it."""
    for node, _ in session.outline.rows():
        session.solver.attend()
        top = session.outline.top_of(node)
        status = session.explorer.status(node)
        text = f"line {session.span(node.end).line}" if node.sides else status
        text = ": ".join(filter(None, (text, "" if node.sides else ending(session, node.tip))))
        edge = label(session, top)
        yield node, top.parent, text if top.parent else f"{edge}, {text}", edge


def _mermaid(session: Session) -> Iterator[str]:
    def quoted(text: str) -> str:
        text = text if len(text) <= _MERMAID_LABEL else f"{text[:_MERMAID_LABEL]}..."
        return '"' + re.sub(r"[^\w .,:()=+*/!\[\]-]", lambda found: f"#{ord(found[0])};", text) + '"'

    lines: dict[int, str] = {}
    depths: dict[int, int] = {}
    for node, parent, text, edge in _boxes(session):
        style = f":::{node.status}" if node.status in _COLOURS else ""
        arrow = f"n{parent.id} -->|{quoted(edge)}| " if parent else ""
        lines[node.id] = f"    {arrow}n{node.id}[{quoted(text)}]{style}"
        depths[node.id] = depths.get(parent.id, 0) + 1 if parent else 0
    nearest = sorted(lines, key=depths.__getitem__)[: _MERMAID_EDGES + 1]
    sizes = accumulate(len(lines[row].encode("utf-16-le")) // 2 + 1 for row in nearest)
    kept = {row for row, size in zip(nearest, sizes, strict=True) if size <= _MERMAID_CHARACTERS}
    yield "flowchart TD"
    yield from (line for row, line in lines.items() if row in kept)
    if left_out := len(lines) - len(kept):
        note = (
            f"The {left_out:,} deepest rows are left out, as Mermaid draws no more. Fold some, or export DOT."
        )
        yield f"    note[{quoted(note)}]"
    for status, colour in _COLOURS.items():
        yield f"    classDef {status} stroke:{colour},stroke-width:2px"


def _dot(session: Session) -> Iterator[str]:
    def quoted(text: str) -> str:
        visible = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
        return '"' + visible.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    yield "digraph paths {"
    yield "    node [shape=box];"
    for node, parent, text, edge in _boxes(session):
        yield f'    n{node.id} [label={quoted(text)}, color="{_COLOURS.get(node.status, "black")}"];'
        if parent:
            yield f"    n{parent.id} -> n{node.id} [label={quoted(edge)}];"
    yield "}"


@handlers.of(commands.export)
def export(session: Session, format: TreeFormat, path: str = "", overwrite: bool = False) -> Answer:
    if format not in ("mermaid", "dot"):
        raise InputError(f"cannot export as {format!r}; there are mermaid and dot")
    lines = _mermaid(session) if format == "mermaid" else _dot(session)
    text = "\n".join(lines) + "\n"
    if not path:
        return Answer(f"The tree as {'Mermaid' if format == 'mermaid' else 'DOT'}", text=text)
    session.write(Write(path, text, overwrite))
    return Answer(f"Wrote {path}")
