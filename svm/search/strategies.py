"""Selectors by name, as `--strategy` gives them."""

from __future__ import annotations

from collections.abc import Callable

from svm.errors import InputError, suggestion
from svm.search.distance import Distance, at_line, may_fail
from svm.search.selectors import (
    BreadthFirst,
    Coverage,
    DepthFirst,
    Fair,
    PathSelector,
    RandomPath,
    Ranked,
    RoundRobin,
)

DEFAULT_STRATEGY = "fair"
STRATEGIES: dict[str, Callable[[int], PathSelector]] = {
    "fair": Fair,
    "dfs": lambda seed: DepthFirst(),
    "bfs": lambda seed: BreadthFirst(),
    "random-path": RandomPath,
    "coverage": lambda seed: Coverage(),
    "nearest-exit": lambda seed: Ranked(Distance()),
    "nearest-failure": lambda seed: Ranked(Distance(may_fail)),
}


def register_strategy(name: str, factory: Callable[[int], PathSelector]) -> None:
    """Make a selector of your own available by name. `factory` is given the seed."""
    STRATEGIES[name] = factory


def directed(line: int, file: str | None = None) -> PathSelector:
    """The state nearest to a line."""
    return Ranked(Distance(at_line(file, line)))


def make_selector(strategy: str = DEFAULT_STRATEGY, seed: int = 0) -> PathSelector:
    """A name, `directed:LINE`, or several of them joined by commas for a round-robin."""
    selectors = [_named(name.strip(), seed) for name in strategy.split(",")]
    return selectors[0] if len(selectors) == 1 else RoundRobin(selectors)


def _named(name: str, seed: int) -> PathSelector:
    word, _, line = name.partition(":")
    if word == "directed":
        if not (line.isascii() and line.isdigit() and len(line) < 10):
            raise InputError("the directed strategy needs a line, as in directed:42")
        return directed(int(line))
    if name not in STRATEGIES:
        known = [*STRATEGIES, "directed:LINE"]
        raise InputError(f"unknown strategy {name!r} (there are {', '.join(known)}){suggestion(name, known)}")
    return STRATEGIES[name](seed)
