"""A support ticket workflow."""

from enum import Enum


class State(Enum):
    NEW = 1
    OPEN = 2
    WAITING = 3
    CLOSED = 4


class Action(Enum):
    ASSIGN = 1
    ASK = 2
    REPLY = 3
    CLOSE = 4
    REOPEN = 5


def advance(state: State, action: Action) -> State:
    match state, action:
        case State.NEW, Action.ASSIGN:
            return State.OPEN
        case State.OPEN, Action.ASK:
            return State.WAITING
        case State.WAITING, Action.REPLY:
            return State.OPEN
        case ((State.OPEN | State.WAITING), Action.CLOSE):
            return State.CLOSED
        case State.CLOSED, Action.REOPEN:
            return State.WAITING
        case _:
            return state


def bug_waiting_time(actions: list[Action]) -> int:
    if len(actions) > 5:
        return -1
    state = State.NEW
    marks: dict[str, int] = {}
    waited = 0
    for tick, action in enumerate(actions):
        following = advance(state, action)
        if following is state:
            return -1
        if action is Action.ASK:
            marks["asked"] = tick
        elif action is Action.REPLY:
            waited += tick - marks.pop("asked")
        state = following
    return waited


def safe_final_state(actions: list[Action]) -> str:
    if len(actions) > 3:
        return "unknown"
    state = State.NEW
    for action in actions:
        state = advance(state, action)
    assert state is State.NEW or Action.ASSIGN in actions
    return f"{state.name.lower()} after {len(actions)}"
