"""Every command of the debugger, by name. Each takes a `Session` and may give an `Answer`."""

from __future__ import annotations

from collections.abc import Callable

from svm.debugger import (
    breakpoints,
    browsing,
    evaluating,
    exporting,
    history,
    prompt,
    reaching,
    running,
    state_lists,
    stepping,
    why,
)
from svm.debugger.session import Session
from svm.debugger.views import Answer
from svm.machine.program import Program

Action = Callable[..., Answer | None]


def _named(*actions: Action) -> dict[str, Action]:
    return {action.__name__: action for action in actions}


LOOKING = _named(
    *(browsing.select, browsing.move, browsing.select_parent, browsing.select_child, browsing.scroll),
    *(browsing.toggle_fold, browsing.set_filter, browsing.toggle_value, browsing.show_source),
    *(browsing.frame_up, browsing.frame_down, browsing.select_frame),
    *(breakpoints.toggle_breakpoint, breakpoints.set_breakpoint, breakpoints.breakpoints),
    *(evaluating.watch, evaluating.unwatch, state_lists.mark, state_lists.failures),
    *(state_lists.bookmark, state_lists.remove_bookmark, state_lists.bookmarks),
)
"""These are quick and leave the tree alone, so they may run from within another command's `attend`."""

MOVING = _named(
    *(running.poll, running.run, running.run_to_failure, running.resume, running.run_to_line, running.retry),
    *(stepping.step_into, stepping.step_over, stepping.step_out, stepping.step_back, stepping.pick_side),
    *(stepping.rewind, stepping.play, reaching.reach),
)
"""Each of these takes over from whatever is running."""

COMMANDS = LOOKING | MOVING
COMMANDS |= _named(
    *(running.set_strategy, running.toggle_focus, running.prune, running.undo_prune, browsing.search),
    *(prompt.ask, evaluating.evaluate, evaluating.assume, evaluating.ranges, why.why, history.history),
    *(state_lists.states_at, state_lists.compare, exporting.copy, exporting.export),
)


def start(
    program: Program, strategy: str | None = None, seed: int = 0, attend: Callable[[], None] = lambda: None
) -> Session:
    """A session that stands at the target's first line."""
    session = Session(program, strategy, seed, attend)
    stepping.enter(session)
    return session
