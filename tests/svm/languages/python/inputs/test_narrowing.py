"""Inputs cover their annotations, or else the path is marked, or the report says what was left out."""

import re
from collections import deque
from contextlib import closing
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pytest
from attrs import evolve

from svm import api
from svm.engine.capture import capture
from svm.engine.replay import restore
from svm.languages.python.values.shapes import Place
from svm.languages.python.values.views import View
from svm.machine import walks
from svm.machine.traverser import Lines, Traverser, initial_state
from svm.solver.chain import Solver
from svm.terms.model import Model
from tests.svm.languages.python import oracle

WRONG = Path(__file__).parents[4] / "data" / "faults" / "wrong_inputs.py"
CALLS = dict(re.findall(r"def (bug_\w+)\((?:[^#]|#(?!!))*?#! (.*)", WRONG.read_text()))
OWNERS = {"bug_super_call": "Base.", "bug_classmethod_sub": "Factory."}

ASSUMED = {
    "never an int": ["float_gets_int", "float_gets_bigint"],
    "two nans are never the same": ["nan_same"],
    "subclass of int (such as a bool)": ["int_gets_bool"],
    "subclass of int, list": ["list_subclass"],
    "a member of a str enum": ["str_subclass"],
    "a named tuple": ["tuple_is_nt"],
    "or a defaultdict": ["dict_is_defaultdict"],
    "a defaultdict's factory is": ["defaultdict_nofactory", "defaultdict_factory"],
    "only the bits that its members name": ["intflag"],
    "never one that _missing_ makes": ["enum_missing"],
    "no two iterator inputs": ["two_iterators"],
    "no two callable inputs": ["alias_callable"],
    "one and the same object": ["callable_fresh", "callable_zero", "callable_identity"],
    "a plain function with a __name__": ["callable_name"],
    "no key beyond": ["typeddict_extra"],
    "in that order": ["typeddict_order"],
    "different types are never the same object": ["alias_overlapping"],
    "which has no annotation, is int": ["untyped_default"],
    "context or notes": ["exception_notes"],
    "fold is 0": ["fold"],
    "never abstract": ["type_abstract"],
    "UnicodeDecodeError": ["type_exception", "error_unicode"],
    "every annotated field": ["bare_record", "noinit"],
    "read no global that the function changes": ["lazy_ctor_dropped"],
    "never by keyword": ["deco_kw", "deco_positional"],
    "never sent a value, thrown into or closed": ["gen_send", "gen_close"],
    "only as far as its decorator takes it": ["primed"],
}
EXCLUDED_BY = {f"bug_{name}": words for words, names in ASSUMED.items() for name in names}
UNDECIDED = ("alias_date", "alias_nt", "many_args", "filename", "factory_made")


@pytest.mark.parametrize("name", CALLS)
def test_a_failing_call_is_found_or_doubted_or_excluded(name):
    result = api.check(api.load(f"{WRONG}::{OWNERS.get(name, '')}{name}"), api.Budget(timeout=60, max_runs=0))
    if name in EXCLUDED_BY:
        assert any(EXCLUDED_BY[name] in assumption for assumption in result.assumptions)
    else:
        assert result.verdict == ("unknown" if name.removeprefix("bug_") in UNDECIDED else "failed")


def test_each_call_fails_in_cpython():
    assert EXCLUDED_BY.keys() < CALLS.keys()
    code = compile(WRONG.read_text(), WRONG, "exec")
    for call in CALLS.values():
        namespace = {"__name__": __name__}
        exec(code, namespace)
        with pytest.raises(Exception) as raised:
            eval(call, namespace)
        assert raised.type not in (NameError, SyntaxError), call


IMPORTS = "from collections import deque\nfrom datetime import *\n"


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("x: deque[int]", deque([1, 2], maxlen=5)),
        ("x: date", datetime(2020, 2, 29, 3)),
        ("x: date | None", date(2020, 2, 29)),
        ("x: datetime", datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=-3)))),
        ("x: float = 0", 0),
        ("x: float = 0", 0.0),
        ("x: tuple[str, *tuple[int, ...], bool]", ("a", 1, 2, True)),
        ("x: LookupError", KeyError("k", 2)),
    ],
)
def test_entries_are_the_inverse_of_example(tmp_path, parameter, value):
    program = oracle.load(tmp_path, f"{IMPORTS}def f({parameter}): pass")
    model = oracle.model_of(program, [value])
    view = View(initial_state(program, model).memory, model.evaluate)
    assert repr(view.input(program.callee.inputs[0].shape, Place("x"))) == repr(value)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("def f(d: deque[int]):\n d.append(1)\n assert d.maxlen is None or len(d) <= d.maxlen", {}),
        ("def f(d: date): return [0][d.month // 13]", {}),
        ("def f(d: datetime): return d < datetime(2020, 1, 1)", {"assume": ["d.tzinfo is None"]}),
        ("def f(d: datetime): return [0][d.hour // 24]", {}),
        ("def f(e: KeyError | OSError): return isinstance(e, LookupError)", {}),
        ("def f(*args: *tuple[int, str]): return args[1] + 'a'", {}),
        ("def f(x: float = 0): return x > 1", {}),
        ("def f(a: deque[int], b: list[int]):\n n = len(b)\n a.clear()\n assert len(b) == n", {}),
        ("def f(a: list[int], b: list[str]): assert a is not b", {}),
    ],
)
def test_wider_inputs_leave_true_proofs(tmp_path, source, options):
    assert oracle.check(tmp_path, IMPORTS + source, **options).verdict == "verified"


@pytest.mark.parametrize(
    "body",
    [
        "a.tzinfo and a.tzinfo.key",
        "1 / (len({a.replace(tzinfo=None), a}) - 2)",
        "a.tzinfo and 1 / a.utcoffset().seconds",
        "str(a)[-1] == '0' or a.tzinfo.key",
        "a.timetz()",
    ],
)
def test_what_depends_on_a_time_zone_is_not_proved(tmp_path, body):
    assert (
        oracle.check(tmp_path, f"{IMPORTS}def f(a: datetime): return {body}", timeout=2).verdict != "verified"
    )


def test_an_assumption_is_printed_only_where_it_bears(tmp_path):
    printed = " ".join(oracle.check(tmp_path, "def f(flag: bool): return not flag").assumptions)
    assert not any(words in printed for words in ASSUMED)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(table: dict): return len(table)", "keys of no stated type are strs"),
        ("import attrs\ndef f(n: int = attrs.Factory(int)): return n + 1", "class Factory is replaced"),
    ],
)
def test_an_input_that_is_left_out_is_named(tmp_path, source, words):
    assert words in " ".join(oracle.check(tmp_path, source).assumptions)


def test_literals_that_print_alike_are_different_types(tmp_path):
    enums = "".join(f"class {name}:\n class State(enum.Enum): OPEN = 1\n" for name in ("Door", "Ticket"))
    head = "def f(a: Literal[Door.State.OPEN], b: Literal[Ticket.State.OPEN], n: int):"
    source = f"import enum\nfrom typing import Literal\n{enums}{head} assert a is b or n * 7 != 86415"
    assert oracle.check(tmp_path, source).verdict == "failed"


def test_a_line_behind_an_exceptions_arguments_is_reached(tmp_path):
    program = oracle.load(tmp_path, "def f(e: ValueError):\n if e.args:\n  return 1\n return 0")
    assert api.reach(program, 3).verdict == "reachable"


def test_an_aware_example_is_the_first_input(tmp_path):
    like = "f(datetime(2020, 1, 1, tzinfo=timezone.utc))"
    result = oracle.check(tmp_path, f"{IMPORTS}def f(at): return datetime(2024, 1, 1) - at", like=like)
    assert result.failures[0].call.endswith("tzinfo=timezone(timedelta())))")


DESCRIPTORS = """
    import click

    class lazy:
        def __init__(self, func): self.func = func
        def __get__(self, obj, cls=None): return self if obj is None else self.func(obj)

    class bound:
        def __init__(self, func): self.func = func
        def __get__(self, obj, cls=None): return self if obj is None else lambda n: self.func(obj, n)

    class Job:
        def __init__(self, size: int): self.size = size
        @lazy
        def status(self): return "up"
        @lazy
        def share(self): return 1 // self.size
        @bound
        def split(self, n: int): return 1 // (n - 3)

    @click.command()
    @click.argument("n", type=int)
    def cli(n: int): return 1 // (n - 4)

    @click.command()
    @click.pass_obj
    def fine(settings: dict[str, int]): return len(settings)
"""


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("Job.status", []),
        ("Job.share", ["Job(size=0).share"]),
        ("Job.split", ["Job(size=0).split(3)"]),
        ("cli", ["cli.main(['4'], standalone_mode=False)"]),
        ("fine", []),
    ],
)
def test_a_wrapped_function_is_called_as_its_users_call_it(tmp_path, name, calls):
    result = oracle.check(tmp_path, DESCRIPTORS, name)
    assert [failure.call for failure in result.failures] == calls
    assert result.verdict == ("failed" if calls else "verified")


def test_a_state_that_was_saved_without_a_fork_keeps_its_position(tmp_path):
    source = "def f(d: deque[int], n: int):\n a = 1\n d.append(a)\n if n > 0:\n  a = 2\n return a"
    program = oracle.load(tmp_path, IMPORTS + source)
    with closing(Solver()) as solver:
        traverser = Traverser(program, solver, lines=Lines.STOP)
        states = walks.follow(traverser, initial_state(program, Model()))
        saved = capture(program, solver, next(state for state in states if state.span.line == 8))
        assert "maxlen" in saved.trail[0].condition
        values = tuple((key, value) for key, value in saved.values if "maxlen" not in str(key[0]))
        restored = restore(program, solver, evolve(saved, trail=saved.trail[1:], values=values))
    assert restored.span.line == 8
