"""Inputs from annotations and options. Every path's witness is run in CPython."""

import pytest

from svm import api
from tests.svm.languages.python.oracle import assert_paths_agree, check, load

SHAPES = """
from __future__ import annotations
import abc, enum, functools
from dataclasses import dataclass, field
from typing import *
import attrs
if TYPE_CHECKING:
    from collections import OrderedDict
    Counts = OrderedDict[str, int]

class Mode(enum.Flag):
    R = 1
    W = 2

class Suit(enum.Enum):
    CLUBS = 1
    HEARTS = 2
    def is_red(self) -> bool: return True if self is Suit.HEARTS else False

class Row(TypedDict):
    size: int
    note: NotRequired[str]

@dataclass
class Add:
    left: Expr
    right: Expr
@dataclass
class Number:
    value: int
Expr = Union[Add, Number]
Nested = Union[int, List["Nested"]]

class Figure(abc.ABC):
    @abc.abstractmethod
    def area(self) -> int: ...
    def ratio(self, other: Figure) -> int: return self.area() // other.area()
class Square(Figure):
    def __init__(self, side: int):
        if side < 2:
            raise ValueError(side)
        self.side = side
    def area(self): return self.side * self.side
    @property
    def is_big(self): return "big" if self.side > 5 else "small"
    @classmethod
    def of(cls, side: int): return cls(side).side
class Dot(Figure):
    def area(self): return 0

class Named(Protocol):
    def title(self) -> int: ...
class Book:
    def title(self): return 7

@attrs.define
class Stock:
    _count: int = attrs.field(validator=attrs.validators.gt(3))

T = TypeVar("T")
@dataclass
class Box(Generic[T]):
    item: T
class Label(Box[str]): pass
class Name(str): pass
UserId = NewType("UserId", int)

def literal(x: Literal["a", 2, None]): return 1 if x == "a" else 2 if x is None else x + 1
def union(x: int | float | str | None): return 0 if x is None else x + 1
def flags(mode: Mode): return 1 if Mode.W in mode else 0
def enums(a: Suit, b: Optional[Suit]): return 1 if a == b else a.name
def typed_dict(row: Row): return row["note"] if row["size"] > 3 else 0
def recursive(e: Expr): return e.left.value if isinstance(e, Add) else e.value
def nested(x: Nested): return x[0][0] + 1
def protocol(x: Named, n: UserId): return 1 if x.title() == UserId(n) else 0
def validated(stock: Stock): return 1 // (stock._count - 9)
def unused(squares: list[Square]): return 1 if len(squares) == 2 else 0
def generic(box: Box[str], other: T): return box.item[0] if other > 0 else ""
def inherited(label: Label): return label.item.upper()[0]
def derived(name: Name): return name[0]
def callback(f: Callable[[int], int], x: int): return 1 if f(x) > f(1) + 3 else 0
def iterable(xs: Iterable[int]): return next(iter(xs), 0) + len(xs)
def iterator(xs: Iterator[int]): return 1 if next(xs) == 4 else 0
def same_item(xs: list[Number], i: int):
    if 0 <= i < len(xs) <= 2:
        xs[0].value = 5
        return 1 if xs[i].value == 5 else 0
def checker_import(d: Counts): return 1 if d else 0
def defaults(a=1, b=None, c="x", *rest: int, d: int = None): return 1 if a > len(c) and d is None else 0
def star(*rest: int): return rest[1]
def doctested(text, count):
    '''
    >>> doctested("ab", 1)
    'b'
    '''
    return text[count]
def generator(n: int):
    yield 1 // n
async def coroutine(n: int): return 1 // n
@functools.lru_cache
def cached(n: int): return 1 // n
"""

TARGETS = {
    **dict.fromkeys(("flags", "recursive", "nested", "typed_dict", "star"), 3),
    **dict.fromkeys(("literal", "union", "enums", "same_item", "Figure.ratio", "iterable", "iterator"), 3),
    **dict.fromkeys(("protocol", "validated", "unused", "generic", "callback", "checker_import"), 2),
    **dict.fromkeys(
        ("inherited", "derived", "defaults", "doctested", "generator", "coroutine", "cached", "Suit.is_red"),
        2,
    ),
    **dict.fromkeys(("Square.is_big", "Square.of", "Square.__init__", "Square"), 2),
}


@pytest.mark.parametrize(("function", "least"), TARGETS.items())
def test_each_path_ends_as_cpython_does(tmp_path, function, least):
    assert len(assert_paths_agree(load(tmp_path, SHAPES, function), max_paths=8)) >= least


NODES = """
from dataclasses import dataclass
@dataclass
class Node:
    value: int
    next: "Node | None" = None

def f(a: Node, b: Node):
    a.value, b.value = 1, 2
    assert a.value == 1

def g(a: Node):
    assert a.next is not a
"""


@pytest.mark.parametrize(
    ("function", "alias", "verdict"),
    [("f", "none", "verified"), ("f", None, "failed"), ("g", None, "verified"), ("g", "all", "failed")],
)
def test_aliasing(tmp_path, function, alias, verdict):
    assert check(tmp_path, NODES, function, alias=alias).verdict == verdict


@pytest.mark.parametrize(("lazy", "paths"), [("true-lazy", 1), ("fork", 4)])
def test_passing_a_reference_around_forks_only_when_asked_to(tmp_path, lazy, paths):
    source = "def f(a: list[int] | None, b: dict[int, int] | None): return [a, b, a is None][2]"
    assert len(assert_paths_agree(load(tmp_path, source, lazy=lazy))) == paths


GUARDED = """
class Gauge:
    def __init__(self, level: int):
        self.level = abs(level) + 1
        self.limit: int = 5
def f(gauge: Gauge): return 1 // gauge.level + 1 // gauge.limit
"""


@pytest.mark.parametrize(("objects", "verdict"), [("constructed", "verified"), ("any", "failed")])
def test_objects_keep_their_constructors_invariants(tmp_path, objects, verdict):
    assert check(tmp_path, GUARDED, objects=objects).verdict == verdict


UNTYPED = """
class Cell:
    def __init__(self, size): self.size = size
def f(xs, cell): return xs[cell.size]
"""


def test_like_gives_types_and_the_first_path(tmp_path):
    program = load(tmp_path, UNTYPED, like="f([4, 5], Cell(1))")
    first = assert_paths_agree(program, max_paths=1)[0]
    assert (first.call, first.result) == ("f([4, 5], Cell(size=1))", "5")


def test_type_arg_and_assume(tmp_path):
    options = {"types": (("cell", "Cell"), ("Cell.size", "int")), "args": (("xs", "[1, 2]"),)}
    assert check(tmp_path, UNTYPED, **options).verdict == "failed"
    assert check(tmp_path, UNTYPED, assume=("0 <= cell.size < len(xs)",), **options).verdict == "verified"


def test_an_untyped_field_is_guessed_and_the_report_says_so(tmp_path):
    result = check(tmp_path, UNTYPED, types=(("cell", "Cell"), ("xs", "list[int]")))
    assert [failure.kind for failure in result.failures] == ["IndexError"]
    assert any("Cell.size" in text and "guess" in text for text in result.assumptions)


@pytest.mark.parametrize(
    ("parameter", "use", "verdict"),
    [
        ("y=None", "y", "failed"),
        ("**y", "y", "unknown"),
        ("*y", "y", "failed"),
        ("y=None", "0", "verified"),
    ],
)
def test_an_untyped_optional_parameter_is_tried_or_prevents_a_proof(tmp_path, parameter, use, verdict):
    assert check(tmp_path, f"def f(x: int, {parameter}): assert not {use}").verdict == verdict


def test_a_sequence_may_be_a_tuple(tmp_path):
    result = check(tmp_path, "from typing import Sequence\ndef f(xs: Sequence[int]): return xs + [1]")
    assert [failure.call for failure in result.failures] == ["f(())"]


def test_a_generic_class_has_only_fitting_subclasses(tmp_path):
    assert check(tmp_path, SHAPES + "def f(box: Box[int]): return box.item + 1").verdict == "verified"


def test_any_is_never_verified_once_looked_at(tmp_path):
    assert check(tmp_path, "def f(x: object): assert type(x) is not bytes").verdict == "unknown"
    assert check(tmp_path, "def f(x: object): return [x]").verdict == "verified"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": (("cel", "int"),)}, "did you mean cell"),
        ({"types": (("xs", "lst[int]"),)}, "lst is not defined; did you mean list"),
        ({"types": (("xs", "print('x')"),)}, "not allowed"),
        ({"args": (("xs", "print('x')"),)}, "not allowed"),
        ({"args": (("xs", "[1,"),)}, "not a Python expression"),
        ({"like": "f(1)"}, "missing a required argument"),
        ({"like": "f([], Cell(1))", "assume": ("len(x) > 0",)}, "x is not defined; did you mean xs"),
    ],
)
def test_bad_options_name_the_cause(tmp_path, options, message):
    with pytest.raises(api.InputError, match=message):
        load(tmp_path, UNTYPED, **options)


DECORATED = """
import contextlib, functools
def bare(function):
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
class Counted:
    def __init__(self, function): self.function = function
    def __call__(self, *args): return self.function(*args)
def supplying(function):
    @functools.wraps(function)
    def wrapper(*args): return function(1, *args)
    return wrapper
def narrowing(function):
    @functools.wraps(function)
    def wrapper(n): return function(1, n)
    return wrapper
def listed(function):
    return functools.wraps(function)(lambda n: list(function(n)))

@bare
def unwrapped(n: int): return n + 1
@Counted
def held(n: int): return 1 // n
@supplying
def supplied(scale: int, n: int): return scale * n
@narrowing
def narrowed(scale: int, n: int): return n // scale
@contextlib.contextmanager
def manager(n: int): yield 1 // n
@listed
def gathered(n: int): yield n

class Size:
    def __init__(self, n: int): self.n = n
    def __eq__(self, other: object): return isinstance(other, Size) and 1 // other.n
    def __lt__(self, other): return self.n < other.n
"""


@pytest.mark.parametrize(
    ("verdict", "functions"),
    [
        ("verified", ["unwrapped", "narrowed", "gathered", "Size.__lt__"]),
        ("failed", ["held", "Size.__eq__"]),
        ("unknown", ["supplied", "manager"]),
    ],
)
def test_targets_are_called_as_their_callers_would(tmp_path, verdict, functions):
    assert {name: check(tmp_path, DECORATED, name).verdict for name in functions} == dict.fromkeys(
        functions, verdict
    )


def test_like_takes_a_lambda_and_a_receiver_that_it_cannot_build(tmp_path):
    source = "def make(): return Box()\nclass Box:\n def apply(self, key, n): return 1 // key(n)"
    program = load(tmp_path, source, "Box.apply", like="make().apply(lambda x: x + 1, 3)")
    result = api.check(program, api.Budget(timeout=60))
    assert (result.failures[0].kind, result.failures[0].confirmed) == ("ZeroDivisionError", True)
