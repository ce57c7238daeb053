import pickle
from collections import Counter

import pytest

from svm import api
from svm.engine.report import PathReport
from svm.engine.scenarios.check import CheckResult
from svm.engine.scenarios.split_check import combine
from svm.engine.scenarios.subtrees import DoesNotFit, give_away, take_on
from tests.tui.cli.running import SAMPLES, write


class Trails:
    """Collects ended paths, and stops the engine after every few states."""

    def __init__(self):
        self.ended, self.pinned, self.seen = Counter(), set(), 0

    def visit(self, state):
        if isinstance(state, api.TerminalExecutionState) and state.outcome.ending != "dropped":
            choices = state.trail.trail()
            pinned = tuple(each.pinned for each in choices if each.side and each.pinned is not None)
            # Values may be tried in any order, so only the one that held names a path.
            sides = tuple((each.span, each.side) for each in choices if each.pinned is None)
            self.ended[sides, pinned, state.outcome.ending] += 1
            self.pinned.update(pinned)
        self.seen += 1
        return self.seen % 3 == 0


def explore(target, split):
    trails, waiting, parts = Trails(), [None], 0
    while waiting:
        subtrees, parts = waiting.pop(), parts + 1
        engine = api.Engine(api.load(target), api.Budget(timeout=600, seed=parts), start=subtrees and ())
        if subtrees:
            take_on(engine, pickle.loads(pickle.dumps(subtrees)))
        while not engine.finished:
            engine.run(trails)
            if split and (given := give_away(engine)):
                waiting.append(given)
    assert (parts > 1) == split
    return trails


@pytest.mark.parametrize(
    "target",
    ["python/checkout.py::points_rate", "oox/search.oox", "solidity/Token.sol::Token.transferFrom"],
)
def test_the_parts_have_each_path_once(target):
    assert explore(f"{SAMPLES}/{target}", True).ended == explore(f"{SAMPLES}/{target}", False).ended


def test_pinned_values_are_split_too(tmp_path):
    text = "import math\ndef f(n: int, m: int):\n    if 0 <= n < 5 and 0 <= m < 3: math.comb(n, m)\n"
    target = f"{write(tmp_path / 'pins.py', text)}::f"
    whole = explore(target, False)
    assert whole.pinned
    assert explore(target, True).ended == whole.ended


def test_decisions_from_another_program_do_not_fit():
    giver = api.Engine(api.load(f"{SAMPLES}/oox/search.oox"))
    while len(giver.analyzer.frontier) < 2:
        giver.analyzer.poll_state()
    with pytest.raises(DoesNotFit):
        take_on(api.Engine(api.load(f"{SAMPLES}/oox/bank.oox"), start=()), give_away(giver))


def part(verdict, **fields):
    return CheckResult(target="f", function="f", verdict=verdict, reason=verdict, **fields)


def test_one_verdict_from_the_parts():
    exact, doubtful = part("verified", proof="exhaustion", paths=2), part("unknown", paths=1)
    failed = part("failed", failures=(PathReport(outcome="failed", line=3),))
    assert (combine([exact, exact], False).verdict, combine([exact, exact], False).paths) == ("verified", 4)
    assert combine([exact, doubtful], False).verdict == "unknown"
    assert (
        combine([doubtful, part("verified", proof="induction", covers_all_parts=True)], False).verdict
        == "verified"
    )
    assert combine([exact, failed, doubtful, failed], True).failures == failed.failures
    with pytest.raises(api.InputError, match="no path at all"):
        combine([part("verified", proof="exhaustion")] * 2, False)
