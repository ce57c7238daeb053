"""The prompt's lines: an expression, or a word and its argument."""

from __future__ import annotations

import re

from svm.debugger import commands, evaluating, history, why
from svm.debugger.reaching import reach
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer

_REACH = re.compile(r"(?:(\d{1,9})(?=$|\s+(?:if|where)\s))?\s*(?:(?:if|where)\s+)?(.*)", re.DOTALL)
# `watch + 1` is an expression about a variable of that name.
_OPERATOR = re.compile(r"[=<>+*/%&|^.,?]|!=|- ")


def _reach(session: Session, text: str) -> Answer:
    parts = _REACH.fullmatch(text)
    assert parts is not None
    file = session.shown[0] if session.shown else session.frame.span.file
    return reach(session, file, int(parts[1] or 0), parts[2])


_WITH_ARGUMENT = {
    "eval": evaluating.evaluate,
    "watch": evaluating.watch,
    "unwatch": evaluating.unwatch,
    "assume": evaluating.assume,
    "reach": _reach,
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
    return evaluating.evaluate(session, line)
