"""Starts a session, and carries out commands on it."""

from __future__ import annotations

from collections.abc import Callable

# Importing these modules registers their handlers.
from svm.debugger import (  # noqa: F401
    breakpoints,
    browsing,
    evaluating,
    explaining,
    exporting,
    history,
    prompt,
    reaching,
    running,
    state_lists,
    stepping,
    watchpoints,
    why,
)
from svm.debugger.command_types import Invocation
from svm.debugger.session import Session, handlers
from svm.debugger.views import Answer
from svm.machine.program import Program


def start(
    program: Program, strategy: str | None = None, seed: int = 0, attend: Callable[[], None] = lambda: None
) -> Session:
    """A session that stands at the target's first line."""
    session = Session(program, strategy, seed, attend)
    stepping.enter(session)
    return session


def perform(session: Session, invocation: Invocation) -> Answer | None:
    return handlers.perform(session, invocation)
