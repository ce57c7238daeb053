"""Fused code beside the closures and CPython, and what must undo each thing that is remembered."""

import random
import textwrap

import pytest

from svm import api
from svm.engine.report import outcome_of
from svm.machine import traverser as traversing
from svm.machine.state import SymbolicExecutionState
from svm.machine.traverser import Traverser, initial_state
from svm.solver.chain import Solver
from tests.svm.languages.python import generating
from tests.svm.languages.python.oracle import assert_agrees, load
from tests.svm.machine.tiers import tier

SOLVER = Solver()


def history(program, fused, polls=150):
    """All that shows of the first states of a depth-first walk."""
    seen, pending = [], [initial_state(program)]
    with tier(fused):
        traverser = Traverser(program, SOLVER)
        while pending and len(seen) < polls:
            for state in traverser.traverse(pending.pop()):
                outcome, trail = outcome_of(state), state.trail
                frames = [
                    (frame.function.name, frame.pc, [one for one in frame.registers if type(one) is int])
                    for frame in state.frame.stack()
                ]
                ending = outcome and outcome[:4]
                seen.append(
                    (
                        state.steps,
                        frames,
                        state.memory.allocated,
                        state.marks,
                        ending,
                        trail and trail.condition,
                    )
                )
                if isinstance(state, SymbolicExecutionState):
                    pending.append(state)
    return seen


def with_known_inputs(seed):
    """A generated program, and `g`, which calls it on known values."""
    generator = random.Random(seed)
    calls = [generating.arguments(generator) for _ in range(6)]
    return generating.program(seed) + textwrap.dedent(f"""
        def g():
            results = []
            for args in {calls}:
                try:
                    results.append(f(*args))
                except Exception as error:
                    results.append(type(error).__name__)
            return results
        """)


@pytest.mark.parametrize("function", ["f", "g"])
@pytest.mark.parametrize("seed", range(100, 110))
def test_fused_code_takes_the_very_steps_of_the_closures(tmp_path, monkeypatch, seed, function):
    monkeypatch.setattr(traversing, "QUANTUM", seed - 83)  # Pauses then fall inside blocks.
    program = load(tmp_path, with_known_inputs(seed), function)
    assert history(program, fused=True) == history(program, fused=False)
    if function == "g":
        with tier(fused=True):
            assert_agrees(program)


OPERANDS = (
    "0, 1, -1, 2, -7, 70, True, 2.5, '', 'ab', 'b', (4, 5), [6, 7], {1: 2, 'b': 3}, range(5, 0, -2), range(3)"
)
EXPRESSIONS = [f"a {sign} b" for sign in "+ - * // << >> & | ^ < <= > >= == != in".split()]  # noqa: SIM905
EXPRESSIONS += [
    "a[b]",
    "not a",
    "[x for x in a]",
    "[x for x, y in [a]]",
    "list.append(a, 1), a",
    "a.append(1), a",
]
EXPRESSIONS += ["0 if type(a) is str else a % b", "list.pop(a), a"]


def test_shortcuts_agree_with_cpython_on_and_off_their_cases(tmp_path):
    cases = "".join(f"lambda a, b: ({expression}), " for expression in EXPRESSIONS)
    source = f"""
        def f():
            results = []
            for case in ({cases}):
                operands = ({OPERANDS})
                for a in operands:
                    for b in (0, -1, 2, 1, True, 'b', ''):
                        try:
                            results.append(repr(case(a, b)))
                        except Exception as error:
                            results.append(type(error).__name__)
            return results
        """
    with tier(fused=True):
        program = load(tmp_path, source)
        *_, end = api.SymbolicAnalyzer(program)
    assert outcome_of(end).ending == "returned", outcome_of(end)
    held = end.memory.load(end.outcome.value).at_hand()
    assert held == program.callee.callable()


def results(program, fused):
    """What each path returns, and how many marks it has."""
    with tier(fused):
        ended = [state for state in api.SymbolicAnalyzer(program) if outcome_of(state)]
    shown = program.display.result
    return sorted((str(shown(one, one.outcome.value, one.path.model)), len(one.marks)) for one in ended)


CHANGING = """
    import settings

    LIMIT = 1

    class Base:
        def get(self):
            return 1

    class Box(Base):
        def __init__(self):
            self.n = 1

    def drop(self, *args):
        pass

    def read():
        return {read}

    def f(flag: bool):
        global LIMIT, abs
        before = read(), read()
        if flag == {side}:
            {change}
        return before[1], read()
"""


@pytest.mark.parametrize(("fused", "side"), [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize(
    ("read", "change", "changed"),
    [
        ("LIMIT", "LIMIT = 2", 2),
        ("settings.limit()", "settings.LIMIT = 2", 2),
        ("abs(-1)", "abs = lambda value: 2", 2),
        ("Box().get()", "Base.get = lambda self: 2", 2),
        ("Box().n", "Base.n = property(lambda self: 2, drop)", 2),
        ("Box().n", "Box.__getattribute__ = lambda self, name: 2", 2),
        ("len(vars(Box()))", "Box.__setattr__ = drop", 0),
    ],
)
def test_a_write_shows_on_its_own_path_and_on_no_other(tmp_path, fused, side, read, change, changed):
    (tmp_path / "settings.py").write_text("LIMIT = 1\n\ndef limit():\n    return LIMIT\n")
    source = textwrap.dedent(CHANGING.format(read=read, change=change, side=side))
    assert results(load(tmp_path, source), fused) == sorted([("(1, 1)", 0), (f"(1, {changed})", 0)])


@pytest.mark.parametrize("fused", [False, True])
def test_an_import_that_changes_a_class_and_a_global_is_seen(tmp_path, fused):
    (tmp_path / "boxes.py").write_text(
        "LIMIT = 1\n\nclass Box:\n    pass\n\n"
        "def read():\n    box = Box()\n    box.n = 1\n    return box.n, LIMIT, abs(1)\n"
    )
    (tmp_path / "patches.py").write_text(
        "import boxes\n\nboxes.LIMIT, boxes.abs = 2, str\n"
        "boxes.Box.n = property(lambda self: self.m, lambda self, n: setattr(self, 'm', n + 1))\n"
    )
    source = """
        from boxes import read

        def f():
            before = read(), read()
            import patches
            return before[1], read()
        """
    assert results(load(tmp_path, source), fused) == [("((1, 1, 1), (2, 2, '1'))", 0)]


@pytest.mark.parametrize("fused", [False, True])
def test_a_global_from_outside_marks_every_path_that_reads_it(tmp_path, fused):
    source = """
        import os

        COLOUR = os.environ.get("NO_SUCH_VARIABLE")

        def read():
            return COLOUR

        def f(n: int):
            return read() if n > 0 else read() if n < 0 else 0
        """
    assert results(load(tmp_path, source), fused) == [("0", 0), ("None", 1), ("None", 1)]


def test_a_model_that_served_one_call_is_not_taken_for_another(tmp_path):
    source = """
        def attempt(function, *args, **kwargs):
            try:
                return function(*args, **kwargs)
            except TypeError:
                return "refused"

        def f():
            return [
                attempt(int, "11"), attempt(int, "11", 2), attempt(int, "11", base=3),
                attempt(int, "1", 2, 3),
                attempt(list.copy, [1]), attempt(list.copy, (1,)), attempt(int, "11"),
            ]
        """
    assert_agrees(load(tmp_path, source))
