import pytest

from svm.api import (
    Budget,
    InputError,
    SymbolicAnalyzer,
    TerminalExecutionState,
    check,
    make_selector,
    paths,
    register_strategy,
)
from svm.search.selectors import DepthFirst
from svm.search.strategies import STRATEGIES
from tests.svm.languages.oox.helpers import program_of

NAMES = [*STRATEGIES, "directed:4", "dfs,random-path,coverage"]
BRANCHES = "int k := 0;\nif (a > 0) k := k + 1;;\nif (b > a) k := k + 2;;\nif (c > b) k := k + 4;;"


def order(program, strategy, seed=0):
    states = SymbolicAnalyzer(program, make_selector(strategy, seed))
    return [
        tuple(choice.side for choice in s.trail.trail())
        for s in states
        if isinstance(s, TerminalExecutionState)
    ]


@pytest.mark.parametrize("strategy", NAMES)
def test_every_strategy_finds_each_path_once_and_repeats(tmp_path, strategy):
    program = program_of(tmp_path, "int a, int b, int c", BRANCHES)
    found = order(program, strategy)
    assert len(found) == len(set(found)) == 8
    assert found == order(program, strategy)


def test_the_seed_changes_a_random_order(tmp_path):
    program = program_of(tmp_path, "int a, int b, int c", BRANCHES)
    assert order(program, "random-path", 1) != order(program, "random-path", 2)


@pytest.mark.parametrize("endless", ["while (true) ;", "while (b > 0) b := b - 1;", "Main.main(a, b);"])
@pytest.mark.parametrize("side", ["a > 0", "a <= 0"])
def test_the_default_strategy_starves_no_branch(tmp_path, endless, side):
    program = program_of(tmp_path, "int a, int b", f"if ({side}) {{ {endless} }} else assert b != 5;")
    polled = zip(range(40), SymbolicAnalyzer(program), strict=False)
    assert any(
        isinstance(state, TerminalExecutionState) and state.outcome.ending == "failed" for _, state in polled
    )


def test_the_default_strategy_gets_past_a_long_branching_loop(tmp_path):
    body = (
        "assume #a == 60; int i := 0; while (i < 60) { bool b := a[i]; if (b) ;; i := i + 1; } assert false;"
    )
    assert check(program_of(tmp_path, "bool[] a", body)).verdict == "failed"


def test_directed_search_heads_for_its_line(tmp_path):
    body = "if (a > 0) {\nif (b > 0) ;; if (c > 0) ;;\n} else {\nif (b > 0) ;; assert false; }"
    report = paths(
        program_of(tmp_path, "int a, int b, int c", body), Budget(strategy="directed:5", max_paths=1)
    )
    assert (report.paths[0].outcome, report.complete) == ("failed", False)


def test_users_can_register_a_strategy(monkeypatch):
    monkeypatch.setattr("svm.search.strategies.STRATEGIES", dict(STRATEGIES))
    register_strategy("mine", lambda seed: DepthFirst())
    assert isinstance(make_selector("mine"), DepthFirst)
    with pytest.raises(InputError, match="did you mean mine"):
        make_selector("mien")
