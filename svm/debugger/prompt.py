"""The prompt's lines: an expression, or a word and its argument."""

from __future__ import annotations

import re

from svm.debugger import commands, evaluating, history, why
from svm.debugger.breakpoints import set_breakpoint
from svm.debugger.browsing import file_named
from svm.debugger.reaching import follow_call, reach
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer
from svm.debugger.watchpoints import toggle_watchpoint

_PLACE = re.compile(r"(?:(?:(\S+):)?(\d{1,9})(?=$|\s+(?:if|where)\s))?\s*(?:(?:if|where)\s+)?(.*)", re.DOTALL)
# `watch + 1` is an expression about a variable of that name.
_OPERATOR = re.compile(r"[=<>+*/%&|^.,?]|!=|- ")


def _place(session: Session, text: str) -> tuple[str, int, str]:
    """The file, line and condition in `[[FILE:]LINE] [if CONDITION]`."""
    parts = _PLACE.fullmatch(text)
    assert parts is not None
    shown = session.shown[0] if session.shown else session.frame.span.file
    return file_named(session, parts[1]) if parts[1] else shown, int(parts[2] or 0), parts[3]


def _reach(session: Session, text: str) -> Answer:
    return reach(session, *_place(session, text))


def _stop(session: Session, text: str) -> Answer:
    file, line, condition = _place(session, text)
    return set_breakpoint(session, file, line, condition) if line else toggle_watchpoint(session, text)


_WITH_ARGUMENT = {
    "eval": evaluating.evaluate,
    "watch": evaluating.watch,
    "unwatch": evaluating.unwatch,
    "assume": evaluating.assume,
    "reach": _reach,
    "stop": _stop,
    "history": history.history,
}
_ALONE = {"why": why.why, "ranges": evaluating.ranges}


@handlers.of(commands.ask)
def ask(session: Session, line: str) -> Answer:
    line = line.strip()
    word, _, rest = line.partition(" ")
    if line in _ALONE:
        return _ALONE[line](session)
    if word in _WITH_ARGUMENT and not _OPERATOR.match(rest.strip()):
        return _WITH_ARGUMENT[word](session, rest.strip())
    return follow_call(session, line) or evaluating.evaluate(session, line)
