"""Each `bug_` function breaks a contract on some input, and each `safe_` one keeps to them all."""

import re
from pathlib import Path

import pytest

from svm import api
from tests.svm.languages.python import oracle

APPS = Path(__file__).parents[4] / "data" / "apps"

DOCSTRINGS = '''
import dataclasses, functools

def half(n: int) -> int:
    """
    pre: n % 2 == 0
    post: __return__ * 2 == n
    """
    return n // 2

def safe_keeps_to_the_callee(n: int): return half(n * 4)
def bug_breaks_the_callee(n: int): return half(n) if n == 4243 else 0

def bug_cannot_catch_it(n: int):
    try:
        return half(4242 + (n == 7))
    except BaseException:
        return 0

def bug_old_value(xs: list[int], n: int):
    """
    post[xs]:
        len(xs) == len(__old__.xs) + 1
        implies(n > 0, xs[-1] == n)
    """
    xs.append(n if n != 77 else 0)

def bug_shared_rows(rows: list[list[int]]):
    """
    pre: len(rows) == 2
    post: len(rows[0]) == len(__old__.rows[0]) + 1
    """
    for row in rows:
        row.append(0)

def safe_declared_error(table: dict[int, int]):
    """raises: KeyError"""
    return table[3]

def bug_undeclared_error(n: int):
    """
    pre: n > 0
    raises: KeyError
    """
    raise (ValueError if n == 5 else KeyError)(n)

def safe_prose(post: int, n: int):
    """
    post: n
    pre: the first thing to do

    Args:
        inv: n > 0
    """

def safe_precondition_that_raises(xs: list[int]):
    """pre: xs[0] > 0"""
    return 10 // xs[0]

def bug_postcondition_that_raises(xs: list[int]):
    """post: _[0] or True"""
    return xs

def bug_no_space(n: int):
    """post:_ != 4242"""
    return n

def bug_helper_excludes_nothing(n: int):
    """pre: half(n) < 9999"""
    assert n != 4243

@functools.cache
def bug_behind_a_decorator(n: int):
    """post: _ != 4242"""
    return n + 1

async def bug_awaited(n: int):
    """post: _ != 4242"""
    return n

class Account:
    """inv: self.__balance >= 0"""
    def __init__(self, balance: int):
        """pre: balance >= 0"""
        self.__balance = balance
    def bug_withdraw(self, amount: int): self.__balance -= amount
    def safe_there_and_back(self, amount: int):
        self.bug_withdraw(amount)
        self.bug_withdraw(-amount)
    def safe_share(self): return 1 // (self.__balance + 1)

@dataclasses.dataclass
class Span:
    """inv: self.start < self.end"""
    start: int
    end: int

def safe_argument_keeps_its_invariant(span: Span): return 1 // (span.end - span.start)
def bug_makes_an_empty_one(n: int): return Span(n, 9)

class Shape:
    def bug_sides(self, n: int):
        """
        pre: n > 2
        post: _ > 2
        """
        return 2

class Polygon(Shape):
    def bug_sides(self, n: int): return n if n != 4242 else 0
'''

ANNOTATED = """
from __future__ import annotations
import dataclasses
from typing import Annotated, NamedTuple, TypedDict
from annotated_types import Ge, GroupedMetadata, Gt, Interval, Len, MultipleOf, Not, Predicate
from pydantic import Field, PositiveInt

def safe_bound(n: Annotated[int, Gt(0)]): return 1 // n
def bug_bound(n: Annotated[int, Ge(0)]): return 1 // n
def safe_grouped(n: Annotated[int, Interval(ge=1, lt=3), MultipleOf(2)]): assert n == 2
def safe_items(xs: Annotated[list[PositiveInt], Len(1, 2)]): return 1 // xs[-1]
def safe_optional(n: Annotated[int, Field(gt=0)] | None = None): return n and 1 // n
def safe_default(n: int = Field(5, gt=0)): return isinstance(n, int) and 1 // n
def safe_predicate(s: Annotated[str, Predicate(str.isdigit)]): return s[0]
def bug_caller(n: int): return safe_bound(n if n < 0 else 1)
def bug_result(n: int) -> Annotated[int, Ge(0)]: return n if n > 0 or n == -9 else 0
def bug_no_result(n: int) -> PositiveInt: return n if n > 0 else None
def is_rare(n): return n == 4242
def bug_not(n: int) -> Annotated[int, Not(is_rare)]: return n

class Natural(GroupedMetadata):
    def __iter__(self): yield Ge(0)
def bug_group(n: int) -> Annotated[int, Natural()]: return n

@dataclasses.dataclass
class Order:
    count: PositiveInt
class Pair(NamedTuple):
    count: PositiveInt
class Row(TypedDict):
    count: PositiveInt

def safe_fields(order: Order, pair: Pair, row: Row):
    return 1 // order.count + 1 // pair.count + 1 // row["count"]
"""

LIBRARIES = """
import deal, icontract

@icontract.require(lambda n: n > 0, error=ValueError)
def safe_own_error(n: int): return 1 // n
def bug_icontract_caller(n: int): return safe_own_error(n)
def safe_catches(n: int):
    try:
        return safe_own_error(n)
    except ValueError:
        return 0

@icontract.snapshot(lambda xs: len(xs), name="size")
@icontract.ensure(lambda OLD, xs: len(xs) == OLD.size + 1)
def bug_snapshot(xs: list[int], n: int = 3): xs += [n] * (n != 4242)

@icontract.invariant(lambda self: self.n >= 0)
class Counter(icontract.DBC):
    def __init__(self, n: int): self.n = n
    def bug_take(self, n: int): self.n -= n
    @icontract.require(lambda n: n > 0)
    def safe_add(self, n: int): self.n += n

class Lenient(Counter):
    @icontract.require(lambda n: n == 0)
    def safe_add(self, n: int): assert n >= 0

@deal.pre(lambda _: _.a < _.b)
@deal.ensure(lambda a, b, result: a <= result < b)
def safe_middle(a: int, b: int): return (a + b) // 2
def bug_deal_caller(n: int): return safe_middle(n, 4242)

@deal.post(lambda item: item != 2 or "no twos")
def bug_items(n: int): yield from (0, n)

@deal.raises(ZeroDivisionError)
def safe_declared(n: int): return 1 // n

@deal.raises(KeyError)
def bug_undeclared(n: int):
    if n == 4242:
        raise ValueError

@deal.reason(ValueError, lambda n: n < 0)
def bug_reason(n: int):
    if n <= 0:
        raise ValueError

async def _is_usual(result): return result != 4242
@icontract.ensure(_is_usual)
async def bug_awaited_condition(n: int): return n

@deal.pre(lambda n: safe_middle(n, 0) < 9999)
def bug_contracts_are_off_in_a_condition(n: int): assert n != 4242

@deal.has()
def bug_prints(n: int):
    if n * 7 == 29694: print(n)

@deal.inv(lambda stock: stock.count >= 0)
class Stock:
    def __init__(self, count: int): self.count = count
    def bug_sell(self, n: int): self.count -= n
"""


@pytest.mark.parametrize(
    "source", [DOCSTRINGS, ANNOTATED, LIBRARIES], ids=["docstrings", "annotated", "libraries"]
)
def test_labels_hold(tmp_path, source):
    file = oracle.write(tmp_path, source)
    wrong = {}
    for target in api.functions(file):
        label = re.search(r"\b(bug|safe)_", target.function)
        if label:
            result = api.check(api.load(str(target)), api.Budget(timeout=60))
            is_confirmed = all(failure.confirmed for failure in result.failures)
            if result.verdict != {"bug": "failed", "safe": "verified"}[label[1]] or not is_confirmed:
                wrong[target.function] = result.verdict, result.reason
    assert wrong == {}


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        *((f"contracts.py::{name}_safe", "verified") for name in ("ic", "deal", "annotated")),
        *((f"contracts.py::{name}", "failed") for name in ("ic_bug", "doc_bug", "test_hypothesis_typed")),
        ("contracts.py::wrong_return", "verified"),
        ("contracts_report.py::safe_tables_needed", "verified"),
        ("contracts_report.py::bug_signatures", "failed"),
    ],
)
def test_the_samples_need_no_flag(target, verdict):
    assert api.check(api.load(f"{APPS}/{target}"), api.Budget(timeout=60)).verdict == verdict


def test_a_report_quotes_the_condition_and_blames_the_right_line(tmp_path):
    lines = ["", *DOCSTRINGS.split("\n")]
    callers = oracle.check(tmp_path, DOCSTRINGS, "bug_breaks_the_callee").failures[0]
    assert callers.message == "the precondition of half does not hold: n % 2 == 0"
    assert "def bug_breaks_the_callee" in lines[callers.line]
    own = oracle.check(tmp_path, DOCSTRINGS, "bug_old_value").failures[0]
    assert (own.kind, own.call) == ("PostconditionViolationError", "bug_old_value([], 77)")
    assert lines[own.line].strip() == "implies(n > 0, xs[-1] == n)"


def test_a_proof_lists_the_precondition_and_what_was_not_read(tmp_path):
    assert "its precondition holds (n % 2 == 0)" in oracle.check(tmp_path, DOCSTRINGS, "half").assumptions
    (note,) = oracle.check(tmp_path, DOCSTRINGS, "safe_prose").notes
    assert "`pre: the first thing to do` was not read" in note


UNCHECKED = '''
import dataclasses, functools, icontract
from typing import Annotated, Iterator
from annotated_types import Gt

def nested(n: int):
    def inner(n: Annotated[int, Gt(0)]): pass
    inner(n)
def items(n: int) -> Iterator[Annotated[int, Gt(0)]]: yield n
@dataclasses.dataclass
class Box:
    """inv: self.n < 9"""
    n: Annotated[int, Gt(0)]
    def steps(self): yield self.n
def field(n: int): Box(1).n = n

def shifted(by):
    return lambda function: functools.wraps(function)(lambda n: function(n - by if by else n))
@shifted(0)
@icontract.require(lambda n: n != 0)
def passed_on(n: int): return 1 // n
@shifted(4242)
@icontract.require(lambda n: n != 0)
def changed(n: int): return 1 // n
def message(n: int):
    try: passed_on(n - n)
    except icontract.ViolationError as error: return "was" in str(error)
'''


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("nested", "verified", "the contract of inner is not checked"),
        ("items", "verified", "`Gt(gt=0)` in an annotation of items is not checked"),
        ("Box.steps", "verified", "not as its generator runs"),
        ("field", "verified", "not as they are set"),
        ("passed_on", "verified", "as its decorator leaves them"),
        ("changed", "unknown", "its decorator changes n"),
        ("message", "unknown", "not the library's own"),
    ],
)
def test_a_report_says_what_was_not_checked(tmp_path, name, verdict, words):
    result = oracle.check(tmp_path, UNCHECKED, name)
    assert result.verdict == verdict
    assert words in " ".join([result.reason, *result.notes, *result.assumptions])


def test_a_precondition_that_nothing_meets_proves_nothing(tmp_path):
    result = oracle.check(tmp_path, 'def f(n: int):\n """pre: n < n"""\n return 1 // 0')
    assert (result.verdict, result.reason) == ("unknown", "no input meets its preconditions")


def test_a_path_ends_with_the_variables_of_its_target(tmp_path):
    program = oracle.load(tmp_path, 'def f(n: int):\n """post: _ > n"""\n m = n + 1\n return m')
    assert api.reach(program, where="m <= n").verdict == "unreachable"


def test_the_first_edition_reads_no_contract(tmp_path):
    assert (
        oracle.check(tmp_path, 'def f(n: int):\n """pre: n > 0"""\n return 1 // n', edition=1).verdict
        == "failed"
    )


@pytest.mark.parametrize(
    ("annotation", "result", "fits"),
    [
        ("int", "None", False),
        ("float", "1", True),
        ("int | None", "None", True),
        ("list[int]", "[1, 'a']", False),
        ("dict[str, tuple[int, str]]", "{'a': (1, 'b')}", True),
        ("tuple[int, int]", "(1,)", False),
        ("Literal['a', 'b']", "'c'", False),
        ("Callable[[], int]", "len", True),
        ("'Missing'", "1", True),
    ],
)
def test_a_result_is_checked_against_its_annotation_on_request(tmp_path, annotation, result, fits):
    source = f"from typing import *\ndef f() -> {annotation}: return {result}"
    assert oracle.check(tmp_path, source, check_returns=True).verdict == ("verified" if fits else "failed")


def test_the_constructor_of_an_abstract_class_runs_through_a_subclass(tmp_path):
    source = """
        import abc
        class Base(abc.ABC):
            def __init__(self, n: int): self.n = n
            @abc.abstractmethod
            def size(self): ...
        class Real(Base):
            def size(self): return self.n
        """
    assert oracle.check(tmp_path, source, "Base.__init__").verdict == "verified"
