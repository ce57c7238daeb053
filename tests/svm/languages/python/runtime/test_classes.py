"""Each `case_` function runs in the VM, on symbolic inputs, and in CPython."""

import pytest

from tests.svm.languages.python.oracle import Cases

CASES = Cases("""
import abc, collections.abc, dataclasses, enum, functools, logging, threading, types, typing
from dataclasses import dataclass, field
import attrs

class Base(abc.ABC):
    rate = 2
    def __init__(self, size): self.__size = size
    @abc.abstractmethod
    def name(self): ...
    @property
    def size(self): return self.__size
    @size.setter
    def size(self, size):
        if size < 0:
            raise ValueError(size)
        self.__size = size
    @classmethod
    def make(cls, size): return cls(size * cls.rate)
    @staticmethod
    def double(n): return 2 * n
    @functools.cached_property
    def area(self): return self.size * self.size

class Left(Base):
    rate = 3
    def name(self): return "left" + (super().name() or "")
class Right(Base):
    def name(self): return "right"
    @classmethod
    def make(cls, size): return super(Right, cls).make(size + 1)
class Both(Left, Right): pass

def case_inheritance(a: int, b: int):
    both = Both.make(a)
    area = both.area
    both.size = b
    if a == 3:
        Base(1)
    return both.name(), both.double(a), area, both.area, both.size, sorted(vars(both))

class Money:
    def __init__(self, cents): self.cents = cents
    def __add__(self, other):
        return Money(self.cents + other.cents) if isinstance(other, Money) else NotImplemented
    def __radd__(self, other): return self if other == 0 else NotImplemented
    def __rmul__(self, other): return "rmul"
    def __neg__(self): return Money(-self.cents)
    def __eq__(self, other): return self.cents == other.cents if isinstance(other, Money) else NotImplemented
    def __lt__(self, other): return self.cents < other.cents
    def __bool__(self): return self.cents != 0
    def __call__(self, times): return self.cents * times
    def __repr__(self): return f"Money({self.cents})"

def case_operators(a: int, b: int):
    x, y = Money(a), Money(b)
    x += Money(0)
    found = repr(sum([x, -y])), x == y, x != y, x > y, x == a, not x, x(2), y in [x], [1] * x, str(max(x, y))
    return found, repr(a + x), x <= y if b == 0 else 0

class Squares:
    def __init__(self, count): self.count = count
    def __len__(self): return self.count
    def __getitem__(self, index):
        if index >= self.count:
            raise IndexError(index)
        return index * index

def case_old_sequence(a: int, b: int):
    squares = Squares(a)
    return list(squares), b in squares, bool(squares), list(reversed(squares))

class Deck(collections.abc.Sequence):
    def __init__(self, *cards): self.cards = cards
    def __len__(self): return len(self.cards)
    def __getitem__(self, index): return self.cards[index]

def case_mixins(a: int, b: int):
    deck = Deck(a, 1, 2)
    return deck.count(1), isinstance(deck, typing.Sized), deck.index(b)

class Positive:
    def __set_name__(self, owner, name): self.name = "_" + name
    def __get__(self, instance, owner): return self if instance is None else getattr(instance, self.name)
    def __set__(self, instance, value):
        assert value > 0
        setattr(instance, self.name, value)

class Proxy:
    amount = Positive()
    def __getattr__(self, name):
        if name.startswith("x"):
            return name
        raise AttributeError(name)

class Slotted:
    __slots__ = ("x", "y")

def case_descriptors(a: int, b: int):
    proxy, slotted = Proxy(), Slotted()
    found = [proxy.xyz, hasattr(proxy, "amount"), getattr(slotted, "x", None)]
    proxy.amount = slotted.x = a
    proxy.__dict__.update(extra=b)
    if b == 1:
        slotted.z = 1
    if b == 2:
        del slotted.x
    return found, proxy.amount, proxy.extra, slotted.x, hasattr(slotted, "__dict__")

@dataclass(order=True, frozen=True)
class Point:
    x: int
    y: int = 0

@dataclass(slots=True)
class Path:
    start: Point
    scale: dataclasses.InitVar[int]
    steps: list = field(default_factory=list, repr=False)
    size: int = field(init=False, default=0)
    _: dataclasses.KW_ONLY
    label: str = "p"
    def __post_init__(self, scale): self.steps.append(self.start.x * scale)

def case_dataclasses(a: int, b: int):
    point = Point(a)
    path = Path(point, b, label="q")
    if a == 3:
        point.x = 1
    match path:
        case Path(Point(1, y), label="q"):
            return y
    moved = dataclasses.replace(point, y=b)
    return point < moved, point == moved, repr(path), dataclasses.asdict(path), len({point, moved}), moved

@attrs.frozen
class Span:
    low: int = attrs.field(validator=attrs.validators.ge(0))
    high: int = attrs.field(default=5, converter=abs)

def case_attrs(a: int, b: int):
    span = Span(a, b)
    return span.high, span == Span(1, 2), attrs.evolve(span, low=9).low

class Pair(typing.NamedTuple):
    left: int
    right: int = 1
    def total(self): return self.left + self.right

def case_named_tuples(a: int, b: int):
    pair = Pair(right=b, left=a)
    return pair, pair.total(), pair._replace(left=0), pair._asdict(), pair < Pair(1), repr(Pair._make([b, a]))

class Color(enum.Enum):
    RED = 1
    GREEN = 2
    def other(self): return Color(3 - self.value)

class Level(enum.IntEnum):
    LOW = 0
    HIGH = 2

class Mode(enum.Flag):
    R = 1
    W = 2

class Kind(str, enum.Enum):
    A = "a"

def case_enums(a: int, b: int):
    mode = Mode(b & 3) | Mode.R
    found = Level.HIGH + a, a < Level.HIGH, mode, Mode.W in mode, Kind.A == "a", Kind.A.upper(), Kind("a")
    color = Color(a)
    texts = str(color), f"{color}", repr(color)
    return found, color.other().name, list(Color), len(Color), Color["RED"], texts

class Failure(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code

def case_own_errors(a: int, b: int):
    try:
        logging.getLogger(__name__).info("%s", a)
        raise Failure(a)
    except ValueError as error:
        return error.code, str(error)

T = typing.TypeVar("T")

class Box(typing.Generic[T]):
    def __new__(cls, item): return super().__new__(cls)
    def __init__(self, item): self.item = item

class Stack(list):
    def top(self): return self[-1]

@typing.runtime_checkable
class HasItem(typing.Protocol):
    item: int

def case_generic_and_derived(a: int, b: int):
    stack = Stack(range(a))
    stack.note = b
    space = types.SimpleNamespace(n=a)
    space.n += 1
    return Box[int](a).item, isinstance(Box(1), HasItem), stack.note, space.n, stack.top()

class Cents(int):
    def __new__(cls, amount): return super().__new__(cls, abs(amount))
    def dollars(self): return self // 2

@functools.singledispatch
def weigh(value): return 0
@weigh.register
def _(value: int): return value

def case_derived_int(a: int, b: int):
    cents = Cents(a)
    cents.note = b
    return cents.dollars(), cents + Cents(-4), str(cents), cents.note, weigh(cents), weigh(""), [1, 2][cents]

PER_THREAD = threading.local()

def case_thread_local(a: int, b: int):
    PER_THREAD.__dict__.setdefault("stack", []).append(a)
    PER_THREAD.last = b
    return PER_THREAD.stack.pop(), PER_THREAD.last

def case_reflection(a: int, b: int):
    proxy = Money(a)
    found = isinstance(vars(proxy), dict), isinstance(iter([]), types.GeneratorType), globals()["T"]
    error = OSError(2, "gone", "file")
    return found, type(error), error.args, error.filename, getattr(proxy, "cents"[: a + 3], b)

def case_local_class(a: int, b: int):
    class Counter(Money):
        step = a
        def __init__(self): super().__init__(b)
        @property
        def following(self): return self.cents + self.step
    return Counter().following, Counter.__name__, Counter() == Money(2)

@functools.total_ordering
class Rank:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == other.n
    def __lt__(self, other): return self.n < other.n

def case_total_ordering(a: int, b: int):
    return Rank(a) >= Rank(b), Rank(a) <= Rank(b), Rank(a).__eq__(Rank(b))
""")


@pytest.mark.parametrize("name", CASES.names)
def test_the_vm_agrees_with_cpython(name, tmp_path_factory):
    CASES.assert_agree(name, tmp_path_factory)
